"""Homorhythm: two parts play only notes that start and end together, for three beats or more."""

from typing import NamedTuple

import numpy as np

from melodicity.theory.textures.spans import Spans, ranges, runs
from melodicity.theory.textures.staff_chords import StaffChords

MIN_BEATS = 3.0


class Together(NamedTuple):
    """The chords that two lines play together, passage after passage."""

    chords: np.ndarray
    """(2, pairs) rows of `StaffChords`."""
    linked: np.ndarray
    """(pairs,) whether the next pair goes on with the same passage."""


def together(lines: StaffChords) -> Together:
    """A rest that both parts take is part of the passage, unless it lasts a whole bar."""
    chords = _simultaneous(lines)
    # Sorting by diagonal puts each pair just before the pair of the two chords that follow it.
    key = np.sort((chords[1] - chords[0]) * (len(lines) + 1) + chords[0])
    distance, one = np.divmod(key, len(lines) + 1)
    other = one + distance
    linked = (np.diff(key, append=-1) == 1) & lines.goes_on[one] & lines.goes_on[other]
    first, last = runs(linked)
    beats = (lines.end + lines.slack)[one[last]] - lines.onset[one[first]]
    kept = np.repeat(beats >= MIN_BEATS, last - first + 1)
    return Together(np.stack([one[kept], other[kept]]), linked[kept])


def homorhythm(pairs: Together) -> Spans:
    first, last = runs(pairs.linked)
    return Spans.joined(pairs.chords[:, first], pairs.chords[:, last], np.zeros(len(first), int))


def _simultaneous(lines: StaffChords) -> np.ndarray:
    """(2, pairs) chords of different parts that start and end together, the lower row first."""
    order = np.argsort(lines.onset, kind="stable")
    onset, end, slack, part = (column[order] for column in (lines.onset, lines.end, lines.slack, lines.part))
    stop = np.searchsorted(onset, onset + lines.tolerance[order], side="right")
    one, other = ranges(np.arange(1, len(lines) + 1), stop)
    same = (np.abs(end[one] - end[other]) <= np.maximum(slack[one], slack[other])) & (
        part[one] != part[other]
    )
    one, other = order[one[same]], order[other[same]]
    return np.stack([np.minimum(one, other), np.maximum(one, other)])
