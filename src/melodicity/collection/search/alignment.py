"""The third stage: local alignment of the query with many windows at once.

An alignment is a chain of pairs, each a note of the query and a note of the line. Dynamic programming finds
the chain with the most evidence. It loops over the query's notes, and each step is an array operation over
all notes of all windows.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from melodicity.collection.search.lines import Line
from melodicity.collection.search.traits import EDGE_NOTES, MOST_STEP, Windows, note_traits
from melodicity.collection.search.weights import Weights

STEPS = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1))
"""How far the query and the line may move from one pair to the next."""
JUMP, START = len(STEPS), len(STEPS) + 1
_IMPOSSIBLE = np.float32(-1e6)
_SEMITONES_APART = np.minimum(np.arange(12), 12 - np.arange(12))


class Chain(NamedTuple):
    """The pairs of one alignment, in the query's order."""

    query_note: np.ndarray
    window_note: np.ndarray
    arrival: np.ndarray
    """How each pair was reached: an index into `STEPS`, or `JUMP`, or `START`."""


class Aligner:
    """Totals count from a query that is wholly left out, so that leaving a note out adds nothing."""

    def __init__(self, query: Line, windows: Windows, weights: Weights) -> None:
        self._query, self._windows, self._weights = query, windows, weights
        traits = note_traits(query, rhythm=weights.rhythm)
        left_out = traits @ weights.left_out
        # Python's floats leave the arrays in single precision, where NumPy's own would double them.
        self._paired = (traits @ weights.paired - left_out).tolist()
        self._missing = (traits @ weights.missing - left_out).tolist()
        self._same_pitch = (traits @ weights.same_pitch).tolist()
        self._near_pitch = (traits @ weights.near_pitch).tolist()
        self._same_interval = (traits @ weights.same_interval).tolist()
        self._timing_error = (traits @ weights.timing_error).tolist()
        self._base = weights.bias + left_out.sum() + weights.side_line * windows.is_side_line
        self._base += weights.log_length * windows.log_length

        repeated = windows.is_repeated.astype(np.float32)
        self._own = weights.paired_repeat * repeated + weights.paired_long * windows.long
        self._own[~windows.is_inside] = _IMPOSSIBLE
        added = weights.added + weights.added_repeat * repeated + weights.added_long * windows.long
        self._added = {2: added[1:-1], 3: added[1:-2] + added[2:-1]}
        if weights.rhythm:
            self._log_span = {step: windows.log_span(step)[step:] for step in range(1, MOST_STEP + 1)}
        self._pitch_classes: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def evidence(self) -> np.ndarray:
        """(places,) the log odds that each window holds the query."""
        best = np.max([self._closed(note, total).max(axis=0) for note, total, _ in self._rows(False)], axis=0)
        return best + self._base

    def chains(self, preference: np.ndarray | float = 0) -> list[Chain]:
        """The best alignment in each window. It takes more time and room than `evidence`.

        `preference` is added to the total of a chain that ends on each note of the windows.
        """
        notes, totals, arrivals = zip(*self._rows(True), strict=True)
        closed = np.array([self._closed(note, total) for note, total in zip(notes, totals, strict=True)])
        closed += preference
        total, arrival = np.array(totals), np.array(arrivals)
        return [_trace(closed[..., at], total[..., at], arrival[..., at]) for at in range(total.shape[2])]

    def _rows(self, keep_arrivals: bool) -> Iterator[tuple[int, np.ndarray, np.ndarray | None]]:
        """For each note of the query: the total of the best chain that ends by pairing it with each note."""
        earlier: list[np.ndarray] = []
        best_so_far = np.full(self._own.shape[1], _IMPOSSIBLE)
        for note in range(len(self._query)):
            opening, jump = self._opening(note), best_so_far + self._weights.jump
            total = np.maximum(opening, jump, out=np.empty_like(self._own))
            arrival = np.where(total > opening, JUMP, START).astype(np.int8) if keep_arrivals else None
            for way, (back, line_back) in enumerate(STEPS):
                if back <= note:
                    reached = self._step(note, back, line_back, earlier[-back][:-line_back])
                    if arrival is not None:
                        arrival[line_back:][reached > total[line_back:]] = way
                    np.maximum(total[line_back:], reached, out=total[line_back:])
            self._add_pair(note, total)
            best_so_far = np.maximum(best_so_far, total.max(axis=0))
            earlier = [*earlier[1 - MOST_STEP :], total]
            yield note, total, arrival

    def _step(self, note: int, back: int, line_back: int, before: np.ndarray) -> np.ndarray:
        """The totals on arriving from `back` notes before in the query, and `line_back` in the line."""
        if back > 1:
            reached = before + sum(self._missing[note - back + 1 : note])
        elif line_back > 1:
            reached = before + self._added[line_back]
        else:
            interval = int(self._query.pitch[note] - self._query.pitch[note - 1]) % 12
            reached = (self._windows.interval[1:] == interval) * np.float32(self._same_interval[note])
            reached += before
        if self._weights.rhythm:
            span = self._query.tick[note] - self._query.tick[note - back]
            error = self._log_span[line_back] - math.log2(span)
            np.minimum(np.abs(error, out=error), np.float32(1), out=error)
            error *= self._timing_error[note]
            reached += error
        return reached

    def _add_pair(self, note: int, total: np.ndarray) -> None:
        pitch = int(self._query.pitch[note]) % 12
        if pitch not in self._pitch_classes:
            apart = _SEMITONES_APART.astype(np.int8)[self._windows.pitch - pitch]
            self._pitch_classes[pitch] = (
                (apart == 0).astype(np.float32),
                ((apart > 0) & (apart <= 2)).astype(np.float32),
            )
        same, near = self._pitch_classes[pitch]
        total += same * self._same_pitch[note]
        total += near * self._near_pitch[note]
        total += self._own
        total += self._paired[note]

    def _opening(self, note: int) -> np.ndarray | np.float32:
        """What starting the chain at this note of the query adds."""
        if note >= EDGE_NOTES:
            return np.float32(0)
        windows, weights = self._windows, self._weights
        return (
            windows.starts_line * np.float32(weights.starts_line) + windows.after_rest * weights.starts_phrase
        )

    def _closed(self, note: int, total: np.ndarray) -> np.ndarray:
        """The totals of chains that end at this note of the query."""
        if note < len(self._query) - EDGE_NOTES:
            return total
        windows, weights = self._windows, self._weights
        return (
            total
            + windows.ends_line * np.float32(weights.ends_line)
            + windows.before_rest * weights.ends_phrase
        )


def _trace(closed: np.ndarray, total: np.ndarray, arrival: np.ndarray) -> Chain:
    """Follow one window's arrivals back from its best end. The arrays are (query notes, window notes)."""
    width = total.shape[1]
    note, line_note = divmod(int(closed.argmax()), width)
    pairs = []
    while True:
        way = int(arrival[note, line_note])
        pairs.append((note, line_note, way))
        if way == START:
            return Chain(*np.array(pairs[::-1]).T)
        if way == JUMP:
            note, line_note = divmod(int(total[:note].argmax()), width)
        else:
            note, line_note = note - STEPS[way][0], line_note - STEPS[way][1]
