"""`Draft`: the notes and marks of a file as they are written."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from melodicity.formats import limits
from melodicity.formats.notated.dynamics import Dynamic, attack_and_level
from melodicity.formats.notated.keyboards import WrittenPart
from melodicity.formats.notated.overfull import Overfull
from melodicity.formats.notated.pedal import PedalMark
from melodicity.formats.notated.signs import Signs
from melodicity.formats.notated.spans import SlurMark
from melodicity.score import ChordSymbol, Lyric

NOTE_COLUMNS = ("part", "onset", "duration", "pitch", "diatonic", "staff", "voice", "program", "velocity")
NO_METRE = (0, 4)
"""Of unmeasured music, where each bar gets the metre of its own length."""


class Bar(NamedTuple):
    number: str
    """Empty where the file gives none."""
    onset: float
    duration: float
    numerator: int
    denominator: int
    key: int


class Fault(NamedTuple):
    """Something to warn of. Faults with the same words make one warning, which names their parts and bars."""

    words: str
    part: int | None
    bar: int


def printable_key(sharps: int) -> int:
    """The key itself, or its enharmonic equivalent if it needs more than seven sharps or flats."""
    return sharps if abs(sharps) <= 7 else (sharps + 6) % 12 - 6


@dataclass
class Draft:
    """Everything here refers to `parts` as written, top first; `finish` joins a keyboard's staves."""

    parts: list[WrittenPart] = field(default_factory=list)
    notes: list[tuple[float, ...]] = field(default_factory=list)
    """The `NOTE_COLUMNS`, the ties, and then the place.

    An unpitched note has `NO_SPELLING`, and a velocity of 0 leaves it to the dynamics.
    """
    shifts: list[tuple[int, float, int]] = field(default_factory=list)
    """For a reader that times its notes within their bars: for each run of `notes` in turn, its length, and
    what to add to its onsets and to its places."""
    part_of: dict[int, int] = field(default_factory=dict)
    """For a reader that learns the order of the parts late: the part that each number in `notes` means."""
    bars: list[Bar] = field(default_factory=list)
    slurs: list[SlurMark] = field(default_factory=list)
    dynamics: list[Dynamic] = field(default_factory=list)
    tempos: dict[float, float] = field(default_factory=dict)
    verses: dict[str, list[Lyric]] = field(default_factory=lambda: defaultdict(list))
    """By the file's label for the verse."""
    chords: list[ChordSymbol] = field(default_factory=list)
    pedal: list[PedalMark] = field(default_factory=list)
    signs: Signs = field(default_factory=Signs)
    expansion: list[int] = field(default_factory=list)
    overfull: list[Overfull] = field(default_factory=list)
    title: str = ""
    composer: str = ""
    faults: list[Fault] = field(default_factory=list)

    def add_dynamic(self, part: int, onset: float, mark: str) -> bool:
        """Record a mark such as p or sfz, and say whether it was one."""
        if meaning := attack_and_level(mark):
            self.dynamics.append(Dynamic(part, onset, *meaning))
        return meaning is not None

    def add_tempo(self, onset: float, qpm: float) -> None:
        if limits.SLOWEST_TEMPO <= qpm <= limits.FASTEST_TEMPO:
            self.tempos.setdefault(onset, qpm)

    def renumber_marks(self, new: dict[int, int]) -> None:
        """Give the marks of each part its new index. The notes get theirs from `part_of`."""
        self.dynamics = [mark._replace(part=new[mark.part]) for mark in self.dynamics]
        self.chords = [mark._replace(part=new[mark.part]) for mark in self.chords]
        self.pedal = [mark._replace(part=new[mark.part]) for mark in self.pedal]
        for verse in self.verses.values():
            verse[:] = [lyric._replace(part=new[lyric.part or 0]) for lyric in verse]
        self.overfull = [
            bar._replace(parts=frozenset(map(new.__getitem__, bar.parts))) for bar in self.overfull
        ]
        self.faults = [
            fault if fault.part is None else fault._replace(part=new[fault.part]) for fault in self.faults
        ]
