"""Every accuracy figure, for every method and baseline: python -m research.benchmarks.accuracy [TASK...]

Prints Markdown. The first run trains the models that the quartets need, which have not seen them.
"""

import argparse
from collections.abc import Callable, Collection, Sequence
from functools import cache

from melodicity.analysis import analyze
from melodicity.evaluation.baselines import HIGHEST_PART
from melodicity.evaluation.splits import grouped_folds, groups_of
from melodicity.methods import METHODS, Method, get_method
from melodicity.score.labelled import LabelledScore
from research.baselines import HIGHEST_ENTROPY, rizo_forest
from research.benchmarks import confidence
from research.benchmarks.markdown import print_markdown
from research.benchmarks.tasks import OWN_BARS, TASKS, Results, first_violin
from research.corpora.quartets import masq, quartet
from research.recipes import soum_fontez
from research.recipes.default.stages import final_model

FOLDS = 3
_TRAINED_ON_QUARTETS = {"default": final_model, "soum-fontez": soum_fontez.train}


@cache
def _fold_of(name: str) -> Collection[str]:
    """The quartet movements that are left out together with this one: whole works."""
    pieces = masq()
    folds = [{pieces[i].name for i in fold.test} for fold in grouped_folds(groups_of(pieces), FOLDS)]
    return frozenset(next(fold for fold in folds if name in fold))


@cache
def _trained_without(method: str, movements: Collection[str]) -> Method:
    return get_method(model=_TRAINED_ON_QUARTETS[method](without=movements))


def _contenders(task: str) -> dict[str, Callable[[LabelledScore], Method]]:
    def shipped(name: str) -> Callable[[LabelledScore], Method]:
        if TASKS[task].by_folds and name in _TRAINED_ON_QUARTETS:
            return lambda piece: _trained_without(name, _fold_of(piece.name))
        return lambda _: get_method(name)

    contenders = {name: shipped(name) for name in METHODS}
    if TASKS[task].music == "bands":
        contenders["highest part"] = lambda _: HIGHEST_PART
        contenders["Rizo et al."] = lambda _: rizo_forest()
        contenders["Madsen and Widmer"] = lambda _: HIGHEST_ENTROPY
    if TASKS[task].music == "ensembles":
        contenders["first violin"] = first_violin
    return contenders


def _rows(task: str, split: str) -> tuple[list[dict[str, str]], Results]:
    pieces = list(TASKS[task].pieces(split))
    rows = {title: {"Benchmark": title, "Pieces": str(len(pieces))} for title in TASKS[task].figures}
    of_default: Results = []
    for name, method_for in _contenders(task).items():
        results = [
            (piece, analyze(piece.score, method=method_for(piece), blind=True, metre=OWN_BARS))
            for piece in pieces
        ]
        of_default = of_default or results
        for title, figure in TASKS[task].figures.items():
            rows[title][name] = format(figure(results), ".3f" if "F1" in title else ".1%")
    return list(rows.values()), of_default


def _print_figure_4() -> None:
    analysis = analyze(quartet("k387-01"), blind=True)
    layers = dict(zip(analysis.score.bars.number, analysis.layers, strict=True))
    print_markdown([{"K. 387, bar": str(bar), "Layers": layers[str(bar)]} for bar in range(27, 32)])


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(TASKS)}; all if none")
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    options = parser.parse_args(arguments)
    tables: dict[str, list[dict[str, str]]] = {}
    results = {}
    for task in options.tasks or TASKS:
        if options.split == "test" or TASKS[task].has_validation:
            rows, results[task] = _rows(task, options.split)
            tables.setdefault(TASKS[task].music, []).extend(rows)
    for rows in tables.values():
        print_markdown(rows)
    if "lakh" in results:
        print_markdown(confidence.filtering(results["lakh"]))
    if with_notes := {task: results[task] for task in results if TASKS[task].labels_every_note}:
        print_markdown(confidence.note_calibration(with_notes))
    if "quartets" in results:
        _print_figure_4()


if __name__ == "__main__":
    main()
