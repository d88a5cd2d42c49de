"""`duplicates`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from melodicity.collection.duplicates.groups import Groups
from melodicity.collection.duplicates.pairs import alike_pairs
from melodicity.collection.duplicates.tunes import TUNE_SLOTS, join_by_tune
from melodicity.collection.search.index import IndexReader
from melodicity.collection.search.ngrams import phrase_ngrams
from melodicity.collection.search.sketches import FINGERPRINT_SLOTS, sketch
from melodicity.files import StrPath

_COPY_AGREEMENT = (0.45, 0.65)
"""In either fingerprint. A copy that lost a part mostly stays above; independent arrangements stay below."""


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
        tunes = np.zeros((len(ids), TUNE_SLOTS), np.uint32)
        for row, entry in enumerate(map(index.entry, ids)):
            fingerprints[:, row] = entry.fingerprints()
            tunes[row] = sketch(phrase_ngrams(entry.line(0)), TUNE_SLOTS)

        groups = Groups(len(ids))
        for sketches, least in zip(fingerprints, _COPY_AGREEMENT, strict=True):
            for pair in alike_pairs(sketches, least, FINGERPRINT_SLOTS // 2):
                groups.join(*pair)
        arrangement = groups.leaders()
        join_by_tune(groups, tunes, lambda row: index.entry(ids[row]), progress)
    return _rows(list(paths.values()), groups.leaders(), arrangement, include_unique)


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
