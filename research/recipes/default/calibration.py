"""Makes the model's probabilities and its confidence mean what they say, on the validation splits."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from melodicity.methods import Model
from melodicity.methods.default.inference import MELODY_COLUMN, softmax_by_moment
from melodicity.methods.default.method import Default
from melodicity.score import Role, labelled
from research.benchmarks.confidence import without_tune
from research.benchmarks.known_tunes import Result, passage_f1, weights
from research.benchmarks.tasks import TASKS
from research.corpora.tunes import files_with, passages

UNCALIBRATED = {"note_scale": 1.0, "part_calibration": [1.0, 0.0]}
_NOTE_TASKS = ("mozart", "main-line", "chorales")
"""Those whose labels leave no interlude out."""
_BACKING_WEIGHT = 0.1
"""Backing tracks for each song, in a collection."""
_SCALES = np.linspace(0.5, 1.3, 17)
_LEAST_PART_LOGIT = -8
"""Parts under it are never in question, and would swamp the fit."""


def calibrated(model: Model) -> Model:
    method = Default(model)
    scales = {"note_scale": _note_scale(method), "part_calibration": _part_calibration(method)}
    model = replace(model, settings=model.settings | scales)
    return replace(model, settings=model.settings | {"confidence": _confidence(Default(model))})


def _note_scale(method: Default) -> float:
    """The temperature that gives the labels the highest likelihood."""
    loss = np.zeros(len(_SCALES))
    for name in _NOTE_TASKS:
        pieces = list(TASKS[name].pieces("valid"))
        for piece in pieces:
            reading = method.read(piece.score.blind())
            known, truth = (test(labelled.MELODY)[reading.rows] for test in (piece.is_known, piece.is_in))
            for index, scale in enumerate(_SCALES):
                chance = softmax_by_moment(
                    scale * reading.logits.notes[:, MELODY_COLUMN], reading.logits.moment
                )
                loss[index] -= np.log(np.where(truth, chance, 1 - chance)[known] + 1e-6).mean() / len(pieces)
    return round(float(_SCALES[loss.argmin()]), 2)


def _part_calibration(method: Default) -> list[float]:
    """Every labelled song has a tune, and a real collection also has backing tracks, so some are mixed in."""
    logits, truth, weight = [], [], []
    for song in TASKS["lakh"].pieces("valid"):
        for score, its_weight in ((song.score, 1), (without_tune(song), _BACKING_WEIGHT)):
            if score.notes.pitched.any():
                main = method.read(score.blind()).logits.main
                for part in np.flatnonzero(main > _LEAST_PART_LOGIT):
                    logits.append([main[part]])
                    truth.append(part in song.main_parts)
                    weight.append(its_weight)
    fitted = LogisticRegression(C=1e4).fit(logits, truth, weight)
    return [round(float(fitted.coef_[0, 0]), 3), round(float(fitted.intercept_[0]), 3)]


def _confidence(method: Default) -> dict[str, float]:
    """A logistic regression of each known tune's F1 on its file's signs, with default settings."""
    results, rows = [], []
    for score, its in files_with([passage for passage in passages() if passage.split == "valid"]):
        prediction, signs = method.decide(method.read(score))
        melody = score.notes[prediction.roles == Role.MELODY]
        results += [Result(passage, passage_f1(passage, melody), None) for passage in its]
        rows += [list(signs.values())] * len(its)
    f1, weight = np.array([result.f1 for result in results]), weights(results)
    # A target between 0 and 1 is a yes and a no, weighted.
    fitted = LogisticRegression().fit(
        rows * 2, np.repeat([1, 0], len(f1)), np.append(weight * f1, weight * (1 - f1))
    )
    found = dict(zip(signs, fitted.coef_[0].round(3).tolist(), strict=True))
    return found | {"constant": round(found["constant"] + float(fitted.intercept_[0]), 3)}
