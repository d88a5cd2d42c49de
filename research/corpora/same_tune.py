"""Tell which melodies are the same tune, so that no tune is both trained and tested on."""

import numpy as np

Figures = frozenset[tuple[int, ...]]


def figures(pitches: np.ndarray, length: int) -> Figures:
    """A line's runs of `length` intervals. Repeated notes are left out, since they vary with the words."""
    steps = np.diff(pitches)
    moves = steps[steps != 0].tolist()
    return frozenset(tuple(moves[start : start + length]) for start in range(len(moves) - length + 1))


def overlap(one: Figures, other: Figures) -> float:
    """The share of the shorter melody's figures that the other has too."""
    return len(one & other) / max(min(len(one), len(other)), 1)


def tune_numbers(melodies: list[Figures], least_overlap: float) -> list[int]:
    """Number the tunes from 0, in order of appearance. Melodies linked by a chain of overlaps are one."""
    tune = np.arange(len(melodies))
    for index, melody in enumerate(melodies):
        for earlier in range(index):
            if overlap(melody, melodies[earlier]) >= least_overlap:
                kept, merged = sorted((tune[index], tune[earlier]))
                tune[tune == merged] = kept
    return np.unique(tune, return_inverse=True)[1].tolist()
