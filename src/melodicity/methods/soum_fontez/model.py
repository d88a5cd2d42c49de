"""The network of Soum-Fontez et al. (2021): melody or accompaniment, for each part in each bar."""

from dataclasses import dataclass

import numpy as np

from melodicity.methods.base import Explanation, Prediction
from melodicity.methods.checks import checked_array
from melodicity.methods.model_file import Model
from melodicity.methods.soum_fontez.features import FEATURES, bar_features, is_sounding
from melodicity.score import Role, Score
from melodicity.theory.textures.staff_chords import starting_bar

NAME = "soum-fontez"
_LAYERS = 3
_FAMILY = np.array(
    [
        "voice name" if name.startswith("voice_") else name.rstrip("_0123456789").replace("_", " ")
        for name in FEATURES
    ]
)
"""A texture's sixteen slots are explained together, and so are the four voice names."""


@dataclass(frozen=True, eq=False)
class Network:
    """Linear layers with ReLU between them. Training folds its normalisations into these."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def logits(self, features: np.ndarray) -> np.ndarray:
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            features = np.maximum(features @ weight + bias, 0)
        return (features @ self.weights[-1] + self.biases[-1])[..., 0]

    def to_model(self) -> Model:
        arrays = {f"weight{layer}": weight for layer, weight in enumerate(self.weights)}
        return Model(NAME, arrays | {f"bias{layer}": bias for layer, bias in enumerate(self.biases)})


@dataclass(frozen=True, eq=False)
class SoumFontez:
    network: Network
    name: str = NAME

    def predict(self, score: Score) -> Prediction:
        """Each note takes the answer of its part in the bar where it starts."""
        notes, features = score.notes, bar_features(score)
        chance = (1 + np.tanh(self.network.logits(features) / 2)) / 2
        if score.has_pitch.sum() == 1:
            chance[:] = 1  # a part on its own accompanies nothing
        weight = ((chance**2 * is_sounding(features)).sum(0) + 1e-9) * score.has_pitch
        probability = chance[starting_bar(score), notes.part] * notes.pitched
        is_melody, in_main_part = probability > 0.5, notes.part == weight.argmax()
        if not is_melody[in_main_part].any():
            is_melody |= in_main_part & notes.pitched
        roles = np.select([is_melody, notes.pitched], [Role.MELODY, Role.ACCOMPANIMENT], Role.DRUMS)
        return Prediction(roles.astype(np.int8), probability, weight / weight.sum())

    def explain(self, score: Score, prediction: Prediction, part: int) -> Explanation:
        """A feature's share is what the part would lose with the other parts' average in its place."""
        features = bar_features(score)
        sounding, is_part = is_sounding(features), np.arange(len(score.parts)) == part
        own, others = features[sounding & is_part], features[sounding & ~is_part]
        if not len(own) or not len(others):
            return Explanation("No other part has a pitched note of any length.")
        logits, average = self.network.logits(own), others.mean(0)
        loss = {
            family: float((logits - self.network.logits(np.where(family == _FAMILY, average, own))).mean())
            for family in dict.fromkeys(_FAMILY.tolist())
        }
        total = sum(map(abs, loss.values())) or 1
        shares = {family: loss[family] / total for family in sorted(loss, key=lambda family: -loss[family])}
        summary = (
            f"The network hears it as melody in {(logits > 0).sum()} of the {len(own)} bars where it plays."
        )
        if reasons := [family for family, share in shares.items() if share > 0][:3]:
            summary += f" Most in its favour: {', '.join(reasons)}."
        return Explanation(summary, shares)


def build(model: Model) -> SoumFontez:
    """Raises ValueError if the model is damaged."""
    weights, biases, inputs = [], [], len(FEATURES)
    for layer in range(_LAYERS):
        outputs = 1 if layer == _LAYERS - 1 else max(np.size(model.arrays.get(f"bias{layer}", 0)), 1)
        weights.append(checked_array(model, f"weight{layer}", (inputs, outputs)))
        biases.append(checked_array(model, f"bias{layer}", (outputs,)))
        inputs = outputs
    return SoumFontez(Network(weights, biases))
