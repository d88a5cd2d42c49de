"""The tables that the network reads, the same in training and in use."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from melodicity.methods.default.features.chords import Figures
from melodicity.methods.default.features.columns import Columns, matrix
from melodicity.methods.default.features.layout import Layout, lay_out
from melodicity.methods.default.features.notes import note_columns
from melodicity.methods.default.features.parts import cell_columns, cell_programs, part_columns
from melodicity.methods.default.features.voices import voice_columns
from melodicity.score import Notes, Part, Score
from melodicity.score.arrays import moving_mean
from melodicity.score.bars import bars_from_metres

Inputs = dict[str, np.ndarray]
InputNames = Mapping[str, Sequence[str]]
"""The columns of the tables "notes", "cells", "parts" and "voices", in the order that a model reads them."""

_PASSAGE = 48
"""Notes on either side over which a part is judged to have several voices, and some of the tune."""
_LEAST_OVERLAP, _LEAST_MELODY = 0.15, 0.1
"""Shares of a passage's notes. Under them, the voice network seldom changes the answer."""
_FEWEST_NOTES = 16
"""Of a part. Fewer are a few chords, not a passage."""
_LEGATO = 0.12
"""Seconds by which the notes of one voice may overlap."""


def named_columns(layout: Layout, figures: Figures) -> dict[str, Columns]:
    return {
        "notes": note_columns(layout, figures),
        "cells": cell_columns(layout),
        "parts": part_columns(layout, figures),
    }


def sample_score() -> Score:
    """A few chords of one part: the least that puts every input and both networks to work."""
    notes = Notes.of(onset=np.repeat(np.arange(4), 2), duration=1, pitch=[48, 60, 50, 65, 52, 67, 48, 64])
    return Score(notes, (Part(),), bars_from_metres(4))


@cache
def all_input_names() -> InputNames:
    """Every input that there is, which is what a newly trained model reads."""
    layout = lay_out(sample_score(), np.arange(1))
    tables = named_columns(layout, Figures(layout)) | {"voices": voice_columns(layout, np.arange(1))[0]}
    return {table: list(columns) for table, columns in tables.items()}


def ensemble_inputs(
    layout: Layout, figures: Figures, columns: dict[str, Columns], names: InputNames
) -> Inputs:
    """The three tables, and the index columns that join them."""
    return {
        "notes": matrix(columns["notes"], names["notes"]),
        "note_cell": layout.cell,
        "note_figure": figures.motif[layout.chord],
        "note_unison": layout.unison,
        "cells": matrix(columns["cells"], names["cells"]),
        "cell_program": cell_programs(layout),
        "cell_part": layout.cell_part,
        "cell_column": layout.cell_slot,
        "parts": matrix(columns["parts"], names["parts"]),
        "part_piece": np.zeros(len(layout.parts), np.int64),
    }


def overlaps(layout: Layout) -> np.ndarray:
    """Whether each note sounds together with its part's next."""
    return np.append((layout.end[:-1] > layout.start[1:] + _LEGATO) | (np.diff(layout.chord) == 0), False)


def polyphonic_passages(layout: Layout, melody: np.ndarray) -> np.ndarray:
    """Which notes the voice network reads: where a part has several voices and some chance of `melody`."""
    part = layout.part
    chosen = moving_mean(overlaps(layout), _PASSAGE, part) > _LEAST_OVERLAP
    if len(layout.parts) == 1:
        return np.full(len(part), chosen.any())
    chosen &= moving_mean(melody, _PASSAGE, part) > _LEAST_MELODY
    return chosen & (np.bincount(part, chosen) >= _FEWEST_NOTES)[part]


def voice_inputs(layout: Layout, chosen: np.ndarray, names: InputNames) -> tuple[np.ndarray, np.ndarray]:
    """For the `chosen` notes (indices, in order): their table, and the rows in it of their recurrences."""
    starts = np.flatnonzero(np.diff(layout.part[chosen], prepend=-1))
    found = [voice_columns(layout, notes) for notes in np.split(chosen, starts[1:])]
    return (
        np.concatenate([matrix(columns, names["voices"]) for columns, _ in found]),
        np.concatenate([rows + start for (_, rows), start in zip(found, starts, strict=True)]),
    )
