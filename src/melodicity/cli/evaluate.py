"""`melodicity evaluate`."""

import json
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from melodicity.cli.common import BlindOption, JsonOption, MethodOption, ModelOption, progress_bar
from melodicity.cli.table import print_table
from melodicity.cli.train import LabelFiles, SeedOption, read_label_files

if TYPE_CHECKING:
    from melodicity.evaluation.evaluate import Evaluation

_UNITS = {"part": "pieces", "bar": "part-bars", "note": "notes"}


def evaluate(
    files: LabelFiles,
    method: MethodOption = None,
    model: ModelOption = None,
    split: Annotated[
        bool, typer.Option("--split", help="Train on the pieces not marked test, and score those that are.")
    ] = False,
    folds: Annotated[
        int | None, typer.Option("--folds", min=2, help="Cross-validate in this many folds of whole groups.")
    ] = None,
    leave_one_out: Annotated[
        bool, typer.Option("--leave-one-out", help="Train with each piece or group left out in turn.")
    ] = False,
    melodic_layer: Annotated[
        bool, typer.Option("--melodic-layer", help="Count doublings and countermelodies as melody.")
    ] = False,
    blind: BlindOption = False,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Score a method on your own labels, beside simple baselines."""
    from melodicity.evaluation import evaluate as evaluation

    labels = read_label_files(files)
    with progress_bar("Evaluating") as progress:
        found = evaluation.evaluate(
            labels,
            method=method and method.value,
            model=model,
            split=split,
            folds=folds,
            leave_one_out=leave_one_out,
            melodic_layer=melodic_layer,
            blind=blind,
            seed=seed,
            progress=progress,
        )
    if as_json:
        print(json.dumps(found.to_dict()))
    else:
        _print_evaluation(found)


def _print_evaluation(evaluation: "Evaluation") -> None:
    print(f"Method {evaluation.method}, {evaluation.protocol}. Pieces scored: {evaluation.pieces}.")
    if evaluation.pieces > 1:
        print("In brackets: 95% intervals from resampling pieces, or their groups.")
    for level, run in groupby(evaluation.results, lambda result: result.level):
        results = list(run)
        question = "main part" if level == "part" else evaluation.positive
        print(f"\n{level.capitalize()} level: {question} ({_UNITS[level]}: {results[0].count:,})")
        rows = []
        for result in results:
            row = {"Method": f"baseline: {result.method}" if result.is_baseline else result.method}
            for name, estimate in result.figures.items():
                style = ".1%" if name in ("accuracy", "whole_bars") else ".2f"
                row[name.replace("_", " ").capitalize()] = format(estimate, style)
            rows.append(row)
        print_table(rows)
