"""Onsets and ends on a grid that can be written.

Each quarter note (each eighth, in metres that count them) takes the division that explains its onsets
best, weighing the distance that they move against how rare the division is. Written music fits exactly.
"""

from math import comb

import numpy as np

from melodicity.formats.musicxml.writer.measures import QUARTER, Measure
from melodicity.score import Score

_WRITTEN_DIVISIONS = np.array([n for n in range(1, 65) if QUARTER // 4 % n == 0])
_PLAYED_DIVISIONS = np.array([1, 2, 4, 3, 6, 8, 5])
_PLAYED_SHARES = np.array([0.25, 0.3, 0.3, 0.1, 0.02, 0.02, 0.0005])  # before a piece shows its own

_WRITTEN_ERROR = 0.003  # quarter notes, as tuplets are rounded in MusicXML
_LEAST_PLAYED_ERROR = 0.025
_ORNAMENT = 0.07  # seconds; a note this close to the next one may be written as a grace note
_COLLISION_COST = 8
_SHORTEST_REST = 0.45  # quarter notes; a shorter silence between played notes is articulation
_BETTER_BEAT = 1.17  # how much better the band must fit another beat before the file's is given up
_ENOUGH_TO_JUDGE = 200  # notes


class _Cells:
    """The spans that are each divided evenly."""

    def __init__(self, measures: list[Measure]) -> None:
        starts: list[int] = []
        for measure in measures:
            size = min(QUARTER, 4 * QUARTER // measure.metre.denominator)
            beats = range(measure.downbeat, measure.end, size)
            starts += [measure.start, *(beat for beat in beats if beat > measure.start)]
        self.start = np.array(starts)
        self.end = measures[-1].end
        self.length = np.diff(self.start, append=self.end)

    def at(self, time: np.ndarray) -> np.ndarray:
        return np.maximum(np.searchsorted(self.start, time, side="right") - 1, 0)

    def snap(self, time: np.ndarray, cell: np.ndarray, division: np.ndarray | int) -> np.ndarray:
        step = self.length[cell] // division
        return self.start[cell] + np.rint((time - self.start[cell]) / step).astype(np.int64) * step

    def costs(
        self, time: np.ndarray, collides: np.ndarray, divisions: np.ndarray, error: float
    ) -> np.ndarray:
        """(cells, divisions). `collides` marks the times that should stay apart from the next one."""
        cell = self.at(time)
        columns = []
        for division in divisions.tolist():
            snapped = self.snap(time, cell, division)
            merged = collides & (snapped == self.snap(np.roll(time, -1), cell, division))
            # Student's t, since even a steady player is now and then far off.
            cost = 3 * np.log1p(((snapped - time) / (error * QUARTER)) ** 2 / 5) + _COLLISION_COST * merged
            too_fine = self.length < division * QUARTER // 64
            columns.append(np.where(too_fine, np.inf, np.bincount(cell, cost, len(self.start))))
        return np.stack(columns, axis=1)


def quantise(
    score: Score, line: np.ndarray, measures: list[Measure], bar_ticks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The tick at which each note of `line` starts and ends. None overlap, and grace notes have no length."""
    if not len(line):
        return np.zeros(0, int), np.zeros(0, int)
    bars, notes, cells = score.bars, score.notes, _Cells(measures)
    lag = 0 if score.engraved else _lag(score, line)
    onset, end = (np.interp(time[line] - lag, bars.edges, bar_ticks) for time in (notes.onset, notes.end))
    end = np.minimum(end, np.append(onset[1:], cells.end))
    if score.engraved:
        start, stop = _written(cells, onset, end)
    else:
        start, stop = _played(cells, onset, end, np.diff(score.seconds[0][line], append=np.inf))
    return start, np.clip(stop, start, np.append(start[1:], cells.end))


def _written(cells: _Cells, onset: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    time = np.column_stack([onset, end]).ravel()
    lasts = np.diff(time, append=time[-1]) > _WRITTEN_ERROR * QUARTER
    costs = cells.costs(time, lasts, _WRITTEN_DIVISIONS, _WRITTEN_ERROR) + np.log(_WRITTEN_DIVISIONS) / 2
    cell = cells.at(time)
    snapped = cells.snap(time, cell, _WRITTEN_DIVISIONS[costs.argmin(1)][cell])
    return snapped[::2], snapped[1::2]


def _played(
    cells: _Cells, onset: np.ndarray, end: np.ndarray, gap: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`gap` is the seconds from each onset to the next."""
    cell = cells.at(onset)
    looseness = min(np.quantile(abs(cells.snap(onset, cell, n) - onset), 0.68) for n in (4, 3, 6)) / QUARTER
    apart = (gap > _ORNAMENT) & np.isfinite(gap)
    costs = cells.costs(onset, apart, _PLAYED_DIVISIONS, max(1.1 * looseness, _LEAST_PLAYED_ERROR))
    # A division that offers many rhythms with this many notes makes each of them less likely.
    count = np.bincount(cell, minlength=len(costs))
    costs += np.log([[comb(n, min(k, n)) for n in _PLAYED_DIVISIONS] for k in range(9)])[np.minimum(count, 8)]
    # A song that swings makes triplets cheap, and one that does not makes them dear.
    used = np.bincount((costs - np.log(_PLAYED_SHARES)).argmin(1)[np.unique(cell)], minlength=costs.shape[1])
    division = _PLAYED_DIVISIONS[(costs - np.log(used + 50 * _PLAYED_SHARES)).argmin(1)]
    division[count == 0] = 1
    start = cells.snap(onset, cell, division[cell])
    start = np.minimum(start, cells.end - cells.length[-1] // division[-1])
    following = np.append(start[1:], cells.end)

    def rounded(time: np.ndarray, finest: int) -> np.ndarray:
        """To a division that goes with the onsets in the same cell, and no finer than `finest` ticks."""
        within = cells.at(time)
        plain = np.maximum(cells.length[within] // finest, 1)
        tuplet = division[within] // (division[within] & -division[within])
        return cells.snap(time, within, np.where(tuplet > 1, tuplet, plain & -plain))

    exact = rounded(end, QUARTER // 4)
    if np.mean((abs(exact - end) < QUARTER / 50) | (abs(following - end) < QUARTER / 50)) > 0.9:
        stop = np.where(abs(following - end) < QUARTER / 8, following, exact)  # lengths as notated
    else:
        stop = rounded(end + QUARTER / 8, QUARTER // 2)  # players let go early
        stop = np.where(following - np.minimum(end, stop) < _SHORTEST_REST * QUARTER, following, stop)
    for least in (QUARTER * 0.3, QUARTER * 0.6):
        stop = np.where(stop > start, stop, rounded(start + least, QUARTER // 2))
    return start, stop


def _lag(score: Score, line: np.ndarray) -> float:
    """How far the line lies behind the file's beat, in quarter notes.

    A singer may lean a little. If the whole band is off the grid, the recording began between two beats.
    """
    steps = 96
    shift = np.arange(-steps // 2, steps // 2)
    pulse = np.zeros(steps)
    for division, weight in ((4, 1), (3, 0.7), (2, 1.3), (1, 1.8)):
        pulse[:: steps // division] = weight

    def fit(rows: np.ndarray) -> np.ndarray:
        phase = np.rint(score.notes.onset[rows] * steps).astype(int) % steps
        found = np.bincount(phase, np.clip(score.notes.duration[rows], 0.25, 1), steps)
        blurred = np.sum([np.roll(found, by) * np.exp(-((by / 3) ** 2)) for by in range(-6, 7)], axis=0)
        return pulse @ blurred[(np.arange(steps)[:, None] + shift) % steps]

    def best_near(centre: int, fits: np.ndarray) -> int:
        offset = (shift - centre + steps // 2) % steps - steps // 2
        return centre + int(offset[np.where(abs(offset) <= steps // 8, fits, -1).argmax()])

    band = fit(np.arange(len(score.notes)))
    beat = best_near(0, band)
    gain, off_grid = band.max() / max(band[beat + steps // 2], 1e-9), abs(beat) > steps // 32
    if (off_grid and gain > 1.04) or (gain > _BETTER_BEAT and len(score.notes) >= _ENOUGH_TO_JUDGE):
        beat = int(shift[band.argmax()])
    return best_near(beat, fit(line)) / steps
