"""Known tunes, with default settings: python -m research.benchmarks.known_tunes [--split valid]"""

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from melodicity.analysis import analyze
from melodicity.methods import METHODS
from melodicity.score import Notes, Role
from melodicity.score.bars import sounding_time
from research.benchmarks.markdown import print_markdown
from research.corpora.tunes import KINDS, Passage, files_with, passages
from research.corpora.unlabelled import split_of, unlabelled

LOST = 0.5
"""The F1 under which a tune counts as lost."""
_CONFIDENCE_BANDS = (0, 0.7, 0.8, 0.9, 0.95, 1)


class Result(NamedTuple):
    passage: Passage
    f1: float
    confidence: float | None


def passage_f1(passage: Passage, melody: Notes) -> float:
    """Precision is over the melody's notes in the passage, and recall over the listed notes."""
    melody = melody[passage.spans(melody)]
    matches = passage.matches(melody)
    right = matches.any(1)
    if not right.any():
        return 0.0
    precision, recall = right.sum() / (right | ~passage.excuses(melody)).sum(), matches.any(0).mean()
    return float(2 * precision * recall / (precision + recall))


def weights(results: Sequence[Result]) -> np.ndarray:
    """Each tune counts once, however many passages it has."""
    count = Counter(result.passage.tune for result in results)
    return np.array([1 / count[result.passage.tune] for result in results])


def summary(results: Sequence[Result]) -> tuple[float, float]:
    """The mean F1, and the share that is lost."""
    f1, weight = np.array([result.f1 for result in results]), weights(results)
    return np.average(f1, weights=weight), np.average(f1 < LOST, weights=weight)


def by_kind(results: Sequence[Result]) -> dict[str, str]:
    kinds = {kind: [result for result in results if result.passage.kind == kind] for kind in KINDS}
    return {kind: "{:.3f}, {:.1%}".format(*summary(its)) for kind, its in (kinds | {"all": results}).items()}


def measure(split: str, methods: Sequence[str]) -> dict[str, list[Result]]:
    results: dict[str, list[Result]] = {method: [] for method in methods}
    for score, its in files_with([passage for passage in passages() if passage.split == split]):
        for method in methods:
            analysis = analyze(score, method=method)
            melody = score.notes[analysis.note_roles == Role.MELODY]
            results[method] += [Result(one, passage_f1(one, melody), analysis.confidence) for one in its]
    return results


def least_sure_fifth(results: Sequence[Result]) -> float:
    """The share of the lost tunes that lie in the fifth of the passages with the lowest confidence."""
    order = np.argsort([result.confidence for result in results], kind="stable")
    lost = (weights(results) * [result.f1 < LOST for result in results])[order]
    return float(lost[: round(len(lost) / 5)].sum() / lost.sum())


def calibration(results: Sequence[Result]) -> list[dict[str, str]]:
    confidence, f1 = np.array([(result.confidence, result.f1) for result in results]).T
    weight, rows = weights(results), []
    for low, high in pairwise(_CONFIDENCE_BANDS):
        if (inside := (confidence >= low) & (confidence < high)).any():
            means = [
                np.average(column[inside], weights=weight[inside]) for column in (confidence, f1, f1 < LOST)
            ]
            row = {"Confidence": f"{low:g}–{high:g}", "Tunes": f"{weight[inside].sum() / weight.sum():.0%}"}
            rows.append(
                row
                | {"Mean confidence": f"{means[0]:.2f}", "F1": f"{means[1]:.2f}", "Lost": f"{means[2]:.0%}"}
            )
    return rows


def interval(results: Sequence[Result]) -> np.ndarray:
    """The middle 95% of the mean F1, and of the share lost, when songs are drawn with replacement."""
    song = np.unique([result.passage.group for result in results], return_inverse=True)[1]
    f1, weight = np.array([result.f1 for result in results]), weights(results)
    sums = np.array([np.bincount(song, weight * column) for column in (f1, f1 < LOST, 1)])
    drawn = sums[:, np.random.default_rng(0).integers(song.max() + 1, size=(2000, song.max() + 1))].sum(2)
    return np.percentile(drawn[:2] / drawn[2], [2.5, 97.5], axis=1).T


def coverage() -> list[dict[str, str]]:
    """Of files in which something always leads, those whose melody sounds in half of the bars with notes."""
    rows = []
    for kind in ("piano", "classics", "hymns"):
        shares, no_tune = [], []
        for path, score in unlabelled(kind):
            if score.notes.pitched.any():
                analysis = analyze(score)
                melody, notes = analysis.note_roles == Role.MELODY, score.notes
                time = [
                    sounding_time(some, analysis.score.bars, len(score.parts))
                    for some in (notes[melody], notes)
                ]
                shares.append((time[0].any(1).sum() / time[1].any(1).sum(), split_of(path) == "test"))
                no_tune.append(not analysis.has_tune)
        share, unseen = np.array(shares).T
        row = {
            "Unlabelled": kind,
            "Files": str(len(share)),
            "Melody in half of the bars": f"{np.mean(share >= 0.5):.1%}",
        }
        rows.append(
            row
            | {
                "Of those never trained on": f"{np.mean(share[unseen > 0] >= 0.5):.1%}",
                "Called no tune": f"{np.mean(no_tune):.1%}",
            }
        )
    return rows


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    split = parser.parse_args(arguments).split
    results = measure(split, METHODS)
    print_markdown([{"Method": method} | by_kind(its) for method, its in results.items()])
    print("95% intervals of the default's F1 and lost share:", *interval(results["default"]).round(3))
    print(f"Lost tunes in the least confident fifth: {least_sure_fifth(results['default']):.0%}\n")
    print_markdown(calibration(results["default"]))
    print_markdown(coverage())


if __name__ == "__main__":
    main()
