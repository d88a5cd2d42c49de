"""Joining the files that have one tune. The thresholds were chosen on half of Lakh's songs."""

from collections.abc import Callable

import numpy as np

from melodicity.collection.duplicates.groups import Groups
from melodicity.collection.duplicates.pairs import alike_pairs, rare_overlaps
from melodicity.collection.search.entry import Entry
from melodicity.collection.search.lines import MIN_NOTES, Line
from melodicity.collection.search.matching import likelihood_ratio, match, passages
from melodicity.collection.search.seeds import Pool
from melodicity.collection.search.sketches import used_slots

TUNE_SLOTS = 256
_SAME_TUNE_AGREEMENT, _SAME_TUNE_SLOTS = 0.4, 100
"""Tunes this alike and this varied are the same. A drone or a stock bass line fills fewer slots."""
_MOST_HOLDERS, _TUNES_PER_HOLDER = 12, 2000
"""A phrase that more tunes have is a commonplace. The limit grows with the collection, to thrice this."""
_LEAST_RARE_SLOTS, _LEAST_RARE_SHARE, _SURE_RARE_SHARE = 4, 0.02, 0.25
"""Tunes that share this much in rare phrases are aligned; from the last share on, there is no need."""
_PASSAGES, _CELLS = 4, 60_000
_LEAST_MEAN_RATIO, _LEAST_TOTAL_RATIO, _MOST_RATIO = 7.0, 14.0, 20.0
"""Log likelihood ratios of a tune's passages. The last caps each, so that one quotation is not enough."""


def join_by_tune(
    groups: Groups,
    sketches: np.ndarray,
    entry_at: Callable[[int], Entry],
    progress: Callable[[int, int], None] | None,
) -> None:
    """`sketches` has a row for the phrases of each file's tune."""
    used = used_slots(sketches).sum(axis=1)
    varied = np.flatnonzero(used >= _SAME_TUNE_SLOTS)
    same_tune = Groups(len(sketches))
    for one, other in alike_pairs(sketches[varied], _SAME_TUNE_AGREEMENT, _SAME_TUNE_SLOTS):
        same_tune.join(varied[one], varied[other])
        groups.join(varied[one], varied[other])

    # Each tune takes part once, or else the phrases of a much-copied piece would pass for commonplaces.
    rows = np.unique(np.array(same_tune.leaders(), int))
    checksums = sketches.sum(axis=1, dtype=np.int64)[rows]
    rows = rows[np.unique(checksums, return_index=True)[1]]
    most_holders = min(_MOST_HOLDERS + len(rows) // _TUNES_PER_HOLDER, 3 * _MOST_HOLDERS)
    pairs, shared = rare_overlaps(sketches[rows], most_holders)
    pairs, shared = rows[pairs[shared >= _LEAST_RARE_SLOTS]], shared[shared >= _LEAST_RARE_SLOTS]
    share = shared / np.maximum(np.sqrt(used[pairs].prod(axis=1)), _SAME_TUNE_SLOTS)

    likely = np.flatnonzero(share >= _LEAST_RARE_SHARE)
    for done, pair in enumerate(likely[np.argsort(-share[likely], kind="stable")], 1):
        one, other = pairs[pair].tolist()
        if groups.leader(one) != groups.leader(other) and (
            share[pair] >= _SURE_RARE_SHARE
            or _aligns({row: entry_at(row).lines() for row in (one, other)}, groups)
        ):
            groups.join(one, other)
        if progress:
            progress(done, len(likely))


def _aligns(lines: dict[int, list[Line]], groups: Groups) -> bool:
    """Whether much of the longer tune lies in the other piece; or some of it, and most of the shorter."""
    shorter, longer = sorted(lines, key=lambda row: len(lines[row][0]))
    support = _support(lines[longer][0], lines[shorter])
    if support >= 1:
        return True
    # A medley may join one of its songs in this way, but is then no longer alone, and so never links two.
    return (
        groups.is_alone(longer)
        and support >= 0.5
        and support + _support(lines[shorter][0], lines[longer]) >= 2
    )


def _support(tune: Line, lines: list[Line]) -> float:
    """The evidence that `lines` hold `tune`, as a share of what is needed."""
    if len(tune) < MIN_NOTES:
        return 0
    pool, parts = Pool(lines, range(len(lines))), passages(tune, _PASSAGES)
    needed, found = max(_LEAST_MEAN_RATIO * len(parts), _LEAST_TOTAL_RATIO), 0.0
    for tried, notes in enumerate(parts):
        if tried == _PASSAGES - 1 and not found:
            break
        ratio = likelihood_ratio(match(tune[notes], pool, cells=_CELLS, any_rhythm=False))
        found += min(max(ratio, 0), _MOST_RATIO)
    return found / needed
