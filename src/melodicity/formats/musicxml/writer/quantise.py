"""Onsets and ends on a grid that can be written.

Each quarter note (each eighth, in metres that count them) takes the division that explains its onsets
best, weighing the distance that they move against how rare the division is. Written music fits exactly.
"""

from math import comb

import numpy as np

from melodicity.formats.musicxml.writer.measures import FINEST, QUARTER, Measure
from melodicity.score import Score

_WRITTEN_DIVISIONS = np.array([n for n in range(1, 65) if QUARTER // 4 % n == 0])
_PLAYED_DIVISIONS = np.array([1, 2, 4, 3, 6, 8, 5])
_PLAYED_SHARES = np.array([0.25, 0.3, 0.3, 0.1, 0.02, 0.02, 0.0005])  # before a piece shows its own
_PRIOR_CELLS = 50  # how many cells of a piece weigh as much as those shares

# How far onsets stray from the grid, in quarter notes.
_WRITTEN_ERROR = 0.003  # as tuplets are rounded in MusicXML
_LEAST_PLAYED_ERROR = 0.025
_ONE_SIGMA = 0.68  # the share of a normal distribution within one standard deviation
_ERROR_MARGIN = 1.1  # the distance to the nearest point of a grid understates the error
_DEGREES_OF_FREEDOM = 5  # of Student's t, since even a steady player is now and then far off

_ORNAMENT = 0.07  # seconds; a note this close to the next one may be written as a grace note
_COLLISION_COST = 8  # negative log-likelihood of putting any other two notes on one point

# The ends of played notes, in ticks.
_EXACT = QUARTER / 50  # from the grid or the next onset, for an end that was typed in
_TYPED_SHARE = 0.9  # of ends that are exact in a file whose lengths are the notated ones
_EARLY_RELEASE = QUARTER / 8  # by how much players let go before the written end
_SHORTEST_REST = 0.45 * QUARTER  # a shorter silence is articulation
_LEAST_LENGTHS = (0.3 * QUARTER, 0.6 * QUARTER)  # tried in turn for a note that rounding leaves no length

# Finding how far a line lies off the beat.
_PHASES = 96  # steps in a quarter note
_PULSE = ((4, 1), (3, 0.7), (2, 1.3), (1, 1.8))  # divisions of the beat, each with the weight of its points
_BLUR = 3  # phases over which an onset is spread
_LEAN = _PHASES // 8  # phases by which a line may be ahead of the band or behind it
_WEIGHT_OF_LENGTH = (0.25, 1)  # a note counts for its length in quarter notes, within these bounds
_OFF_GRID = _PHASES // 32  # phases from the file's beat, beyond which a band was not quantised to it
_SLIGHTLY_BETTER, _MUCH_BETTER = 1.04, 1.17  # times the fit, for another beat to win off and on the grid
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
        """(cells, divisions) the negative log-likelihood of the times, given each division.

        `collides` marks the times that should stay apart from the next one.
        """
        cell = self.at(time)
        columns = []
        for division in divisions.tolist():
            snapped = self.snap(time, cell, division)
            merged = collides & (snapped == self.snap(np.roll(time, -1), cell, division))
            deviation = (snapped - time) / (error * QUARTER)
            cost = (_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(deviation**2 / _DEGREES_OF_FREEDOM)
            cost += _COLLISION_COST * merged
            too_fine = self.length < division * FINEST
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
        division = _played_divisions(cells, onset, np.diff(score.seconds[0][line], append=np.inf))
        start, stop = _played(cells, division, onset, end)
    return start, np.clip(stop, start, np.append(start[1:], cells.end))


def _written(cells: _Cells, onset: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    time = np.column_stack([onset, end]).ravel()
    lasts = np.diff(time, append=time[-1]) > _WRITTEN_ERROR * QUARTER
    costs = cells.costs(time, lasts, _WRITTEN_DIVISIONS, _WRITTEN_ERROR) + np.log(_WRITTEN_DIVISIONS) / 2
    cell = cells.at(time)
    snapped = cells.snap(time, cell, _WRITTEN_DIVISIONS[costs.argmin(1)][cell])
    return snapped[::2], snapped[1::2]


def _played_divisions(cells: _Cells, onset: np.ndarray, gap: np.ndarray) -> np.ndarray:
    """(cells,) the division of each. `gap` is the seconds from each onset to the next."""
    cell = cells.at(onset)
    looseness = min(np.quantile(abs(cells.snap(onset, cell, n) - onset), _ONE_SIGMA) for n in (4, 3, 6))
    error = max(_ERROR_MARGIN * looseness / QUARTER, _LEAST_PLAYED_ERROR)
    costs = cells.costs(onset, (gap > _ORNAMENT) & np.isfinite(gap), _PLAYED_DIVISIONS, error)
    # A division that offers many rhythms with this many notes makes each of them less likely.
    count, most = np.bincount(cell, minlength=len(costs)), _PLAYED_DIVISIONS.max()
    rhythms = [
        [comb(points, min(notes, points)) for points in _PLAYED_DIVISIONS] for notes in range(most + 1)
    ]
    costs += np.log(rhythms)[np.minimum(count, most)]
    # A song that swings makes triplets cheap, and one that does not makes them dear.
    used = np.bincount((costs - np.log(_PLAYED_SHARES)).argmin(1)[count > 0], minlength=costs.shape[1])
    division = _PLAYED_DIVISIONS[(costs - np.log(used + _PRIOR_CELLS * _PLAYED_SHARES)).argmin(1)]
    return np.where(count > 0, division, 1)


def _played(
    cells: _Cells, division: np.ndarray, onset: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    cell = cells.at(onset)
    start = np.minimum(cells.snap(onset, cell, division[cell]), cells.end - cells.length[-1] // division[-1])
    following = np.append(start[1:], cells.end)

    def rounded(time: np.ndarray, finest: int) -> np.ndarray:
        """To a division that goes with the onsets in the same cell, and no finer than `finest` ticks."""
        within = cells.at(time)
        plain = _power_of_two_in(np.maximum(cells.length[within] // finest, 1))
        tuplet = division[within] // _power_of_two_in(division[within])
        return cells.snap(time, within, np.where(tuplet > 1, tuplet, plain))

    exact = rounded(end, QUARTER // 4)
    if np.mean((abs(exact - end) < _EXACT) | (abs(following - end) < _EXACT)) > _TYPED_SHARE:
        stop = np.where(abs(following - end) < _EARLY_RELEASE, following, exact)
    else:
        stop = rounded(end + _EARLY_RELEASE, QUARTER // 2)
        stop = np.where(following - np.minimum(end, stop) < _SHORTEST_REST, following, stop)
    for least in _LEAST_LENGTHS:
        stop = np.where(stop > start, stop, rounded(start + least, QUARTER // 2))
    return start, stop


def _power_of_two_in(number: np.ndarray) -> np.ndarray:
    """The largest that divides it."""
    return number & -number


def _lag(score: Score, line: np.ndarray) -> float:
    """How far the line lies behind the file's beat, in quarter notes.

    A singer may lean a little. If the whole band is off the grid, the recording began between two beats.
    """
    shift = np.arange(-_PHASES // 2, _PHASES // 2)
    pulse = np.zeros(_PHASES)
    for division, weight in _PULSE:
        pulse[:: _PHASES // division] = weight

    def fit(rows: np.ndarray) -> np.ndarray:
        """How well the notes lie on the pulse under each shift."""
        phase = np.rint(score.notes.onset[rows] * _PHASES).astype(int) % _PHASES
        found = np.bincount(phase, np.clip(score.notes.duration[rows], *_WEIGHT_OF_LENGTH), _PHASES)
        spread = range(-2 * _BLUR, 2 * _BLUR + 1)
        blurred = np.sum([np.roll(found, by) * np.exp(-((by / _BLUR) ** 2)) for by in spread], axis=0)
        return pulse @ blurred[(np.arange(_PHASES)[:, None] + shift) % _PHASES]

    def best_near(centre: int, fits: np.ndarray) -> int:
        offset = (shift - centre + _PHASES // 2) % _PHASES - _PHASES // 2
        return centre + int(offset[np.where(abs(offset) <= _LEAN, fits, -1).argmax()])

    band = fit(np.arange(len(score.notes)))
    beat = best_near(0, band)
    gain = band.max() / max(band[beat + _PHASES // 2], 1e-9)
    is_off_grid = abs(beat) > _OFF_GRID and gain > _SLIGHTLY_BETTER
    if is_off_grid or (gain > _MUCH_BETTER and len(score.notes) >= _ENOUGH_TO_JUDGE):
        beat = int(shift[band.argmax()])
    return best_near(beat, fit(line)) / _PHASES
