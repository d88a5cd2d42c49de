"""Homorhythm: two parts play only notes that start and end together, for three beats or more."""

from typing import NamedTuple

import numpy as np

from melodicity.theory.textures.pairs import NEAREST_PARTS, Block, Pairs
from melodicity.theory.textures.spans import ranges, runs
from melodicity.theory.textures.staff_chords import StaffChords

MIN_BEATS = 3.0


class Together(NamedTuple):
    """The chords that two lines play together, passage after passage."""

    chords: np.ndarray
    """(2, pairs) rows of `StaffChords`."""
    linked: np.ndarray
    """(pairs,) whether the next pair goes on with the same passage."""


def together(lines: StaffChords, block: Block) -> Together:
    """A rest that both parts take is part of the passage, unless it lasts a whole bar."""
    one, other = _simultaneous(lines, block)
    # Sorting by diagonal puts each pair just before the pair of the two chords that follow it.
    key = np.sort((other - one) * (len(lines) + 1) + one)
    distance, one = np.divmod(key, len(lines) + 1)
    other = one + distance
    linked = (np.diff(key, append=-1) == 1) & lines.goes_on[one] & lines.goes_on[other]
    first, last = runs(linked)
    beats = lines.end[one[last]] + lines.slack[one[last]] - lines.onset[one[first]]
    kept = np.repeat(beats >= MIN_BEATS, last - first + 1)
    return Together(np.stack([one[kept], other[kept]]), linked[kept])


def homorhythm(passages: Together) -> Pairs:
    first, last = runs(passages.linked)
    return Pairs(passages.chords[:, first], passages.chords[:, last], np.zeros(len(first), int))


def _simultaneous(lines: StaffChords, block: Block) -> tuple[np.ndarray, np.ndarray]:
    """Each chord of the block, and each chord of a later part that starts and ends with it."""
    own = np.arange(block.own.start, block.own.stop)
    near = own[0] + np.argsort(lines.onset[own[0] : block.near.stop], kind="stable")
    onset, widest = lines.onset[near], lines.tolerance.max()
    start = np.searchsorted(onset, lines.onset[own] - widest)
    one, other = ranges(start, np.searchsorted(onset, lines.onset[own] + lines.tolerance[own], side="right"))
    one, other = own[one], near[other]
    apart = lines.part[other] - lines.part[one]
    compared = (apart > 0) & (apart <= NEAREST_PARTS)
    one, other = one[compared], other[compared]
    starts_with = lines.onset[one] <= lines.onset[other] + lines.tolerance[other]
    ends_with = np.abs(lines.end[one] - lines.end[other]) <= np.maximum(lines.slack[one], lines.slack[other])
    return one[starts_with & ends_with], other[starts_with & ends_with]
