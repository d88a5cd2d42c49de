"""The decoder: one line, a note at a time, from each note's chance of being the melody."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melodicity.score import Notes
from melodicity.score.arrays import group_max

THRESHOLD = 0.5
"""A note is taken if its chance is this share of its passage's usual one. F1 peaks near a half."""
PART_CHANGE_COST = 0.3
"""Taken from a line's score each time that it moves to another part, where a sure note adds about 0.5."""
_RIVAL_DISCOUNT = 0.35
"""The share of its score that a note can lose to likelier notes in unison or octaves with it."""
_MAIN_PART_BONUS = 0.3
"""Logits by which the main part is preferred among parts that play the same notes."""

_FAR, _NEAR = 5.0, 1.0
"""Seconds. A passage reaches this far to one side of a note, and this near to the other."""
_PRIOR, _PRIOR_WITHOUT_TUNE = 0.01, 2.0
"""Sure notes that every passage is taken to hold, so that stray notes, or a backing's chords, are no line."""
_LEAST_CHANCE = 0.01
"""Notes under this are not considered, to save time."""

_LEGATO = 0.25
"""Seconds by which a played note may overlap the next, though by no more than half of its length."""
_RING_ON_CHANCE = 0.7
"""A played note may ring for any time, as under a pedal, once its part has a later note this likely."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """The notes that the network read, in order of time."""

    notes: Notes
    moment: np.ndarray
    """Shared by notes that start together."""
    pace: float
    """Seconds per quarter note."""
    is_played: bool
    """Whether lengths are a player's and not a score's, so that the notes of one line may overlap."""

    @cached_property
    def start(self) -> np.ndarray:
        return self.notes.onset * self.pace

    @cached_property
    def unison(self) -> np.ndarray:
        """Shared by notes that start together, in unison or octaves."""
        return self.moment * 12 + self.notes.pitch % 12

    def with_doublings(self, chance: np.ndarray) -> np.ndarray:
        """The chance that each note, or one in unison with it, is the melody.

        When two parts play the tune, the network splits its bet between them.
        """
        return np.bincount(self.unison, chance)[self.unison].clip(max=1)

    @cached_property
    def end(self) -> np.ndarray:
        return self.notes.end * self.pace


def decode_line(
    timeline: Timeline, chance: np.ndarray, part_chance: np.ndarray, *, has_tune: bool
) -> np.ndarray:
    """The rows of the melody, from each note's `chance` of being it and each part's of being the main one."""
    if has_tune:  # then something leads, however faintly
        chance = chance / min(2 * chance.max(), 1)
    rows = np.flatnonzero(chance > _LEAST_CHANCE)
    if not len(rows):
        return rows
    shared = timeline.with_doublings(chance)[rows]
    usual = _usual_chance(
        timeline.start[rows], chance[rows], shared, _PRIOR if has_tune else _PRIOR_WITHOUT_TUNE
    )
    # The cap keeps the best note of a faint passage from far outbidding a sure one that it overlaps.
    relative = np.minimum(shared / usual, 1 + shared)
    claim = chance[rows] * np.exp(_MAIN_PART_BONUS * part_chance)[timeline.notes.part[rows]]
    standing = claim / group_max(timeline.unison[rows], claim)
    return best_line(timeline, rows, (relative - THRESHOLD) * (1 - _RIVAL_DISCOUNT * (1 - standing)))


def best_line(timeline: Timeline, rows: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Of `rows`, the line with the highest sum of `score` in which each note ends before the next starts."""
    notes = timeline.notes
    rows, score = rows[score > 0], score[score > 0]
    part, moment, start, end = (
        notes.part[rows],
        timeline.moment[rows],
        timeline.start[rows],
        timeline.end[rows],
    )
    if timeline.is_played:
        end = end - np.minimum((end - start) / 2, _LEGATO)
    first_after = np.searchsorted(start, end - 1e-4)
    if timeline.is_played:
        first_after = np.minimum(first_after, _next_likely_note(part, moment, score + THRESHOLD))
    first_after = np.maximum(first_after, np.searchsorted(moment, moment, side="right"))
    return rows[_best_path(part.tolist(), score.tolist(), first_after.tolist())]


def _usual_chance(start: np.ndarray, chance: np.ndarray, shared: np.ndarray, prior: float) -> np.ndarray:
    """The chance that a typical melody note has in the passage before or after each, whichever is lower.

    In a singer's breath both are high, so the accompaniment stays out. In a long rest, a faint line leads.
    """
    totals = np.pad(np.cumsum([chance * shared, chance], axis=1), ((0, 0), (1, 0)))

    def within(before: float, after: float) -> np.ndarray:
        first, stop = np.searchsorted(start, start - before), np.searchsorted(start, start + after)
        weighted, weight = totals[:, stop] - totals[:, first]
        return (weighted + prior) / (weight + prior)

    return np.minimum(within(_FAR, _NEAR), within(_NEAR, _FAR))


def _next_likely_note(part: np.ndarray, moment: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """The first row of the next moment at which each note's part has a likely note."""
    span = moment.max(initial=0) + 1
    key = part * span + moment
    likely = np.append(np.sort(key[chance > _RING_ON_CHANCE]), np.iinfo(np.int64).max)
    return np.searchsorted(moment, likely[np.searchsorted(likely, key, side="right")] - part * span)


def _best_path(part: list[int], score: list[float], first_after: list[int]) -> list[int]:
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
            stay, change = best_in[part[note]], total[best] - PART_CHANGE_COST
            before[note] = stay if total[stay] >= change else best
            total[note] = max(total[stay], change) + score[note]
            freed[first_after[note]].append(note)
    line = []
    while best >= 0:
        line.append(best)
        best = before[best]
    return line[::-1]
