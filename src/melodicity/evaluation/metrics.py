"""How well an analysis agrees with labels.

Conventions
-----------
The reference comes first and the estimate second. `positive` is the set of roles that counts as a yes,
such as `MELODY` or `MELODIC`. Whatever the labels leave open is not counted.

A figure takes two steps. First each piece gives `Counts`, at one level:

- `part_counts`: is the main part the labelled one?
- `bar_counts`: for each part in each bar, is it melody?
- `whole_bar_counts`: for each bar, are all of its parts right?
- `note_counts`: for each note, is it melody?

Then `accuracy`, `precision`, `recall` or `f1` pools the counts of all pieces into an `Estimate`. Its interval
is a bootstrap over works, since the bars of one piece, and the movements of one work, are not independent.

Examples
--------
>>> from melodicity.evaluation import metrics
>>> first = metrics.Counts.of(reference=[1, 1, 0, 0], estimate=[1, 0, 0, 0])
>>> second = metrics.Counts.of(reference=[1, 1, 0, 0], estimate=[1, 1, 1, 0])
>>> f"{metrics.f1([first, second]):.2f}"
'0.75 (0.67–0.80)'
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from melodicity.analysis import Analysis
from melodicity.score import SILENT
from melodicity.score.labelled import MELODY, LabelledScore, bar_labels

RESAMPLES = 2000
_RESAMPLES_AT_ONCE = 100  # so that many pieces need little memory


@dataclass(frozen=True)
class Counts:
    """The four outcomes of one piece's yes-or-no decisions."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0
    group: str = field(default="", compare=False)
    """The work that the piece belongs to, if any. The pieces of a work are resampled together."""

    @classmethod
    def of(cls, reference: ArrayLike, estimate: ArrayLike, *, group: str = "") -> "Counts":
        """Compare two masks of the same shape."""
        is_true, is_found = np.asarray(reference, bool), np.asarray(estimate, bool)
        return cls(
            true_positives=int((is_true & is_found).sum()),
            false_positives=int((~is_true & is_found).sum()),
            false_negatives=int((is_true & ~is_found).sum()),
            true_negatives=int((~is_true & ~is_found).sum()),
            group=group,
        )

    @classmethod
    def of_answer(cls, is_right: ArrayLike, *, group: str = "") -> "Counts":
        """One or more answers that are just right or wrong, such as "which part?". Only for `accuracy`."""
        return cls.of(is_right, np.ones_like(is_right), group=group)

    @property
    def hits(self) -> int:
        return self.true_positives + self.true_negatives

    @property
    def total(self) -> int:
        return self.hits + self.false_positives + self.false_negatives


@dataclass(frozen=True)
class Estimate:
    """A figure from 0 to 1 and its 95% interval.

    All three are NaN if nothing was counted, and the interval is NaN if only one work was.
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
    if not reference.main_parts:
        return Counts()
    return Counts.of_answer(estimate.main_part in reference.main_parts, group=reference.group)


def bar_counts(
    reference: LabelledScore, estimate: Analysis, *, positive: int = MELODY, where: np.ndarray | None = None
) -> Counts:
    """A yes or no for each labelled part-bar that sounds, or for those in the (bars, parts) mask `where`.

    Most part-bars are a no, so "nobody has the tune" scores about three quarters in a quartet.
    """
    labels = bar_labels(reference, positive)
    counted = labels.known if where is None else labels.known & where
    found = has_role(estimate.bar_roles, positive)
    return Counts.of(labels.positive[counted], found[counted], group=reference.group)


def wrong_bars(reference: LabelledScore, estimate: Analysis, *, positive: int = MELODY) -> np.ndarray:
    """(bars, parts) where the estimate is wrong. A baseline's wrong bars are the "difficult" ones."""
    labels = bar_labels(reference, positive)
    return labels.known & (labels.positive != has_role(estimate.bar_roles, positive))


def whole_bar_counts(reference: LabelledScore, estimate: Analysis, *, positive: int = MELODY) -> Counts:
    """Who has the tune in each bar: a bar is right when every labelled part that sounds in it is."""
    is_labelled = bar_labels(reference, positive).known.any(1)
    is_right = wrong_bars(reference, estimate, positive=positive).sum(1) == 0
    return Counts.of_answer(is_right[is_labelled], group=reference.group)


def note_counts(reference: LabelledScore, estimate: Analysis, *, positive: int = MELODY) -> Counts:
    """A yes or no for each labelled note, without grace notes and drum hits."""
    notes = reference.score.notes
    counted = reference.is_known(positive) & notes.pitched & (notes.duration > 0)
    found = has_role(estimate.note_roles, positive)
    return Counts.of(reference.is_in(positive)[counted], found[counted], group=reference.group)


def accuracy(pieces: Iterable[Counts], *, seed: int = 0) -> Estimate:
    """The share of all decisions that are right. See `f1` for the parameters.

    >>> from melodicity.evaluation.metrics import Counts, accuracy
    >>> accuracy([Counts(true_positives=1, false_positives=1, true_negatives=2)]).value
    0.75
    """
    return _pooled(pieces, lambda counts: counts.hits, lambda counts: counts.total, seed)


def precision(pieces: Iterable[Counts], *, seed: int = 0) -> Estimate:
    """Of what was called melody, the share that is. See `f1` for the parameters.

    >>> from melodicity.evaluation.metrics import Counts, precision
    >>> precision([Counts(true_positives=3, false_positives=1, false_negatives=9)]).value
    0.75
    """

    def found(counts: Counts) -> int:
        return counts.true_positives + counts.false_positives

    return _pooled(pieces, lambda counts: counts.true_positives, found, seed)


def recall(pieces: Iterable[Counts], *, seed: int = 0) -> Estimate:
    """Of what is labelled melody, the share that was found. See `f1` for the parameters.

    >>> from melodicity.evaluation.metrics import Counts, recall
    >>> recall([Counts(true_positives=3, false_positives=1, false_negatives=9)]).value
    0.25
    """

    def labelled(counts: Counts) -> int:
        return counts.true_positives + counts.false_negatives

    return _pooled(pieces, lambda counts: counts.true_positives, labelled, seed)


def f1(pieces: Iterable[Counts], *, seed: int = 0) -> Estimate:
    """The harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN).

    Parameters
    ----------
    pieces : iterable of Counts
        One for each piece. They are added up first, so a long piece counts for more than a short one.
    seed : int
        Of the resampling that gives the interval.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> from melodicity.evaluation.metrics import Counts, f1
    >>> f1([Counts(true_positives=3, false_positives=1, false_negatives=9)]).value
    0.375
    """

    def found_and_labelled(counts: Counts) -> int:
        return 2 * counts.true_positives + counts.false_positives + counts.false_negatives

    return _pooled(pieces, lambda counts: 2 * counts.true_positives, found_and_labelled, seed)


def _pooled(
    pieces: Iterable[Counts],
    numerator: Callable[[Counts], int],
    denominator: Callable[[Counts], int],
    seed: int,
) -> Estimate:
    """The ratio of two sums over all pieces."""
    counted = [counts for counts in pieces if counts.total]
    if not any(map(denominator, counted)):
        return Estimate(np.nan, np.nan, np.nan, len(counted))
    works: dict[str | int, int] = {}
    work = [works.setdefault(counts.group or index, len(works)) for index, counts in enumerate(counted)]
    above, below = (np.bincount(work, list(map(term, counted))) for term in (numerator, denominator))
    low, high = _bootstrap_interval(above, below, seed) if len(works) > 1 else (np.nan, np.nan)
    return Estimate(float(above.sum() / below.sum()), low, high, len(counted))


def _bootstrap_interval(above: np.ndarray, below: np.ndarray, seed: int) -> tuple[float, float]:
    """The middle 95% of sum(above) / sum(below), when works are drawn with replacement."""
    random, ratios = np.random.default_rng(seed), []
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        drawn = random.integers(len(above), size=(_RESAMPLES_AT_ONCE, len(above)))
        top, bottom = above[drawn].sum(1), below[drawn].sum(1)
        ratios.append(top[bottom > 0] / bottom[bottom > 0])
    low, high = np.percentile(np.concatenate(ratios), [2.5, 97.5]).tolist()
    return low, high
