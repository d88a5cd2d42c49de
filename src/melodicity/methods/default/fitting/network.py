"""The default model's network, defined once, here, and exported to ONNX for use.

`Ensemble` weighs the parts against each other, second by second and over the whole piece. `Voices` then
looks again, note by note, at parts that hold several voices. Pieces are laid end to end as flat tables of
notes, cells and parts, joined by index columns, so cost is linear in the notes.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from melodicity.methods.default.inputs import ROLES

FOLD = 256
"""In training, tables are padded to a multiple of this and folded into rows that run side by side."""

NOTE_WIDTH, CELL_WIDTH, KIN_WIDTH, VOICE_WIDTH = 64, 96, 16, 128
FEATURES = {"notes": 77, "cells": 11, "parts": 59, "voices": 36}


class _SumInto(torch.autograd.Function):
    """`index_add`, exported as the one ONNX operator that adds whole rows at a time."""

    @staticmethod
    def forward(context: Any, zeros: Tensor, index: Tensor, values: Tensor) -> Tensor:
        context.save_for_backward(index[:, 0])
        return zeros.index_add(0, index[:, 0], values)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, gradients[0].index_select(0, context.saved_tensors[0])

    @staticmethod
    def symbolic(graph: Any, zeros: Any, index: Any, values: Any) -> Any:
        return graph.op("ScatterND", zeros, index, values, reduction_s="add")


def _sum_by(group: Tensor, values: Tensor, groups: Any) -> Tensor:
    return _SumInto.apply(torch.zeros(groups, values.shape[1]), group[:, None], values.float())


def _take(values: Tensor, rows: Tensor) -> Tensor:
    return values.float().index_select(0, rows)


class Sweep(nn.Module):
    """Runs along the table in both directions."""

    def __init__(self, width: int, fold: int) -> None:
        super().__init__()
        self.fold = fold
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True)

    def forward(self, rows: Tensor) -> Tensor:
        normed = self.norm(rows)
        if not self.training:
            return rows + self.lstm(normed[:, None])[0].squeeze(1)
        folded = normed.view(-1, self.fold, rows.shape[1]).transpose(0, 1)
        return rows + self.lstm(folded)[0].transpose(0, 1).reshape(rows.shape)


class Summary(nn.Module):
    """Sums up each group by a few kinds of attention, with no regard to the order of its members."""

    HEADS = 4

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.Linear(width, self.HEADS)
        self.value = nn.Linear(width, width)
        self.spread: Tensor
        self.register_buffer("spread", torch.eye(self.HEADS).repeat_interleave(width // self.HEADS, 1), False)

    def forward(self, rows: Tensor, group: Tensor, groups: Any) -> tuple[Tensor, Tensor]:
        """Each group's summary, and each row's share of its group's attention."""
        weight = torch.exp(6 * torch.tanh(self.attention(rows).float() / 4))
        share = weight / _take(_sum_by(group, weight, groups) + 0.05, group)
        return _sum_by(group, relu(self.value(rows)) * (share @ self.spread), groups), share


class Compare(nn.Module):
    """Lets each row see the others of its group."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.summary = Summary(width)
        self.mix = nn.Linear(2 * width + Summary.HEADS, 3 * width // 2)
        self.out = nn.Linear(3 * width // 2, width)

    def forward(self, rows: Tensor, group: Tensor) -> Tensor:
        normed = self.norm(rows)
        summary, share = self.summary(normed, group, group.max() + 1)
        return rows + self.out(relu(self.mix(torch.cat([normed, _take(summary, group), 2 * share], 1))))


class Round(nn.Module):
    """Along each part, across the parts at each time, and across the parts as wholes."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.along = Sweep(width, FOLD // 4)
        self.across = Compare(width)
        self.norm = nn.LayerNorm(width)
        self.summary = Summary(width)
        self.to_part = nn.Linear(width, width)
        self.wholes = Compare(width)
        self.to_cell = nn.Linear(width, width)

    def forward(
        self, cells: Tensor, parts: Tensor, cell_part: Tensor, cell_column: Tensor, part_piece: Tensor
    ) -> tuple[Tensor, Tensor]:
        cells = self.across(self.along(cells), cell_column)
        summary, _ = self.summary(self.norm(cells), cell_part, parts.shape[0])
        parts = self.wholes(parts + self.to_part(summary), part_piece)
        return cells + _take(self.to_cell(parts), cell_part), parts


class Kin(nn.Module):
    """Tells each note what is thought of its kin: the same figure elsewhere, and the notes that double it."""

    WIDTH = 2 * (KIN_WIDTH + Summary.HEADS)

    def __init__(self) -> None:
        super().__init__()
        self.from_cell = nn.Sequential(nn.LayerNorm(CELL_WIDTH), nn.Linear(CELL_WIDTH, KIN_WIDTH))
        self.from_note = nn.Linear(NOTE_WIDTH, KIN_WIDTH)
        self.summaries = nn.ModuleList(Summary(KIN_WIDTH) for _ in range(2))

    def forward(self, notes: Tensor, cells: Tensor, note_cell: Tensor, *groups: Tensor) -> Tensor:
        opinion = self.from_note(notes) + _take(self.from_cell(cells), note_cell)
        heard = []
        for summarise, group in zip(self.summaries, groups, strict=True):
            summary, share = summarise(opinion, group, group.max() + 1)
            heard += [_take(summary, group), share]
        return torch.cat(heard, 1)


class Ensemble(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.note_in = nn.Linear(FEATURES["notes"], NOTE_WIDTH)
        self.note_mix = nn.Linear(NOTE_WIDTH, NOTE_WIDTH)
        self.cell_in = nn.Linear(NOTE_WIDTH + FEATURES["cells"], CELL_WIDTH)
        self.program = nn.Embedding(129, CELL_WIDTH)
        self.family = nn.Embedding(17, CELL_WIDTH)
        nn.init.zeros_(self.program.weight)
        nn.init.zeros_(self.family.weight)
        self.part_in = nn.Linear(FEATURES["parts"], CELL_WIDTH)
        self.part_to_cell = nn.Linear(FEATURES["parts"], CELL_WIDTH)
        self.rounds = nn.ModuleList(Round(CELL_WIDTH) for _ in range(3))
        self.kin = Kin()
        self.kin_to_cell = nn.Linear(Kin.WIDTH, CELL_WIDTH)
        self.kin_to_note = nn.Linear(Kin.WIDTH, NOTE_WIDTH)
        self.cell_out = nn.Sequential(nn.LayerNorm(CELL_WIDTH), nn.Linear(CELL_WIDTH, NOTE_WIDTH))
        self.note_out = nn.Linear(NOTE_WIDTH, NOTE_WIDTH)
        self.roles = nn.Linear(NOTE_WIDTH, len(ROLES))
        self.main = nn.Sequential(nn.LayerNorm(CELL_WIDTH), nn.Linear(CELL_WIDTH, 1))

    def forward(
        self,
        notes: Tensor,
        note_cell: Tensor,
        note_figure: Tensor,
        note_unison: Tensor,
        cells: Tensor,
        cell_program: Tensor,
        cell_part: Tensor,
        cell_column: Tensor,
        parts: Tensor,
        part_piece: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each note's role logits and state, and each part's logit of being the main one."""
        notes = relu(self.note_mix(relu(self.note_in(notes))))
        size = _sum_by(note_cell, torch.ones_like(notes[:, :1]), cells.shape[0]).clamp(min=1)
        cells = self.cell_in(torch.cat([_sum_by(note_cell, notes, cells.shape[0]) / size, cells], 1))
        cells = cells + self.program(cell_program) + self.family((cell_program + 7) // 8)
        cells = cells + _take(self.part_to_cell(parts), cell_part)
        parts = self.part_in(parts).float()
        first, second, third = self.rounds
        places = cell_part, cell_column, part_piece
        cells, parts = second(*first(cells, parts, *places), *places)
        kin = self.kin(notes, cells, note_cell, note_figure, note_unison)
        cells = cells + self.kin_to_cell(_sum_by(note_cell, kin, cells.shape[0]) / size)
        cells, parts = third(cells, parts, *places)
        state = relu(self.note_out(notes) + self.kin_to_note(kin) + _take(self.cell_out(cells), note_cell))
        return self.roles(state).float(), state, self.main(parts)[:, 0].float()


class Voices(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.note_in = nn.Linear(FEATURES["notes"] + FEATURES["voices"] + NOTE_WIDTH, VOICE_WIDTH)
        self.sweeps = nn.ModuleList(Sweep(VOICE_WIDTH, FOLD // 2) for _ in range(3))
        self.from_twins = nn.Linear(VOICE_WIDTH, VOICE_WIDTH)
        self.roles = nn.Sequential(
            nn.LayerNorm(VOICE_WIDTH), nn.Linear(VOICE_WIDTH, 64), nn.ReLU(), nn.Linear(64, len(ROLES))
        )

    def forward(self, notes: Tensor, state: Tensor, voices: Tensor, twins: Tensor) -> Tensor:
        """Each note's role logits."""
        rows = relu(self.note_in(torch.cat([notes, voices, state], 1))).float()
        rows = self.sweeps[1](self.sweeps[0](rows))
        rows = rows + self.from_twins(_take(rows, twins[:, 0]) + _take(rows, twins[:, 1])) / 2
        return self.roles(self.sweeps[2](rows)).float()


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.ensemble = Ensemble()
        self.voices = Voices()
