"""The 20 statistics of Rizo et al. (2006) and Soum-Fontez et al. (2021), for part-bars or whole parts.

Pitches are MIDI numbers, intervals are unsigned semitones between a line's successive top notes, and
durations are quarter notes. Unpitched and grace notes do not count. A part with nothing to measure gets 0.
"""

from dataclasses import replace

import numpy as np

from melodicity.score import Bars, Notes, Score
from melodicity.score.bars import sounding_time
from melodicity.theory.textures.repeated import repeated
from melodicity.theory.textures.spans import ranges
from melodicity.theory.textures.staff_chords import StaffChords, staff_chords
from melodicity.theory.textures.syncope import syncope

STATISTICS = (
    "normalized_duration",
    "num_notes",
    "occupation_rate",
    "polyphony_rate",
    "highest_pitch",
    "lowest_pitch",
    "mean_pitch",
    "std_pitch",
    "num_different_intervals",
    "largest_interval",
    "smallest_interval",
    "mean_interval",
    "std_interval",
    "most_common_interval",
    "longest_duration",
    "shortest_duration",
    "mean_duration",
    "std_duration",
    "num_syncopated_notes",
    "num_repeated_notes",
)


def part_statistics(score: Score) -> np.ndarray:
    """(parts, 20) the statistics of each whole part, as Rizo et al. take them."""
    bars = score.bars
    length = np.array([bars.end])
    whole = Bars(("",), bars.onset[:1], length, bars.numerator[:1], bars.denominator[:1], bars.key[:1])
    return statistics(staff_chords(score), whole)[0]


def statistics(lines: StaffChords, windows: Bars) -> np.ndarray:
    """(windows, parts, 20) float32. A note held over a window's edge is cut there and counts twice."""
    notes, parts = lines.score.notes[lines.rows], len(lines.score.parts)
    cells = len(windows) * parts
    note, window = _pieces(lines, notes, windows)
    order = np.argsort(window * parts + notes.part[note], kind="stable")
    note, window = note[order], window[order]
    cell, pitch, chord = window * parts + notes.part[note], notes.pitch[note], lines.chord[note]
    onset = np.maximum(notes.onset[note], windows.onset[window])
    end = np.maximum(np.minimum(notes.end[note], (windows.onset + windows.duration)[window]), onset)

    extent = (_summary(cell, end, cells)[0] - _summary(cell, onset, cells)[1]).reshape(len(windows), parts)
    sounding = sounding_time(notes, windows, parts)
    tops = np.flatnonzero(lines.top[chord] == lines.rows[note])
    in_line = (np.diff(cell[tops]) == 0) & (np.diff(lines.line[chord[tops]]) == 0)
    interval, interval_cell = np.abs(np.diff(pitch[tops]))[in_line], cell[tops[1:]][in_line]
    different, most_common = _variety(interval_cell, interval, cells)
    columns = [
        _ratio(extent, extent.max(1, keepdims=True, initial=0)),
        np.bincount(cell, minlength=cells),
        _ratio(sounding, windows.duration[:, None]),
        _ratio(sounding_time(_overlaps(lines, notes), windows, parts), sounding),
        *_summary(cell, pitch, cells),
        different,
        *_summary(interval_cell, interval, cells),
        most_common,
        *_summary(cell, end - onset, cells),
        *(np.bincount(cell, found(lines).covers(len(lines))[chord], cells) for found in (syncope, repeated)),
    ]
    table = np.stack([column.ravel() for column in columns], axis=-1, dtype=np.float32)
    return table.reshape(len(windows), parts, len(STATISTICS))


def _pieces(lines: StaffChords, notes: Notes, windows: Bars) -> tuple[np.ndarray, np.ndarray]:
    """Each note once for every window that it sounds in. A player's slip over the edge does not count."""
    slip = np.minimum((lines.tolerance * lines.score.bars.beat[lines.bar])[lines.chord], notes.duration / 2)
    return ranges(windows.at(notes.onset + slip), windows.at(notes.end - slip) + 1)


def _overlaps(lines: StaffChords, notes: Notes) -> Notes:
    """The stretch of each note during which an earlier note of its part still sounds."""
    order = np.lexsort((notes.onset, notes.part))
    notes = notes[order]
    shift = notes.part * (notes.end.max(initial=0) + 1)
    reach = np.append(-1, np.maximum.accumulate(notes.end + shift))[:-1] - shift
    overlap = np.minimum(notes.end, reach) - notes.onset
    legato = (overlap < lines.tolerance[lines.chord[order]]) & (overlap < notes.duration / 2)
    return replace(notes, duration=overlap)[~legato]


def _summary(cell: np.ndarray, values: np.ndarray, cells: int) -> np.ndarray:
    """(4, cells) the highest, lowest, mean and standard deviation of values that are sorted by cell."""
    starts = np.flatnonzero(np.diff(cell, prepend=-1))
    count = np.diff(starts, append=len(cell))
    mean = np.add.reduceat(values, starts) / count
    spread = np.sqrt(np.add.reduceat((values - np.repeat(mean, count)) ** 2, starts) / count)
    table = np.zeros((4, cells))
    table[:, cell[starts]] = (
        np.maximum.reduceat(values, starts),
        np.minimum.reduceat(values, starts),
        mean,
        spread,
    )
    return table


def _variety(cell: np.ndarray, interval: np.ndarray, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """How many different intervals each cell has, and its commonest (the smallest, in a tie)."""
    key, count = np.unique(cell * 128 + interval, return_counts=True)
    cell, interval = np.divmod(key, 128)
    best = np.lexsort((-count, cell))[np.flatnonzero(np.diff(cell, prepend=-1))]
    return np.bincount(cell, minlength=cells), np.bincount(cell[best], interval[best], cells)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.minimum(above / np.maximum(below, 1e-9), 1)
