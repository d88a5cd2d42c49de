"""The pieces of an index that hold a line of notes, the likeliest first."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from melodicity.collection.search.candidates import candidate_lines
from melodicity.collection.search.index import IndexReader
from melodicity.collection.search.lines import MAX_LINES, TICKS_PER_QUARTER, Line
from melodicity.collection.search.matching import Pairs, any_passage, match, passages, probability
from melodicity.collection.search.ngrams import distinct, ngrams
from melodicity.collection.search.seeds import Pool
from melodicity.collection.search.weights import FITTED_PIECES

CELLS = 3_000_000
"""Pairs of notes that one search aligns: about 40 ms."""
_NOTE_BUDGET = 28_000
_FEWEST_LINES, _MOST_LINES = 500, 1200
"""The candidates times the query's notes stay near the budget: a short query needs more, and affords more."""
_MOST_POOL_NOTES = 600_000
"""It bounds the time in a collection of symphonies. The lines of songs seldom reach it."""
_MOST_PASSAGES = 5
_SURE_LOG_ODDS = 5


@dataclass(frozen=True)
class Hit:
    """A piece that may hold the tune.

    Attributes
    ----------
    path : str
        As in the batch's summary.
    score : float
        The chance, from 0 to 1, that this is the tune. It means the same for every query.
    bar : str
        The printed number of the bar in which the match starts.
    onset, end : float
        When its first and last notes are struck, in quarter notes from the start of the piece.
    transposition : int
        Semitones from the query up to the piece, from -5 to 6.
    in_melody : bool
        False if the match lies in a line that was not taken for the tune, such as a countermelody.

    Examples
    --------
    >>> list(melodicity.batch("song.mid", "library", index=True))[0].status
    'ok'
    >>> melodicity.search("library", "song.mid")[0].path
    'song.mid'
    """

    path: str
    score: float
    bar: str
    onset: float
    end: float
    transposition: int
    in_melody: bool

    def to_dict(self) -> dict[str, Any]:
        """What `melodicity search --json` prints for this hit."""
        return asdict(self)


def best_hits(index: IndexReader, query: Line, top: int) -> list[Hit]:
    parts = [query[notes] for notes in passages(query, _MOST_PASSAGES)]
    line_ids = candidates_for(index, parts, top)
    if not len(line_ids):
        return []
    pool = pool_of(index, line_ids, at_least=MAX_LINES * top)
    matches = [
        match(part, pool, cells=CELLS // (2 * len(parts) - 1), lines_at_least=2 * top) for part in parts
    ]

    # (pieces, lines of a piece) rows of the pool. A line that is no candidate picks the column added below.
    pieces, piece_of_line = np.unique(line_ids[: len(pool.start)] // MAX_LINES, return_inverse=True)
    pool_line = np.full((len(pieces), MAX_LINES), -1)
    pool_line[piece_of_line, pool.numbers] = np.arange(len(pool.start))
    by_line = np.array([np.append(found.evidence, -np.inf) for found in matches])[:, pool_line]
    by_passage = by_line.max(axis=2)

    # A larger collection has more pieces that fit by chance.
    evidence = any_passage(by_passage) - np.log(max(index.size / FITTED_PIECES, 1))
    best = np.argsort(-evidence, kind="stable")[:top]
    best = best[np.isfinite(evidence[best])]

    # A hit shows the query's first passage that the piece surely holds, or else the likeliest.
    shown = np.minimum(by_passage[:, best], _SURE_LOG_ODDS).argmax(axis=0)
    hits = []
    for passage, found in enumerate(matches):
        chosen = best[shown == passage]
        lines = pool_line[chosen, by_line[passage, chosen].argmax(axis=1)]
        scores = probability(evidence[chosen]).tolist()
        for line, pairs, score in zip(lines, found.pairs(lines), scores, strict=True):
            hits.append(_hit(index, int(line_ids[line]), pairs, score))
    return sorted(hits, key=lambda hit: (-hit.score, hit.path))


def candidates_for(index: IndexReader, parts: list[Line], top: int) -> np.ndarray:
    affordable = np.clip(_NOTE_BUDGET // sum(map(len, parts)), _FEWEST_LINES, _MOST_LINES)
    if len(parts) > 1:  # a whole piece shares so much with its like that the n-grams rank it high
        affordable = _FEWEST_LINES // 2
    terms = distinct(np.concatenate([ngrams(part) for part in parts]))
    return candidate_lines(index, terms, max(int(affordable), MAX_LINES * top))


def pool_of(index: IndexReader, line_ids: np.ndarray, *, at_least: int = 1) -> Pool:
    """The first of these lines, as many as there is time for."""
    lines, notes = list[Line](), 0
    for line_id in line_ids.tolist():
        if notes > _MOST_POOL_NOTES and len(lines) >= at_least:
            break
        piece, number = divmod(line_id, MAX_LINES)
        lines.append(index.entry(piece).line(number))
        notes += len(lines[-1])
    return Pool(lines, line_ids[: len(lines)] % MAX_LINES)


def _hit(index: IndexReader, line_id: int, pairs: Pairs, score: float) -> Hit:
    piece, number = divmod(line_id, MAX_LINES)
    entry = index.entry(piece)
    tick = entry.line(number).tick[pairs.line_note]
    onset, end = int(tick.min()) / TICKS_PER_QUARTER, int(tick.max()) / TICKS_PER_QUARTER
    return Hit(
        index.path(piece), score, entry.bar_at(tick.min()), onset, end, pairs.transposition, number == 0
    )
