"""The second stage: where in the candidate lines the query may lie, in which key, and at what pace.

A seed is a short run of intervals, or of lengths, that the query and a line share. Seeds vote for a place
and a transposition, as in BLAST, and the places with most votes are worth aligning.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from melodicity.collection.search.lines import Line
from melodicity.collection.search.ngrams import RHYTHM_CLASSES, intervals_of, rhythm_of, runs
from melodicity.score.bars import positions_in_runs

_FEW_PAIRS = 2_000_000
"""Up to this many pairs of notes, there is time for seeds of two intervals in place of three."""
_SEEDS_PER_PLACE, _LEAST_SEEDS = 100, 20_000
"""How many seeds of each kind may vote. It bounds the time that a query of repeated notes takes."""
_BANDS_PER_QUERY = 4
"""Seeds agree if they put the query's start in one band of notes, or the next. This sets a band's width."""
_NEXT_PLACE_SHARE = 0.8
"""Each further place in a line counts this much less, so that one repetitive line cannot take all."""


class RunKind(NamedTuple):
    of: Literal["intervals", "moves", "rhythm"]
    """Moves are the intervals that are left when repeated notes are skipped."""
    length: int


class Runs(NamedTuple):
    """All runs of one kind in a line, or in a pool."""

    first: np.ndarray
    """The note at which each starts."""
    last: np.ndarray
    code: np.ndarray
    occurrences: np.ndarray
    """(codes,) how often each occurs."""


def _runs_in(notes: "Line | Pool", kind: RunKind) -> Runs:
    note = np.arange(len(notes.pitch), dtype=np.int32)
    if kind.of == "rhythm":
        digits, base, reach = rhythm_of(notes.tick), RHYTHM_CLASSES, kind.length + 1
    else:
        digits, base, reach = intervals_of(notes.pitch), 12, kind.length
    if kind.of == "moves":
        moves = np.flatnonzero(digits > 0)
        digits, note = digits[moves], np.append(note[:1], note[moves] + 1)
    code = runs(digits, kind.length, base)
    return Runs(note[:-reach], note[reach:], code, np.bincount(code, minlength=base**kind.length))


class Pool:
    """Lines laid end to end, the likeliest first, so that one array operation serves them all."""

    def __init__(self, lines: Sequence[Line], numbers: Sequence[int] | np.ndarray) -> None:
        self.numbers = np.asarray(numbers)
        """Each line's number within its piece: 0 for the tune."""
        self.length = np.array([len(line) for line in lines])
        self.end = np.cumsum(self.length)
        self.start = self.end - self.length
        self.line_of_note = np.repeat(np.arange(len(lines), dtype=np.int32), self.length)
        self.tick = np.concatenate([line.tick for line in lines])
        self.pitch = np.concatenate([line.pitch for line in lines], dtype=np.int16, casting="same_kind")
        self._runs: dict[RunKind, Runs] = {}

    def runs(self, kind: RunKind) -> Runs:
        """Kept, since each passage of a long query asks again."""
        if kind not in self._runs:
            self._runs[kind] = _runs_in(self, kind)
        return self._runs[kind]


class Places(NamedTuple):
    """Guesses at where a query lies in a pool."""

    line: np.ndarray
    start: np.ndarray
    """About where the query's first note falls, counted in the pool's notes."""
    transposition: np.ndarray
    """Semitones from the query up to the line, 0 to 11."""
    pace: np.ndarray
    """log₂ of how much longer the line's notes are."""

    def take(self, which: np.ndarray) -> "Places":
        return Places(*(column[which] for column in self))


class _Seeds(NamedTuple):
    run: np.ndarray
    """Among the query's runs of all kinds."""
    pool_first: np.ndarray
    pool_last: np.ndarray


def likely_places(query: Line, pool: Pool, most: int, *, lines_at_least: int = 0) -> Places:
    """Up to `most` places; and the best place in each of the `lines_at_least` likeliest lines."""
    length = 2 if len(query) * len(pool.pitch) <= _FEW_PAIRS else 3
    kinds = [RunKind("intervals", length), RunKind("moves", length)]
    kinds += [RunKind("rhythm", length + 1)] * query.has_rhythm
    own = [_runs_in(query, kind) for kind in kinds]
    first, last = np.concatenate([one.first for one in own]), np.concatenate([one.last for one in own])
    weight = np.concatenate([_weights(one, pool.runs(kind)) for one, kind in zip(own, kinds, strict=True)])
    allowed = np.clip(most * _SEEDS_PER_PLACE, _LEAST_SEEDS, 3 * _LEAST_SEEDS)
    seeds = _seeds(own, [pool.runs(kind) for kind in kinds], pool.line_of_note, allowed)
    line, query_note = pool.line_of_note[seeds.pool_first], first[seeds.run]
    transposition = (pool.pitch[seeds.pool_first] - query.pitch[query_note]) % 12

    # A cell is a transposition and a band. Room for a query between the lines keeps a band within one line.
    width = max(len(query) // _BANDS_PER_QUERY, 4)
    room = len(query) + 3 * width
    line_ends = pool.end + np.arange(1, len(pool.end) + 1) * room
    bands = line_ends[-1] // width + 3
    cell = transposition * bands + (seeds.pool_first - query_note + (line + 1) * room) // width

    cells, votes = _peaks(cell, seeds.run, weight)
    line_of_cell = np.searchsorted(line_ends, cells % bands * width)
    chosen = _best_places(line_of_cell, votes, most, lines_at_least)
    cells, line_of_cell = cells[chosen], line_of_cell[chosen]
    start = (cells % bands + 1) * width - (line_of_cell + 1) * room
    paces = _paces(seeds, query.tick[last] - query.tick[first], pool, cell, cells)
    return Places(line_of_cell, start, cells // bands, paces)


def _weights(own: Runs, pooled: Runs) -> np.ndarray:
    """A run that is common in the pool, or that the query repeats, says less."""
    return np.log(2 + len(pooled.code) / (pooled.occurrences[own.code] + 1)) / np.sqrt(
        own.occurrences[own.code]
    )


def _seeds(of_query: list[Runs], of_pool: list[Runs], line_of_note: np.ndarray, allowed: int) -> _Seeds:
    kinds, earlier_runs = [], 0
    for own, pooled in zip(of_query, of_pool, strict=True):
        shared = np.flatnonzero((own.occurrences > 0)[pooled.code])
        # A run that would give more than its share of seeds is sought only in the first, likeliest lines.
        quota = allowed / max(int(np.count_nonzero(own.occurrences)), 1)
        reach = len(pooled.code) * quota / np.maximum(own.occurrences * pooled.occurrences, 1)
        shared = shared[shared < reach[pooled.code[shared]]]
        shared = shared[line_of_note[pooled.first[shared]] == line_of_note[pooled.last[shared]]]

        times = own.occurrences[pooled.code[shared]]
        first_of_code = (np.cumsum(own.occurrences) - own.occurrences)[pooled.code[shared]]
        run = np.argsort(own.code)[np.repeat(first_of_code, times) + positions_in_runs(times)]
        pool_run = np.repeat(shared, times)
        kinds.append((run + earlier_runs, pooled.first[pool_run], pooled.last[pool_run]))
        earlier_runs += len(own.code)
    return _Seeds(*map(np.concatenate, zip(*kinds, strict=True)))


def _peaks(cell: np.ndarray, run: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells that, together with the next, have more votes than their neighbours; and those votes."""
    # A run of the query votes once in a cell, however often a trill or a drone there fits it.
    ballots = np.sort(cell * len(weight) + run)
    voted, voter = np.divmod(ballots[np.diff(ballots, prepend=-1) > 0], len(weight))
    is_first = np.diff(voted, prepend=-1) > 0
    cells, votes = voted[is_first], np.bincount(np.cumsum(is_first) - 1, weight[voter]).astype(float)

    has_next = np.diff(cells) == 1
    votes[:-1] += has_next * votes[1:]
    is_peak = np.ones(len(cells), bool)
    is_peak[1:] &= ~has_next | (votes[1:] > votes[:-1])
    is_peak[:-1] &= ~has_next | (votes[:-1] >= votes[1:])
    return cells[is_peak], votes[is_peak]


def _best_places(line: np.ndarray, votes: np.ndarray, most: int, lines_at_least: int) -> np.ndarray:
    """Which peaks to align, given the line and the votes of each."""
    # Most peaks are single seeds, and sorting them all would take longer than the alignment.
    best_of_line = np.zeros(line.max(initial=0) + 1)
    np.maximum.at(best_of_line, line, votes)
    strong = np.flatnonzero(votes >= best_of_line[line] / 2)
    # By line, and within it by falling votes: one sort of one key is quicker than `lexsort`.
    order = strong[np.argsort(line[strong] - votes[strong] / (votes.max(initial=0) + 1), kind="stable")]
    rank = positions_in_runs(np.bincount(line[order]))
    by_merit = np.argsort(-votes[order] * _NEXT_PLACE_SHARE**rank, kind="stable")
    firsts = by_merit[rank[by_merit] == 0]
    return order[np.union1d(by_merit[:most], firsts[:lines_at_least])]


def _paces(
    seeds: _Seeds, run_ticks: np.ndarray, pool: Pool, cell: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    """The median, over the seeds that voted for each of `cells`, of how much longer they last in the line."""
    place_of_cell = np.full(cell.max(initial=0) + 2, -1, np.int32)
    place_of_cell[cells] = place_of_cell[cells + 1] = np.arange(len(cells))
    voters = np.flatnonzero(place_of_cell[cell] >= 0)
    place = place_of_cell[cell[voters]]
    in_line = pool.tick[seeds.pool_last[voters]] - pool.tick[seeds.pool_first[voters]]
    pace = np.log2(in_line / run_ticks[seeds.run[voters]])
    count = np.bincount(place, minlength=len(cells))
    return pace[np.lexsort((pace, place))][np.cumsum(count) - (count + 1) // 2]
