"""The singer, and what doubles the singer."""

import numpy as np

from melodicity.analysis import Analysis
from melodicity.score import Role


def singer_and_doublings(analysis: Analysis) -> np.ndarray:
    """(notes,) what a karaoke backing leaves out."""
    melody = analysis.note_roles == Role.MELODY
    singer = melody & ~analysis.interlude
    if not singer.any():
        return singer
    onset = analysis.score.notes.onset
    tune = np.flatnonzero(melody)
    nearest = tune[np.searchsorted((onset[tune[1:]] + onset[tune[:-1]]) / 2, onset)]
    return singer | ((analysis.note_roles == Role.DOUBLING) & singer[nearest])
