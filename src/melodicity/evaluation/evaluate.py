"""`evaluate`: how well a method does on a user's labels, beside the baselines."""

import math
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from melodicity.errors import InputError, UsageError
from melodicity.evaluation import metrics, splits
from melodicity.evaluation.comparison import WHOLE_BAR, compare
from melodicity.evaluation.metrics import Counts, Estimate
from melodicity.files import StrPath, Table
from melodicity.methods import Model, get_method
from melodicity.score.labelled import MELODIC, MELODY
from melodicity.training.fitting import LabelSource, Progress, as_labels, check_learns, fit
from melodicity.training.labels import Labels

JSON_VERSION = 1
LEVELS = ("part", "bar", "note")
_STEPS_IN_TRAINING = 100  # on the progress bar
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
    """Accuracy; for bars and notes also f1, precision and recall; for bars also whole_bars."""


@dataclass(frozen=True)
class Evaluation:
    """A method's figures at each level, beside those of the baselines. `evaluate` has an example."""

    method: str
    protocol: str
    """In words, how the pieces were divided."""
    positive: str
    """What counts as a yes for bars and notes: "melody" or "melodic layer"."""
    pieces: int
    results: list[Result]

    def figure(self, level: str, name: str = "accuracy", *, method: str | None = None) -> Estimate:
        """Give one figure.

        Parameters
        ----------
        level : {"part", "bar", "note"}
        name : {"accuracy", "f1", "precision", "recall", "whole_bars"}
            Parts have only an accuracy, and only bars have the share of whole bars that are right.
        method : str, optional
            A baseline, such as "skyline", in place of the evaluated method.

        Returns
        -------
        Estimate
            Its `value`, and the `low` and `high` ends of its 95% interval.

        Raises
        ------
        UsageError
            If there is no such figure.
        """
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
    """Score a method against labels at part, bar and note level, beside simple baselines.

    The shipped model, or `model`, is scored as it is: on the pieces marked "test" if there are any, and else
    on all. With `split`, `folds` or `leave_one_out`, it is trained on some pieces and scored on the others.

    Parameters
    ----------
    labels : path, list of paths, or Labels
        Label files, or what `read_labels` made of them.
    method, model, blind
        As for `analyze`.
    split : bool
        Train on the pieces that are not marked "test", and score those that are.
    folds : int, optional
        Cross-validate in this many folds, which never divide a group.
    leave_one_out : bool
        Train with each piece or group left out in turn.
    melodic_layer : bool
        Count doublings and countermelodies as a yes, along with the melody.
    seed : int
        Of the folds, the training and the intervals.
    progress : callable, optional
        Is told how many steps are done, and how many there are.

    Returns
    -------
    Evaluation

    Raises
    ------
    InputError
        If the labels cannot be read, or say nothing about the melody.
    UsageError
        If the options contradict each other, or there are too few pieces to divide so.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("labels.csv").write_text("file,part,role\\nhymn.musicxml,Soprano,melody")
    >>> melodicity.evaluate("labels.csv", method="skyline").figure("bar", "whole_bars").value
    1.0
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
    steps = _Steps(progress, _STEPS_IN_TRAINING * len(plan) * trains + tested)
    for fold in plan:
        training = [read.pieces[index] for index in fold.train]
        finder = as_it_is or get_method(
            model=fit(name, training, blind=blind, seed=seed, progress=steps.within)
        )
        name = finder.name
        steps.advance(_STEPS_IN_TRAINING * trains)
        for index in fold.test:
            for level, rival, found in compare(read.pieces[index], finder, positive, blind):
                counts[level, rival].append(found)
            steps.advance(1)
    results = _results(counts, name, seed)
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


def _results(counts: dict[tuple[str, str], list[Counts]], method: str, seed: int) -> list[Result]:
    """From each piece's counts, by level and by method or baseline."""
    results = []
    for level in LEVELS:
        for name in [name for its_level, name in counts if its_level == level]:
            found = counts[level, name]
            wanted = _FIGURES[:1] if level == "part" else _FIGURES
            figures = {figure.__name__: figure(found, seed=seed) for figure in wanted}
            if level == "bar":
                figures["whole_bars"] = metrics.accuracy(counts[WHOLE_BAR, name], seed=seed)
            results.append(Result(level, name, name != method, sum(piece.total for piece in found), figures))
    return [result for result in results if result.count]


@dataclass
class _Steps:
    """One bar for the whole run, in which each scored piece is one step."""

    progress: Progress | None
    total: int
    done: int = 0

    def advance(self, steps: int) -> None:
        self.done += steps
        self.within(0, None)

    def within(self, done: int, total: int | None) -> None:
        if self.progress:
            self.progress(self.done + (_STEPS_IN_TRAINING * done // total if total else 0), self.total)
