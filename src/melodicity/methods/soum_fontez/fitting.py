"""Training both models of Soum-Fontez et al. (2021), section 3.1: the network and the forest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from melodicity.errors import InputError, require
from melodicity.methods import Model
from melodicity.methods.folds import grouped_folds, groups_of
from melodicity.methods.soum_fontez.features import FEATURES, STATISTIC_COLUMNS, bar_features, is_sounding
from melodicity.methods.soum_fontez.model import Network
from melodicity.score.labelled import MELODIC, MELODY, LabelledScore, bar_labels

MAX_EPOCHS = 200
TREES = 200
_HELD_OUT_FOLDS = 5
"""One piece in this many is held out of training, to decide when to stop."""
_PURPOSE = "training the Soum-Fontez model"
_ALL = np.arange(len(FEATURES))


@dataclass(frozen=True, eq=False)
class Examples:
    """One row per labelled, sounding part-bar."""

    features: np.ndarray
    is_melody: np.ndarray
    piece: np.ndarray
    """The index of the piece that the row comes from."""
    groups: list[str]
    """Each piece's group."""


def examples_of(pieces: Sequence[LabelledScore]) -> Examples:
    """Any melodic role is a yes, as the paper's melody is a layer; a label of just "not melody" is a no."""
    features, answers = [], []
    for piece in pieces:
        values = bar_features(piece.score)
        layer, line = bar_labels(piece, MELODIC), bar_labels(piece, MELODY)
        known = (layer.known | line.known) & is_sounding(values)
        features.append(values[known])
        answers.append(layer.positive[known])
    of_piece = np.repeat(np.arange(len(pieces)), [len(rows) for rows in answers])
    return Examples(np.concatenate(features), np.concatenate(answers), of_piece, groups_of(pieces))


def fit(
    pieces: Sequence[LabelledScore],
    *,
    seed: int = 0,
    progress: Callable[[int, int | None], None] | None = None,
) -> Model:
    """The network on all 137 features."""
    return fit_examples(examples_of(pieces), seed=seed, progress=progress)


def fit_examples(
    examples: Examples,
    *,
    max_epochs: int = MAX_EPOCHS,
    seed: int = 0,
    progress: Callable[[int, int | None], None] | None = None,
) -> Model:
    if examples.is_melody.all() or not examples.is_melody.any():
        raise InputError(
            "the Soum-Fontez model needs some bars labelled as melody and some as something else"
        )
    everything = np.arange(len(examples.piece))
    (network,) = fit_networks(examples, [everything], max_epochs=max_epochs, seed=seed, progress=progress)
    return network.to_model()


def fit_networks(
    examples: Examples,
    training_sets: Sequence[np.ndarray],
    *,
    columns: np.ndarray = _ALL,
    max_epochs: int = MAX_EPOCHS,
    seed: int = 0,
    progress: Callable[[int, int | None], None] | None = None,
) -> list[Network]:
    """One network for each set of rows, which sees only these `columns` of the features."""
    require("torch", extra="train", purpose=_PURPOSE)
    from melodicity.methods.soum_fontez.network import Task, train_networks

    tasks = [Task(*_hold_out(examples, rows, seed + index)) for index, rows in enumerate(training_sets)]
    return train_networks(
        np.ascontiguousarray(examples.features[:, columns]),
        examples.is_melody,
        tasks,
        standardize=np.isin(columns, _ALL[STATISTIC_COLUMNS]),
        max_epochs=max_epochs,
        seed=seed,
        progress=progress,
    )


def fit_forest(features: np.ndarray, is_melody: np.ndarray, *, seed: int = 0) -> Any:
    """A scikit-learn forest, with the classes weighted to count alike. Trees need no normalisation."""
    ensemble = require("sklearn.ensemble", extra="train", purpose=_PURPOSE)
    forest = ensemble.RandomForestClassifier(TREES, class_weight="balanced", random_state=seed)
    return forest.fit(features, is_melody)


def _hold_out(examples: Examples, rows: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows to learn from and rows to stop on: whole pieces, or the end of the only piece."""
    pieces = np.unique(examples.piece[rows])
    groups = [examples.groups[piece] for piece in pieces]
    if len(set(groups)) == 1:
        held = np.arange(len(rows)) >= len(rows) - max(len(rows) // _HELD_OUT_FOLDS, 1)
    else:
        folds = grouped_folds(groups, min(_HELD_OUT_FOLDS, len(set(groups))), seed=seed)
        held = np.isin(examples.piece[rows], pieces[min((fold.test for fold in folds), key=len)])
    # A few pieces may hold all the examples of one answer, and then none can be spared.
    return rows if len(np.unique(examples.is_melody[rows[~held]])) < 2 else rows[~held], rows[held]
