"""The first stage of a search: the lines that share the most rare n-grams with the query."""

import numpy as np

from melodicity.collection.search.index import IndexReader
from melodicity.collection.search.lines import MAX_LINES

_LENGTH_EXPONENT = 0.3
"""A long line shares more by chance, so its weight is divided by its length to this power."""
_MOST_TERMS = 360
"""Each costs a look-up. A query that has more is long, and is found as well by a sample of them."""
_SAMPLED_PIECES = 5000
_MOST_POSTINGS = 300_000
_POSTINGS_PER_PIECE = 2
"""Reading postings is what takes the time. These two allow about 30 ms, and 0.2 s for a million pieces."""


def candidate_lines(index: IndexReader, terms: np.ndarray, most: int) -> np.ndarray:
    """The ids of up to `most` lines, the likeliest first."""
    postings = index.postings(_affordable(index, terms))
    rarity = np.log1p(index.size * MAX_LINES / np.maximum(postings.holders, 1))
    weight = np.bincount(
        postings.line, np.repeat(rarity, postings.holders) / postings.notes**_LENGTH_EXPONENT
    )
    found = np.flatnonzero(weight)
    if len(found) > most:
        found = found[np.argpartition(-weight[found], most)[:most]]
    found = found[np.argsort(-weight[found], kind="stable")]
    if index.size <= most:  # a distant variant may share no n-gram, and there is time to try every tune
        tunes = np.array(list(index.paths()), int) * MAX_LINES
        found = np.append(found, np.setdiff1d(tunes, found))
    return found


def _affordable(index: IndexReader, terms: np.ndarray) -> np.ndarray:
    """The rarest n-grams, as many as there is time for."""
    terms = terms[np.linspace(0, len(terms) - 1, min(len(terms), _MOST_TERMS)).round().astype(int)]
    if index.size <= _SAMPLED_PIECES:
        return terms
    expected = (index.sampled_counts(terms, _SAMPLED_PIECES) + 0.5) * index.size / _SAMPLED_PIECES
    order = np.argsort(expected, kind="stable")
    spent_before = np.cumsum(expected[order]) - expected[order]
    return terms[order[spent_before < max(_MOST_POSTINGS, _POSTINGS_PER_PIECE * index.size)]]
