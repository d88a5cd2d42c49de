"""Answers that take no learning, which any method should beat."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from melodicity.methods import Explanation, Prediction
from melodicity.score import Role, Score


@dataclass(eq=False)
class OnePart:
    """A `Method` that gives the melody to one whole part, or to none."""

    name: str
    choose: Callable[[Score], int | None]
    """Gives the part's index."""

    def predict(self, score: Score) -> Prediction:
        notes, is_chosen = score.notes, np.arange(len(score.parts)) == self.choose(score)
        is_melody = is_chosen[notes.part] & notes.pitched
        roles = np.select([is_melody, notes.pitched], [Role.MELODY, Role.ACCOMPANIMENT], Role.DRUMS)
        return Prediction(roles.astype(np.int8), is_melody.astype(float), is_chosen.astype(float))

    def explain(self, score: Score, prediction: Prediction, part: int) -> Explanation:
        return Explanation(f"The baseline's answer is always: {self.name}.")


def _first_part(score: Score) -> int:
    return int(score.notes.part[score.notes.pitched].min())


def _highest_part(score: Score) -> int:
    part, pitch = score.notes.part[score.notes.pitched], score.notes.pitch[score.notes.pitched]
    return int((np.bincount(part, pitch + 1) / np.maximum(np.bincount(part), 1)).argmax())


def _no_part(score: Score) -> None:
    return None


FIRST_PART = OnePart("first part", _first_part)
"""In a quartet, the first violin."""
HIGHEST_PART = OnePart("highest part", _highest_part)
"""By mean pitch."""
NO_MELODY = OnePart("no melody", _no_part)
"""The majority answer for bars and notes in most music."""
