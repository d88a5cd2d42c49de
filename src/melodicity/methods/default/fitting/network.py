"""The default model's network, defined once, here, and exported to ONNX for use.

`Ensemble` compares the parts, second by second and over the whole piece. `Voices` then reads again, note by
note, the passages in which a part has several voices. Pieces are laid end to end as flat tables of notes,
cells and parts, joined by index columns, so cost is linear in the notes.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from melodicity.methods.default.inputs import InputNames

NOTE_RUN, CELL_RUN = 256, 128
"""In training, a table is cut into runs of this many rows, which the BiLSTMs read side by side."""
NOTE_WIDTH, CELL_WIDTH, RELATED_WIDTH, VOICE_WIDTH = 64, 96, 16, 128
HEADS = 4
NOTE_OUTPUTS = 5
"""Melody; doubling, countermelody and accompaniment; interlude."""
_PROGRAMS, _PROGRAMS_PER_FAMILY = 128, 8


class _ScatterAdd(torch.autograd.Function):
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
    return _ScatterAdd.apply(torch.zeros(groups, values.shape[1]), group[:, None], values.float())


def _gather(values: Tensor, rows: Tensor) -> Tensor:
    return values.float().index_select(0, rows)


class ResidualBiLSTM(nn.Module):
    """A pre-norm BiLSTM down the rows of a table, added to its input."""

    def __init__(self, width: int, run: int) -> None:
        super().__init__()
        self.run = run
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True)

    def forward(self, rows: Tensor) -> Tensor:
        normed = self.norm(rows)
        if not self.training:
            return rows + self.lstm(normed[:, None])[0].squeeze(1)
        runs = normed.view(-1, self.run, rows.shape[1]).transpose(0, 1)
        return rows + self.lstm(runs)[0].transpose(0, 1).reshape(rows.shape)


class AttentionPooling(nn.Module):
    """Pools the rows of each group with several heads, whatever their order."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.Linear(width, HEADS)
        self.value = nn.Linear(width, width)
        self.head_of_channel: Tensor
        self.register_buffer("head_of_channel", torch.eye(HEADS).repeat_interleave(width // HEADS, 1), False)

    def forward(self, rows: Tensor, group: Tensor, groups: Any) -> tuple[Tensor, Tensor]:
        """Each group's pooled vector, and each row's attention weights."""
        # Bounded logits need no subtraction of the group's maximum, which ONNX does slowly.
        weight = torch.exp(6 * torch.tanh(self.attention(rows).float() / 4))
        share = weight / _gather(_sum_by(group, weight, groups) + 0.05, group)
        return _sum_by(group, relu(self.value(rows)) * (share @ self.head_of_channel), groups), share


class GroupContext(nn.Module):
    """A residual feed-forward layer over each row and the pooled vector of its group."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.pooling = AttentionPooling(width)
        self.from_row = nn.Linear(width + HEADS, 3 * width // 2)
        self.from_group = nn.Linear(width, 3 * width // 2, bias=False)
        self.out = nn.Linear(3 * width // 2, width)

    def forward(self, rows: Tensor, group: Tensor) -> Tensor:
        normed = self.norm(rows)
        pooled, share = self.pooling(normed, group, group.max() + 1)
        hidden = self.from_row(torch.cat([normed, 2 * share], 1)) + _gather(self.from_group(pooled), group)
        return rows + self.out(relu(hidden))


class EnsembleBlock(nn.Module):
    """A BiLSTM along each part's cells, then attention across the parts: at each time, and as wholes."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.along = ResidualBiLSTM(width, CELL_RUN)
        self.across = GroupContext(width)
        self.norm = nn.LayerNorm(width)
        self.pooling = AttentionPooling(width)
        self.to_part = nn.Linear(width, width)
        self.wholes = GroupContext(width)
        self.to_cell = nn.Linear(width, width)

    def forward(
        self, cells: Tensor, parts: Tensor, cell_part: Tensor, cell_column: Tensor, part_piece: Tensor
    ) -> tuple[Tensor, Tensor]:
        cells = self.across(self.along(cells), cell_column)
        pooled, _ = self.pooling(self.norm(cells), cell_part, parts.shape[0])
        parts = self.wholes(parts + self.to_part(pooled), part_piece)
        return cells + _gather(self.to_cell(parts), cell_part), parts


class RelatedNotes(nn.Module):
    """Attention pooling over the notes that have the same motif, and over those in unison or octaves."""

    WIDTH = 2 * (RELATED_WIDTH + HEADS)

    def __init__(self) -> None:
        super().__init__()
        self.from_cell = nn.Sequential(nn.LayerNorm(CELL_WIDTH), nn.Linear(CELL_WIDTH, RELATED_WIDTH))
        self.from_note = nn.Linear(NOTE_WIDTH, RELATED_WIDTH)
        self.poolings = nn.ModuleList(AttentionPooling(RELATED_WIDTH) for _ in range(2))

    def forward(self, notes: Tensor, cells: Tensor, note_cell: Tensor, *groups: Tensor) -> Tensor:
        rows = self.from_note(notes) + _gather(self.from_cell(cells), note_cell)
        columns = []
        for pooling, group in zip(self.poolings, groups, strict=True):
            pooled, share = pooling(rows, group, group.max() + 1)
            columns += [_gather(pooled, group), share]
        return torch.cat(columns, 1)


class Ensemble(nn.Module):
    def __init__(self, names: InputNames) -> None:
        super().__init__()
        self.note_in = nn.Linear(len(names["notes"]), NOTE_WIDTH)
        self.note_lstm = ResidualBiLSTM(NOTE_WIDTH, NOTE_RUN // 4)
        self.note_mix = nn.Linear(NOTE_WIDTH, NOTE_WIDTH)
        self.cell_in = nn.Linear(NOTE_WIDTH + len(names["cells"]), CELL_WIDTH)
        self.program = nn.Embedding(1 + _PROGRAMS, CELL_WIDTH)
        self.family = nn.Embedding(1 + _PROGRAMS // _PROGRAMS_PER_FAMILY, CELL_WIDTH)
        nn.init.zeros_(self.program.weight)
        nn.init.zeros_(self.family.weight)
        self.part_in = nn.Linear(len(names["parts"]), CELL_WIDTH)
        self.part_to_cell = nn.Linear(len(names["parts"]), CELL_WIDTH)
        self.blocks = nn.ModuleList(EnsembleBlock(CELL_WIDTH) for _ in range(3))
        self.related = RelatedNotes()
        self.related_to_cell = nn.Linear(RelatedNotes.WIDTH, CELL_WIDTH)
        self.related_to_note = nn.Linear(RelatedNotes.WIDTH, NOTE_WIDTH)
        self.cell_out = nn.Sequential(nn.LayerNorm(CELL_WIDTH), nn.Linear(CELL_WIDTH, NOTE_WIDTH))
        self.note_out = nn.Linear(NOTE_WIDTH, NOTE_WIDTH)
        self.logits = nn.Linear(NOTE_WIDTH, NOTE_OUTPUTS)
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
        """Each note's logits and hidden state, and each part's logit of being the main one."""
        notes = relu(self.note_mix(self.note_lstm(relu(self.note_in(notes)))))
        size = _sum_by(note_cell, torch.ones_like(notes[:, :1]), cells.shape[0]).clamp(min=1)
        cells = self.cell_in(torch.cat([_sum_by(note_cell, notes, cells.shape[0]) / size, cells], 1))
        family = (cell_program + _PROGRAMS_PER_FAMILY - 1) // _PROGRAMS_PER_FAMILY
        cells = cells + self.program(cell_program) + self.family(family)
        cells = cells + _gather(self.part_to_cell(parts), cell_part)
        parts = self.part_in(parts).float()
        first, second, third = self.blocks
        places = cell_part, cell_column, part_piece
        cells, parts = second(*first(cells, parts, *places), *places)
        related = self.related(notes, cells, note_cell, note_figure, note_unison)
        cells = cells + self.related_to_cell(_sum_by(note_cell, related, cells.shape[0]) / size)
        cells, parts = third(cells, parts, *places)
        context = self.related_to_note(related) + _gather(self.cell_out(cells), note_cell)
        state = relu(self.note_out(notes) + context)
        return self.logits(state).float(), state, self.main(parts)[:, 0].float()


class Voices(nn.Module):
    def __init__(self, names: InputNames) -> None:
        super().__init__()
        self.note_in = nn.Linear(len(names["notes"]) + len(names["voices"]) + NOTE_WIDTH, VOICE_WIDTH)
        self.lstms = nn.ModuleList(ResidualBiLSTM(VOICE_WIDTH, NOTE_RUN) for _ in range(3))
        self.from_recurrences = nn.Linear(VOICE_WIDTH, VOICE_WIDTH)
        self.hidden = nn.Sequential(nn.LayerNorm(VOICE_WIDTH), nn.Linear(VOICE_WIDTH, NOTE_WIDTH), nn.ReLU())
        self.logits = nn.Linear(2 * NOTE_WIDTH, NOTE_OUTPUTS)

    def forward(self, notes: Tensor, state: Tensor, voices: Tensor, recurrences: Tensor) -> Tensor:
        """Each note's logits."""
        rows = relu(self.note_in(torch.cat([notes, voices, state], 1))).float()
        rows = self.lstms[1](self.lstms[0](rows))
        elsewhere = _gather(rows, recurrences[:, 0]) + _gather(rows, recurrences[:, 1])
        rows = self.lstms[2](rows + self.from_recurrences(elsewhere) / 2)
        return self.logits(torch.cat([self.hidden(rows).float(), state], 1)).float()


class Network(nn.Module):
    def __init__(self, names: InputNames) -> None:
        super().__init__()
        self.input_names = names
        self.ensemble = Ensemble(names)
        self.voices = Voices(names)
