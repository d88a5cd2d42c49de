"""What each event in an alignment adds to the evidence that two tunes are one, in natural log odds."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
"""Fitted by `python -m research.recipes.search`."""
FITTED_PIECES = 4400
"""The evidence is for one piece of a collection of this size, which is that of the fit."""


@dataclass(frozen=True, eq=False)
class Weights:
    """The arrays hold a weight for each of the `NOTE_TRAITS` of the query's note."""

    rhythm: bool
    """Whether these weights judge rhythm as well as pitch."""

    # Each note of the query is one of these three.
    paired: np.ndarray
    missing: np.ndarray
    """The line lacks it, though it has the notes around it."""
    left_out: np.ndarray
    """It lies before or after the alignment, or in a jump."""

    # What a pair may add.
    same_pitch: np.ndarray
    near_pitch: np.ndarray
    """Within a tone."""
    same_interval: np.ndarray
    """From the pair just before."""
    timing_error: np.ndarray
    """For each doubling or halving of the time since the pair before, up to one."""

    # The line's own notes.
    paired_repeat: float
    paired_long: float
    added: float
    """A note of the line between two pairs."""
    added_repeat: float
    added_long: float

    # The course of the alignment.
    jump: float
    """To anywhere else in the window, as when a phrase is repeated in one version only."""
    starts_phrase: float
    ends_phrase: float
    starts_line: float
    ends_line: float

    # Once for each alignment.
    side_line: float
    """The line is not the one that was taken for the tune."""
    log_length: float
    """Of the line, in notes: a long one has more places that fit by chance."""
    bias: float


@cache
def shipped_weights() -> tuple[Weights, ...]:
    """Those for pitch alone, and those for pitch and rhythm."""
    rows = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    for row in rows:
        row.update({name: np.array(value) for name, value in row.items() if isinstance(value, list)})
    return tuple(Weights(**row) for row in rows)
