"""`Score`: what every reader gives and every method takes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from melodicity.files import printable
from melodicity.score.marks import BarSigns, ChordSymbol, Pedal
from melodicity.score.tables import Bars, Lyric, Notes, Part, Source, Tempo


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """A piece of music, as `melodicity.load` gives it.

    Times are quarter notes from the start, in written order: `melodicity.score.unfold` plays the repeats.

    Parameters
    ----------
    notes : Notes
        Columns of arrays, in order of onset, then part, then pitch.
    parts : tuple of Part
        Top first.
    bars : Bars
    tempo : Tempo
    lyrics : tuple of Lyric
        The first verse, in order of time.
    title : str
    engraved : bool
        Whether the order of the parts means something, which it does not in MIDI.
    warnings : tuple of str
        What was wrong with the file, and where.
    source : Source or None
        The file, and the place of each note in it.
    composer : str
    later_verses : tuple of tuple of Lyric
        The second verse and those after it.
    chords : tuple of ChordSymbol
        In order of time.
    pedal : Pedal
        When the sustain pedal is down. The notes keep the lengths that the file gives them.
    signs : mapping of int to BarSigns
        Repeat signs, endings and jumps, by the row of their bar.
    expansion : tuple of int
        The rows of the bars in playing order, if the file lists that order itself. It overrules `signs`.

    Examples
    --------
    >>> score = melodicity.load("quartet.krn")
    >>> len(score.parts), int(score.notes.part.max())
    (4, 3)
    """

    notes: Notes
    parts: tuple[Part, ...]
    bars: Bars
    tempo: Tempo = field(default_factory=Tempo)
    lyrics: tuple[Lyric, ...] = ()
    title: str = ""
    engraved: bool = True
    warnings: tuple[str, ...] = ()
    source: Source | None = None
    composer: str = ""
    later_verses: tuple[tuple[Lyric, ...], ...] = ()
    chords: tuple[ChordSymbol, ...] = ()
    pedal: Pedal = field(default_factory=Pedal)
    signs: Mapping[int, BarSigns] = field(default_factory=dict)
    expansion: tuple[int, ...] = ()

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        return f"<Score{title}: {len(self.parts)} parts, {len(self.bars)} bars, {len(self.notes)} notes>"

    @property
    def verses(self) -> tuple[tuple[Lyric, ...], ...]:
        """Every verse, the first included."""
        return (self.lyrics, *self.later_verses) if self.lyrics or self.later_verses else ()

    @cached_property
    def seconds(self) -> tuple[np.ndarray, np.ndarray]:
        """When each note starts and ends."""
        return self.tempo.seconds(self.notes.onset), self.tempo.seconds(self.notes.end)

    @cached_property
    def part_names(self) -> tuple[str, ...]:
        """A printable name for each part, never empty and never shared."""
        names = [printable(part.name) or f"Part {index + 1}" for index, part in enumerate(self.parts)]
        shared = {name for name, count in Counter(names).items() if count > 1}
        return tuple(f"{name} #{index + 1}" if name in shared else name for index, name in enumerate(names))

    @cached_property
    def has_pitch(self) -> np.ndarray:
        """(parts,) whether each part has a pitched note."""
        return np.bincount(self.notes.part[self.notes.pitched], minlength=len(self.parts)) > 0

    def in_order(self) -> "Score":
        """The same score with its notes sorted as every other module expects."""
        notes = self.notes
        return self.select(np.lexsort((notes.duration, notes.pitch, notes.part, notes.onset)))

    def select(self, rows: np.ndarray) -> "Score":
        """The score with only these notes (a mask or indices). Parts and bars stay as they are."""
        source = self.source
        if source is not None:
            kept = np.arange(len(self.notes))[rows]
            new_row = np.full(len(self.notes), -1)
            new_row[kept] = np.arange(len(kept))
            note = new_row[source.note]
            source = replace(source, note=note[note >= 0], place=source.place[note >= 0])
        return replace(self, notes=self.notes[rows], source=source)

    def blind(self) -> "Score":
        """The notes alone: no names, lyrics, title, tracks or channels."""
        nameless = (Part(),) * len(self.parts)
        return replace(self, parts=nameless, lyrics=(), later_verses=(), title="", composer="", source=None)
