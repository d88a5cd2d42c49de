"""The notes in the order that the network reads them, grouped into chords, moments and cells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melodicity.score import Notes, Score, Tempo
from melodicity.score.arrays import group_ids, group_max, group_mean, steps
from melodicity.score.bars import positions_in_runs
from melodicity.score.lines import TOGETHER, chord_ids, find_chords

_LONGEST_HOLD = 4
"""Columns for which a held note keeps its part present; after that it has died away."""
_LEAST_HOLD = 0.3
"""The share of a column into which a note must last to count there."""
_COLUMN_LEAD = 0.07
"""The share of a column by which it starts before the beat, so that notes played early fall inside."""
_RUN_OVERLAP = 0.75
"""A note that starts after this share of the one before follows it, and is not struck with it."""
_QUIETEST, _LOUDEST = -35, 8
"""Decibels from the piece's loud notes: below is as good as silent, and above as loud as matters."""


@dataclass(frozen=True, eq=False)
class Layout:
    """Notes stand by part, then by chord, then from the top down.

    Time is cut into columns of about a second, and a cell is one part in one column where it sounds.
    """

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

    @cached_property
    def level(self) -> np.ndarray:
        """Decibels from the piece's loud notes, so that turning the whole file up or down changes nothing."""
        level = self.notes.level
        loud = len(level) * 9 // 10
        return (level - np.partition(level, loud)[loud]).clip(_QUIETEST, _LOUDEST).round(3)


def readable_rows(score: Score) -> np.ndarray:
    """The notes that have a pitch and a length."""
    return np.flatnonzero(score.notes.pitched & (score.notes.duration > 0))


def usual_pace(score: Score, rows: np.ndarray) -> float:
    """Seconds per quarter note at the median tempo of the notes in `rows`."""
    return float(60 / np.clip(np.median(score.tempo.qpm_at(score.notes.onset[rows])), 10, 1000))


def lay_out(score: Score, rows: np.ndarray, *, runs_as_chords: bool = False) -> Layout:
    """Lay out `rows`: pitched notes that have a length, in order of time.

    With `runs_as_chords`, notes that start within 35 ms are a chord even if one ends before the next starts.
    """
    pace = usual_pace(score, rows)
    notes = score.notes[rows]
    start = (notes.onset - notes.onset[0]) * pace
    parts, part = _parts_by_height(notes)
    in_seconds = replace(
        score,
        notes=replace(notes, part=part, onset=start),
        tempo=Tempo(np.zeros(1), np.full(1, 60.0)),
        source=None,
    )
    timing = "heard" if runs_as_chords else "written" if score.engraved else _reach(part, start, notes, pace)
    chords = find_chords(in_seconds, np.arange(len(rows)), timing=timing, top_first=True)  # type: ignore[arg-type]
    order, chord = chords.rows, chords.chord
    moment = chord_ids(start)[order]
    notes, part, start = notes[order], part[order], start[order]
    top = np.flatnonzero(np.diff(chord, prepend=-1))
    if not runs_as_chords:
        moment = _cut_between_chords(moment, start, part, top)
    cells = _cells(notes, part, notes.onset[top][chord], pace)
    end = start + notes.duration * pace
    return Layout(score, rows[order], notes, parts, part, pace, start, end, chord, top, moment, *cells)


def _reach(part: np.ndarray, start: np.ndarray, notes: Notes, pace: float) -> np.ndarray:
    """Seconds within which the part's next note is struck together with each note."""
    reach = np.minimum(_RUN_OVERLAP * notes.duration * pace, TOGETHER)
    if reach.min() == TOGETHER:
        return reach
    return -group_max(group_ids(part, steps(start, 1e-5)), -reach)


def _cut_between_chords(
    moment: np.ndarray, start: np.ndarray, part: np.ndarray, top: np.ndarray
) -> np.ndarray:
    """Divide each moment in which a part plays two chords, as in a fast run."""
    follows = (np.diff(moment[top]) == 0) & (np.diff(part[top]) == 0)
    if not follows.any():
        return moment
    cuts = np.sort(np.minimum.reduceat(start, top)[1:][follows])
    return group_ids(moment + np.searchsorted(cuts, start + 1e-7))


def _parts_by_height(notes: Notes) -> tuple[np.ndarray, np.ndarray]:
    parts = np.flatnonzero(np.bincount(notes.part))
    traits = (notes.pan, notes.program, notes.onset, notes.level, -notes.pitch)
    parts = parts[np.lexsort([group_mean(notes.part, trait)[parts].round(6) for trait in traits])]
    position = np.zeros(parts.max() + 1, np.int64)
    position[parts] = np.arange(len(parts))
    return parts, position[notes.part]


def _cells(notes: Notes, part: np.ndarray, onset: np.ndarray, pace: float) -> tuple[np.ndarray, ...]:
    """Each note's cell, and each cell's part, column and slot."""
    width = 2.0 ** np.floor(0.55 - np.log2(pace))  # the note value nearest to a second
    onset = onset - onset.min()
    # Columns start at the point where long notes most often do, which is usually a strong beat.
    phase = np.bincount(steps(onset, width / 16) % 16, np.minimum(notes.duration, width)).round(3).argmax()
    position = onset / width + (1 + _COLUMN_LEAD) - phase / 16
    column = position.astype(np.int64)
    last_column = (position + notes.duration / width - _LEAST_HOLD).astype(np.int64)
    held = (last_column - column).clip(0, _LONGEST_HOLD)
    columns = column.max() + _LONGEST_HOLD + 1
    key = part * columns + column
    cells = np.sort(np.concatenate([key, np.repeat(key, held) + positions_in_runs(held) + 1]))
    cells = cells[np.diff(cells, prepend=-1) > 0]
    slot = np.unique(cells % columns, return_inverse=True)[1]
    return np.searchsorted(cells, key), cells // columns, cells % columns, slot
