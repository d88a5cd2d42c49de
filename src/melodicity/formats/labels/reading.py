"""From the rows for one score to `Marks`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from melodicity.errors import InputError
from melodicity.formats.labels.marks import Marks
from melodicity.formats.labels.picking import LINES, NoSuchNoteError, Picker
from melodicity.formats.labels.places import Places
from melodicity.formats.labels.sheet import Row, fold
from melodicity.score import Score


class Span(NamedTuple):
    """A label of whole parts, or of some of their bars."""

    row: Row
    parts: list[int]
    bars: np.ndarray | None
    staff: int | None


class Located(NamedTuple):
    """Rows with the places that they mean, from the widest to the narrowest, which wins."""

    spans: list[Span]
    notes: dict[tuple[int, ...], list[Row]]

    def over(self, earlier: Marks) -> Marks:
        """What these rows say, on top of what was said before."""
        marks = earlier.copy()
        for span in self.spans:
            marks.say(span.row.label, span.parts, span.bars, span.staff)
        for notes, rows in self.notes.items():
            marks.of_note[list(notes)] = _labels_of_unison(rows, len(notes))
        return marks


def locate(score: Score, rows: Iterable[Row]) -> Located:
    """Find each row's place in the score. A mistake raises an `InputError` with its row."""
    places = Places(score)
    picker = cache(partial(Picker, places))
    spans: dict[object, Span] = {}
    notes = defaultdict(list)
    for row in rows:
        try:
            parts = places.parts(row.part)
            span = Span(row, parts, places.bars(row.bars), places.staff(row.staff, parts))
            if row.beat or row.onset or row.pitch:
                notes[_picked(span, picker)].append(row)
                continue
        except InputError as error:
            raise row.error(f"{row.file}: {error}" if row.file else error) from error
        place = (tuple(parts), span.staff, None if span.bars is None else span.bars.tobytes())
        earlier = spans.setdefault(place, span).row
        if earlier.label != row.label:
            raise row.error(f"row {earlier.number} gives the same part and bars another role")

    def narrowness(span: Span) -> tuple[int, int, bool, bool]:
        bar_count = len(score.bars if span.bars is None else span.bars)
        return -bar_count, -len(span.parts), span.staff is not None, span.bars is not None

    by_precision = sorted(notes, key=lambda picked: (_precision(notes[picked][0]), -len(picked)))
    return Located(sorted(spans.values(), key=narrowness), {picked: notes[picked] for picked in by_precision})


def _picked(span: Span, picker: Callable[[int, int | None], Picker]) -> tuple[int, ...]:
    """The notes of a row. Of several parts, one that has them is enough."""
    row, notes, cause = span.row, [], None
    for part in span.parts:
        try:
            notes += picker(part, span.staff).pick(span.bars, row.beat, row.onset, row.pitch).tolist()
        except NoSuchNoteError as error:
            cause = error
    if not notes:
        raise InputError(f"{row.part} {cause}")
    return tuple(notes)


def _precision(row: Row) -> tuple[bool, bool]:
    return bool(row.beat or row.onset), fold(row.pitch) not in ("", *LINES)


def _labels_of_unison(rows: list[Row], note_count: int) -> list[int]:
    """Notes that a part plays in unison cannot be told apart, so one row each labels them in turn."""
    labels = [row.label for row in rows]
    if len(set(labels)) == 1:
        return labels[:1]
    if len(labels) != note_count or not all(all(_precision(row)) for row in rows):
        other = next(row for row in rows if row.label != labels[0])
        raise other.error(f"row {rows[0].number} gives the same note another role")
    return labels
