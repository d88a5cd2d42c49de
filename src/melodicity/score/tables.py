"""The tables of a score. Times are quarter notes from the start of the file, in written order."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

NO_SPELLING = -1000
DEFAULT_VELOCITY = 80
SEMITONES = (0, 2, 4, 5, 7, 9, 11)
"""Above C, of the steps C to B."""

# The type of each column, and what a file that does not give it gets.
_NOTE_COLUMNS: dict[str, tuple[type, Any]] = {
    "part": (np.int32, 0),
    "onset": (np.float64, None),
    "duration": (np.float64, None),
    "pitch": (np.int32, None),
    "diatonic": (np.int32, NO_SPELLING),
    "pitched": (np.bool_, True),
    "velocity": (np.int32, DEFAULT_VELOCITY),
    "gain": (np.float32, 0.0),
    "pan": (np.float32, 0.0),
    "bent": (np.bool_, False),
    "program": (np.int32, -1),
    "staff": (np.int32, 0),
    "voice": (np.int32, 0),
    "slurred": (np.bool_, False),
}


@dataclass(frozen=True, eq=False)
class Notes:
    """One row per note. Tied notes are one note, and grace notes have duration 0."""

    part: np.ndarray
    onset: np.ndarray
    duration: np.ndarray
    pitch: np.ndarray
    """Sounding MIDI pitch, 0 to 127; for an unpitched note, its General MIDI drum key."""
    diatonic: np.ndarray
    """The sounding note's letter as 7 × octave + step (C4 is 28, D4 is 29), or `NO_SPELLING`."""
    pitched: np.ndarray
    velocity: np.ndarray
    """1 to 127; in notation, from the dynamics."""
    gain: np.ndarray
    """Decibels added by MIDI volume and expression at the onset: 0 at full, negative below."""
    pan: np.ndarray
    """MIDI pan at the onset, from -1 (left) to 1 (right)."""
    bent: np.ndarray
    """Whether the pitch or modulation wheel moves while the note sounds."""
    program: np.ndarray
    """General MIDI program from 0, or -1 where the file sets none."""
    staff: np.ndarray
    """Within the part, from 0 at the top."""
    voice: np.ndarray
    slurred: np.ndarray
    """Whether a slur joins the note to the next one."""

    @classmethod
    def of(cls, *, onset: ArrayLike, duration: ArrayLike, pitch: ArrayLike, **columns: ArrayLike) -> "Notes":
        """Build from lists or arrays; a single value stands for a whole column."""
        given = {"onset": onset, "duration": duration, "pitch": pitch, **columns}
        built = {name: default for name, (_, default) in _NOTE_COLUMNS.items()} | given
        size = np.size(onset)
        return cls(**{name: np.full(size, value, _NOTE_COLUMNS[name][0]) for name, value in built.items()})

    def __len__(self) -> int:
        return len(self.onset)

    def __getitem__(self, rows: Any) -> "Notes":
        return Notes(**{column.name: getattr(self, column.name)[rows] for column in fields(self)})

    @cached_property
    def end(self) -> np.ndarray:
        return self.onset + self.duration

    @cached_property
    def level(self) -> np.ndarray:
        """Sound level in decibels, 0 at the loudest, on General MIDI's curve."""
        return 40 * np.log10(np.maximum(self.velocity, 1) / 127) + self.gain


@dataclass(frozen=True)
class Part:
    name: str = ""
    """As the file gives it; may be empty."""
    track: int | None = None
    channel: int | None = None


@dataclass(frozen=True, eq=False)
class Bars:
    """One row per bar. There is at least one, the first starts at 0, and they cover every note."""

    number: tuple[str, ...]
    """As printed; not always a number, and not always unique."""
    onset: np.ndarray
    duration: np.ndarray
    numerator: np.ndarray
    denominator: np.ndarray
    key: np.ndarray
    """Sharps (above 0) or flats (below) in the signature at concert pitch."""

    def __len__(self) -> int:
        return len(self.onset)

    @property
    def end(self) -> float:
        return self.onset[-1] + self.duration[-1]

    @cached_property
    def edges(self) -> np.ndarray:
        """(bars + 1,) where each bar starts, and where the last one ends."""
        return np.append(self.onset, self.end)

    def at(self, time: np.ndarray) -> np.ndarray:
        """The index of the bar that holds each time."""
        return np.maximum(np.searchsorted(self.onset, time + 1e-6, side="right") - 1, 0)

    @cached_property
    def beat(self) -> np.ndarray:
        """The length of each bar's beat: a dotted note in compound metres."""
        compound = (self.numerator % 3 == 0) & ((self.numerator > 3) | (self.denominator >= 8))
        return 4 / self.denominator * np.where(compound, 3, 1)

    @cached_property
    def downbeat(self) -> np.ndarray:
        """Where each bar's first beat falls: before its onset, for an upbeat."""
        missing = np.maximum(4 * self.numerator / self.denominator - self.duration, 0)
        completes_previous = np.abs(np.append(0, self.duration[:-1]) - missing) < 1e-6
        completes_previous[0] = len(self) > 1
        return self.onset - np.where(completes_previous, missing, 0)


@dataclass(frozen=True, eq=False)
class Tempo:
    """Quarter notes per minute from each onset on. The first onset is 0."""

    onset: np.ndarray = field(default_factory=lambda: np.zeros(1))
    qpm: np.ndarray = field(default_factory=lambda: np.full(1, 120.0))

    def qpm_at(self, time: np.ndarray) -> np.ndarray:
        return self.qpm[np.searchsorted(self.onset, time, side="right") - 1]

    def seconds(self, time: np.ndarray) -> np.ndarray:
        pace = 60 / self.qpm
        start = np.append(0, np.cumsum(np.diff(self.onset) * pace[:-1]))
        span = np.maximum(np.searchsorted(self.onset, time, side="right") - 1, 0)
        return start[span] + (time - self.onset[span]) * pace[span]


class Lyric(NamedTuple):
    onset: float
    text: str
    part: int | None = None
    """None in MIDI, where a lyric belongs to a time and to no part."""
    continues: bool = False
    """Whether the word goes on in the next syllable."""


@dataclass(frozen=True, eq=False)
class Source:
    """The user's file, and where each note stands in it, so that writers can edit it and lose nothing."""

    format: str
    """One of midi, musicxml, kern, mei, abc."""
    data: bytes = field(repr=False)
    note: np.ndarray = field(repr=False)
    """(M,) the row in `Notes` of each written note that sounds.

    Tied notes share a row, and so do a note and its tablature. A note that is doubled in the octave, or that
    a MusicXML sign repeats, is listed once for each of its rows.
    """
    place: np.ndarray = field(repr=False)
    """(M, K) integers that locate each written note; the format's reader says how."""
    path: Path | None = None
    tune: int | None = None
    """In an ABC file of several tunes, the number of this one. `data` then holds it alone."""
