"""`Events`: the messages of a MIDI file as columns."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melodicity.formats.midi.damage import Damage

# Kinds of message: the status byte, less its channel.
NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL, PROGRAM, PRESSURE, BEND = range(0x80, 0xF0, 0x10)
SYSEX, ESCAPE, META = 0xF0, 0xF7, 0xFF
# Types of meta event.
SEQUENCE_NUMBER, TEXT, TRACK_NAME, INSTRUMENT_NAME, LYRIC, DEVICE_NAME = 0x00, 0x01, 0x03, 0x04, 0x05, 0x09
COPYRIGHT, MARKER = 0x02, 0x06
CHANNEL_PREFIX, PORT, END_OF_TRACK, SMPTE_OFFSET = 0x20, 0x21, 0x2F, 0x54
TEMPO, METRE, KEY = 0x51, 0x58, 0x59
# Controllers.
BANK, MODULATION, VOLUME, PAN, EXPRESSION, SUSTAIN = 0, 1, 7, 10, 11, 64
ALL_SOUND_OFF, RESET_CONTROLLERS, ALL_NOTES_OFF = 120, 121, 123

DRUM_CHANNEL = 9
DEFAULT_VOLUME = 100
DATA_BYTES = (0,) * 8 + (2, 2, 2, 2, 1, 1, 2, 0)
"""Of a channel message, by the upper half of its status byte."""

_META_FORMS = {
    SEQUENCE_NUMBER: rb"|..",
    CHANNEL_PREFIX: rb"[\x00-\x0f]",
    PORT: rb".",
    SMPTE_OFFSET: rb"[\x00-\x7f][\x00-\x3b]{2}.[\x00-\x63]",
    TEMPO: rb"(?!\0\0\0).{3,}",
    METRE: rb"[^\0][\x00-\x06].*",  # beats as short as a 64th note
    KEY: rb"[\xf9-\xff\x00-\x07][\0\1]",
}


def is_possible(status: int, meta_type: int, payload: bytes) -> bool:
    """Whether the standard allows a meta or system-exclusive event to hold `payload`."""
    if status != META:
        return payload.removesuffix(b"\xf7").isascii()
    form = _META_FORMS.get(meta_type)
    return not form or bool(re.fullmatch(form, payload, re.DOTALL))


def read_number(data: bytes, at: int) -> tuple[int, int]:
    """A variable-length number, and where it ends."""
    number = 0
    for byte in data[at : at + 5]:
        number, at = number << 7 | byte & 127, at + 1
        if byte < 128:
            break
    return number, at


def number_bytes(number: int) -> bytes:
    """`number` in variable length."""
    written = [number & 127]
    while number := number >> 7:
        written.append(number & 127 | 128)
    return bytes(written[::-1])


@dataclass(frozen=True, eq=False)
class Events:
    """One row per message, by track and then in the order of the file."""

    track: np.ndarray
    tick: np.ndarray
    """From the start of the piece: the sequences of a type 2 file follow one another."""
    status: np.ndarray
    first: np.ndarray
    """The first data byte, or the type of a meta event."""
    second: np.ndarray
    payloads: dict[int, bytes]
    """The contents of meta and system-exclusive events, by row."""
    division: int
    """As in the header: ticks per quarter note or, with the top bit set, SMPTE time."""
    warnings: tuple[Damage | str, ...] = ()

    def __len__(self) -> int:
        return len(self.tick)

    @cached_property
    def kind(self) -> np.ndarray:
        return self.status & 0xF0

    @cached_property
    def channel(self) -> np.ndarray:
        return self.status & 0x0F

    @cached_property
    def _metas_in_time(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(self.status == META)
        rows = rows[np.argsort(self.tick[rows], kind="stable")]
        return rows, self.first[rows]

    def metas(self, meta_type: int) -> tuple[np.ndarray, list[bytes]]:
        """The rows and contents of the meta events of one type, in order of time."""
        rows, types = self._metas_in_time
        rows = rows[types == meta_type]
        return rows, [self.payloads[row] for row in rows.tolist()]

    @cached_property
    def track_end(self) -> np.ndarray:
        """(tracks,) the last tick of each track."""
        return np.maximum.reduceat(self.tick, np.searchsorted(self.track, np.arange(self.track[-1] + 1)))

    @cached_property
    def port(self) -> np.ndarray:
        """(tracks,) the port that each track plays on. Each port has 16 channels of its own."""
        port = np.zeros(self.track[-1] + 1, np.int64)
        rows, names = self.metas(DEVICE_NAME)
        numbers: dict[bytes, int] = {}
        port[self.track[rows]] = [numbers.setdefault(name, len(numbers)) for name in names]
        rows, payloads = self.metas(PORT)
        port[self.track[rows[::-1]]] = [sum(payload[:1]) for payload in reversed(payloads)]
        return port
