"""A score with what is known of its roles."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from melodicity.score import MELODIC_LAYER, Role, Score
from melodicity.score.bars import sounding_time


def role_set(*roles: Role) -> int:
    """Roles as the bits of one number."""
    return sum(1 << role for role in roles)


UNKNOWN = role_set(*Role)
MELODY = role_set(Role.MELODY)
NOT_MELODY = UNKNOWN & ~MELODY
MAIN_MELODY = role_set(Role.MELODY, Role.DOUBLING)
MELODIC = role_set(*MELODIC_LAYER)
NOT_MELODIC = UNKNOWN & ~MELODIC


@dataclass(frozen=True, eq=False)
class LabelledScore:
    """Labels rarely say everything, so each note carries the set of roles that it may still have."""

    name: str
    score: Score
    allowed: np.ndarray
    """(notes,) a `role_set` for each note, as uint8."""
    main_parts: tuple[int, ...] = ()
    """The parts labelled, as a whole, as the melody."""
    bar_allowed: np.ndarray | None = None
    """(bars, parts) role sets, where the labels speak of bars; otherwise they follow from the notes."""
    group: str = ""
    """Pieces that share a group, such as versions of a song, are never split between training and test."""
    interlude: np.ndarray | None = None
    """(notes,) which melody notes are labelled as interludes; None if the labels never speak of them."""

    def is_known(self, roles: int) -> np.ndarray:
        """(notes,) whether the labels settle if each note's role is in the set `roles`."""
        return self.is_in(roles) | (self.allowed & roles == 0)

    def is_in(self, roles: int) -> np.ndarray:
        """(notes,) whether each note's role is surely in the set `roles`."""
        return self.allowed & (UNKNOWN & ~roles) == 0


class BarLabels(NamedTuple):
    known: np.ndarray
    """(bars, parts) whether the part sounds in the bar and the labels settle the question."""
    positive: np.ndarray
    """(bars, parts) the answer, where it is known."""


def bar_labels(reference: LabelledScore, positive: int = MELODY) -> BarLabels:
    """The labels of part-bars: as given, or else positive where half of the sounding time is."""
    score = reference.score

    def time(rows: np.ndarray | slice) -> np.ndarray:
        return sounding_time(score.notes[rows], score.bars, len(score.parts))

    total = time(slice(None))
    if reference.bar_allowed is None:
        surely = 2 * time(reference.is_in(positive)) >= total
        possibly = 2 * time(reference.allowed & positive != 0) >= total
    else:
        surely = reference.bar_allowed & (UNKNOWN & ~positive) == 0
        possibly = reference.bar_allowed & positive != 0
    known = (total > 0) & (surely | ~possibly)
    return BarLabels(known, known & surely)
