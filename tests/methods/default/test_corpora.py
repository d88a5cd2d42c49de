"""Floors under the shipped model's accuracy, on validation splits, to catch features that drift from it."""

from itertools import islice

import pytest

from melodicity import Role, analyze
from research.benchmarks.known_tunes import Result, passage_f1, summary
from research.benchmarks.tasks import OWN_BARS, TASKS
from research.corpora.tunes import files_with, passages


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("lakh", 0.95),
        ("pop-quantised", 0.89),
        ("pop-played", 0.91),
        ("pop-pedalled", 0.87),
        ("merged-fugues", 0.75),
        ("mozart", 0.96),
        ("chorales", 0.99),
        ("layers", 0.84),
        ("main-line", 0.85),
    ],
)
def test_accuracy_holds(corpora, name, floor):
    task = TASKS[name]
    results = [
        (piece, analyze(piece.score, blind=True, metre=OWN_BARS))
        for piece in islice(task.pieces("valid"), 100)
    ]
    assert min(figure(results).value for figure in task.figures.values()) >= floor


def test_known_tunes_are_found(corpora):
    chosen = [passage for passage in passages() if passage.split == "valid" and passage.kind != "pop"]
    results = []
    for score, its in files_with(chosen):
        melody = score.notes[analyze(score).note_roles == Role.MELODY]
        results += [Result(passage, passage_f1(passage, melody), None) for passage in its]
    f1, lost = summary(results)
    assert f1 > 0.9 and lost < 0.07
