"""Arithmetic on columns whose rows fall into groups. A group is a whole number from 0."""

import numpy as np


def group_mean(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(groups,) the mean of each group's values; 0 for an empty group."""
    return np.bincount(group, values) / np.maximum(np.bincount(group), 1)


def group_ids(*keys: np.ndarray) -> np.ndarray:
    """Number the distinct rows of the key columns from 0."""
    mixed = keys[0].astype(np.int64)
    for key in keys[1:]:
        mixed = mixed * 1_000_003 + key  # a prime, so that rows of small numbers do not collide
    return np.unique(mixed, return_inverse=True)[1]


def group_sizes(group: np.ndarray) -> np.ndarray:
    """How many rows share each row's group."""
    return np.bincount(group)[group]


def group_max(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The largest value in each row's group."""
    largest = np.full(group.max() + 1, values.min())
    np.maximum.at(largest, group, values)
    return largest[group]


def moving_mean(values: np.ndarray, reach: int, group: np.ndarray | None = None) -> np.ndarray:
    """The mean of each row and the `reach` rows on either side, within its `group`, which must be sorted."""
    row = np.arange(len(values))
    first, stop = np.maximum(row - reach, 0), np.minimum(row + reach + 1, len(values))
    if group is not None:
        size = np.bincount(group)
        ends = np.cumsum(size)
        first, stop = np.maximum(first, (ends - size)[group]), np.minimum(stop, ends[group])
    total = np.append(0, np.cumsum(values, dtype=float))
    return (total[stop] - total[first]) / (stop - first)


def steps(values: np.ndarray, size: float) -> np.ndarray:
    """The nearest whole number of steps; halves, which are common in music, always round up."""
    return np.floor(values / size + 0.501).astype(np.int64)
