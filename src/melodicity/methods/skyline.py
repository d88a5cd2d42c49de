"""The baseline: the melody is whatever note is highest when it starts."""

import numpy as np

from melodicity.methods.base import Explanation, Prediction
from melodicity.score import Role, Score
from melodicity.score.lines import find_chords

_LEGATO = 0.05  # seconds


def skyline(score: Score) -> np.ndarray:
    """A mask of the notes that top their chord and start under no higher note that is still held."""
    notes = score.notes
    rows = np.flatnonzero(notes.pitched & (notes.duration > 0))
    if not len(rows):
        rows = np.flatnonzero(notes.pitched)
    onset, end = (times[rows] for times in score.seconds)
    pitch = notes.pitch[rows]
    tops = np.searchsorted(rows, find_chords(score, rows, line_per="score").top)
    # Written notes end exactly where the next begins, and a player's overlap a little.
    overlap = 1e-6 if score.engraved else _LEGATO
    covered = np.zeros(len(tops), bool)
    for held in np.unique(pitch):
        members = np.flatnonzero(pitch == held)
        last = np.searchsorted(onset[members], onset[tops], side="right") - 1
        still_held = np.maximum.accumulate(end[members])[last] > onset[tops] + overlap
        covered |= (held > pitch[tops]) & (last >= 0) & still_held
    mask = np.zeros(len(notes), bool)
    mask[rows[tops[~covered]]] = True
    return mask


class Skyline:
    name = "skyline"

    def predict(self, score: Score) -> Prediction:
        top = skyline(score)
        roles = np.select([top, score.notes.pitched], [Role.MELODY, Role.ACCOMPANIMENT], Role.DRUMS)
        share = np.bincount(score.notes.part[top], minlength=len(score.parts)) / top.sum()
        return Prediction(roles.astype(np.int8), top.astype(float), share)

    def explain(self, score: Score, prediction: Prediction, part: int) -> Explanation:
        return Explanation(f"It plays {prediction.part_probability[part]:.0%} of the highest notes.")


def build() -> Skyline:
    return Skyline()
