"""MIDI messages as columns, and their bytes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from melodicity.formats.midi.events import (
    DATA_BYTES,
    END_OF_TRACK,
    KEY_PRESSURE,
    META,
    NOTE_OFF,
    NOTE_ON,
    SYSEX,
    TEMPO,
    TEXT,
    number_bytes,
)
from melodicity.formats.midi.timing import Clock

NO_NOTE = -1
_LONGEST_DELTA = 2**28 - 1
_RELEASE_VELOCITY = 64


@dataclass(frozen=True, eq=False)
class Messages:
    """One row per message. Messages of one track and tick are written in the order of their rows."""

    track: np.ndarray
    tick: np.ndarray
    status: np.ndarray
    first: np.ndarray
    """The first data byte, or the type of a meta event."""
    second: np.ndarray
    payload: np.ndarray
    """The bytes of a meta or system-exclusive event."""
    note: np.ndarray
    """The row in `Score.notes` that the message belongs to, or `NO_NOTE`."""

    @classmethod
    def of(
        cls,
        track: ArrayLike,
        tick: ArrayLike,
        status: ArrayLike,
        first: ArrayLike,
        second: ArrayLike = 0,
        *,
        payload: Sequence[bytes] | np.ndarray | None = None,
        note: ArrayLike = NO_NOTE,
    ) -> "Messages":
        """A single value stands for a whole column."""
        given = np.broadcast_arrays(*map(np.atleast_1d, (track, tick, status, first, second, note)))
        track, tick, status, first, second, note = (column.astype(np.int64) for column in given)
        payloads = np.empty(len(tick), object)
        payloads[:] = payload
        return cls(track, tick, status, first, second, payloads, note)

    @classmethod
    def metas(
        cls, track: ArrayLike, tick: ArrayLike, kind: int, payload: Sequence[bytes], note: ArrayLike = NO_NOTE
    ) -> "Messages":
        return cls.of(track, tick, META, np.full(len(payload), kind), payload=payload, note=note)

    @classmethod
    def tempi(cls, tick: np.ndarray, qpm: np.ndarray) -> "Messages":
        microseconds = np.clip(np.rint(6e7 / qpm), 1, 2**24 - 1).astype(int)
        changes = np.diff(microseconds, prepend=0) != 0
        return cls.metas(
            0, tick[changes], TEMPO, [pace.to_bytes(3) for pace in microseconds[changes].tolist()]
        )

    @classmethod
    def notes(
        cls,
        *,
        track: ArrayLike,
        channel: ArrayLike,
        start: np.ndarray,
        end: np.ndarray,
        pitch: np.ndarray,
        velocity: np.ndarray,
        note: ArrayLike = NO_NOTE,
    ) -> "Messages":
        """Notes of at least one tick. Releases come first, so that a repeated note is not cut short."""
        offs = cls.of(
            track, np.maximum(end, start + 1), np.add(NOTE_OFF, channel), pitch, _RELEASE_VELOCITY, note=note
        )
        return offs + cls.of(track, start, np.add(NOTE_ON, channel), pitch, velocity, note=note)

    def __len__(self) -> int:
        return len(self.tick)

    def __getitem__(self, rows: Any) -> "Messages":
        return Messages(*(getattr(self, column.name)[rows] for column in fields(self)))

    def __add__(self, other: "Messages") -> "Messages":
        names = [column.name for column in fields(self)]
        return Messages(*(np.append(getattr(self, name), getattr(other, name)) for name in names))

    @property
    def is_note(self) -> np.ndarray:
        return self.status < KEY_PRESSURE

    @property
    def is_note_on(self) -> np.ndarray:
        return (self.status & 0xF0 == NOTE_ON) & (self.second > 0)

    @property
    def channel(self) -> np.ndarray:
        """From 0, or -1 for a message that has none."""
        return np.where(self.status < SYSEX, self.status & 15, -1)

    def is_meta(self, *kinds: int) -> np.ndarray:
        return (self.status == META) & np.isin(self.first, kinds)

    def in_playing_order(self) -> "Messages":
        """At each tick, let notes end, then settings change, then notes start."""
        ons = self.is_note_on
        start = np.full(self.note.max(initial=0) + 2, -1)
        start[self.note[ons]] = np.where(self.note[ons] == NO_NOTE, -1, self.tick[ons])
        lasted = self.tick > start[self.note]
        return self[np.argsort(np.select([~self.is_note, ons, lasted], [1, 2, 0], 3), kind="stable")]

    def on_track(self, track: int) -> "Messages":
        return replace(self, track=np.full(len(self), track))


@dataclass(frozen=True, eq=False)
class Performance:
    """Each note has its own note-on and note-off, so any choice of notes makes a well-formed file."""

    messages: Messages
    division: int
    clock: Clock
    port: np.ndarray
    """(tracks,) each port has 16 channels of its own."""

    def only(self, notes: np.ndarray) -> "Performance":
        """With the notes in a mask over `Score.notes`, and all that belongs to no note."""
        return replace(self, messages=self.messages[np.append(notes, True)[self.messages.note]])

    def to_bytes(self) -> bytes:
        """A standard MIDI file of the tracks that have messages."""
        messages = self.messages[np.lexsort((self.messages.tick, self.messages.track))]
        bounds = np.flatnonzero(np.diff(messages.track, prepend=-1, append=-1)).tolist()
        tracks = [_track_bytes(messages[start:stop]) for start, stop in pairwise(bounds)]
        header = b"".join(number.to_bytes(2) for number in (len(tracks) > 1, len(tracks), self.division))
        return _chunk(b"MThd", header) + b"".join(_chunk(b"MTrk", track) for track in tracks)


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + len(body).to_bytes(4) + body


def _track_bytes(messages: Messages) -> bytes:
    ending = Messages.metas(0, messages.tick[-1], END_OF_TRACK, [b""])
    messages = messages[~messages.is_meta(END_OF_TRACK)] + ending
    if len(stops := np.arange(_LONGEST_DELTA, ending.tick[0], _LONGEST_DELTA)):  # no delta time can be longer
        messages = Messages.metas(0, stops, TEXT, [b""] * len(stops)) + messages
        messages = messages[np.argsort(messages.tick, kind="stable")]

    # Each row is laid out at full width (four bytes of time, status, two of data) and then trimmed.
    septets = np.diff(messages.tick, prepend=0)[:, None] >> np.array([21, 14, 7, 0])
    time = septets & 127 | np.array([128, 128, 128, 0])
    table = np.column_stack((time, messages.status, messages.first, messages.second)).astype(np.uint8)
    data_bytes = np.array(DATA_BYTES)[messages.status >> 4] + (messages.status == META)
    used = np.column_stack(
        (septets[:, :3] > 0, np.ones((len(table), 2), bool), data_bytes > 0, data_bytes > 1)
    )
    written = table[used].tobytes()

    with_payload = messages.status >= SYSEX
    pieces, at = list[bytes](), 0
    for end, payload in zip(
        np.cumsum(used.sum(1))[with_payload].tolist(), messages.payload[with_payload], strict=True
    ):
        pieces += written[at:end], number_bytes(len(payload)), payload
        at = end
    return b"".join(pieces)
