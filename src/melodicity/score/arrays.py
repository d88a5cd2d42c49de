"""Small array tools for the feature modules."""

import numpy as np


def log(values: np.ndarray, floor: float) -> np.ndarray:
    """A logarithm that is 0 at 0 and about 1 at ten times `floor`."""
    return np.log1p(np.maximum(values, 0).astype(np.float32) / floor) * np.float32(0.4)


def group_mean(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(group, values) / np.maximum(np.bincount(group), 1)


def group_ids(*keys: np.ndarray) -> np.ndarray:
    """Number the distinct rows of the key columns from 0."""
    mixed = keys[0].astype(np.int64)
    for key in keys[1:]:
        mixed = mixed * 1_000_003 + key
    return np.unique(mixed, return_inverse=True)[1]


def group_sizes(group: np.ndarray) -> np.ndarray:
    """How many rows share each row's group."""
    return np.bincount(group)[group]


def group_max(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The largest value in each row's group."""
    largest = np.full(group.max() + 1, values.min())
    np.maximum.at(largest, group, values)
    return largest[group]


def steps(values: np.ndarray, size: float) -> np.ndarray:
    """The nearest whole number of steps; halves, which are common in music, always round up."""
    return np.floor(values / size + 0.501).astype(np.int64)


def matrix(columns: list[np.ndarray]) -> np.ndarray:
    """(rows, columns) float32, kept within a range that no freak value can push the network out of."""
    return np.array(columns, np.float32).clip(-4, 4).T
