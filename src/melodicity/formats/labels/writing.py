"""An analysis as a label file that is short enough to correct: parts, then bars and notes that differ."""

import os
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from melodicity.errors import UsageError
from melodicity.files import StrPath, csv_bytes
from melodicity.formats.labels.places import Places
from melodicity.formats.labels.sheet import FORMAT_VERSION
from melodicity.score import SILENT, Role, Score


def label_bytes(
    score: Score, note_roles: np.ndarray, bar_roles: np.ndarray, part_roles: np.ndarray, path: StrPath
) -> bytes:
    """The contents of a label file that will stand at `path`. Reading it gives each note the same role."""
    source = score.source
    if source is None or source.path is None:
        raise UsageError("labels name their score's file, so the score must have been loaded from one")
    try:
        file = Path(os.path.relpath(source.path.resolve(), Path(path).parent.resolve()))
    except ValueError:  # on another Windows drive
        file = source.path
    places = Places(score)
    rows = [
        (file.as_posix(), places.part_text(part), str(Role(role)), *where, FORMAT_VERSION)
        for part in range(len(score.parts))
        for role, *where in _part_rows(places, part, note_roles, bar_roles, part_roles[part])
    ]
    columns = ("file", "part", "role", "bars", "beat", "pitch", "version")
    table = {name: [row[index] for row in rows] for index, name in enumerate(columns)}
    return "\ufeff".encode() + csv_bytes(table)  # Excel reads UTF-8 only after this mark


def _part_rows(
    places: Places, part: int, note_roles: np.ndarray, bar_roles: np.ndarray, whole: int
) -> Iterator[tuple[int, str, str, str]]:
    """(role, bars, beat, pitch)."""
    notes = places.notes_of_part[part]
    roles, bars = note_roles[notes], places.note_bar[notes]
    counts = np.zeros((len(bar_roles), len(Role)), int)
    np.add.at(counts, (bars, roles), 1)
    of_bar = np.where((counts > 0).sum(1) > 1, counts.argmax(1), bar_roles[:, part])
    rows = []
    for role, run in groupby(np.flatnonzero(of_bar != SILENT).tolist(), lambda bar: of_bar[bar]):
        first, *others = run
        if role != whole:
            # A spreadsheet would turn 1-8 into a date.
            span = " to ".join(map(places.bar_text, [first, *others[-1:]]))
            rows.append((first, -1, (role, span, "", "")))
    for note in _with_unisons(places, part, notes[roles != of_bar[bars]]):
        bar = places.note_bar[note]
        where = (places.bar_text(bar), places.beat_text(note), places.pitch_text(note))
        rows.append((bar, note, (note_roles[note], *where)))
    yield whole, "", "", ""
    yield from (row for _, _, row in sorted(rows))


def _with_unisons(places: Places, part: int, notes: np.ndarray) -> set[int]:
    """A row labels every note that it fits, so notes in unison are all listed or none is."""
    onset = places.score.notes.onset
    found = (places.notes(part, onset[note], places.pitch_text(note)).tolist() for note in notes)
    return {note for unison in found for note in unison}
