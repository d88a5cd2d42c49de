"""A small dilated convolutional network that says, of each onset, how it lies in the metre."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from melodicity.theory.beats.onsets import Onsets, onset_features

WEIGHTS = Path(__file__).with_name("weights.npz")
DILATIONS = (1, 2, 4, 8, 16, 1, 3, 9, 27)
"""Of the residual layers, each of which reads three onsets. Together they see 71 on either side."""
PERIODS = 0.2 * 2 ** (np.arange(22) / 6)
"""The lengths of a beat, in seconds, that the network chooses among."""
BEATS_PER_BAR = (2, 3, 4)
OUTPUTS = {"beat": 1, "downbeat": 1, "compound": 1, "rubato": 1, "period": len(PERIODS), "metre": 3}


class Accents(NamedTuple):
    """One row per onset."""

    time: np.ndarray
    """Seconds."""
    beat: np.ndarray
    """The log-odds that it is on a beat."""
    downbeat: np.ndarray
    """The log-odds that it starts a bar."""
    compound: np.ndarray
    """The log-odds that the beats around it divide in three."""
    rubato: np.ndarray
    """The log-odds that the tempo around it is free."""
    period: np.ndarray
    """(onsets, `PERIODS`) log-probabilities."""
    metre: np.ndarray
    """(onsets, `BEATS_PER_BAR`) log-probabilities."""

    def blend(self, steady: float, free: float) -> float:
        """A setting for this piece, between those that suit a steady tempo and a free one."""
        freedom = float(np.mean(1 + np.tanh(self.rubato / 2)) / 2)
        return steady ** (1 - freedom) * free**freedom


def accents_of(onsets: Onsets) -> Accents:
    outputs = run_network(onset_features(onsets), _shipped_weights())
    *odds, period, metre = np.split(outputs, np.cumsum(list(OUTPUTS.values()))[:-1], axis=1)
    beat, downbeat, compound, rubato = (column[:, 0] for column in odds)
    return Accents(onsets.time, beat, downbeat, compound, rubato, _log_softmax(period), _log_softmax(metre))


def run_network(features: np.ndarray, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """(onsets, outputs) logits, in the order of `OUTPUTS`."""

    def linear(name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    state = linear("input", features)
    for layer, dilation in enumerate(DILATIONS):
        padded = np.zeros((len(state) + 2 * dilation, state.shape[1]), np.float32)
        padded[dilation:-dilation] = state
        three = np.hstack([padded[: -2 * dilation], state, padded[2 * dilation :]])
        state = state + linear(f"mix.{layer}", np.maximum(linear(f"convolve.{layer}", three), 0))
    return linear("output", state)


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    logits = logits - logits.max(1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(1, keepdims=True))


@cache
def _shipped_weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as archive:
        return {name: array.astype(np.float32) for name, array in archive.items()}
