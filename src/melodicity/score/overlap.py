"""Whether notes sound at the same time as other notes."""

import numpy as np

from melodicity.score.lines import TOGETHER, find_chords
from melodicity.score.score import Score

STRAY_SHARE = 0.15
"""Of a part's notes may overlap others, and it is still one line with a few double stops."""
_EXACT = 1e-6  # seconds


def starts_with(score: Score, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of `rows`, whether one of `others`, other than a grace note, is struck with it."""
    start = score.seconds[0][rows]
    other_start = score.seconds[0][others][(score.notes.duration > 0)[others]]
    reach = _EXACT if score.engraved else TOGETHER
    return np.searchsorted(other_start, start + reach) > np.searchsorted(other_start, start - reach)


def sounds_with(score: Score, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of `rows`, whether it starts with one of `others`, or they cover more than half of it.

    Both are masks or ordered indices of the score's notes. A note that merely rings on does not count.
    """
    start, end = (times[rows] for times in score.seconds)
    has_length = (score.notes.duration > 0)[others]
    other_start, other_end = (times[others][has_length] for times in score.seconds)
    if not len(other_start):
        return np.zeros(len(start), bool)

    # How long any of `others` has sounded so far rises while one does, and is level in their rests.
    sounding_until = np.maximum.accumulate(other_end)
    fresh_start = np.maximum(other_start, np.append(-np.inf, sounding_until[:-1]))
    so_far = np.cumsum(sounding_until - fresh_start)
    times = np.column_stack([fresh_start, sounding_until]).ravel()
    totals = np.column_stack([np.append(0, so_far[:-1]), so_far]).ravel()
    covered = np.interp(end, times, totals) - np.interp(start, times, totals)
    return starts_with(score, rows, others) | (covered > (end - start) / 2 + _EXACT)


def overlap_share(score: Score, rows: np.ndarray) -> float:
    """The share of `rows`, without grace notes, that start in the first half of an earlier one of them."""
    notes = score.notes[rows[score.notes.duration[rows] > 0]]
    halfway = np.maximum.accumulate(notes.onset + notes.duration / 2)
    return float((notes.onset[1:] < halfway[:-1]).sum() / max(len(notes), 1))


def is_single_line(score: Score, rows: np.ndarray) -> bool:
    """Whether one part's `rows` have no chord and, in notation, are not two voices that take turns."""
    has_chords = (find_chords(score, rows[score.notes.duration[rows] > 0]).size > 1).any()
    return not has_chords and (not score.engraved or overlap_share(score, rows) <= STRAY_SHARE)
