"""Counting values by window and part, at a cost that does not grow with how long each value lasts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from melodicity.theory.textures.spans import ranges

_VALUES = 128  # pitches, and intervals between them


class Tally(NamedTuple):
    """How often a value occurs in a cell. The rows are sorted by cell."""

    cell: np.ndarray
    value: np.ndarray
    times: np.ndarray


@dataclass(frozen=True)
class Cells:
    """One cell for each part in each window, numbered by window and then by part.

    The methods take items that are in one `part`, and in every window from `first` to `last` inclusive.
    """

    windows: int
    parts: int

    @property
    def size(self) -> int:
        return self.windows * self.parts

    def count(self, part: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """(windows, parts) how many items each cell has."""
        come, gone = (
            np.bincount(window * self.parts + part, minlength=self.size + self.parts)
            for window in (first, np.maximum(last + 1, first))
        )
        return (come - gone).reshape(self.windows + 1, self.parts).cumsum(0)[:-1]

    def tally(self, part: np.ndarray, first: np.ndarray, last: np.ndarray, value: np.ndarray) -> Tally:
        """One row for each value, from 0 to 127, in each cell that has it."""
        # With all of a part's values laid end to end, a running sum counts the items that are under way.
        start = (part.astype(np.int64) * _VALUES + value) * (self.windows + 1)
        events = np.sort(np.append(2 * (start + first) + 1, 2 * (start + np.maximum(last + 1, first))))
        under_way, place = np.cumsum(2 * (events & 1) - 1)[:-1], events >> 1
        span, place = ranges(place[:-1], np.where(under_way > 0, place[1:], 0))
        series, window = np.divmod(place, self.windows + 1)
        code = window * self.parts * _VALUES + series
        order = np.argsort(code)
        cell, value = np.divmod(code[order], _VALUES)
        return Tally(cell, value, under_way[span[order]])

    def summary(self, tally: Tally) -> np.ndarray:
        """(4, cells) the highest and lowest value, their mean and their standard deviation."""
        cell, value, times = tally
        starts = np.flatnonzero(np.diff(cell, prepend=-1))
        total = np.add.reduceat(times, starts)
        mean = np.add.reduceat(value * times, starts) / total
        deviation = value - np.repeat(mean, np.diff(starts, append=len(cell)))
        spread = np.sqrt(np.add.reduceat(deviation**2 * times, starts) / total)
        table = np.zeros((4, self.size))
        extremes = np.maximum.reduceat(value, starts), np.minimum.reduceat(value, starts)
        table[:, cell[starts]] = *extremes, mean, spread
        return table

    def commonest(self, tally: Tally) -> np.ndarray:
        """(cells,) the value that occurs most often; the smallest, in a tie."""
        best = np.lexsort((-tally.times, tally.cell))[np.flatnonzero(np.diff(tally.cell, prepend=-1))]
        return np.bincount(tally.cell[best], tally.value[best], self.size)
