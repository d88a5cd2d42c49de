"""The notes in the order that the network reads them, grouped into chords, moments and cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melodicity.score import Notes, Score
from melodicity.score.arrays import group_ids, group_mean, steps
from melodicity.score.bars import positions_in_runs
from melodicity.score.lines import chord_ids

LONGEST_HOLD = 4
"""A held note keeps its part present for at most this many further columns."""


@dataclass(frozen=True, eq=False)
class Layout:
    """Notes stand by part, then by chord, then from the top down. Time is cut into columns of about a
    second, and a cell is one part in one column where it sounds."""

    score: Score
    rows: np.ndarray
    """(notes,) each note's row in the score."""
    notes: Notes
    parts: np.ndarray
    """(parts,) each part's index in the score. They stand by height, whatever the file's order."""
    part: np.ndarray
    pace: float
    """Seconds per quarter note at the usual tempo. Times below ignore changes of tempo."""
    start: np.ndarray
    end: np.ndarray
    chord: np.ndarray
    """Shared by notes of one part that start together."""
    top: np.ndarray
    """(chords,) the first and highest note of each chord."""
    moment: np.ndarray
    """Shared by notes of any part that start together."""
    cell: np.ndarray
    cell_part: np.ndarray
    cell_column: np.ndarray
    cell_slot: np.ndarray
    """(cells,) the column again, not counting those in which nothing sounds."""

    @cached_property
    def unison(self) -> np.ndarray:
        """Shared by notes that start together, in unison or octaves."""
        return group_ids(self.moment * 12 + self.notes.pitch % 12)


def usual_pace(score: Score, rows: np.ndarray) -> float:
    """Seconds per quarter note at the median tempo of the notes in `rows`."""
    return float(60 / np.clip(np.median(score.tempo.qpm_at(score.notes.onset[rows])), 10, 1000))


def lay_out(score: Score, rows: np.ndarray) -> Layout:
    """`rows` are pitched notes that have a length, in order of time."""
    pace = usual_pace(score, rows)
    notes = score.notes[rows]
    start = (notes.onset - notes.onset[0]) * pace
    moment = chord_ids(start)
    parts, part = _parts_by_height(notes)
    order = np.argsort(part, kind="stable")
    chord = chord_ids(start[order], part[order])
    order = order[np.argsort(chord * 128 - notes.pitch[order], kind="stable")]
    notes, part, start, moment = notes[order], part[order], start[order], moment[order]
    top = np.flatnonzero(np.diff(chord, prepend=-1))
    cells = _cells(notes, part, notes.onset[top][chord], pace)
    end = start + notes.duration * pace
    return Layout(score, rows[order], notes, parts, part, pace, start, end, chord, top, moment, *cells)


def _parts_by_height(notes: Notes) -> tuple[np.ndarray, np.ndarray]:
    parts = np.flatnonzero(np.bincount(notes.part))
    traits = (notes.pan, notes.program, notes.onset, notes.level, -notes.pitch)
    parts = parts[np.lexsort([group_mean(notes.part, trait)[parts].round(6) for trait in traits])]
    position = np.zeros(parts.max() + 1, np.int64)
    position[parts] = np.arange(len(parts))
    return parts, position[notes.part]


def _cells(notes: Notes, part: np.ndarray, onset: np.ndarray, pace: float) -> tuple[np.ndarray, ...]:
    width = 2.0 ** np.floor(0.55 - np.log2(pace))
    onset = onset - onset.min()
    # Columns start just before the point where long notes most often do, which is usually a strong beat.
    phase = np.bincount(steps(onset, width / 16) % 16, np.minimum(notes.duration, width)).round(3).argmax()
    position = onset / width + 1.07 - phase / 16
    column = position.astype(np.int64)
    held = ((position + notes.duration / width - 0.3).astype(np.int64) - column).clip(0, LONGEST_HOLD)
    columns = column.max() + LONGEST_HOLD + 1
    key = part * columns + column
    cells = np.sort(np.concatenate([key, np.repeat(key, held) + positions_in_runs(held) + 1]))
    cells = cells[np.diff(cells, prepend=-1) > 0]
    slot = np.unique(cells % columns, return_inverse=True)[1]
    return np.searchsorted(cells, key), cells // columns, cells % columns, slot
