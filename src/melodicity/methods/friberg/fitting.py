"""Fitting Friberg and Ahlbäck's model: the Gaussian transforms, the regression, and its calibration."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from melodicity.errors import InputError
from melodicity.methods import Model
from melodicity.methods.friberg.features import TRANSFORMED, PartFeatures, part_features, transform
from melodicity.score.labelled import MAIN_MELODY, MELODIC, LabelledScore, bar_labels

# These three keep a fit to a handful of pieces sane, and vanish beside a few hundred.
_LEAST_WIDTH = np.array([3, 0.3, 0.3, 50, 50])  # of the Gaussians, in semitones and milliseconds
_RIDGE = 0.5  # the penalty on the squared coefficients, against the summed squared errors of all parts
_USUAL_SHARPNESS = 10.0  # what the calibration is drawn towards


class Example(NamedTuple):
    """One piece."""

    features: PartFeatures
    is_melody: np.ndarray
    """(parts,)"""


def fit(
    pieces: Sequence[LabelledScore],
    *,
    seed: int = 0,
    progress: Callable[[int, int | None], None] | None = None,
) -> Model:
    """Nothing here is random, so `seed` changes nothing."""
    examples = []
    for done, piece in enumerate(pieces, 1):
        examples.append(example(piece))
        if progress:
            progress(done, len(pieces))
    return fit_examples(examples)


def example(piece: LabelledScore) -> Example:
    """Labels on bars or notes make the part that has the tune longest the melody of the labelled bars."""
    score = piece.score
    if piece.main_parts:
        return Example(part_features(score), np.isin(np.arange(len(score.parts)), piece.main_parts))
    for roles in (MAIN_MELODY, MELODIC):
        notes = score.notes
        has_tune = bar_labels(piece, roles).positive
        if not has_tune.any():  # the tune is a few notes out of each bar's chords
            tune = piece.is_in(roles)
            has_tune[score.bars.at(notes.onset[tune]), notes.part[tune]] = True
        if has_tune.any():
            break
    bars = has_tune.sum(0)
    passage = score.select((has_tune.sum(1) > 0)[score.bars.at(score.notes.onset)])
    return Example(part_features(passage), (bars == bars.max(initial=0)) & (bars > 0))


def fit_examples(examples: Sequence[Example]) -> Model:
    usable = [piece for piece in examples if (piece.is_melody & piece.features.candidates).any()]
    if not any((piece.features.candidates & ~piece.is_melody).any() for piece in usable):
        raise InputError(
            "the method 'friberg' learns by comparing parts: it needs a piece with a part labelled as the "
            "melody and one that is not, besides the drums and the lowest part"
        )
    values, is_melody, piece = candidate_rows(usable)
    melodies = values[is_melody][:, TRANSFORMED]
    centre, width = melodies.mean(0), np.maximum(melodies.std(0), _LEAST_WIDTH)
    rows = transform(values, centre, width)
    rows -= rows.mean(0)
    coefficients = np.linalg.solve(rows.T @ rows + _RIDGE * np.eye(rows.shape[1]), rows.T @ is_melody)
    sharpness = np.array(_calibrate(rows @ coefficients, is_melody, piece))
    arrays = {"centre": centre, "width": width, "coefficients": coefficients, "sharpness": sharpness}
    return Model("friberg", arrays, {"pieces": len(usable), "written_chords": True})


def candidate_rows(examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features, label and piece number of every part that may be the melody."""
    rows = [
        (features.values[kept], is_melody[kept], np.full(kept.sum(), number))
        for number, (features, is_melody) in enumerate(examples)
        for kept in [features.candidates]
    ]
    values, is_melody, piece = map(np.concatenate, zip(*rows, strict=True))
    return values, is_melody, piece


def _calibrate(value: np.ndarray, is_melody: np.ndarray, piece: np.ndarray) -> float:
    """The scale at which the softmax within each piece gives the labelled parts the greatest likelihood."""

    def loss(sharpness: float) -> float:
        odds = np.exp(sharpness * (value - value.max()))
        chance = np.bincount(piece, odds * is_melody) / np.bincount(piece, odds)
        return -np.log(chance).sum() + 2 * np.log(sharpness / _USUAL_SHARPNESS) ** 2

    return float(min(np.geomspace(1, 50, 80), key=loss))
