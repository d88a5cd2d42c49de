"""The pieces of an index that hold a line of notes, the likeliest first."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from melodicity.collection.search.candidates import candidate_lines
from melodicity.collection.search.index import IndexReader
from melodicity.collection.search.lines import MAX_LINES, TICKS_PER_QUARTER, Line
from melodicity.collection.search.matching import Matches, Pairs, any_passage, match, passages, probability
from melodicity.collection.search.ngrams import ngrams
from melodicity.collection.search.seeds import Pool
from melodicity.collection.search.weights import FITTED_PIECES

CELLS = 3_000_000
"""Pairs of notes that one search aligns: about 40 ms."""
_NOTE_BUDGET = 28_000
_FEWEST_LINES, _MOST_LINES = 500, 1200
"""The candidates times the query's notes stay near the budget: a short query needs more, and affords more."""
_MOST_PASSAGES = 6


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
    pool = pool_of(index, line_ids)
    matches = [match(part, pool, cells=CELLS // len(parts), lines_at_least=2 * top) for part in parts]

    pieces, piece_of_line = np.unique(line_ids // MAX_LINES, return_inverse=True)
    by_line = np.full((len(parts), len(pieces), MAX_LINES), -np.inf)
    by_line[:, piece_of_line, pool.numbers] = [found.evidence for found in matches]
    # A larger collection has more pieces that fit by chance.
    evidence = any_passage(by_line.max(axis=2)) - np.log(max(index.size / FITTED_PIECES, 1))
    best = np.argsort(-evidence, kind="stable")[:top]
    best = best[np.isfinite(evidence[best])]

    pool_line = np.zeros((len(pieces), MAX_LINES), int)
    pool_line[piece_of_line, pool.numbers] = np.arange(len(line_ids))
    passage = _shown_passages(by_line[:, best].max(axis=2))
    lines = pool_line[best, by_line[passage, best].argmax(axis=1)]
    hits = [
        _hit(index, int(line_ids[line]), pairs, score)
        for line, pairs, score in zip(
            lines, _pairs(matches, passage, lines), probability(evidence[best]).tolist(), strict=True
        )
    ]
    return sorted(hits, key=lambda hit: (-hit.score, hit.path))


def candidates_for(index: IndexReader, parts: list[Line], top: int) -> np.ndarray:
    affordable = np.clip(_NOTE_BUDGET // sum(map(len, parts)), _FEWEST_LINES, _MOST_LINES)
    terms = np.unique(np.concatenate([ngrams(part) for part in parts]))
    return candidate_lines(index, terms, max(int(affordable), MAX_LINES * top))


def pool_of(index: IndexReader, line_ids: np.ndarray) -> Pool:
    pieces, numbers = np.divmod(line_ids, MAX_LINES)
    lines = [
        index.entry(piece).line(number)
        for piece, number in zip(pieces.tolist(), numbers.tolist(), strict=True)
    ]
    return Pool(lines, numbers)


def _shown_passages(evidence: np.ndarray) -> np.ndarray:
    """For each piece, the query's first passage that it surely holds, or else the likeliest."""
    return np.minimum(evidence, 5).argmax(axis=0)


def _pairs(matches: list[Matches], passage: np.ndarray, lines: np.ndarray) -> list[Pairs]:
    found: dict[int, Pairs] = {}
    for number, of_passage in enumerate(matches):
        chosen = lines[passage == number]
        found.update(zip(chosen.tolist(), of_passage.pairs(chosen), strict=True))
    return [found[line] for line in lines.tolist()]


def _hit(index: IndexReader, line_id: int, pairs: Pairs, score: float) -> Hit:
    piece, number = divmod(line_id, MAX_LINES)
    entry = index.entry(piece)
    tick = entry.line(number).tick[pairs.line_note]
    onset, end = int(tick.min()) / TICKS_PER_QUARTER, int(tick.max()) / TICKS_PER_QUARTER
    return Hit(
        index.path(piece), score, entry.bar_at(tick.min()), onset, end, pairs.transposition, number == 0
    )
