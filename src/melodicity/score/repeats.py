"""The order in which a score's bars are played."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from melodicity.score.marks import BarSigns
from melodicity.score.score import Score

# Playing may make a score this many times as long, or reach the floor, whichever is more. That allows a
# hymn of twelve verses and a short vamp played fifty times, and stops a count such as 999,999.
_MOST_GROWTH = 8
_FLOOR_BARS, _FLOOR_NOTES = 4_000, 200_000
_NO_SIGNS = BarSigns()


def playing_order(score: Score) -> np.ndarray:
    """The bars as they are played, with repeats, endings and jumps.

    After a da capo or dal segno, repeats are not taken and last endings are played. Counts that would make
    the music absurdly long are read as plain repeats.

    Parameters
    ----------
    score : Score

    Returns
    -------
    numpy.ndarray
        Rows of `score.bars`.

    Examples
    --------
    >>> from melodicity.score import playing_order
    >>> playing_order(melodicity.load(b"X:1\\nL:1/1\\nK:C\\n|: C |1 D :|2 E |]")).tolist()
    [0, 1, 0, 2]
    """
    count = len(score.bars)
    if not score.signs and not score.expansion:
        return np.arange(count)
    most_bars = max(_MOST_GROWTH * count, _FLOOR_BARS)
    most_notes = max(_MOST_GROWTH * len(score.notes), _FLOOR_NOTES)
    notes_in_bar = np.bincount(score.bars.at(score.notes.onset), minlength=count)

    def fits(order: list[int]) -> bool:
        return 0 < len(order) <= most_bars and notes_in_bar[order].sum() <= most_notes

    if fits(order := list(score.expansion)):
        return np.array(order)
    for most_passes in (math.inf, 2):
        if fits(order := _follow_signs(score.signs, count, most_passes, most_bars)):
            return np.array(order)
    return np.arange(count)


@dataclass(eq=False)
class _Passage:
    """Bars that are repeated, with their endings."""

    start: int
    passes: int = 2
    current: int = 1
    brackets: list[tuple[int, ...]] = field(default_factory=list)


def _passages(signs: Mapping[int, BarSigns]) -> dict[int, _Passage]:
    """The passage to which each bar with a closing repeat sign or under an ending belongs."""
    passages: dict[int, _Passage] = {}
    opened: list[int] = []
    after_last = 0  # where a repeat with no opening sign goes back to
    for bar in sorted(signs):
        here, before = signs[bar], signs.get(bar - 1, _NO_SIGNS)
        if here.movement_start:
            opened, after_last = [], bar
        further_ending = here.ending and before.ending and not (here.ending_starts and 1 in here.ending)
        if here.repeat_start:
            opened.append(bar)
        if further_ending:
            passage = passages[bar - 1]
        elif here.ending or here.repeat_times:
            passage = _Passage(opened.pop() if opened else after_last, max(here.repeat_times, 2))
        else:
            continue
        passages[bar], after_last = passage, bar + 1
        if here.ending_starts:
            passage.brackets.append(here.ending)
            # A lone bracket is left out in one more pass.
            passage.passes = max(map(max, passage.brackets)) + (len(passage.brackets) == 1)
    return passages


def _follow_signs(signs: Mapping[int, BarSigns], count: int, most_passes: float, most_bars: int) -> list[int]:
    """Empty if the music goes on for too long."""
    passages = _passages(signs)
    starting = {passage.start: passage for passage in passages.values()}
    order: list[int] = []
    taken: set[int] = set()
    jumped_from: int | None = None
    bar, first, segno, repeating = 0, 0, None, False
    for _ in range(2 * most_bars):  # skipped bars take a step too
        if bar >= count:
            return order
        here, passage = signs.get(bar, _NO_SIGNS), passages.get(bar)
        if bar in starting and not repeating:
            starting[bar].current = 1
        repeating = False
        first, segno = bar if here.movement_start else first, bar if here.segno else segno
        if passage and here.ending:
            current = passage.current if jumped_from is None else passage.passes
            if current not in here.ending:
                bar += 1
                continue
        order.append(bar)
        following = bar + 1
        if jumped_from is not None:
            until = signs[jumped_from].until
            if here.to_coda and until != "fine":
                following = _coda_after(signs, jumped_from)
            elif here.fine and until != "coda":
                following = max(jumped_from, bar) + 1  # what is written after the jump is not lost
            if following > jumped_from:
                jumped_from = None
                if following in passages:  # the jump stood in an earlier ending
                    passages[following].current = passages[following].passes
        elif passage and here.repeat_times and passage.current < passage.passes:
            passage.current = passage.current + 1 if passage.current + 1 < most_passes else passage.passes
            following, repeating = passage.start, True
        elif here.jump and bar not in taken:
            taken.add(bar)
            jumped_from = bar
            following = segno if here.jump == "dal segno" and segno is not None else first
        bar = following
    return []


def _coda_after(signs: Mapping[int, BarSigns], jump: int) -> int:
    return min((bar for bar, here in signs.items() if here.coda and bar > jump), default=jump + 1)
