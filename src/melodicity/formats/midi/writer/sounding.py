"""Making every note sound.

A synthesiser knows no tracks, and many ignore ports. A note-off ends whatever sounds on its key of its
channel, so of two notes that share both, the first must be released before the second is struck.
"""

from dataclasses import replace

import numpy as np

from melodicity.formats.midi.events import PROGRAM
from melodicity.formats.midi.writer.messages import Messages

_RELEASE_GAP = 1 / 96
"""Quarter notes between a release and the same key's onset in another track: 5 ms at 120 to the minute.

One tick would not do: players send each track's messages in turn, a few milliseconds' worth at a time.
"""


def without_cut_notes(messages: Messages, ticks_per_quarter: float) -> Messages:
    """Each key sounds for as long as any of its notes lasts, and is struck anew at each onset.

    So a note ends where the next one of its key starts, and that one lasts for both.
    """
    on, off, start, end = _key_timeline(messages)
    if not len(on):
        return messages
    following = np.searchsorted(start, start, side="right")
    reach = np.maximum.accumulate(end)[following - 1]
    next_start = np.append(start, np.iinfo(np.int64).max)[following]
    first_track, last_track = _tracks_at_each_onset(messages.track[on], start)
    in_other_track = (first_track[following] != last_track[:-1]) | (last_track[following] != first_track[:-1])
    latest = next_start - in_other_track * _gap(ticks_per_quarter)
    return _with_releases_moved(
        messages, on, off, np.maximum(np.minimum(reach, latest), start) - end, start, end
    )


def without_silent_notes(messages: Messages, ticks_per_quarter: float) -> Messages:
    """Only the releases that would end a note at its very onset come sooner."""
    on, off, start, end = _key_timeline(messages)
    if not len(on):
        return messages
    following = np.searchsorted(start, end)
    meets = (np.append(start, -1)[following] == end) & (end > start)
    first_track, _ = _tracks_at_each_onset(messages.track[on], start)
    is_sent_too_late = meets & (first_track[following] < messages.track[on])
    change = -np.minimum(_gap(ticks_per_quarter), end - start) * is_sent_too_late
    return _with_releases_moved(messages, on, off, change, start, end)


def _gap(ticks_per_quarter: float) -> int:
    return int(np.ceil(_RELEASE_GAP * ticks_per_quarter))


def _key_timeline(messages: Messages) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The rows and times of each note's two messages, with all keys of all channels laid end to end."""
    on, off = messages.note_rows()
    key = messages.channel[on] * 128 + messages.first[on]
    offset = key * (messages.tick.max(initial=0) + 2**16)  # further apart than any gap
    order = np.argsort(offset + messages.tick[on], kind="stable")
    on, off, offset = on[order], off[order], offset[order]
    return on, off, offset + messages.tick[on], offset + messages.tick[off]


def _tracks_at_each_onset(track: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last track that strike each note's key at its onset; one more entry ends each."""
    is_new = np.diff(start, prepend=-1) != 0
    firsts, onset = np.flatnonzero(is_new), np.append(np.cumsum(is_new) - 1, 0)
    return np.minimum.reduceat(track, firsts)[onset], np.maximum.reduceat(track, firsts)[onset]


def _with_releases_moved(
    messages: Messages,
    on: np.ndarray,
    off: np.ndarray,
    change: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
) -> Messages:
    """Move each note-off by `change` ticks. One that meets an onset of its key is sent before it."""
    tick = messages.tick.copy()
    tick[off] += change
    end = end + change
    met = np.searchsorted(start, end)
    meets = (np.append(start, -1)[met] == end) & (end > start)
    first_onset = np.minimum.reduceat(on, firsts := np.flatnonzero(np.diff(start, prepend=-1)))
    place = np.arange(len(messages), dtype=float)
    place[off[meets]] = np.minimum(off[meets], first_onset[np.searchsorted(firsts, met[meets])] - 0.5)
    place[off[end == start]] = np.maximum(off, on + 0.25)[end == start]  # never before its own note-on
    return replace(messages, tick=tick)[np.argsort(place, kind="stable")]


def with_own_programs(messages: Messages, program: np.ndarray, channels: np.ndarray) -> Messages:
    """A program change just before each note on `channels`, which several instruments share.

    `program` is by row of `Score.notes`. The notes that already sound keep their instrument.
    """
    on = np.flatnonzero(messages.is_note_on & np.isin(messages.channel, channels))
    notes = messages[on]
    changes = Messages.of(
        notes.track, notes.tick, PROGRAM + notes.channel, np.maximum(program[notes.note], 0), note=notes.note
    )
    return (messages + changes)[np.argsort(np.append(np.arange(len(messages)), on - 0.5), kind="stable")]
