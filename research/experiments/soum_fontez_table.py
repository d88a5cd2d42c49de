"""Table 2 of Soum-Fontez et al.: both models on seven feature sets, leaving one piece out at a time."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from melodicity.evaluation.metrics import Counts, accuracy
from melodicity.methods.soum_fontez.features import (
    FEATURES,
    STATISTIC_COLUMNS,
    TEXTURE_COLUMNS,
    VOICE_COLUMNS,
)
from melodicity.methods.soum_fontez.fitting import MAX_EPOCHS, Examples, fit_forest, fit_networks
from research.checkpoints import Arrays, checkpointed

_COLUMNS = {"Voice name": VOICE_COLUMNS, "Statistics": STATISTIC_COLUMNS, "Texture": TEXTURE_COLUMNS}
FEATURE_SETS = (
    "Statistics",
    "Texture",
    "Statistics + Texture",
    "Voice name",
    "Voice name + Texture",
    "Voice name + Statistics",
    "Voice name + Statistics + Texture",
)


def table_2(examples: Examples) -> Iterator[dict[str, str]]:
    """Rows of accuracies over all part-bars, and over the difficult ones where "first violin" is wrong."""
    examples = replace(examples, groups=[str(piece) for piece in range(len(examples.groups))])
    first_violin = examples.features[:, 0] == 1
    difficult = first_violin != examples.is_melody

    def cells(model: str, answer: np.ndarray) -> dict[str, str]:
        return {
            f"{model}, all": _accuracy(examples, answer, np.ones_like(difficult)),
            f"{model}, difficult": _accuracy(examples, answer, difficult),
        }

    for name, answer in {"Majority": np.zeros_like(difficult), "First violin": first_violin}.items():
        yield {"Features": name, **cells("Forest", answer), **cells("Network", answer)}
    for name in FEATURE_SETS:
        columns = np.concatenate([np.arange(len(FEATURES))[_COLUMNS[part]] for part in name.split(" + ")])
        print(f"{name}…", file=sys.stderr, flush=True)
        forest = _forest_answers(examples, columns)
        network = _network_answers(examples, columns)
        yield {"Features": name, **cells("Forest", forest), **cells("Network", network)}


def _accuracy(examples: Examples, answer: np.ndarray, where: np.ndarray) -> str:
    pieces = [where & held_out for held_out in _held_out(examples)]
    found = accuracy(Counts.of(examples.is_melody[rows], answer[rows]) for rows in pieces)
    return f"{100 * found.value:.1f} ({100 * found.low:.0f}–{100 * found.high:.0f})"


def _held_out(examples: Examples) -> np.ndarray:
    """(pieces, rows) masks."""
    return examples.piece == np.unique(examples.piece)[:, None]


def _forest_answers(examples: Examples, columns: np.ndarray) -> np.ndarray:
    features, is_melody = examples.features[:, columns], examples.is_melody

    def run(test: np.ndarray) -> Arrays:
        return {"answer": fit_forest(features[~test], is_melody[~test]).predict(features[test])}

    answer = np.zeros_like(is_melody)
    for test in _held_out(examples):
        answer[test] = checkpointed("forest", partial(run, test), features, is_melody, test)["answer"]
    return answer


def _network_answers(examples: Examples, columns: np.ndarray) -> np.ndarray:
    features, tests = examples.features[:, columns], _held_out(examples)

    def run() -> Arrays:
        networks = fit_networks(examples, [np.flatnonzero(~test) for test in tests], columns=columns)
        answer = np.zeros_like(examples.is_melody)
        for network, test in zip(networks, tests, strict=True):
            answer[test] = network.logits(features[test]) > 0
        return {"answer": answer}

    return checkpointed(f"networks-{MAX_EPOCHS}", run, features, examples.is_melody, tests)["answer"]
