"""What every method takes and gives."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from melodicity.score import Score


@dataclass(frozen=True, eq=False)
class Prediction:
    roles: np.ndarray
    """(notes,) a `Role` for each note, as int8."""
    probability: np.ndarray
    """(notes,) the chance that each note is the melody."""
    part_probability: np.ndarray
    """(parts,) the chance that each part is the main one. The highest pitched part's is the answer."""
    interlude: np.ndarray | None = None
    """(notes,) whether each note is melody outside the principal tune; None if the method cannot tell."""
    confidence: float | None = None
    """The expected F1 of the melody; None if the method has no calibrated estimate."""


@dataclass(frozen=True)
class Explanation:
    """Why the main part won."""

    summary: str
    shares: dict[str, float] = field(default_factory=dict)
    """Each feature's share in the decision, where the method has such shares; below 0 counts against."""


class Method(Protocol):
    """A way of finding the melody. It is only ever given a score that has a pitched note."""

    name: str

    def predict(self, score: Score) -> Prediction: ...

    def explain(self, score: Score, prediction: Prediction, part: int) -> Explanation: ...
