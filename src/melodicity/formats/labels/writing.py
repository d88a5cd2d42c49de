"""`Marks` as a label file, in few rows: each gathers all the bars, beats and pitches that it can."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np

from melodicity.files import csv_bytes
from melodicity.formats.labels.cells import pitch_name
from melodicity.formats.labels.marks import LABEL_WORDS, OPEN, UNSAID, Marks
from melodicity.formats.labels.picking import LINES, NoSuchNoteError, Picker
from melodicity.formats.labels.places import Places
from melodicity.formats.labels.sheet import FORMAT_VERSION

_ALWAYS_SHOWN = ("file", "part", "role", "bars", "beat", "pitch", "version")


class Line(NamedTuple):
    """One row about one part."""

    label: int
    bars: tuple[int, ...] = ()
    """None of them means the whole part."""
    beat: str = ""
    pitch: str = ""
    staff: int | None = None


def label_file(marks: Marks, file: str, *, metre: str | None = None) -> bytes:
    """The contents of a label file that reads back as `marks`. `metre` is what gave the score its bars."""
    places, source = Places(marks.score), marks.score.source
    lines = [part_lines(places, marks, part) for part in range(len(marks.score.parts))]
    shared = [line for line in lines[0] if line.label == OPEN and all(line in own for own in lines[1:])]
    shared = [line for line in shared if not line.pitch and len(lines) > 1]
    named = [("all", line) for line in shared]
    for part, own in enumerate(lines):
        name = places.part_text(part)
        named += [(name, line) for line in own if line not in shared]
    rows = [
        {
            "file": f"{file}#{source.tune}" if source and source.tune is not None else file,
            "part": name,
            "staff": "" if line.staff is None else line.staff + 1,
            "role": LABEL_WORDS[line.label],
            "bars": places.bars_text(line.bars) if line.bars else "",
            "beat": line.beat,
            "pitch": line.pitch,
            # The apostrophe keeps a spreadsheet from reading 3/4 as a date.
            "metre": f"'{metre}" if metre and metre[0].isdigit() else metre or "",
            "version": FORMAT_VERSION,
        }
        for name, line in named or [("all", Line(OPEN))]
    ]
    columns = [name for name in rows[0] if name in _ALWAYS_SHOWN or any(row[name] for row in rows)]
    table = {name: [row[name] for row in rows] for name in columns}
    return "\ufeff".encode() + csv_bytes(table)  # Excel reads UTF-8 only after this mark


def part_lines(places: Places, marks: Marks, part: int) -> list[Line]:
    """The rows for a whole part, then those for its bars, then those for its notes."""
    lines = [Line(label, staff=staff) for staff, label in _by_staff(marks.of_part[part])]
    bars_of = defaultdict(list)
    for bar in np.flatnonzero((marks.of_bar[:, part] != UNSAID).any(1)).tolist():
        for staff, label in _by_staff(marks.of_bar[bar, part]):
            bars_of[staff, label].append(bar)
    lines += [Line(label, tuple(bars), staff=staff) for (staff, label), bars in bars_of.items()]
    return lines + _NoteWriter(places, marks, part).lines()


def _by_staff(labels: np.ndarray) -> list[tuple[int | None, int]]:
    """(staff, label) for each staff that has one, or one pair with no staff if they agree."""
    pairs: list[tuple[int | None, int]] = list(enumerate(labels.tolist()))
    if not np.ptp(labels):
        pairs = [(None, pairs[0][1])]
    return [(staff, label) for staff, label in pairs if label != UNSAID]


class _NoteWriter:
    """Tries ways of putting a bar's notes into one row, and keeps the first that the reader reads rightly."""

    def __init__(self, places: Places, marks: Marks, part: int) -> None:
        self.places, self.marks, self.notes = places, marks, places.score.notes
        self.rows = places.notes_of_part[part]
        written_staves = np.unique(self.notes.staff[self.rows]).tolist()
        staves = [None, *written_staves] if len(written_staves) > 1 else [None]
        self.pickers = {staff: Picker(places, part, staff) for staff in staves}

    def lines(self) -> list[Line]:
        labels, bar_of = self.marks.of_note, self.places.note_bar
        said = self.rows[labels[self.rows] != UNSAID]
        bars_of: dict[Line, list[int]] = defaultdict(list)
        left_over: list[int] = []
        ordered = said[np.lexsort((labels[said], bar_of[said]))].tolist()
        for (bar, label), notes in groupby(ordered, lambda note: (int(bar_of[note]), int(labels[note]))):
            for line in self._cover(label, bar, np.array(list(notes)), left_over):
                bars_of[line].append(bar)
        lines = [line._replace(bars=tuple(bars)) for line, bars in bars_of.items()]
        return sorted([*lines, *self._unisons(left_over)], key=lambda line: line.bars[0])

    def _cover(self, label: int, bar: int, notes: np.ndarray, left_over: list[int]) -> Iterator[Line]:
        """Rows, as yet without bars, that pick just `notes`. What no row can pick goes to `left_over`."""
        if line := self._one_row(label, bar, notes):
            yield line
            return
        # Gather the notes greedily, a pitch at a time, and only then one by one.
        groups: list[tuple[np.ndarray, Line]] = []
        waiting = [notes[self.notes.pitch[notes] == pitch] for pitch in np.unique(self.notes.pitch[notes])]
        while waiting:
            some = waiting.pop()
            if not (alone := self._one_row(label, bar, some)):
                if len(some) == 1:
                    left_over += some.tolist()
                else:
                    waiting += np.split(some, len(some))
                continue
            for index, (others, _) in enumerate(groups):
                if line := self._one_row(label, bar, together := np.union1d(others, some)):
                    groups[index] = together, line
                    break
            else:
                groups.append((some, alone))
        yield from (line for _, line in groups)

    def _one_row(self, label: int, bar: int, notes: np.ndarray) -> Line | None:
        staff = self.notes.staff[notes]
        staves = [None, int(staff[0])] if len(self.pickers) > 1 and not np.ptp(staff) else [None]
        for beat, pitch in self._wordings(bar, notes):
            for index in staves:
                with suppress(NoSuchNoteError):
                    if np.array_equal(self.pickers[index].pick(np.array([bar]), beat, "", pitch), notes):
                        return Line(label, beat=beat, pitch=pitch, staff=index)
        return None

    def _wordings(self, bar: int, notes: np.ndarray) -> Iterator[tuple[str, str]]:
        """(beat, pitch), from those that many bars can share to those that fit only one."""
        yield from (("", line) for line in LINES)
        pitches = self._pitch_text(notes)
        yield "", pitches
        for digits in (2, 6):
            beats = self._beat_text(bar, notes, digits)
            yield beats, pitches
            yield from ((beats, line) for line in LINES[1:])

    def _unisons(self, notes: list[int]) -> Iterator[Line]:
        """Notes in unison that differ in role are all listed, in turn."""
        done: set[int] = set()
        for note in notes:
            if note not in done:
                bar, one = int(self.places.note_bar[note]), np.array([note])
                beat, pitch = self._beat_text(bar, one, 6), self._pitch_text(one)
                unison = self.pickers[None].pick(np.array([bar]), beat, "", pitch).tolist()
                done.update(unison)
                labels = np.where(self.marks.labels[unison] == UNSAID, OPEN, self.marks.labels[unison])
                yield from (Line(label, (bar,), beat, pitch) for label in labels.tolist())

    def _pitch_text(self, notes: np.ndarray) -> str:
        spelling = dict(
            zip(self.notes.pitch[notes].tolist(), self.notes.diatonic[notes].tolist(), strict=True)
        )
        return " ".join(pitch_name(pitch, diatonic) for pitch, diatonic in spelling.items())

    def _beat_text(self, bar: int, notes: np.ndarray, digits: int) -> str:
        bars = self.places.score.bars
        beats = 1 + (self.notes.onset[notes] - bars.downbeat[bar]) / bars.beat[bar]
        return ", ".join(dict.fromkeys(f"{beat:.{digits}f}".rstrip("0").rstrip(".") for beat in beats))
