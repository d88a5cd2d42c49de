"""The order in which the MIDI outputs play a score."""

import numpy as np

from melodicity.score import Score, unfold


def as_played(score: Score, *, written_order: bool) -> tuple[Score, np.ndarray]:
    """The score with its repeats and jumps played, unless `written_order`, and each note's written row."""
    if written_order:
        return score, np.arange(len(score.notes))
    played = unfold(score)
    return played.score, played.note
