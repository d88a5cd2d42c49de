"""`evaluate`: how well a method does on a user's labels, beside the baselines."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from melodicity.analysis import analyze
from melodicity.errors import InputError, UsageError
from melodicity.evaluation import metrics, splits
from melodicity.evaluation.baselines import FIRST_PART, HIGHEST_PART, NO_MELODY
from melodicity.evaluation.metrics import Counts, Estimate
from melodicity.files import StrPath, Table
from melodicity.methods import Method, Model, get_method
from melodicity.score.labelled import MELODIC, MELODY, NOT_MELODIC, LabelledScore
from melodicity.training.fitting import LabelSource, Progress, as_labels, check_learns, fit
from melodicity.training.labels import Labels

JSON_VERSION = 1
LEVELS = ("part", "bar", "note")
_FIGURES = (metrics.accuracy, metrics.f1, metrics.precision, metrics.recall)


@dataclass(frozen=True)
class Result:
    """One method at one level."""

    level: str
    method: str
    is_baseline: bool
    count: int
    """How many pieces, part-bars or notes were judged."""
    figures: dict[str, Estimate]
    """Accuracy; for bars and notes also f1, precision and recall."""


@dataclass(frozen=True)
class Evaluation:
    method: str
    protocol: str
    """In words, how the pieces were divided."""
    positive: str
    """What counts as a yes for bars and notes: "melody" or "melodic layer"."""
    pieces: int
    results: list[Result]

    def figure(self, level: str, name: str = "accuracy", *, method: str | None = None) -> Estimate:
        """One figure of the evaluated method, or of the baseline that `method` names."""
        for result in self.results:
            if (result.level, result.method) == (level, method or self.method) and name in result.figures:
                return result.figures[name]
        raise UsageError(f"there is no {name!r} at level {level!r} for {method or self.method!r}")

    @property
    def table(self) -> Table:
        """One row per figure."""
        rows = [
            {"level": result.level, "method": result.method, "figure": name, **asdict(estimate)}
            for result in self.results
            for name, estimate in result.figures.items()
        ]
        return {column: [row[column] for row in rows] for column in rows[0]}

    def to_dict(self) -> dict[str, Any]:
        """What `melodicity evaluate --json` prints."""
        return {"version": JSON_VERSION, **asdict(self, dict_factory=_without_nan)}


def _without_nan(items: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: None if isinstance(value, float) and math.isnan(value) else value for key, value in items}


def evaluate(
    labels: LabelSource,
    *,
    method: str | None = None,
    model: StrPath | Model | None = None,
    split: bool = False,
    folds: int | None = None,
    leave_one_out: bool = False,
    melodic_layer: bool = False,
    blind: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> Evaluation:
    """Score a method at part, bar and note level, with 95% intervals from resampling pieces.

    The shipped model, or `model`, is scored as it is: on the pieces marked "test" if there are any, and else
    on all. With `split`, `folds` or `leave_one_out`, the method is trained on some pieces and scored on the
    others instead. `melodic_layer` counts doublings and countermelodies as a yes, along with the melody.
    """
    trains = split + (folds is not None) + leave_one_out
    if trains > 1:
        raise UsageError("choose only one of a fixed split, folds and leave-one-out")
    if trains and model is not None:
        raise UsageError("a given model is scored as it is; leave it out to train on splits or folds")
    name = method or "default"
    if trains:
        check_learns(name)
    as_it_is = None if trains else get_method(method, model)
    read = as_labels(labels)
    protocol, plan = _plan(read, split, folds, leave_one_out, seed)
    positive = MELODIC if melodic_layer else MELODY
    counts: dict[tuple[str, str], list[Counts]] = defaultdict(list)
    tested = sum(len(fold.test) for fold in plan)
    steps = _Steps(progress, 100 * len(plan) * trains + tested)
    for fold in plan:
        training = [read.pieces[index] for index in fold.train]
        finder = as_it_is or get_method(
            model=fit(name, training, blind=blind, seed=seed, progress=steps.within)
        )
        name = finder.name
        steps.advance(100 * trains)
        for index in fold.test:
            for level, rival, found in _compare(read.pieces[index], finder, positive, blind):
                counts[level, rival].append(found)
            steps.advance(1)
    results = [_result(level, rival, rival != name, found, seed) for (level, rival), found in counts.items()]
    results = sorted((result for result in results if result.count), key=lambda r: LEVELS.index(r.level))
    if not results:
        raise InputError("the labels of the pieces to score say nothing about the melody")
    return Evaluation(name, protocol, "melodic layer" if melodic_layer else "melody", tested, results)


def _plan(
    labels: Labels, split: bool, folds: int | None, leave_one_out: bool, seed: int
) -> tuple[str, list[splits.Fold]]:
    groups = splits.groups_of(labels.pieces)
    if folds is not None:
        return f"cross-validated in {folds} folds", splits.grouped_folds(groups, folds, seed=seed)
    if leave_one_out:
        return "trained with each piece or group left out in turn", splits.leave_one_out(groups)
    if split:
        return "trained on the pieces outside the test split", splits.fixed_split(labels.splits)
    if test := [index for index, name in enumerate(labels.splits) if name == "test"]:
        return "as it is, on the test split", [splits.Fold([], test)]
    return "as it is", [splits.Fold([], list(range(len(groups))))]


def _compare(
    piece: LabelledScore, finder: Method, positive: int, blind: bool
) -> Iterator[tuple[str, str, Counts]]:
    """(level, method, counts) for the method and then each baseline."""
    if positive == MELODIC:
        piece = _unlisted_as_accompaniment(piece)
    rivals = (finder, get_method("skyline"), HIGHEST_PART, FIRST_PART, NO_MELODY)
    for name, rival in {rival.name: rival for rival in rivals}.items():
        analysis = analyze(piece.score, method=rival, blind=blind)
        if rival is not NO_MELODY:
            yield "part", name, metrics.part_counts(piece, analysis)
        yield "bar", name, metrics.bar_counts(piece, analysis, positive=positive)
        yield "note", name, metrics.note_counts(piece, analysis, positive=positive)


def _unlisted_as_accompaniment(piece: LabelledScore) -> LabelledScore:
    """Whoever scores the melodic layer has listed it all, so what is just "not the melody" is outside."""

    def settled(allowed: np.ndarray) -> np.ndarray:
        return np.where(
            (allowed & MELODY == 0) & (allowed & NOT_MELODIC != 0), allowed & NOT_MELODIC, allowed
        )

    bar_allowed = None if piece.bar_allowed is None else settled(piece.bar_allowed)
    return replace(piece, allowed=settled(piece.allowed), bar_allowed=bar_allowed)


def _result(level: str, method: str, is_baseline: bool, counts: list[Counts], seed: int) -> Result:
    figures = {
        figure.__name__: figure(counts, seed=seed) for figure in _FIGURES[: 1 if level == "part" else None]
    }
    return Result(level, method, is_baseline, sum(piece.total for piece in counts), figures)


@dataclass
class _Steps:
    """One bar for the whole run, in which each training is 100 steps and each scored piece is one."""

    progress: Progress | None
    total: int
    done: int = 0

    def advance(self, steps: int) -> None:
        self.done += steps
        self.within(0, None)

    def within(self, done: int, total: int | None) -> None:
        if self.progress:
            self.progress(self.done + (100 * done // total if total else 0), self.total)
