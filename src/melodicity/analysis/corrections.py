"""What a user says of a score, by `part=`, by labels or by `Correction`, gathered into `Marks`."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from melodicity.errors import InputError, UsageError
from melodicity.files import StrPath
from melodicity.formats.labels import Row, read_sheet
from melodicity.formats.labels.marks import LABEL_WORDS, OPEN, UNSAID, Marks, is_lead
from melodicity.formats.labels.pieces import Rows, metre_of
from melodicity.formats.labels.places import Places
from melodicity.formats.labels.reading import locate
from melodicity.score import Role, Score
from melodicity.theory.beats import with_found_bars


@dataclass(frozen=True)
class Correction:
    """A role for some parts, some of their bars, or single notes. All indices count from 0.

    Parameters
    ----------
    role : str or Role
        A role, "interlude", or "unknown" to hand the notes back to the method.
    parts : sequence of int
        The parts. If they have chords and the role is melody, the line in them is found.
    bars : sequence of int, optional
        Which of their bars. By default, all.
    staff : int, optional
        Only this staff or hand: 0 for the right, 1 for the left.
    notes : sequence of int
        Rows of `Score.notes`, in place of parts.

    Examples
    --------
    >>> from melodicity.analysis import Correction
    >>> viola = Correction("melody", parts=[2], bars=range(4))
    >>> melodicity.analyze("quartet.krn").corrected(viola).bars["roles"][0][2]
    'melody'
    """

    role: str | Role
    parts: Sequence[int] = ()
    bars: Sequence[int] | None = None
    staff: int | None = None
    notes: Sequence[int] = ()


def with_correction(earlier: Marks, correction: Correction) -> Marks:
    """The later word wins, and a part that is made the melody replaces those that were."""
    score, marks = earlier.score, earlier.copy()
    if str(correction.role) not in LABEL_WORDS:
        raise UsageError(f"unknown role {correction.role!r}; choose from {', '.join(LABEL_WORDS)}")
    if bool(len(correction.parts)) == bool(len(correction.notes)):
        raise UsageError("a correction names either parts or notes")
    label = LABEL_WORDS.index(str(correction.role))
    parts = _indices(correction.parts, len(score.parts), "part").tolist()
    bars = None if correction.bars is None else _indices(correction.bars, len(score.bars), "bar")
    if correction.staff is not None:
        _indices([correction.staff], marks.of_part.shape[1], "staff")
    if parts and is_lead(np.array(label)) and (bars is not None or label == Role.MELODY):
        _forget_melody(marks, bars)
    marks.say(label, parts, bars, correction.staff)
    marks.of_note[_indices(correction.notes, len(score.notes), "note")] = label
    return marks


def _indices(given: Iterable[int], count: int, what: str) -> np.ndarray:
    indices = np.unique(np.array(list(given), int))
    if len(outside := indices[(indices < 0) | (indices >= count)]):
        raise UsageError(f"there is no {what} {outside[0]}; the indices run from 0 to {count - 1}")
    return indices


def _forget_melody(marks: Marks, bars: np.ndarray | None) -> None:
    """Take back what was called the melody in these bars, or the principal tune anywhere."""
    if bars is None:
        for labels in (marks.of_part, marks.of_bar, marks.of_note):
            labels[labels == Role.MELODY] = UNSAID
        return
    said = marks.of_bar[bars]
    said[is_lead(said)] = UNSAID
    said[(said == UNSAID) & is_lead(marks.of_part)] = OPEN
    marks.of_bar[bars] = said
    marks.of_note[is_lead(marks.of_note) & np.isin(marks.note_bar, bars)] = UNSAID


def named_parts(score: Score, part: str | int | Iterable[str | int]) -> list[int]:
    """The indices of the parts that `part=` names, in the words that label files use."""
    places, found = Places(score), []
    for name in part if isinstance(part, Iterable) and not isinstance(part, str) else [part]:
        try:
            parts = places.parts(name if isinstance(name, str) else f"#{name}")
        except InputError as error:
            raise UsageError(str(error)) from error
        if not score.has_pitch[parts].any():
            raise UsageError(f"the part {name!r} has no pitched note, so it cannot be the melody")
        found += [index for index in parts if score.has_pitch[index]]
    return found


def with_parts(earlier: Marks, parts: list[int]) -> Marks:
    """Make these parts the melody in place of other whole parts. Narrower labels stay."""
    marks = earlier.copy()
    if parts:
        marks.of_part[marks.of_part == Role.MELODY] = UNSAID
        marks.of_part[parts] = Role.MELODY
    return marks


def rows_about(score: Score, labels: StrPath | bytes | Rows, file_name: str = "") -> Rows:
    """The rows for a score, from what `labels=` takes."""
    if isinstance(labels, tuple) and all(isinstance(row, Row) for row in labels):
        return labels
    if not isinstance(labels, str | os.PathLike | bytes):
        raise UsageError(f"labels are a path or the bytes of a CSV file, not a {type(labels).__name__}")
    return read_sheet(labels).rows_about(score, file_name)


def with_rows(earlier: Marks, rows: Rows, metre: str | None) -> Marks:
    """Add a label file's rows. They may count other bars than those that `metre` gave the score."""
    score = their_score = earlier.score
    if (their_metre := metre_of(rows)) not in (None, metre):
        try:
            their_score = with_found_bars(score, their_metre)
        except UsageError as error:
            raise rows[0].error(error) from error
    if their_score.bars.number == score.bars.number and np.array_equal(
        their_score.bars.onset, score.bars.onset
    ):
        return locate(score, rows).over(earlier)
    return locate(their_score, rows).over(earlier.in_bars_of(their_score)).in_bars_of(score)


def with_rest_open(marks: Marks) -> Marks:
    """Call the rest of a corrected note's bar unknown, or `train` would learn that it is no melody."""
    has_notes = np.bincount(marks.note_bar[is_lead(marks.of_note)], minlength=len(marks.of_bar)) > 0
    has_span = is_lead(marks.cells).any(axis=(1, 2))
    result = marks.copy()
    result.of_bar[(has_notes & ~has_span)[:, None, None] & (marks.cells == UNSAID)] = OPEN
    return result
