"""Several examples as one set of flat tables, and the network's pass over them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from melodicity.methods.default.features.chords import Figures
from melodicity.methods.default.features.layout import Layout, lay_out
from melodicity.methods.default.fitting.examples import Example
from melodicity.methods.default.fitting.network import CELL_RUN, NOTE_RUN, Network
from melodicity.methods.default.inference import MELODY_COLUMN, softmax_by_moment
from melodicity.methods.default.inputs import (
    InputNames,
    Inputs,
    ensemble_inputs,
    named_columns,
    polyphonic_passages,
    voice_inputs,
)

_PADDING = {"note": 4 * NOTE_RUN, "cell": 2 * CELL_RUN, "part": 32}
"""Rows to whose multiples tables are padded, so that shapes recur and PyTorch reuses its kernels."""


class Batch(NamedTuple):
    layouts: list[Layout]
    tables: dict[str, Tensor]
    moment: np.ndarray
    """(notes,) numbered through all the pieces."""

    @classmethod
    def of(cls, examples: Sequence[Example], names: InputNames) -> "Batch":
        layouts = [lay_out(example.score, np.arange(len(example.notes))) for example in examples]
        pieces = []
        for layout in layouts:
            figures = Figures(layout)
            pieces.append(ensemble_inputs(layout, figures, named_columns(layout, figures), names))
        first = np.cumsum([0, *(layout.moment.max() + 1 for layout in layouts[:-1])])
        moment = np.concatenate([one.moment + offset for one, offset in zip(layouts, first, strict=True)])
        return cls(layouts, _joined(pieces), moment)


class Outputs(NamedTuple):
    """Logits, without the padding."""

    ensemble: Tensor
    final: Tensor
    """The same, with those of the voice network where it has read."""
    main: Tensor


def forward(network: Network, batch: Batch) -> Outputs:
    logits, state, main = network.ensemble(**batch.tables)
    logits = logits[: len(batch.moment)]
    melody = softmax_by_moment(logits[:, MELODY_COLUMN].detach().numpy(), batch.moment)
    rows: list[np.ndarray] = []
    voices, recurrences, first = [], [], 0
    for layout in batch.layouts:
        if len(chosen := np.flatnonzero(polyphonic_passages(layout, melody[first:][: len(layout.rows)]))):
            table, elsewhere = voice_inputs(layout, chosen, network.input_names)
            voices.append(table)
            recurrences.append(elsewhere + sum(map(len, rows)))
            rows.append(chosen + first)
        first += len(layout.rows)
    if not rows:
        return Outputs(logits, logits, main)
    padded, voice_table, recurrence_table = (_padded(t, 2 * NOTE_RUN) for t in (rows, voices, recurrences))
    refined = network.voices(
        batch.tables["notes"][padded], state.float().index_select(0, padded), voice_table, recurrence_table
    )
    count = sum(map(len, rows))
    return Outputs(logits, logits.index_copy(0, padded[:count], refined[:count]), main)


def _joined(pieces: list[Inputs]) -> dict[str, Tensor]:
    """Lay the pieces end to end. The padding belongs to a spare piece of its own."""
    points_into = {
        "note_cell": [len(piece["cells"]) for piece in pieces],
        "cell_part": [len(piece["parts"]) for piece in pieces],
    }
    for name in ("note_figure", "note_unison", "cell_column", "part_piece"):
        points_into[name] = [piece[name].max() + 1 for piece in pieces]
    tables = {}
    for name in pieces[0]:
        first = np.cumsum([0, *points_into.get(name, [0] * len(pieces))]).tolist()
        columns = [
            piece[name] + offset if offset else piece[name]
            for piece, offset in zip(pieces, first, strict=False)
        ]
        tables[name] = _padded(columns, _PADDING[name[:4]], first[-1])
    return tables


def _padded(arrays: list[np.ndarray], multiple: int, fill: int = 0) -> Tensor:
    size = sum(map(len, arrays))
    table = np.empty((size + multiple - size % multiple, *arrays[0].shape[1:]), arrays[0].dtype)
    np.concatenate(arrays, out=table[:size])
    table[size:] = fill
    return torch.from_numpy(table)
