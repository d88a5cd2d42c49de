"""How much evidence there is that each line of a pool holds a query, and which notes say so."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from melodicity.collection.search.alignment import Aligner
from melodicity.collection.search.lines import MIN_NOTES, Line
from melodicity.collection.search.seeds import Places, Pool, likely_places
from melodicity.collection.search.traits import Windows, echoes, window_size
from melodicity.collection.search.weights import FITTED_PIECES, Weights, shipped_weights

LONGEST_WHOLE = 100
"""A query of more notes is matched by passages, since versions of a piece order and repeat them freely."""
_PASSAGE_NOTES = 48
_REPEAT_INTERVALS = 12
"""A run of this many intervals that came before is a repeat, and adds nothing to a long query."""
_MOST_PLACES = 1500
_CHAINS_AT_ONCE = 200
"""Tracing keeps every total, so this bounds the memory."""
_NOTES_PER_LOG_ODDS, _MOST_NEARNESS = 5, 6.0
"""How a place is preferred for lying where it is expected. It outweighs starting and ending with the line."""
_TRUSTED_LOG_ODDS = 4
"""Beyond about this, the evidence counts only by its logarithm."""
_OTHER_RHYTHM_LOG_ODDS = -3.0
"""That a tune is wanted in a rhythm unlike the query's: about 1 in 20."""


class Pairs(NamedTuple):
    """Aligned notes, counted from the start of the query and of the line."""

    query_note: np.ndarray
    line_note: np.ndarray
    transposition: int
    """Semitones from the query up to the line, -5 to 6."""


@dataclass(frozen=True, eq=False)
class Matches:
    """The best place for one passage in each line of a pool."""

    query: Line
    pool: Pool
    places: Places
    evidence: np.ndarray
    """(lines,) natural log odds; minus infinity for a line that was not worth aligning."""
    best_place: np.ndarray
    by_rhythm: np.ndarray
    """(places,) whether pitch and rhythm gave more evidence than pitch alone."""
    near: int | None

    def pairs(self, lines: np.ndarray) -> list[Pairs]:
        """The aligned notes in each of these lines."""
        found: dict[int, Pairs] = {}
        for weights in shipped_weights():
            chosen = lines[self.by_rhythm[self.best_place[lines]] == weights.rhythm]
            for start in range(0, len(chosen), _CHAINS_AT_ONCE):
                found.update(self._traced(chosen[start : start + _CHAINS_AT_ONCE], weights))
        return [found[line] for line in lines]

    def _traced(self, lines: np.ndarray, weights: Weights) -> Iterator[tuple[int, Pairs]]:
        windows = Windows(self.pool, self.places.take(self.best_place[lines]), len(self.query))
        in_line = windows.note - self.pool.start[lines]
        preference = _nearness(in_line - len(self.query) + 1, self.near)
        for at, chain in enumerate(Aligner(self.query, windows, weights).chains(preference)):
            transposition = nearest_transposition(int(windows.places.transposition[at]))
            yield lines[at], Pairs(chain.query_note, in_line[chain.window_note, at], transposition)


def match(
    query: Line,
    pool: Pool,
    *,
    cells: int,
    lines_at_least: int = 0,
    near: int | None = None,
    any_rhythm: bool = True,
) -> Matches:
    """Align `query` wherever it may lie.

    `cells` bounds the time: so many pairs of notes are tried, and a place in at least `lines_at_least` lines.
    Of places that are about as good, as a song's verses are, a line gives the first, or that `near` a note.
    With `any_rhythm`, a query that has a rhythm is also tried by its pitches alone.
    """
    most = min(cells // (len(query) * window_size(len(query))), _MOST_PLACES)
    places = likely_places(query, pool, most, lines_at_least=lines_at_least)
    evidence, best_place = np.full(len(pool.start), -np.inf), np.zeros(len(pool.start), int)
    if not len(places.line):
        return Matches(query, pool, places, evidence, best_place, np.zeros(0, bool), near)

    windows = Windows(pool, places, len(query))
    pitch_weights, rhythm_weights = shipped_weights()
    by_pitch = with_rhythm = np.full(len(places.line), -np.inf)
    if any_rhythm or not query.has_rhythm:
        by_pitch = Aligner(query, windows, pitch_weights).evidence()
    if query.has_rhythm:
        by_pitch = by_pitch + _OTHER_RHYTHM_LOG_ODDS
        with_rhythm = Aligner(query, windows, rhythm_weights).evidence()
    of_place, by_rhythm = np.logaddexp(by_pitch, with_rhythm), with_rhythm > by_pitch

    np.maximum.at(evidence, places.line, of_place)

    merit = of_place.round(1) + _nearness(places.start - pool.start[places.line], near)
    order = np.lexsort((places.start, -merit, places.line))
    best = order[np.unique(places.line[order], return_index=True)[1]]
    best_place[places.line[best]] = best
    return Matches(query, pool, places, evidence, best_place, by_rhythm, near)


def nearest_transposition(semitones: int) -> int:
    """The same change of key by the shortest way, from -5 to 6."""
    return (semitones + 5) % 12 - 5


def _nearness(note: np.ndarray, near: int | None) -> np.ndarray | float:
    return 0 if near is None else -np.minimum(np.abs(note - near) / _NOTES_PER_LOG_ODDS, _MOST_NEARNESS)


def passages(query: Line, most: int | None = None) -> list[slice]:
    """A short query whole; or passages that hold each theme of a long one, thinned evenly to `most`."""
    if len(query) <= LONGEST_WHOLE:
        return [slice(0, len(query))]
    is_new = ~echoes(query, _REPEAT_INTERVALS)
    found, start = list[slice](), 0
    while start <= len(query) - MIN_NOTES:
        if is_new[start : start + _PASSAGE_NOTES].sum() >= _PASSAGE_NOTES // 2 or not found:
            found.append(slice(start, start + _PASSAGE_NOTES))
            start += _PASSAGE_NOTES
        else:
            start += _PASSAGE_NOTES // 4
    if most is not None and len(found) > most:
        return [found[index] for index in np.linspace(0, len(found) - 1, most).round().astype(int)]
    return found


def likelihood_ratio(matches: Matches) -> float:
    """The log of it, for the best line: the evidence without the odds against any one piece among many."""
    return float(matches.evidence.max() + np.log(FITTED_PIECES))


def any_passage(evidence: np.ndarray) -> np.ndarray:
    """From (passages, pieces) log odds, the log odds that a piece holds at least one of the passages."""
    shared_prior = evidence - np.log(len(evidence))
    log_not_none = np.logaddexp(0, shared_prior).sum(axis=0)
    with np.errstate(divide="ignore"):
        return log_not_none + np.log(-np.expm1(-log_not_none))


def probability(evidence: np.ndarray) -> np.ndarray:
    """Log odds as a chance. Great odds are tempered, so that two sure hits still differ in their scores."""
    return 1 / (1 + np.exp(-_TRUSTED_LOG_ODDS * np.arcsinh(evidence / _TRUSTED_LOG_ODDS)))
