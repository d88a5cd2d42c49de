"""MIDI messages as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from melodicity.formats.midi.events import KEY_PRESSURE, META, NOTE_OFF, NOTE_ON, SYSEX, TEMPO

NO_NOTE = -1
_RELEASE_VELOCITY = 64  # what a keyboard that cannot measure it sends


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
    """The row in `Score.notes` that the message belongs to, or `NO_NOTE`. Added notes count on from there."""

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

    def note_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each note's note-on and note-off, by rising `note`."""
        on, off = np.flatnonzero(self.is_note_on), np.flatnonzero(self.is_note & ~self.is_note_on)
        return on[np.argsort(self.note[on], kind="stable")], off[np.argsort(self.note[off], kind="stable")]

    def in_playing_order(self) -> "Messages":
        """At each tick, let notes end, then settings change, then notes start."""
        on, off = self.note_rows()
        turn = np.ones(len(self), np.int8)
        turn[on] = 2
        turn[off] = np.where(self.tick[off] > self.tick[on], 0, 3)  # a note with no length still ends last
        return self[np.argsort(turn, kind="stable")]

    def on_track(self, track: int) -> "Messages":
        return replace(self, track=np.full(len(self), track))

    def on_channel(self, channel: int) -> "Messages":
        """For messages that all have a channel."""
        return replace(self, status=self.status & 0xF0 | channel)


@dataclass(frozen=True, eq=False)
class Played:
    """Notes as they will be written, one row each. Times are ticks."""

    track: np.ndarray
    channel: np.ndarray
    start: np.ndarray
    end: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray
    note: np.ndarray
    """As in `Messages`."""

    @classmethod
    def of(cls, messages: Messages) -> "Played":
        """The notes among `messages`, by rising `note`."""
        on, off = messages.note_rows()
        ons = messages[on]
        return cls(ons.track, ons.channel, ons.tick, messages.tick[off], ons.first, ons.second, ons.note)

    def __getitem__(self, rows: Any) -> "Played":
        return Played(*(getattr(self, column.name)[rows] for column in fields(self)))

    def messages(self) -> Messages:
        """Notes of at least one tick. Releases come first, so that a repeated note is not cut short."""
        end = np.maximum(self.end, self.start + 1)
        offs = Messages.of(
            self.track, end, NOTE_OFF + self.channel, self.pitch, _RELEASE_VELOCITY, note=self.note
        )
        ons = Messages.of(
            self.track, self.start, NOTE_ON + self.channel, self.pitch, self.velocity, note=self.note
        )
        return offs + ons
