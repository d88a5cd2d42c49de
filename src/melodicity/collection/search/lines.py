"""The single lines of a piece in which a tune is looked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from melodicity.score import Role, Score
from melodicity.score.lines import find_chords

if TYPE_CHECKING:  # a search by typed notes does not wait for the methods to load
    from melodicity.analysis import Analysis

TICKS_PER_QUARTER = 48
MAX_LINES = 4
"""The tune and three others. Further lines cost room, and seldom hold the tune."""
MIN_NOTES = 6
"""A shorter run of notes is in every piece."""
_CHORD_QUARTERS = 0.07
"""Notes struck closer than this are one chord. In quarters, so that the tempo changes nothing."""
_COUNTERMELODY_PROMISE = 0.2
"""Added to the probability of a countermelody's notes, when parts are ranked by the sum of it."""
_MAX_PARTS_TRIED = 10
"""It bounds the time for an orchestra, in which many parts double one another."""
_TOGETHER_TICKS = 4
_LEAST_TUNE_SHARE = 0.2
"""Of a melody's notes: if fewer are no interlude, they are too few to stand for it."""
_SAME_LINE_SHARE = 0.9
"""A line with this share of its notes in an earlier line only doubles it."""


@dataclass(frozen=True, eq=False)
class Line:
    """One note at a time."""

    tick: np.ndarray
    """Onsets, rising strictly, in `TICKS_PER_QUARTER`."""
    pitch: np.ndarray
    row: np.ndarray | None = None
    """Each note's row in its score, where the score is at hand."""
    has_rhythm: bool = True
    """False for notes that were typed without lengths."""

    def __len__(self) -> int:
        return len(self.pitch)

    def __getitem__(self, notes: slice | np.ndarray) -> "Line":
        row = None if self.row is None else self.row[notes]
        return Line(self.tick[notes], self.pitch[notes], row, self.has_rhythm)


def ticks(quarters: np.ndarray) -> np.ndarray:
    return np.rint(quarters * TICKS_PER_QUARTER).astype(np.int64)


def line_of(score: Score, chosen: np.ndarray) -> Line:
    """The highest note of each chord among the `chosen` notes (a mask), without drums and grace notes."""
    notes = score.notes
    rows = np.flatnonzero(chosen & notes.pitched & (notes.duration > 0))
    reach = np.broadcast_to(_CHORD_QUARTERS, len(notes))
    chords = find_chords(score, rows, line_per="score", timing=reach)
    struck = notes.onset[rows[np.cumsum(chords.size) - chords.size]]
    return Line(ticks(struck), notes.pitch[chords.top].astype(np.int64), chords.top)


def solo_line(score: Score) -> Line | None:
    """All the notes, if they are one part that plays one at a time."""
    notes = score.notes
    if score.has_pitch.sum() != 1:
        return None
    line = line_of(score, notes.pitched)
    is_held_over = notes.end[line.row][:-2] > notes.onset[line.row][2:]
    is_single = len(line) == np.count_nonzero(notes.pitched & (notes.duration > 0))
    return line if is_single and not is_held_over.any() else None


def tune_line(analysis: "Analysis", within: np.ndarray | bool = True) -> Line:
    """The melody among the notes `within`, without its interludes, whose fills would break up a sung tune.

    Where there is little else, as in a backing track or an intro, the interludes stay.
    """
    score = analysis.score
    if analysis.marks is None and solo_line(score) is not None:
        return line_of(score, score.notes.pitched & within)
    melody = (analysis.note_roles == Role.MELODY) & within
    sung = melody & ~analysis.interlude
    return line_of(score, sung if sung.sum() >= max(MIN_NOTES, _LEAST_TUNE_SHARE * melody.sum()) else melody)


def searched_lines(analysis: "Analysis") -> list[Line]:
    """The tune, which may be empty, and then the lines that are likeliest to hold another, best first."""
    lines = [tune_line(analysis)]
    for chosen in _other_candidates(analysis):
        line = line_of(analysis.score, chosen)
        if len(line) >= MIN_NOTES and not any(_doubles(line, earlier) for earlier in lines):
            lines.append(line)
        if len(lines) == MAX_LINES:
            break
    return lines


def _other_candidates(analysis: "Analysis") -> Iterator[np.ndarray]:
    """Masks of notes: the melody with its interludes, the countermelody, and then whole parts."""
    roles, part = analysis.note_roles, analysis.score.notes.part
    counter = roles == Role.COUNTERMELODY
    if analysis.interlude.any():
        yield roles == Role.MELODY
    if counter.any():
        yield counter
    promise = np.bincount(part, analysis.prediction.probability + _COUNTERMELODY_PROMISE * counter)
    for index in np.argsort(-promise, kind="stable")[:_MAX_PARTS_TRIED]:
        yield part == index


def _doubles(line: Line, other: Line) -> bool:
    if not len(other):
        return False
    nearest = np.searchsorted(other.tick, line.tick - _TOGETHER_TICKS).clip(max=len(other) - 1)
    together = np.abs(other.tick[nearest] - line.tick) <= _TOGETHER_TICKS
    same = together & ((other.pitch[nearest] - line.pitch) % 12 == 0)
    return same.sum() >= _SAME_LINE_SHARE * max(len(line), len(other))
