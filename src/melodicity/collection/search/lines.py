"""The single lines of a piece in which a tune is looked for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from melodicity.score import Role, Score

if TYPE_CHECKING:  # a search by typed notes does not wait for the methods to load
    from melodicity.analysis import Analysis

TICKS_PER_QUARTER = 48
MAX_LINES = 5
"""The melody and four others. Further lines cost room, and seldom hold the tune."""
MIN_NOTES = 6
"""A shorter run of notes is in every piece."""
_CHORD_QUARTERS = 0.09
"""Notes struck closer than this are one chord. It is in quarters, so that the tempo changes nothing."""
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

    def __len__(self) -> int:
        return len(self.pitch)

    def __getitem__(self, notes: slice | np.ndarray) -> "Line":
        return Line(self.tick[notes], self.pitch[notes], None if self.row is None else self.row[notes])


def ticks(quarters: np.ndarray) -> np.ndarray:
    return np.rint(quarters * TICKS_PER_QUARTER).astype(np.int64)


def line_of(score: Score, chosen: np.ndarray) -> Line:
    """The highest note of each chord among the `chosen` notes (a mask), without drums and grace notes."""
    notes = score.notes
    rows = np.flatnonzero(chosen & notes.pitched & (notes.duration > 0))
    onset = notes.onset[rows]
    starts_chord = np.diff(onset, prepend=-np.inf) > _CHORD_QUARTERS
    by_pitch = np.argsort(np.cumsum(starts_chord) * 128 - notes.pitch[rows], kind="stable")
    top = rows[by_pitch[starts_chord]]
    return Line(ticks(onset[starts_chord]), notes.pitch[top].astype(np.int64), top)


def melody_line(analysis: "Analysis") -> Line:
    return line_of(analysis.score, analysis.note_roles == Role.MELODY)


def searched_lines(analysis: "Analysis") -> list[Line]:
    """The melody, which may be empty, and then the lines that are likeliest to hold a tune that it missed."""
    score, roles = analysis.score, analysis.note_roles
    part = score.notes.part
    weight = analysis.prediction.probability + 0.2 * (roles == Role.COUNTERMELODY)
    lines = [melody_line(analysis)]
    for index in np.argsort(-np.bincount(part, weight), kind="stable")[: 2 * MAX_LINES]:
        line = line_of(score, part == index)
        if len(line) >= MIN_NOTES and not any(_doubles(line, earlier) for earlier in lines):
            lines.append(line)
        if len(lines) == MAX_LINES:
            break
    return lines


def _doubles(line: Line, other: Line) -> bool:
    if not len(other):
        return False
    nearest = np.searchsorted(other.tick, line.tick - 4).clip(max=len(other) - 1)
    same = (np.abs(other.tick[nearest] - line.tick) <= 4) & ((other.pitch[nearest] - line.pitch) % 12 == 0)
    return same.sum() >= _SAME_LINE_SHARE * max(len(line), len(other))
