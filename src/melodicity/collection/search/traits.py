"""What the scoring of an alignment looks at: in the query's notes, and in a window of each candidate line."""

from functools import cached_property

import numpy as np

from melodicity.collection.search.lines import Line
from melodicity.collection.search.ngrams import RHYTHM_CLASSES, intervals_of, rhythm_of, runs
from melodicity.collection.search.seeds import Places, Pool

NOTE_TRAITS = ("any", "repeated", "stepwise", "returning", "fresh", "echo", "long", "even")
MOST_STEP = 3
"""From one pair of notes to the next, an alignment moves on by at most this many notes, or else jumps."""
_RECENT_NOTES = 6
_ECHO_INTERVALS = 4
_LONGEST_FIGURE = 8
_OSTINATO_SHARE = 0.1
"""What a note of an ostinato counts for: a figure that goes round once goes round again in any piece."""
EDGE_NOTES = 3
"""An upbeat or a closing turn more or less: this near its edge, a tune still starts or ends."""
_OUTSIDE = -1


def note_traits(query: Line, *, rhythm: bool) -> np.ndarray:
    """(notes, `NOTE_TRAITS`) how foreseeable and how prominent each note is, and so how much a match says.

    repeated, stepwise: the interval that leads to it is none, or a second. returning: it goes back to the
    note before last. fresh: no recent note has its pitch. echo: the query has led to it this way before.
    long: from -1 to 1, against the query's usual length. even: it follows at the pace of the note before.
    """
    pitch, count = query.pitch % 12, len(query)
    interval = np.append(6, intervals_of(pitch))
    earlier = np.lib.stride_tricks.sliding_window_view(
        np.append([_OUTSIDE] * _RECENT_NOTES, pitch[:-1]), _RECENT_NOTES
    )
    long, even = np.zeros(count), np.zeros(count)
    if rhythm:
        length = np.log2(np.diff(query.tick))
        long = np.append(length - length.mean(), 1).clip(-1, 1)
        even[2:] = rhythm_of(query.tick) == RHYTHM_CLASSES // 2
    returning = (earlier[:, -2] == pitch) & (interval > 0)
    fresh = (earlier != pitch[:, None]).all(axis=1)
    stepwise = np.isin(interval, (1, 2, 10, 11))
    columns = np.ones(count), interval == 0, stepwise, returning, fresh, echoes(query), long, even
    return (np.array(columns) * np.where(_in_ostinato(pitch), _OSTINATO_SHARE, 1)).T


def _in_ostinato(pitch: np.ndarray) -> np.ndarray:
    """Whether each note belongs to the third or a later round of a short figure, such as a trill."""
    found, note = np.zeros(len(pitch), bool), np.arange(len(pitch))
    for period in range(2, _LONGEST_FIGURE + 1):
        repeats = np.append(np.zeros(period, bool), pitch[period:] == pitch[:-period])[: len(pitch)]
        found |= note - np.maximum.accumulate(np.where(repeats, 0, note)) > max(period, _RECENT_NOTES)
    return found


def echoes(line: Line, intervals: int = _ECHO_INTERVALS) -> np.ndarray:
    """Whether each note ends a run of so many intervals that the line has had before."""
    echo = np.arange(len(line)) >= intervals
    echo[np.unique(runs(intervals_of(line.pitch), intervals), return_index=True)[1] + intervals] = False
    return echo


class Windows:
    """The notes around each place, moved to the query's key and pace. Arrays are (notes, places)."""

    def __init__(self, pool: Pool, places: Places, query_notes: int) -> None:
        self.places = places
        start, end = pool.start[places.line], pool.end[places.line]
        size = min(window_size(query_notes), (end - start).max())
        first = np.clip(places.start - (size - query_notes) // 2, start, np.maximum(end - size, start))
        # A margin before the window and one note after it give each note its neighbours.
        around = first + np.arange(-MOST_STEP, size + 1)[:, None]
        self.note = around[MOST_STEP:-1]
        """In the pool."""
        self.is_inside = self.note < end
        self.starts_line, self.ends_line = self.note < start + EDGE_NOTES, self.note >= end - EDGE_NOTES
        self.is_side_line = pool.numbers[places.line] > 0
        self.log_length = np.log(end - start)

        around = around.clip(start, end - 1)
        self._tick = (pool.tick[around] - pool.tick[first]).astype(np.float32)
        pitch = ((pool.pitch[around] - places.transposition.astype(np.int16)) % 12).astype(np.int8)
        self.pitch = pitch[MOST_STEP:-1]
        self.interval = intervals_of(pitch[MOST_STEP - 1 : -1])
        self.is_repeated = self.interval == 0

    def log_span(self, step: int) -> np.ndarray:
        """log₂ of the ticks since `step` notes before, at the query's pace."""
        span = self._tick[MOST_STEP:-1] - self._tick[MOST_STEP - step : -1 - step]
        return np.log2(np.maximum(span, 1)) - self.places.pace.astype(np.float32)

    @cached_property
    def _relative_lengths(self) -> np.ndarray:
        """From the note before the window on: log₂ of each length over the usual. A line's edges are long."""
        gap = np.diff(self._tick[MOST_STEP - 1 :], axis=0)
        length, is_known = np.log2(np.maximum(gap, 1)), gap > 0
        usual = length.sum(axis=0) / np.maximum(is_known.sum(axis=0, dtype=np.float32), 1)
        return np.where(is_known, length - usual, np.float32(2))

    @cached_property
    def long(self) -> np.ndarray:
        """From -1 for an ornament to 1 for a held note."""
        return self._relative_lengths[1:].clip(-1, 1)

    @cached_property
    def after_rest(self) -> np.ndarray:
        """From 0 to 1: how clearly a phrase starts here."""
        return self._relative_lengths[:-1].clip(0, 2) / 2

    @cached_property
    def before_rest(self) -> np.ndarray:
        return self._relative_lengths[1:].clip(0, 2) / 2


def window_size(query_notes: int) -> int:
    """Room for a variant with half as many notes again, and for an error in the place."""
    return query_notes * 3 // 2 + 12
