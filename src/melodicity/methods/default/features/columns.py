"""Named inputs, and the matrix that the network reads."""

from collections.abc import Sequence

import numpy as np

Columns = dict[str, np.ndarray]

_LARGEST_INPUT = 4
"""In about standard deviations: no freak value can push the network further from what it knows."""


def log(values: np.ndarray, floor: float) -> np.ndarray:
    """A logarithm that is 0 at 0 and about 1 at ten times `floor`."""
    return np.log1p(np.maximum(values, 0).astype(np.float32) / floor) * np.float32(0.4)


def matrix(columns: Columns, names: Sequence[str]) -> np.ndarray:
    """(rows, names) float32."""
    table = np.array([columns[name] for name in names], np.float32)
    return np.ascontiguousarray(table.clip(-_LARGEST_INPUT, _LARGEST_INPUT, out=table).T)
