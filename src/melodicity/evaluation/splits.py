"""Ways of dividing pieces between training and test. Each takes one word per piece and gives folds."""

from collections.abc import Sequence

from melodicity.errors import UsageError
from melodicity.methods.folds import Fold, fold_of_tests, grouped_folds, groups_of

__all__ = ["Fold", "fixed_split", "grouped_folds", "groups_of", "leave_one_out"]


def fixed_split(splits: Sequence[str]) -> list[Fold]:
    """One fold, which tests the pieces marked "test" and trains on all the others."""
    fold = fold_of_tests([split == "test" for split in splits])
    if not fold.train or not fold.test:
        raise UsageError('a fixed split needs some pieces marked "test" and some that are not')
    return [fold]


def leave_one_out(groups: Sequence[str]) -> list[Fold]:
    """One fold for each piece, or group of pieces, in order."""
    return sorted(grouped_folds(groups, len(set(groups))), key=lambda fold: fold.test)
