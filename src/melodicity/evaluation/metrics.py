"""How well an analysis agrees with labels.

Conventions: the reference comes first and the estimate second. `positive` is the set of roles that counts
as a yes, such as `MELODY` or `MELODIC`. Whatever the labels leave open is not counted. Each piece gives
`Counts`; a figure pools the counts of all pieces, and its interval comes from resampling whole pieces,
since the bars and notes of one piece are far from independent.
"""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from melodicity.analysis import Analysis
from melodicity.score import SILENT
from melodicity.score.labelled import MELODY, LabelledScore, bar_labels

RESAMPLES = 2000


@dataclass(frozen=True)
class Counts:
    """The four outcomes of yes-or-no decisions."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0

    @classmethod
    def of(cls, reference: np.ndarray, estimate: np.ndarray) -> "Counts":
        """Compare two masks of the same shape."""
        reference, estimate = np.asarray(reference, bool), np.asarray(estimate, bool)
        return cls(*np.bincount((2 * ~estimate + ~reference).ravel(), minlength=4).tolist())

    @classmethod
    def of_answer(cls, is_right: bool) -> "Counts":
        """One answer to a question such as "which part?", for `accuracy`."""
        return cls(true_positives=int(is_right), false_positives=int(not is_right))

    @property
    def hits(self) -> int:
        return self.true_positives + self.true_negatives

    @property
    def total(self) -> int:
        return sum(astuple(self))


@dataclass(frozen=True)
class Estimate:
    """A figure from 0 to 1 and its 95% interval.

    All three are NaN if nothing was counted, and the interval is NaN if only one piece was.
    """

    value: float
    low: float
    high: float
    pieces: int
    """How many pieces had something to count."""

    def __format__(self, spec: str) -> str:
        """`f"{estimate:.1%}"` gives "91.6% (88.0%–94.1%)"."""
        if np.isnan(self.value):
            return "–"
        interval = "" if np.isnan(self.low) else f" ({self.low:{spec}}–{self.high:{spec}})"
        return f"{self.value:{spec}}{interval}"


def has_role(roles: np.ndarray, positive: int) -> np.ndarray:
    """Whether each `Role` number is in the set `positive`; `SILENT` is in none."""
    return (roles != SILENT) & (positive >> np.maximum(roles, 0).astype(int) & 1 == 1)


def part_counts(reference: LabelledScore, estimate: Analysis) -> Counts:
    """Whether the main part is among the labelled ones. Nothing is counted if none is labelled."""
    return Counts.of_answer(estimate.main_part in reference.main_parts) if reference.main_parts else Counts()


def bar_counts(
    reference: LabelledScore, estimate: Analysis, *, positive: int = MELODY, where: np.ndarray | None = None
) -> Counts:
    """Over the labelled, sounding part-bars, or only those of them in the (bars, parts) mask `where`."""
    labels = bar_labels(reference, positive)
    counted = labels.known if where is None else labels.known & where
    return Counts.of(labels.positive[counted], has_role(estimate.bar_roles, positive)[counted])


def wrong_bars(reference: LabelledScore, estimate: Analysis, *, positive: int = MELODY) -> np.ndarray:
    """(bars, parts) where the estimate is wrong. A baseline's wrong bars are the "difficult" ones."""
    labels = bar_labels(reference, positive)
    return labels.known & (labels.positive != has_role(estimate.bar_roles, positive))


def note_counts(reference: LabelledScore, estimate: Analysis, *, positive: int = MELODY) -> Counts:
    """Over the labelled notes, without grace notes and drum hits."""
    notes = reference.score.notes
    counted = reference.is_known(positive) & notes.pitched & (notes.duration > 0)
    return Counts.of(reference.is_in(positive)[counted], has_role(estimate.note_roles, positive)[counted])


def accuracy(pieces: Iterable[Counts], *, seed: int = 0) -> Estimate:
    return _pooled(pieces, (1, 0, 0, 1), (1, 1, 1, 1), seed)


def precision(pieces: Iterable[Counts], *, seed: int = 0) -> Estimate:
    return _pooled(pieces, (1, 0, 0, 0), (1, 1, 0, 0), seed)


def recall(pieces: Iterable[Counts], *, seed: int = 0) -> Estimate:
    return _pooled(pieces, (1, 0, 0, 0), (1, 0, 1, 0), seed)


def f1(pieces: Iterable[Counts], *, seed: int = 0) -> Estimate:
    return _pooled(pieces, (2, 0, 0, 0), (2, 1, 1, 0), seed)


def _pooled(pieces: Iterable[Counts], above: Sequence[int], below: Sequence[int], seed: int) -> Estimate:
    """The ratio of two weighted sums of the four counts."""
    table = np.array([astuple(counts) for counts in pieces if counts.total], np.int64).reshape(-1, 4)
    numerator, denominator, size = table @ above, table @ below, len(table)
    if not denominator.any():
        return Estimate(np.nan, np.nan, np.nan, size)
    value = float(numerator.sum() / denominator.sum())
    if size == 1:
        return Estimate(value, np.nan, np.nan, size)
    random, ratios = np.random.default_rng(seed), []
    for _ in range(RESAMPLES // 100):  # a hundred at a time, so that many pieces need little memory
        drawn = random.integers(size, size=(100, size))
        top, bottom = numerator[drawn].sum(1), denominator[drawn].sum(1)
        ratios.append(top[bottom > 0] / bottom[bottom > 0])
    low, high = np.percentile(np.concatenate(ratios), [2.5, 97.5]).tolist()
    return Estimate(value, low, high, size)
