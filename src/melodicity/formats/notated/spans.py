"""Ties and slurs: marks on single notes that pair up."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from melodicity.score import Notes

TIE_START, TIE_STOP, TIE_OVER_GAP = 1, 2, 4
"""Flags. With the last, a tie may stop on a note that does not start where the note before it ends."""
ROUNDING = 0.03  # quarter notes by which tuplets miss each other in files with a coarse resolution
_LONGEST_GAP = 4.0  # the notes of a broken chord may be tied, over the notes between, to the whole chord


class SlurMark(NamedTuple):
    row: int
    starts: bool
    label: Hashable
    """What tells slurs of one part apart when they overlap."""


def time_keys(lane: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Integers that sort by lane and then by time, so that one search serves all lanes."""
    return (lane.astype(np.int64) << 36) + np.rint(time * 4096).astype(np.int64)


def tie_heads(notes: Notes, ties: np.ndarray) -> np.ndarray:
    """For each written note, the row of the note that is struck."""
    head = np.arange(len(notes))
    ties = _with_missing_stops(notes, ties)
    rows = np.flatnonzero(ties)
    rows = rows[np.argsort(notes.onset[rows], kind="stable")]
    columns = (rows, ties[rows], notes.onset[rows], notes.end[rows], notes.voice[rows])
    sounds = (notes.part[rows] * 128 + notes.pitch[rows]).tolist()
    waiting: dict[int, dict[int, tuple[float, int]]] = defaultdict(dict)
    for sound, row, marks, onset, end, voice in zip(sounds, *(c.tolist() for c in columns), strict=True):
        by_voice, first = waiting[sound], row
        if marks & TIE_STOP and (source := _tied_voice(by_voice, onset, voice, marks)) is not None:
            head[row] = first = by_voice.pop(source)[1]
        if marks & TIE_START:
            by_voice[voice] = (end, first)
    return head


def _with_missing_stops(notes: Notes, ties: np.ndarray) -> np.ndarray:
    """A tie with no mark at its end goes to the next note of its voice, if that has the same pitch."""
    starts = np.flatnonzero(ties & TIE_START)
    if len(starts) <= np.count_nonzero(ties & TIE_STOP):
        return ties
    sound = (notes.part.astype(np.int64) << 32 | notes.voice) * 128 + notes.pitch
    lane = np.unique(sound, return_inverse=True)[1]
    reached = _among(time_keys(lane, notes.onset), time_keys(lane[starts], notes.end[starts]))
    # Where a chord marks some of its notes, the others are meant to be struck.
    chord = time_keys(notes.part, notes.onset)
    return ties | TIE_STOP * (reached & (notes.duration > 0) & ~_among(chord, chord[ties & TIE_STOP > 0]))


def _among(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """As `np.isin`, whose first call imports masked arrays, and so takes longer than reading a score."""
    wanted = np.sort(wanted)
    return np.searchsorted(wanted, keys, "right") > np.searchsorted(wanted, keys)


def _tied_voice(by_voice: dict[int, tuple[float, int]], onset: float, voice: int, marks: int) -> int | None:
    """The voice whose open tie ends nearest to `onset`, the note's own if there is a choice."""
    if voice in by_voice and abs(onset - by_voice[voice][0]) < ROUNDING:
        return voice
    gaps = {other: onset - end for other, (end, _) in by_voice.items()}
    longest = _LONGEST_GAP if marks & TIE_OVER_GAP else ROUNDING
    near = [other for other, gap in gaps.items() if -ROUNDING < gap < longest]
    return min(near, key=gaps.__getitem__, default=None)


def under_slurs(notes: Notes, marks: Sequence[SlurMark]) -> np.ndarray:
    """Whether a slur leads on from each written note, in the voice in which the slur starts."""
    if not marks:
        return np.zeros(len(notes), bool)
    lane = np.unique(notes.part.astype(np.int64) << 32 | notes.voice, return_inverse=True)[1]
    time = time_keys(np.zeros_like(lane), notes.onset) - (notes.duration == 0)  # grace notes come first
    rows = np.array([mark.row for mark in marks])
    columns = (time[rows].tolist(), notes.part[rows].tolist(), lane[rows].tolist())
    # Marks pair up in order of time: a slur between staves may be written with its end first.
    events = sorted(zip(*columns, marks, strict=True), key=lambda event: (event[0], event[3].starts))
    waiting: dict[Hashable, dict[int, int]] = defaultdict(dict)
    spans = []
    for when, part, own_lane, mark in events:
        by_lane = waiting[part, mark.label]
        if mark.starts:
            by_lane[own_lane] = when
        elif by_lane:
            from_lane = own_lane if own_lane in by_lane else next(reversed(by_lane))
            spans.append((from_lane, by_lane.pop(from_lane), when))
    span_lane, start, stop = np.array(spans, np.int64).reshape(-1, 3).T
    base, keys = time_keys(span_lane, np.zeros(len(spans))), time_keys(lane, np.zeros(len(lane))) + time
    begun, ended = (np.searchsorted(np.sort(base + edge), keys, side="right") for edge in (start, stop))
    return begun > ended
