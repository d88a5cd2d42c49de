"""Keeps held-out tunes out of training where another corpus has the same music."""

from dataclasses import replace
from functools import cache

import numpy as np

from melodicity.methods.default.fitting.examples import Example
from melodicity.score.labelled import MAIN_MELODY, MELODY, UNKNOWN
from melodicity.score.lines import find_chords
from research.corpora.piano import mozart
from research.corpora.symphonies import hauptstimme
from research.corpora.tunes import passages

_INTERVALS, _FEWEST_KINDS = 12, 5
"""A run of this many intervals, of this many sizes, is one tune and not a scale or a figure."""
_MARGIN = 16
"""Quarter notes around such a run that lose their labels too."""


def without_held_out_tunes(example: Example) -> Example:
    onset, allowed = example.notes.onset, example.allowed.copy()
    for rows in (find_chords(example.score).top, np.flatnonzero(np.isin(allowed, (MELODY, MAIN_MELODY)))):
        for first in np.flatnonzero(np.isin(_runs(example.notes.pitch[rows]), _held_out_runs())):
            start, stop = onset[rows[first]] - _MARGIN, onset[rows[first + _INTERVALS]] + _MARGIN
            allowed[np.searchsorted(onset, start) : np.searchsorted(onset, stop)] = UNKNOWN
    return replace(example, allowed=allowed)


@cache
def _held_out_runs() -> np.ndarray:
    lines = [passage.pitch for passage in passages() if passage.split != "train"]
    for split in ("valid", "test"):
        lines += [
            piece.score.notes.pitch[piece.is_in(MELODY)] for piece in (*mozart(split), *hauptstimme(split))
        ]
    return np.setdiff1d(np.concatenate([_runs(line) for line in lines]), [0])


def _runs(pitch: np.ndarray) -> np.ndarray:
    """A hash of the run that starts at each note, whatever its key and octaves; 0 if it is too plain."""
    if len(pitch) <= _INTERVALS:
        return np.zeros(0, np.int64)
    runs = np.lib.stride_tricks.sliding_window_view(np.diff(pitch).astype(np.int64) % 12, _INTERVALS)
    kinds = 1 + (np.diff(np.sort(runs)) > 0).sum(1)
    return (runs @ 12 ** np.arange(_INTERVALS)) * (kinds >= _FEWEST_KINDS)
