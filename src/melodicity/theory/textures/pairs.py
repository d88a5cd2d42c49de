"""Textures between two lines: which lines are compared, and how pairs join into larger groups."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from melodicity.theory.textures.spans import Spans
from melodicity.theory.textures.staff_chords import StaffChords

NEAREST_PARTS = 128
"""Each part is compared with this many on either side in score order. That is more than any orchestra has,
and it keeps the cost linear. Pairs chain together, so a tutti of any size is still one texture."""
_PAIRS_PER_BLOCK = 400_000
"""About how many pairs of chords are in memory at once."""


class Block(NamedTuple):
    """Some whole lines, as rows of `StaffChords`."""

    own: slice
    near: slice
    """These lines, and all that any of them is compared with."""


class Pairs(NamedTuple):
    """Stretches that two lines share."""

    first: np.ndarray
    last: np.ndarray
    """(2, pairs) the first and last chord in either line."""
    kind: np.ndarray
    """(pairs,) only pairs of one kind join. Its remainder by the number of details is the detail."""


def blocks(lines: StaffChords) -> Iterator[Block]:
    """All lines, a few at a time."""
    starts = np.flatnonzero(np.diff(lines.line, prepend=-1))
    size = _PAIRS_PER_BLOCK // min(max(len(starts), 1), NEAREST_PARTS)
    cuts = starts[np.diff(starts // size, prepend=-1) > 0].tolist()
    for start, stop in pairwise([*cuts, len(lines)]):
        reach = lines.part[start] - NEAREST_PARTS, lines.part[stop - 1] + NEAREST_PARTS + 1
        yield Block(slice(start, stop), slice(*np.searchsorted(lines.part, reach).tolist()))


def joined(found: Sequence[Pairs], details: tuple[str, ...] = ("",)) -> Spans:
    """Join the pairs that share a stretch and a kind, so that a tutti is one texture."""
    if not found:
        return Spans.apart(np.zeros(0, int), np.zeros(0, int))
    first, last, kind = (np.concatenate(column, axis=-1) for column in zip(*found, strict=True))
    stretch = first * (last.max(initial=0) + 1) + last
    keys = stretch * (kind.max(initial=0) + 1) + kind
    _, example, node = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    root = _connected(node.reshape(2, -1), len(example))
    example = example[np.argsort(root, kind="stable")]
    texture = np.unique(np.sort(root), return_inverse=True)[1]
    detail = np.tile(kind, 2)[example] % len(details)
    return Spans(texture, first.ravel()[example], last.ravel()[example], detail, details)


def _connected(edges: np.ndarray, nodes: int) -> np.ndarray:
    """The lowest node that each node is connected to."""
    root = np.arange(nodes)
    while not np.array_equal(*root[edges]):
        lowest = root[edges].min(0)
        for ends in edges:
            np.minimum.at(root, ends, lowest)
        root = root[root]
    return root
