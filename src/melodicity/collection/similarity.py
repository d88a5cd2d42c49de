"""`similarity`: how alike two tunes are, and which of their notes correspond."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from melodicity.collection.search.lines import TICKS_PER_QUARTER, Line
from melodicity.collection.search.matching import (
    LONGEST_WHOLE,
    Matches,
    likelihood_ratio,
    match,
    nearest_transposition,
)
from melodicity.collection.search.query import Query, lines_of
from melodicity.collection.search.seeds import Pool
from melodicity.files import Table

_CELLS = 400_000
"""For each passage: room for some 25 places in the other piece."""
_SOFTNESS = 3.0
"""In natural log odds: how gradually evidence against a match fades to a score of 0."""


@dataclass(frozen=True, eq=False)
class Similarity:
    """What `similarity` finds. `float(result)` is its score.

    Attributes
    ----------
    score : float
        1 if one tune lies note for note within the other, and near 0 if they are no more alike than chance.
    pairs : ndarray of shape (n, 2)
        The aligned notes, as rows of each piece's `Score.notes`, or places among typed notes from 0.
    notes : table
        The same notes as the columns onset_a, pitch_a, onset_b and pitch_b, with onsets in quarter notes.
    transposition : int
        Semitones from `a` up to `b`, from -5 to 6, for most of the pairs.

    Examples
    --------
    >>> result = melodicity.similarity("C D E C C D E C", "G A B G G A B G")
    >>> result.transposition, result.pairs[:2].tolist()
    (-5, [[0, 0], [1, 1]])
    """

    score: float
    pairs: np.ndarray
    notes: Table
    transposition: int

    def __float__(self) -> float:
        return self.score

    def __repr__(self) -> str:
        return f"<Similarity: {self.score:.2f}, {len(self.pairs)} notes aligned>"


class _Comparison(NamedTuple):
    """One tune, sought passage by passage in the lines of another piece."""

    share: float
    """The evidence that was found, as a share of what an exact copy would give."""
    passages: list[Matches]


def similarity(a: Query, b: Query) -> Similarity:
    """Score how alike the melodies of two pieces or tunes are, whatever their key, octave and tempo.

    Each is sought in the other, and the closer fit counts, so their order does not change the score.

    Parameters
    ----------
    a, b : str, path, Score or Analysis
        Typed notes or pieces, as for the query of `search`.

    Returns
    -------
    Similarity
        The score from 0 to 1, and the notes that were aligned.

    Raises
    ------
    UsageError
        If typed notes cannot be read or are too few.
    InputError
        If a file cannot be read or has too short a melody.

    Examples
    --------
    >>> ode = "E E F G G F E D C C D E E D D"
    >>> melodicity.similarity(ode, "B B C D D C B A G G A B B A A")
    <Similarity: 1.00, 15 notes aligned>
    >>> melodicity.similarity(ode, "C C G G A A G F F E E D D C").score < 0.3
    True
    """
    lines_a, lines_b = lines_of(a, with_others=True), lines_of(b, with_others=True)
    forward, backward = _compare(lines_a[0], lines_b), _compare(lines_b[0], lines_a)
    if forward.share >= backward.share:
        of_a, of_b = _aligned(forward.passages, lines_b)
    else:
        of_b, of_a = _aligned(backward.passages, lines_a)
        order = np.argsort(of_a.tick, kind="stable")
        of_a, of_b = of_a[order], of_b[order]
    notes = {
        "onset_a": of_a.tick / TICKS_PER_QUARTER,
        "pitch_a": of_a.pitch,
        "onset_b": of_b.tick / TICKS_PER_QUARTER,
        "pitch_b": of_b.pitch,
    }
    upwards = int(np.bincount((of_b.pitch - of_a.pitch) % 12, minlength=1).argmax())
    pairs = np.array([of_a.row, of_b.row]).T
    return Similarity(max(forward.share, backward.share), pairs, notes, nearest_transposition(upwards))


def _compare(tune: Line, lines: list[Line]) -> _Comparison:
    other, itself = Pool(lines, range(len(lines))), Pool([tune], [0])
    passages, found, possible = [], 0.0, 0.0
    for notes in np.array_split(np.arange(len(tune)), -(-len(tune) // LONGEST_WHOLE)):
        passages.append(match(tune[notes], other, cells=_CELLS, near=notes[0]))
        exact = _strength(match(tune[notes], itself, cells=_CELLS // 4))
        found, possible = found + min(_strength(passages[-1]), exact), possible + exact
    return _Comparison(found / possible, passages)


def _strength(matches: Matches) -> float:
    """The log likelihood ratio, made positive."""
    return float(np.logaddexp(0, likelihood_ratio(matches) / _SOFTNESS))


def _aligned(passages: list[Matches], lines: list[Line]) -> tuple[Line, Line]:
    """The paired notes of the tune and of the other piece. Passages that fit only by chance are left out."""
    ratio = np.array([likelihood_ratio(passage) for passage in passages])
    is_shown = np.isfinite(ratio) & (ratio >= min(ratio.max(), 0))
    own, other = [passages[0].query[:0]], [lines[0][:0]]
    for passage in (passages[number] for number in np.flatnonzero(is_shown)):
        line = passage.evidence.argmax()
        (pairs,) = passage.pairs(np.array([line]))
        own.append(passage.query[pairs.query_note])
        other.append(lines[line][pairs.line_note])
    return _joined(own), _joined(other)


def _joined(parts: list[Line]) -> Line:
    columns = zip(*((part.tick, part.pitch, part.row) for part in parts), strict=True)
    tick, pitch, row = map(np.concatenate, columns)
    return Line(tick, pitch, row)
