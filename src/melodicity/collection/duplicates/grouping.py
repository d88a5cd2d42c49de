"""`duplicates`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from melodicity.collection.duplicates.pairs import alike_pairs, rare_overlaps
from melodicity.collection.search.entry import Entry
from melodicity.collection.search.index import IndexReader
from melodicity.collection.search.lines import MIN_NOTES, Line
from melodicity.collection.search.matching import likelihood_ratio, match, passages
from melodicity.collection.search.ngrams import phrase_ngrams
from melodicity.collection.search.seeds import Pool
from melodicity.collection.search.sketches import FINGERPRINT_SLOTS, sketch, used_slots
from melodicity.files import StrPath

# The thresholds were chosen on half of Lakh's songs: see docs/benchmarks.md.
_COPY_AGREEMENT = (0.45, 0.65)
"""In either fingerprint. A copy that lost a part mostly stays above; independent arrangements stay below."""
_TUNE_SLOTS = 256
_SAME_TUNE_AGREEMENT, _SAME_TUNE_SLOTS = 0.4, 100
"""Tunes this alike and this varied are the same. A drone or a stock bass line fills fewer slots."""
_MOST_HOLDERS = 12
"""A phrase that more tunes have is a commonplace. It grows by one for each 2,000 tunes, to thrice this."""
_LEAST_RARE_SLOTS, _LEAST_RARE_SHARE, _SURE_RARE_SHARE = 4, 0.02, 0.15
"""Tunes that share this much in rare phrases are aligned; from the last share on, there is no need."""
_PASSAGES, _CELLS = 4, 60_000
_LEAST_MEAN_RATIO, _LEAST_TOTAL_RATIO = 8.0, 14.0
"""In log likelihood ratios, over the passages of a tune. One shared theme, as in a medley, gives less."""


@dataclass(frozen=True)
class Duplicate:
    """One file's place among the files of its piece.

    Attributes
    ----------
    path : str
        As in the batch's summary.
    group : int
        The same for all files of one piece, from 1.
    arrangement : int
        Within the group, from 1: the same for files that are near-identical.
    kind : str
        "near-identical" if another file has this arrangement, "arrangement" if the rest of the group are
        other arrangements, and "unique" if the file is alone.

    Examples
    --------
    >>> results = list(melodicity.batch("song.mid", "library", index=True))
    >>> melodicity.duplicates("library", include_unique=True)[0].kind
    'unique'
    """

    path: str
    group: int
    arrangement: int
    kind: str


def duplicates(
    folder: StrPath, *, include_unique: bool = False, progress: Callable[[int, int], None] | None = None
) -> list[Duplicate]:
    """Group the files of a collection that are the same piece, by their notes alone.

    Parameters
    ----------
    folder : path
        A folder that `batch` wrote with `index=True`.
    include_unique : bool
        Give each file that has no duplicate a group of its own, as a split by groups needs.
    progress : callable, optional
        Called with how many pairs of tunes have been compared, and how many there are.

    Returns
    -------
    list of Duplicate
        In order of group, arrangement and path.

    Raises
    ------
    InputError
        If the folder has no index.

    Examples
    --------
    >>> import shutil
    >>> copy = shutil.copy("song.mid", "copy.mid")
    >>> results = list(melodicity.batch(["song.mid", "copy.mid", "quartet.krn"], "library", index=True))
    >>> [(file.path, file.group, file.kind) for file in melodicity.duplicates("library")]
    [('copy.mid', 1, 'near-identical'), ('song.mid', 1, 'near-identical')]
    """
    with IndexReader(folder) as index:
        paths = index.paths()
        ids = list(paths)
        fingerprints = np.zeros((2, len(ids), FINGERPRINT_SLOTS), np.uint16)
        tunes = np.zeros((len(ids), _TUNE_SLOTS), np.uint32)
        for row, entry in enumerate(map(index.entry, ids)):
            fingerprints[:, row] = entry.fingerprints()
            tunes[row] = sketch(phrase_ngrams(entry.line(0)), _TUNE_SLOTS)

        groups = _Groups(len(ids))
        for sketches, least in zip(fingerprints, _COPY_AGREEMENT, strict=True):
            for pair in alike_pairs(sketches, least, FINGERPRINT_SLOTS // 2):
                groups.join(*pair)
        arrangement = groups.leaders()
        _join_by_tune(groups, tunes, lambda row: index.entry(ids[row]), progress)
    return _rows(list(paths.values()), groups.leaders(), arrangement, include_unique)


class _Groups:
    """Disjoint sets of rows, each led by its least."""

    def __init__(self, size: int) -> None:
        self._parent = list(range(size))

    def leader(self, row: int) -> int:
        parent = self._parent
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    def join(self, one: int, other: int) -> None:
        least, greater = sorted((self.leader(one), self.leader(other)))
        self._parent[greater] = least

    def leaders(self) -> list[int]:
        return [self.leader(row) for row in range(len(self._parent))]


def _join_by_tune(
    groups: _Groups,
    tunes: np.ndarray,
    entry_at: Callable[[int], Entry],
    progress: Callable[[int, int], None] | None,
) -> None:
    used = used_slots(tunes).sum(axis=1)
    varied = np.flatnonzero(used >= _SAME_TUNE_SLOTS)
    same_tune = _Groups(len(tunes))
    for one, other in alike_pairs(tunes[varied], _SAME_TUNE_AGREEMENT, _SAME_TUNE_SLOTS):
        same_tune.join(varied[one], varied[other])
        groups.join(varied[one], varied[other])

    # Each tune takes part once, or else the phrases of a much-copied piece would pass for commonplaces.
    rows = np.unique(np.array(same_tune.leaders(), int))
    rows = rows[np.unique(tunes[rows], axis=0, return_index=True)[1]]
    pairs, shared = rare_overlaps(tunes[rows], min(_MOST_HOLDERS + len(rows) // 2000, 3 * _MOST_HOLDERS))
    pairs = rows[pairs]
    share = shared / np.maximum(np.sqrt(used[pairs].prod(axis=1)), _SAME_TUNE_SLOTS)
    likely = np.flatnonzero((shared >= _LEAST_RARE_SLOTS) & (share >= _LEAST_RARE_SHARE))
    for done, pair in enumerate(likely[np.argsort(-share[likely], kind="stable")], 1):
        one, other = pairs[pair].tolist()
        is_apart = groups.leader(one) != groups.leader(other)
        if is_apart and (share[pair] >= _SURE_RARE_SHARE or _is_same_piece(entry_at(one), entry_at(other))):
            groups.join(one, other)
        if progress:
            progress(done, len(likely))


def _is_same_piece(one: Entry, other: Entry) -> bool:
    """Whether much of the longer tune lies in the other piece; or some of it, and much of the shorter."""
    shorter, longer = sorted((one.lines(), other.lines()), key=lambda lines: len(lines[0]))
    support = _support(longer[0], shorter)
    return support >= 1 or (support >= 0.5 and support + _support(shorter[0], longer) >= 2)


def _support(tune: Line, lines: list[Line]) -> float:
    """The evidence that `lines` hold `tune`, as a share of what is needed."""
    if len(tune) < MIN_NOTES:
        return 0
    pool, parts = Pool(lines, range(len(lines))), passages(tune, _PASSAGES)
    needed, found = max(_LEAST_MEAN_RATIO * len(parts), _LEAST_TOTAL_RATIO), 0.0
    for tried, notes in enumerate(parts):
        if tried == _PASSAGES - 1 and not found:
            break
        found += max(likelihood_ratio(match(tune[notes], pool, cells=_CELLS, any_rhythm=False)), 0)
    return found / needed


def _rows(
    paths: list[str], piece: list[int], arrangement: list[int], include_unique: bool
) -> list[Duplicate]:
    """`piece` and `arrangement` give each file's leader in either kind of group."""
    piece_size, arrangement_size = Counter(piece), Counter(arrangement)
    rows, group, number = [], 0, 0
    for row in sorted(range(len(paths)), key=lambda row: (piece[row], arrangement[row])):
        if piece_size[piece[row]] == 1 and not include_unique:
            continue
        if piece[row] == row:
            group, number = group + 1, 0
        number += arrangement[row] == row
        kind = "near-identical" if arrangement_size[arrangement[row]] > 1 else "arrangement"
        rows.append(Duplicate(paths[row], group, number, kind if piece_size[piece[row]] > 1 else "unique"))
    return rows
