"""Pairs of sketches that are worth comparing, found by sorting, at a cost in step with their number."""

from collections.abc import Iterator

import numpy as np

from melodicity.collection.search.sketches import agreement, used_slots

_BAND_SLOTS = 2
_NEIGHBOURS = 2
"""In a run of sketches that share a band, each meets this many. Groups are joined up through chains."""


def alike_pairs(sketches: np.ndarray, least_agreement: float, least_slots: int) -> Iterator[tuple[int, int]]:
    """Enough pairs to connect the sketches that mostly agree, however many copies there are.

    A sketch with fewer than `least_slots` in use says too little, and is paired only with its very like.
    """
    used = used_slots(sketches)
    is_full = used.sum(axis=1) >= least_slots
    found = [np.zeros((0, 2), int)]
    for start in range(0, sketches.shape[1], _BAND_SLOTS):
        rows = np.flatnonzero(used[:, start : start + _BAND_SLOTS].any(axis=1))
        band = sketches[rows, start].astype(np.int64) << 32 | sketches[rows, start + 1]
        # Sorting by the next slot too brings copies together within a band that many pieces share.
        order = np.lexsort((sketches[rows, (start + _BAND_SLOTS) % sketches.shape[1]], band))
        found += [rows[order][pairs] for pairs in _neighbours(band[order], _NEIGHBOURS)]
    first, second = _counted(np.concatenate(found), len(sketches))[0].T
    for start in range(0, len(first), 10_000):  # in steps, to bound the memory
        one, other = first[start : start + 10_000], second[start : start + 10_000]
        needed = np.where(is_full[one] & is_full[other], least_agreement, 1)
        alike = agreement(sketches[one], sketches[other]) >= needed
        yield from zip(one[alike].tolist(), other[alike].tolist(), strict=True)


def rare_overlaps(sketches: np.ndarray, most_holders: int) -> tuple[np.ndarray, np.ndarray]:
    """(pairs, 2) sketches, and in how many slots they share a value that at most `most_holders` have."""
    found = [np.zeros((0, 2), np.int32)]
    for slot in sketches.T:
        rows = np.flatnonzero(used_slots(slot)).astype(np.int32)
        rows = rows[np.argsort(slot[rows], kind="stable")]
        holders = np.unique(slot[rows], return_counts=True)[1]
        rows = rows[np.repeat(holders <= most_holders, holders)]
        found += [rows[pairs] for pairs in _neighbours(slot[rows], most_holders - 1)]
    return _counted(np.concatenate(found), len(sketches))


def _neighbours(values: np.ndarray, reach: int) -> Iterator[np.ndarray]:
    """(pairs, 2) places in sorted `values` that are equal, and at most `reach` apart."""
    for distance in range(1, reach + 1):
        first = np.flatnonzero(values[:-distance] == values[distance:])
        yield np.column_stack([first, first + distance])


def _counted(pairs: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs, each with the lesser first, and how often each was given."""
    keys, counts = np.unique(
        pairs.min(axis=1).astype(np.int64) * size + pairs.max(axis=1), return_counts=True
    )
    return np.column_stack(np.divmod(keys, max(size, 1))), counts
