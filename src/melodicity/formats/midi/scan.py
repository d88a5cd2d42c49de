"""From the bytes of a MIDI file to `Events`."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from melodicity.errors import InputError
from melodicity.formats.limits import MAX_MIDI_BYTES, MAX_MIDI_MESSAGES, check_limit
from melodicity.formats.midi.chunks import TRACK_END, Chunk, Layout
from melodicity.formats.midi.events import DATA_BYTES, ESCAPE, META, SYSEX, Events, read_number
from melodicity.formats.midi.line_ends import restore_line_ends
from melodicity.formats.midi.salvage import Salvager

# Nearly every message has two data bytes. In a run of those, the bytes below 128 come in threes (the end
# of the delta time, then the data), so one match checks the run and NumPy takes it apart.
_RUN = re.compile(rb"(?:[\x80-\xff]{0,3}+[\x00-\x7f][\x80-\xbf\xe0-\xef]?+[\x00-\x7f][\x00-\x7f]){1,256}")
_DELTA_AND_STATUS = re.compile(rb"[\x80-\xff]{0,3}[\x00-\x7f]([\x80-\xff]?)")
_SMPTE_QUARTER = 500  # ticks taken for a quarter note where they are parts of a second


@dataclass
class _Tracks:
    """Well-formed tracks laid end to end, and where their messages start."""

    data: bytearray = field(default_factory=bytearray)
    starts: list[int] = field(default_factory=list)
    runs: list[int] = field(default_factory=list)
    """The start and end of each run of messages with two data bytes."""
    singles: list[int] = field(default_factory=list)
    """The start of every other message."""
    payloads: dict[int, bytes] = field(default_factory=dict)

    def add(self, track: bytes) -> bool:
        """Take a track if it is well-formed, and say whether it was."""
        runs: list[int] = []
        singles, payloads = [], {}
        offset, at, running = len(self.data), 0, 0
        while at < len(track):
            if not (head := _DELTA_AND_STATUS.match(track, at)):
                return False
            body = head.end()
            status = track[body - 1] if head[1] else running
            if status < SYSEX:
                running = status
            if DATA_BYTES[status >> 4] == 2 and (run := _RUN.match(track, at)):
                runs += offset + at, offset + run.end()
                at = run.end()
                continue
            singles.append(offset + at)
            check_limit(
                "text, tempo and system messages", len(self.singles) + len(singles), MAX_MIDI_MESSAGES
            )
            if DATA_BYTES[status >> 4] == 1 and track[body : body + 1].isascii():
                at = body + 1
            elif status in (SYSEX, ESCAPE) or (status == META and track[body : body + 1].isascii()):
                length, text = read_number(track, body + (status == META))
                at = text + length
                payloads[singles[-1]] = track[text:at]
                if text - body <= (status == META) or (
                    track.startswith(TRACK_END, body - 1) and at < len(track)
                ):
                    return False
            else:
                return False
        if at > len(track):
            return False
        self.starts.append(offset)
        self.data += track
        self.runs += runs
        self.singles += singles
        self.payloads |= payloads
        return True


def read_events(data: bytes) -> Events:
    """Every message that can be trusted, with warnings about the rest."""
    check_limit("bytes of MIDI", len(data), MAX_MIDI_BYTES)
    warnings: list[str] = []
    data, layout = restore_line_ends(data, warnings)
    salvager = Salvager(data, layout.division if layout.division < 0x8000 else _SMPTE_QUARTER)
    tracks = _Tracks()
    for number, chunk in enumerate(layout.tracks):
        whole = _is_whole(data, chunk) and tracks.add(data[chunk.start : chunk.end])
        if not whole and not tracks.add(salvager.salvage(chunk, number)):
            raise InputError(f"track {number} is damaged beyond repair")
    events = _columns(tracks, layout)
    damage = salvager.damage
    if layout.sequential and damage:
        start = np.append(0, events.track_end)
        damage = [fault._replace(ticks=(start[fault.track] + fault.ticks).tolist()) for fault in damage]
    return replace(events, warnings=(*warnings, *damage))


def _is_whole(data: bytes, chunk: Chunk) -> bool:
    return chunk.end == chunk.declared_end and data.endswith(TRACK_END, chunk.start, chunk.end)


def _columns(tracks: _Tracks, layout: Layout) -> Events:
    raw = np.frombuffer(tracks.data + bytes(4), np.uint8)
    start = _message_starts(raw, tracks)
    cursor = start.copy()
    delta = raw[cursor].astype(np.int64)
    longer = np.flatnonzero(delta > 127)
    delta &= 127
    while len(longer):
        cursor[longer] += 1
        byte = raw[cursor[longer]]
        delta[longer] = delta[longer] << 7 | byte & 127
        longer = longer[byte > 127]
    status = raw[cursor + 1]
    stated = status > 127
    cursor += stated
    running = status[np.maximum.accumulate(np.arange(len(start)) * (stated & (status < SYSEX)))]

    first_rows = np.searchsorted(start, tracks.starts)
    counts = np.diff(first_rows, append=len(start))
    tick = np.cumsum(delta)
    if not layout.sequential:
        tick -= np.repeat(tick[first_rows] - delta[first_rows], counts)
    payload_rows = np.searchsorted(start, list(tracks.payloads)).tolist()
    return Events(
        track=np.repeat(np.arange(len(counts)), counts),
        tick=tick,
        status=np.where(stated, status, running),
        first=raw[cursor + 1],
        second=raw[cursor + 2],
        payloads=dict(zip(payload_rows, tracks.payloads.values(), strict=True)),
        division=layout.division,
    )


def _message_starts(raw: np.ndarray, tracks: _Tracks) -> np.ndarray:
    stretches = np.diff([0, *tracks.runs, len(raw)])
    in_run = np.repeat(np.arange(len(stretches)) % 2 == 1, stretches)
    starts = np.zeros(len(raw), bool)
    starts[np.flatnonzero(in_run & (raw < 128))[2::3] + 1] = True
    starts[tracks.runs[::2] + tracks.singles] = True
    return np.flatnonzero(starts)
