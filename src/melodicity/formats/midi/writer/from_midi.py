"""The messages of the user's own MIDI file, made well-formed."""

import numpy as np

from melodicity.formats.midi import read_events
from melodicity.formats.midi.events import KEY_PRESSURE, NOTE_OFF, is_possible
from melodicity.formats.midi.pairing import NO_ROW
from melodicity.formats.midi.timing import read_clock
from melodicity.formats.midi.writer.messages import Messages
from melodicity.formats.midi.writer.performance import Performance
from melodicity.score import Score


def is_from_midi(score: Score) -> bool:
    return score.source is not None and score.source.format == "midi"


def from_midi(score: Score, chosen: np.ndarray) -> Performance:
    """The notes in the mask `chosen`, and all that belongs to no note, in the order of the file."""
    source = score.source
    assert source is not None
    events = read_events(source.data)
    note = source.note[chosen[source.note]]
    on, off, end = source.place[chosen[source.note]].T
    payload = np.empty(len(events), object)
    other = events.status >= KEY_PRESSURE
    for row, contents in events.payloads.items():
        payload[row] = contents
        other[row] = is_possible(events.status[row], events.first[row], contents)
    everything = Messages.of(
        events.track, events.tick, events.status, events.first, events.second, payload=payload
    )

    # A note that shares its note-off with another gets a copy, and one that has none gets a new one.
    has_off = off != NO_ROW
    ons = Messages.of(
        events.track[on],
        events.tick[on],
        events.status[on],
        events.first[on],
        events.second[on],
        note=note,
    )
    off_status = np.where(has_off, events.status[off], NOTE_OFF + events.channel[on])
    offs = Messages.of(ons.track, end, off_status, ons.first, events.second[off] * has_off, note=note)
    off_place = np.where(has_off, off, np.where(end > ons.tick, -1, on))
    order = np.argsort(np.concatenate((np.flatnonzero(other), on, off_place)), kind="stable")
    return Performance(
        (everything[other] + ons + offs)[order], events.division, read_clock(events, []), events.port
    )
