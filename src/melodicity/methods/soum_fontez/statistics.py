"""The 20 statistics of Rizo et al. (2006) and Soum-Fontez et al. (2021), for part-bars or whole parts.

Pitches are MIDI numbers, intervals are unsigned semitones between a line's successive top notes, and
durations are quarter notes. Unpitched and grace notes do not count. A part with nothing to measure gets 0.
"""

from dataclasses import replace

import numpy as np

from melodicity.methods.soum_fontez.cells import Cells, Tally
from melodicity.score import Bars, Notes, Score
from melodicity.score.bars import sounding_time
from melodicity.theory.textures.repeated import repeated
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
    cells = Cells(len(windows), parts)
    # A player's slip over the edge of a window does not count.
    slip = np.minimum((lines.tolerance * lines.score.bars.beat[lines.bar])[lines.chord], notes.duration / 2)
    first, last = windows.at(notes.onset + slip), windows.at(notes.end - slip)

    pitches = cells.tally(notes.part, first, last, notes.pitch)
    intervals = _intervals(lines, cells, first[lines.start[1:] - 1], last[lines.start[1:] - 1])
    lengths, extent = _lengths(notes, windows, cells, first, last)
    sounding = sounding_time(notes, windows, parts)
    in_texture = (found(lines).covers(len(lines))[lines.chord] for found in (syncope, repeated))
    columns = [
        _ratio(extent, extent.max(1, keepdims=True, initial=0)),
        cells.count(notes.part, first, last),
        _ratio(sounding, windows.duration[:, None]),
        _ratio(sounding_time(_overlaps(lines, notes), windows, parts), sounding),
        *cells.summary(pitches),
        np.bincount(intervals.cell, minlength=cells.size),
        *cells.summary(intervals),
        cells.commonest(intervals),
        *cells.summary(lengths),
        *(cells.count(notes.part[mask], first[mask], last[mask]) for mask in in_texture),
    ]
    table = np.stack([column.ravel() for column in columns], axis=-1, dtype=np.float32)
    return table.reshape(len(windows), parts, len(STATISTICS))


def _lengths(
    notes: Notes, windows: Bars, cells: Cells, first: np.ndarray, last: np.ndarray
) -> tuple[Tally, np.ndarray]:
    """The notes' lengths as cut to each window, and each cell's time from first start to last end."""
    # Only a note's first and last windows can hold less of it than their own length.
    held = np.flatnonzero(last > first)
    note, window = np.append(np.flatnonzero(last >= first), held), np.append(first[last >= first], last[held])
    filling = cells.count(notes.part[held], first[held] + 1, last[held] - 1).ravel()
    filled = np.flatnonzero(filling)
    cell = np.append(window * cells.parts + notes.part[note], filled)
    window = cell // cells.parts
    onset, end = windows.onset[window], (windows.onset + windows.duration)[window]
    onset[: len(note)] = np.maximum(notes.onset[note], onset[: len(note)])
    end[: len(note)] = np.maximum(np.minimum(notes.end[note], end[: len(note)]), onset[: len(note)])

    order = np.argsort(cell, kind="stable")
    cell, onset, end = cell[order], onset[order], end[order]
    count = np.append(np.ones(len(note), int), filling[filled])[order]
    extent = cells.summary(Tally(cell, end, count))[0] - cells.summary(Tally(cell, onset, count))[1]
    return Tally(cell, end - onset, count), extent.reshape(cells.windows, cells.parts)


def _intervals(lines: StaffChords, cells: Cells, first: np.ndarray, last: np.ndarray) -> Tally:
    """The intervals between each window's successive top notes, which sound from `first` to `last`."""
    order = np.lexsort((first, lines.line))  # a slip can put a note in a later window than the next note
    first, last, pitch = first[order], last[order], lines.pitch[order]
    one = np.flatnonzero(np.diff(lines.line) == 0)
    neighbours = np.column_stack([one, one + 1, first[one + 1]])
    one, other, since = np.concatenate([neighbours, _across_ended_notes(lines.line, last)]).T
    since = np.maximum(since, first[other])
    interval = np.abs(pitch[one] - pitch[other])
    return cells.tally(lines.part[one], since, np.minimum(last[one], last[other]), interval)


def _across_ended_notes(line: np.ndarray, last: np.ndarray) -> np.ndarray:
    """(pairs, 3) two notes of a line that outlast all between them, and the first window without those."""
    pairs = []
    outlasted = np.isin(line, line[1:][(np.diff(line) == 0) & (np.diff(last) < 0)])
    line_of, last_of = line.tolist(), last.tolist()
    held: list[int] = []  # earlier notes, each outlasting the next
    for note in np.flatnonzero(outlasted).tolist():
        if held and line_of[held[-1]] != line_of[note]:
            held.clear()
        while held and last_of[held[-1]] <= last_of[note]:
            ended = held.pop()
            if held:
                pairs.append((held[-1], note, last_of[ended] + 1))
        held.append(note)
    return np.array(pairs, int).reshape(-1, 3)


def _overlaps(lines: StaffChords, notes: Notes) -> Notes:
    """The stretch of each note during which an earlier note of its part still sounds."""
    order = np.lexsort((notes.onset, notes.part))
    notes = notes[order]
    shift = notes.part * (notes.end.max(initial=0) + 1)
    reach = np.append(-1, np.maximum.accumulate(notes.end + shift))[:-1] - shift
    overlap = np.minimum(notes.end, reach) - notes.onset
    legato = (overlap < lines.tolerance[lines.chord[order]]) & (overlap < notes.duration / 2)
    return replace(notes, duration=overlap)[~legato]


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.minimum(above / np.maximum(below, 1e-9), 1)
