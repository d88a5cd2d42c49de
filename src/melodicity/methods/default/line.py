"""Chooses one line of notes from each note's chance of being the melody."""

import numpy as np

from melodicity.score import Notes
from melodicity.score.arrays import group_ids
from melodicity.score.lines import TOGETHER

THRESHOLD = 0.42
"""A note is worth its chance less this."""
JUMP = 0.3
"""What the line pays for moving to another part."""
OWN_SHARE = 0.35
"""How much of a note's worth is its own; the rest it shares with the notes that double it."""
_NUDGES = (0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 11, 15, 25, 50)  # logits
_FREE_LIFT = 2


def line_led_by(
    main: int, notes: Notes, moment: np.ndarray, chance: np.ndarray, *, pace: float, played: bool
) -> np.ndarray:
    """The best line in which the part `main` has the most notes, or the most time.

    Where another part has more of both, the chances are moved no further than it takes.
    """
    is_main, lift, nudged = notes.part == main, 0.0, chance
    least = min(0.05 * is_main.sum(), 16)
    for nudge in _NUDGES:
        line = best_line(notes, moment, nudged, pace=pace, played=played)
        count, time = (np.bincount(notes.part[line], w, main + 1) for w in (None, notes.duration[line]))
        if count[main] > least and (count[main] == count.max() or time[main] == time.max()):
            break
        if count[main] <= least or nudge <= _FREE_LIFT:
            lift = nudge
        odds = (chance + 1e-9) / (1 - chance + 1e-6) * np.exp(np.where(is_main, lift, -nudge / 2))
        nudged = odds / (1 + odds)
    return line


def best_line(
    notes: Notes, moment: np.ndarray, chance: np.ndarray, *, pace: float, played: bool
) -> np.ndarray:
    """The rows of the line of highest worth in which each note ends before the next starts.

    In `played` music a note may ring on a little, and for any time if its own part clearly goes on.
    """
    rows = np.flatnonzero(chance > 0.03)
    # When two parts play the tune the network splits its bet, so judge first whether the note is the tune.
    octaves = group_ids(moment[rows] * 12 + notes.pitch[rows] % 12)
    shared = np.minimum(np.bincount(octaves, chance[rows]), 1)[octaves]
    worth = shared - THRESHOLD - OWN_SHARE * (shared - chance[rows]) * (shared - THRESHOLD) / shared
    rows, worth = rows[worth > 0], worth[worth > 0]
    part, start, end = notes.part[rows], notes.onset[rows] * pace, notes.end[rows] * pace
    if played:
        end = np.minimum(
            end - np.minimum((end - start) / 2, 0.25), _next_sure_note(part, start, chance[rows])
        )
    first_after = np.searchsorted(moment[rows], moment[rows], side="right")
    first_after = np.maximum(first_after, np.searchsorted(start, end - 1e-4))
    return rows[_best_path(part.tolist(), worth.tolist(), first_after.tolist())]


def _next_sure_note(part: np.ndarray, start: np.ndarray, chance: np.ndarray) -> np.ndarray:
    span = start.max(initial=0) + 1e4
    sure = np.append(np.sort((part * span + start)[chance > 0.85]), np.inf)
    return sure[np.searchsorted(sure, part * span + start + TOGETHER)] - part * span


def _best_path(part: list[int], worth: list[float], first_after: list[int]) -> list[int]:
    """Dynamic programming in order of time, over the best paths that end on each note; -1 is no note."""
    count = len(part)
    total, before = [0.0] * (count + 1), [-1] * count
    freed: list[list[int]] = [[] for _ in range(count + 1)]
    best, best_in = -1, dict.fromkeys(part, -1)
    for note, ended in enumerate(freed):
        for last in ended:
            if total[last] > total[best_in[part[last]]]:
                best_in[part[last]] = last
                if total[last] > total[best]:
                    best = last
        if note < count:
            stay, jump = best_in[part[note]], total[best] - JUMP
            before[note] = stay if total[stay] >= jump else best
            total[note] = max(total[stay], jump) + worth[note]
            freed[first_after[note]].append(note)
    line = []
    while best >= 0:
        line.append(best)
        best = before[best]
    return line[::-1]
