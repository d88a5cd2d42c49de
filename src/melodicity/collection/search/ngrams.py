"""The terms of the inverted index: runs of intervals, which no key, octave or tempo changes."""

import numpy as np

from melodicity.collection.search.lines import Line


def terms(line: Line) -> np.ndarray:
    """The distinct n-grams of a line, as numbers."""
    interval = np.diff(line.pitch) % 12
    if len(interval) < 5:
        return np.zeros(0, np.int64)
    return np.unique(np.convolve(interval, 12 ** np.arange(5), "valid"))
