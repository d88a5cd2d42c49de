"""Folds that never divide a group of pieces, for fitting and for evaluation."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from melodicity.errors import UsageError
from melodicity.score.labelled import LabelledScore


class Fold(NamedTuple):
    """Indices of pieces."""

    train: list[int]
    test: list[int]


def groups_of(pieces: Sequence[LabelledScore]) -> list[str]:
    """Each piece's group; a piece without one is its own."""
    return [piece.group or piece.name for piece in pieces]


def grouped_folds(groups: Sequence[str], count: int, *, seed: int = 0) -> list[Fold]:
    """`count` folds of about equal size, which test each piece once and never divide a group."""
    sizes = Counter(groups)
    if count < 2:
        raise UsageError("cross-validation needs at least 2 folds, and so at least 2 pieces or groups")
    if count > len(sizes):
        raise UsageError(f"{count} folds need {count} pieces or groups, and the labels have {len(sizes)}")
    names = sorted(sizes)
    shuffled = [names[index] for index in np.random.default_rng(seed).permutation(len(names))]
    filled, fold_of = np.zeros(count, int), {}
    for group in sorted(shuffled, key=lambda name: -sizes[name]):
        fold_of[group] = int(filled.argmin())
        filled[fold_of[group]] += sizes[group]
    return [fold_of_tests([fold_of[group] == fold for group in groups]) for fold in range(count)]


def fold_of_tests(is_test: list[bool]) -> Fold:
    return Fold(np.flatnonzero(np.logical_not(is_test)).tolist(), np.flatnonzero(is_test).tolist())
