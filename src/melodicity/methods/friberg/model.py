"""Friberg and Ahlbäck (2009): the part with the highest regression value on twelve features is the melody."""

from dataclasses import dataclass

import numpy as np

from melodicity.methods.base import Explanation, Prediction
from melodicity.methods.checks import checked_array
from melodicity.methods.friberg.features import FEATURES, TRANSFORMED, PartFeatures, part_features, transform
from melodicity.methods.model_file import Model
from melodicity.score import Role, Score
from melodicity.score.lines import Timing
from melodicity.theory.doubling import doubling_parts
from melodicity.theory.phrases import TopLines

_BASS_RANGE = 3  # semitones above the lowest part's mean pitch within which another is a bass too
_HIGHEST_BASS = 60  # middle C, as a part's mean pitch
_CHORDAL = 0.5  # the share of chords from which a low part is no bass line
_NOISY = 0.25  # a mean timbre below this is mostly sound effects
_LEAST_SCALE = 1e-6  # for what is divided by, or multiplies an infinity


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
    pitch, noise = features["f0_mean"], features["timbre"] < _NOISY
    lowest = pitch.min(where=features.pitched & ~noise, initial=np.inf)
    low = (pitch <= min(lowest + _BASS_RANGE, _HIGHEST_BASS)) & (features["chord_percent"] < _CHORDAL)
    roles = np.select(
        [noise, doubling_parts(lines, main_part, len(pitch)), low],
        [Role.EFFECT, Role.DOUBLING, Role.BASS],
        Role.ACCOMPANIMENT,
    )
    roles[main_part] = Role.MELODY
    return roles


def build(model: Model) -> Friberg:
    """Raises ValueError if the model is damaged."""
    centre, width = (checked_array(model, name, (int(TRANSFORMED.sum()),)) for name in ("centre", "width"))
    coefficients = checked_array(model, "coefficients", (len(FEATURES),))
    sharpness = float(checked_array(model, "sharpness", ()))
    if min(*width, sharpness) < _LEAST_SCALE:
        raise ValueError("the widths and the sharpness must be above 0")
    # A model without this setting was fitted on chords as heard, in notation too.
    timing: Timing | None = None if "written_chords" in model.settings else "heard"
    return Friberg(centre, width, coefficients, sharpness, timing)
