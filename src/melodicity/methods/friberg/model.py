"""Friberg and Ahlbäck (2009): the part with the highest regression value on twelve features is the melody."""

from dataclasses import dataclass

import numpy as np

from melodicity.methods.base import Explanation, Prediction
from melodicity.methods.friberg.features import FEATURES, TRANSFORMED, PartFeatures, part_features, transform
from melodicity.methods.model_file import Model
from melodicity.score import Role, Score
from melodicity.score.lines import Timing
from melodicity.theory.doubling import doubling_parts
from melodicity.theory.phrases import TopLines

_BASS_RANGE = 3  # semitones above the lowest part's mean pitch within which another is a bass too
_HIGHEST_BASS = 60
_MOSTLY = 0.5


@dataclass(frozen=True, eq=False)
class Friberg:
    centre: np.ndarray
    """(5,) the melodies' mean of each transformed feature; `width` is their standard deviation."""
    width: np.ndarray
    coefficients: np.ndarray
    """(12,) of the regression, whose intercept decides nothing."""
    sharpness: float
    """Scales the regression values so that their softmax is calibrated."""
    timing: Timing | None = None
    """What made a chord when the model was fitted."""
    name = "friberg"

    def terms(self, features: PartFeatures) -> np.ndarray:
        """(parts, 12) what each feature adds to each part's regression value."""
        return transform(features.values, self.centre, self.width) * self.coefficients

    def probability(self, features: PartFeatures) -> np.ndarray:
        """(parts,) the chance that each part is the main melody."""
        value = np.where(features.candidates, self.sharpness * self.terms(features).sum(1), -np.inf)
        odds = np.exp(value - value.max())
        return odds / odds.sum()

    def predict(self, score: Score) -> Prediction:
        lines = TopLines.of(score, self.timing)
        features = part_features(score, lines)
        chance = self.probability(features)
        roles = _part_roles(lines, features, int(chance.argmax()))
        part, pitched = score.notes.part, score.notes.pitched
        return Prediction(
            np.where(pitched, roles[part], Role.DRUMS).astype(np.int8), chance[part] * pitched, chance
        )

    def explain(self, score: Score, prediction: Prediction, part: int) -> Explanation:
        """Each feature's share in the part's lead over the runner-up; the shares' sizes add up to 1."""
        features = part_features(score, TopLines.of(score, self.timing))
        others = np.arange(len(score.parts)) != part
        rivals = np.flatnonzero(features.candidates & others)
        if not len(rivals):
            but = " but for the lowest, which is never taken" if (features.pitched & others).any() else ""
            return Explanation(f"It is the only pitched part{but}.")
        rival = rivals[prediction.part_probability[rivals].argmax()]
        terms = self.terms(features)
        lead, name = terms[part] - terms[rival], score.part_names[rival]
        if lead.max() <= 0:
            return Explanation(f"No feature tells it from {name}.")
        words, share = list(FEATURES.values()), lead / np.abs(lead).sum()
        shares = {words[index]: float(share[index]) for index in np.argsort(-share, kind="stable")}
        reasons = [word for word in shares if shares[word] > 0][:2]
        return Explanation(f"It leads the runner-up, {name}, above all in {' and '.join(reasons)}.", shares)


def _part_roles(lines: TopLines, features: PartFeatures, main_part: int) -> np.ndarray:
    pitch, noise = features["f0_mean"], features["timbre"] < _MOSTLY / 2
    lowest = pitch.min(where=features.pitched & ~noise, initial=np.inf)
    low = (pitch <= min(lowest + _BASS_RANGE, _HIGHEST_BASS)) & (features["chord_percent"] < _MOSTLY)
    roles = np.select(
        [noise, doubling_parts(lines, main_part, len(pitch)), low],
        [Role.EFFECT, Role.DOUBLING, Role.BASS],
        Role.ACCOMPANIMENT,
    )
    roles[main_part] = Role.MELODY
    return roles


def build(model: Model) -> Friberg:
    sizes = {"centre": TRANSFORMED.sum(), "width": TRANSFORMED.sum(), "coefficients": len(FEATURES)}
    centre, width, coefficients = (
        model.arrays[key].astype(float).reshape(size) for key, size in sizes.items()
    )
    sharpness = float(model.arrays["sharpness"].item())
    if not np.isfinite([*centre, *width, *coefficients, sharpness]).all() or min(*width, sharpness) <= 0:
        raise ValueError("the model holds impossible numbers")
    timing: Timing | None = None if model.settings.get("written_chords") else "heard"
    return Friberg(centre, width, coefficients, sharpness, timing)
