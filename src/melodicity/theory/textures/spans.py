"""What a detector finds: stretches of lines, grouped into textures."""

from dataclasses import dataclass

import numpy as np

from melodicity.formats.limits import check_limit
from melodicity.score.bars import positions_in_runs

MAX_COMPARISONS = 20_000_000
"""At once, to bound the memory. A symphony movement needs about 100,000."""


@dataclass(frozen=True, eq=False)
class Spans:
    """One row per stretch of one line. Rows of the same texture are neighbours."""

    texture: np.ndarray
    """Numbered from 0."""
    first: np.ndarray
    last: np.ndarray
    """The first and last chord, as rows of `StaffChords`."""
    detail: np.ndarray
    """An index into `details`."""
    details: tuple[str, ...] = ("",)

    @classmethod
    def apart(cls, first: np.ndarray, last: np.ndarray) -> "Spans":
        """Each stretch as a texture of its own."""
        return cls(np.arange(len(first)), first, last, np.zeros(len(first), int))

    def covers(self, chords: int) -> np.ndarray:
        """(chords,) whether each chord is in some stretch."""
        opened = np.bincount(self.first, minlength=chords + 1)
        return np.cumsum(opened - np.bincount(self.last + 1, minlength=chords + 1))[:-1] > 0


def runs(linked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last index of each run, where `linked[i]` joins item i to item i + 1."""
    last = np.flatnonzero(~linked)
    return np.append(0, last + 1)[:-1], last


def merged(group: np.ndarray, first: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order for inclusive ranges, and where in it each set of a group's overlapping ranges starts."""
    order = np.lexsort((first, group))
    shift = np.cumsum(np.diff(group[order], prepend=0) != 0) * (last.max(initial=0) + 1)
    reach = np.maximum.accumulate(last[order] + shift)
    return order, np.flatnonzero(first[order] + shift > np.append(-1, reach)[:-1])


def ranges(start: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every index of every half-open range: which range it is in, and the index."""
    size = np.maximum(stop - start, 0)
    check_limit("notes to compare for textures", size.sum(), MAX_COMPARISONS)
    which = np.repeat(np.arange(len(size)), size)
    return which, start[which] + positions_in_runs(size)
