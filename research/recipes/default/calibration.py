"""Scales the network's logits so that its probabilities mean what they say on the validation splits."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from melodicity.methods import Model
from melodicity.methods.default.inputs import readable_rows
from melodicity.methods.default.network import Network, softmax
from melodicity.score.labelled import MELODY
from research.benchmarks.confidence import without_tune
from research.benchmarks.tasks import TASKS

_NOTE_TASKS = ("pop-quantised", "pop-played", "mozart", "main-line")
_BACKING_WEIGHT = 0.1
_SCALES = np.linspace(0.4, 1.3, 19)


def calibration(model: Model) -> dict:
    """The model's `settings`."""
    network = Network(model)
    return {"note_scale": _note_scale(network), "part_calibration": _part_calibration(network)}


def _note_scale(network: Network) -> float:
    loss = np.zeros(len(_SCALES))
    for name in _NOTE_TASKS:
        logits, truth = [], []
        for piece in TASKS[name].pieces("valid"):
            rows = readable_rows(piece.score)
            known = piece.is_known(MELODY)[rows]
            logits.append(network.read(piece.score, rows).roles[known])
            truth.append(piece.is_in(MELODY)[rows][known])
        for index, scale in enumerate(_SCALES):
            chance = softmax(scale * np.concatenate(logits))[:, 0]
            loss[index] -= np.log(np.where(np.concatenate(truth), chance, 1 - chance) + 1e-6).mean()
    return round(float(_SCALES[loss.argmin()]), 2)


def _part_calibration(network: Network) -> list[float]:
    """Every labelled song has a tune, and a real collection also has backing tracks, so some are mixed in."""
    logits, truth, weights = [], [], []
    for song in TASKS["lakh"].pieces("valid"):
        for score, weight in ((song.score, 1), (without_tune(song), _BACKING_WEIGHT)):
            if len(rows := readable_rows(score)):
                main = network.read(score, rows).main
                for part in np.flatnonzero(main > -8):
                    logits.append([main[part]])
                    truth.append(part in song.main_parts)
                    weights.append(weight)
    fitted = LogisticRegression(C=1e4).fit(logits, truth, weights)
    return [round(float(fitted.coef_[0, 0]), 3), round(float(fitted.intercept_[0]), 3)]
