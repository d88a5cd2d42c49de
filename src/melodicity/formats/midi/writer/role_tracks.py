"""The music as MIDI with one named track per role."""

from dataclasses import replace

import numpy as np

from melodicity.formats.midi.events import (
    CHANNEL_PREFIX,
    DEVICE_NAME,
    DRUM_CHANNEL,
    INSTRUMENT_NAME,
    META,
    PORT,
    PROGRAM,
    SEQUENCE_NUMBER,
    SYSEX,
    TRACK_NAME,
)
from melodicity.formats.midi.writer import NO_NOTE, Messages, perform
from melodicity.formats.midi.writer.sounding import with_own_programs
from melodicity.score import Role, Score

_ABOUT_THE_OLD_TRACKS = (SEQUENCE_NUMBER, TRACK_NAME, INSTRUMENT_NAME, DEVICE_NAME, CHANNEL_PREFIX, PORT)


def role_tracks(score: Score, note_roles: np.ndarray) -> bytes:
    """Track 0 has the tempo, metre and lyrics. Notes keep their channels, and so their instruments.

    A track plays on one port, so a role that is spread over several ports gets a track on each.
    """
    performance = perform(score)
    messages, title = performance.messages, score.title
    port, channel = performance.port[messages.track], messages.channel
    role = np.where(messages.is_note, np.append(note_roles, 0)[messages.note], -1)
    is_system = (messages.status >= SYSEX) & (messages.status != META)
    general = (messages.status == META) & ~messages.is_meta(*_ABOUT_THE_OLD_TRACKS)
    general |= is_system & (port == 0)

    written = Messages.metas(0, 0, TRACK_NAME, [title.encode(errors="replace")] if title else [])
    written += messages[general].on_track(0)
    places = np.unique(role[role >= 0].astype(int) * 256 + port[role >= 0]).tolist()
    for track, (this_role, this_port) in enumerate((divmod(place, 256) for place in places), 1):
        notes = (role == this_role) & (port == this_port)
        # Many programs look for a channel's settings only in the track of its notes.
        settings = (messages.note == NO_NOTE) & (np.isin(channel, channel[notes]) | (is_system & (port > 0)))
        written += Messages.metas(track, 0, TRACK_NAME, [str(Role(this_role)).encode()])
        if performance.port.any():
            written += Messages.metas(track, 0, PORT, [bytes([this_port])])
        written += messages[notes | (settings & (port == this_port))].in_playing_order().on_track(track)
    written = with_own_programs(written, score.notes.program, _shared_channels(messages))
    return replace(performance, messages=written).to_bytes()


def _shared_channels(messages: Messages) -> np.ndarray:
    """The channels to which two tracks give different instruments at the same time."""
    changes = messages[messages.status & 0xF0 == PROGRAM]
    changes = changes[np.lexsort((changes.tick, changes.channel))]
    together = (np.diff(changes.channel) == 0) & (np.diff(changes.tick) == 0)
    disagree = (np.diff(changes.track) != 0) & (np.diff(changes.first) != 0)
    return np.setdiff1d(changes.channel[1:][together & disagree], [DRUM_CHANNEL])
