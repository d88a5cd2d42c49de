"""The network's inputs, the same in training and in use."""

import numpy as np

from melodicity.methods.default.features.layout import Layout
from melodicity.methods.default.features.notes import Line, note_features
from melodicity.methods.default.features.parts import cell_features, cell_programs, part_features
from melodicity.methods.default.features.voices import voice_features
from melodicity.score import Role, Score

ROLES = (Role.MELODY, Role.DOUBLING, Role.COUNTERMELODY, Role.ACCOMPANIMENT)
"""What the network tells apart. Bass, drums and effects follow from rules."""

Inputs = dict[str, np.ndarray]


def readable_rows(score: Score) -> np.ndarray:
    """The notes that the network reads: those with a pitch and a length."""
    return np.flatnonzero(score.notes.pitched & (score.notes.duration > 0))


def ensemble_inputs(layout: Layout) -> Inputs:
    line = Line(layout)
    return {
        "notes": note_features(layout, line),
        "note_cell": layout.cell,
        "note_figure": line.figure[layout.chord],
        "note_unison": layout.unison,
        "cells": cell_features(layout),
        "cell_program": cell_programs(layout),
        "cell_part": layout.cell_part,
        "cell_column": layout.cell_slot,
        "parts": part_features(layout, line),
        "part_piece": np.zeros(len(layout.parts), np.int64),
    }


def voice_inputs(layout: Layout, melody: np.ndarray) -> tuple[np.ndarray, Inputs] | None:
    """The notes that need a second look, with their inputs, given each note's first chance of being melody.

    These are the parts that play several voices and have a fair share of the tune.
    """
    part = layout.part
    size = np.bincount(part)
    overlaps = np.append((layout.end[:-1] > layout.start[1:] + 0.12) | (np.diff(layout.chord) == 0), False)
    tune = np.bincount(part, melody)
    chosen = (np.bincount(part, overlaps) > 0.2 * size) & (tune >= 0.3 * tune.max())
    chosen &= (tune > 0.05 * size) | (len(size) == 1)
    if not chosen.any():
        return None
    found = [voice_features(layout, np.flatnonzero(part == index)) for index in np.flatnonzero(chosen)]
    offsets = np.cumsum(size[chosen]) - size[chosen]
    return np.flatnonzero(chosen[part]), {
        "voices": np.concatenate([features for features, _ in found]),
        "twins": np.concatenate([twins + offset for (_, twins), offset in zip(found, offsets, strict=True)]),
    }
