"""From a score, through the network and the decoder, to a prediction."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from melodicity.methods import get_method
from melodicity.methods.base import Explanation, Prediction
from melodicity.methods.default import confidence
from melodicity.methods.default.features.layout import readable_rows, usual_pace
from melodicity.methods.default.hints import hints
from melodicity.methods.default.inference import MELODY_COLUMN, Logits, Network, sigmoid
from melodicity.methods.default.inputs import sample_score
from melodicity.methods.default.interludes import interludes
from melodicity.methods.default.line import Timeline, decode_line
from melodicity.methods.default.main_part import agreeing_with_line, has_tune
from melodicity.methods.default.roles import note_sources, roles_around
from melodicity.methods.default.version_1 import Version1Network
from melodicity.methods.model_file import Model, shipped_model
from melodicity.score import Role, Score

_GRACE_LENGTH = 0.25
"""Quarter notes that are given to each note of a score in which no note has a length."""


@dataclass(frozen=True, eq=False)
class Reading:
    """What the network makes of a score."""

    score: Score
    seen: Score
    """The same notes as the network saw them, with each instrument in one part."""
    rows: np.ndarray
    logits: Logits


class Default:
    name = "default"

    def __init__(self, model: Model) -> None:
        self._model = model
        self.network = Version1Network(model) if model.version == 1 else Network(model)
        self._note_scale = float(model.settings["note_scale"])
        self._part_scale, self._part_offset = map(float, model.settings["part_calibration"])
        self._confidence = {
            name: float(weight) for name, weight in model.settings.get("confidence", {}).items()
        }
        if model is not shipped_model(self.name):
            self.decide(self.read(sample_score()))  # a damaged model fails here, where its file can be named

    def __reduce__(self) -> tuple[Any, ...]:
        """ONNX sessions cannot be pickled, and the shipped weights need not be."""
        is_shipped = self._model is shipped_model(self.name)
        return (get_method, (self.name,)) if is_shipped else (Default, (self._model,))

    def predict(self, score: Score) -> Prediction:
        return self.decide(self.read(score))[0]

    def read(self, score: Score) -> Reading:
        if not len(readable_rows(score)):
            lengths = np.full(len(score.notes), _GRACE_LENGTH)
            score = replace(score, notes=replace(score.notes, duration=lengths))
        seen, rows = self.network.prepare(score)
        logits = self.network.read(seen, rows)
        if not np.isfinite(logits.notes).all() or np.isnan(logits.main).any():
            raise ValueError("the network gives no numbers")
        return Reading(score, seen, rows, logits)

    def decide(self, reading: Reading) -> tuple[Prediction, dict[str, float]]:
        """The answer, from the network's reading and the score's hints; and the signs of its quality."""
        score, rows, moment = reading.seen, reading.rows, reading.logits.moment
        notes = score.notes[rows]
        timeline = Timeline(notes, moment, usual_pace(score, rows), is_played=not score.engraved)
        sounds = np.bincount(notes.part, minlength=len(score.parts)) > 0
        hinted = hints(score).total * sounds
        logits, part_chance = self._with_hints(reading.logits, notes.part, hinted, sounds)
        chances = self.network.chances(logits, moment)
        melody, interlude_logits = chances[:, MELODY_COLUMN], self.network.interlude_logits(logits)

        is_tuneful = interlude_logits is None or has_tune(part_chance, melody, interlude_logits)
        line = decode_line(timeline, melody, part_chance, has_tune=is_tuneful)
        is_interlude = np.zeros(len(rows), bool)
        if not is_tuneful:
            is_interlude[line] = True
        elif interlude_logits is not None:
            is_interlude[line] = interludes(timeline, line, melody, interlude_logits, hinted)

        source = note_sources(score, rows)
        is_read = source >= 0
        roles = roles_around(notes, moment, chances, line)[source]
        roles[~is_read] = Role.EFFECT
        roles[~score.notes.pitched] = Role.DRUMS
        interlude = is_interlude[source] & is_read
        tune = (roles == Role.MELODY) & ~interlude & (score.notes.duration > 0)
        signs, expected_f1 = confidence.signs(timeline, melody, line), None
        if self._confidence:
            # Without a tune, the melody is right only as far as there is one after all.
            expected_f1 = confidence.expected_f1(signs, self._confidence)
            expected_f1 *= 1 if is_tuneful else float(part_chance.sum())
        prediction = Prediction(
            roles,
            np.where(is_read, melody.astype(float)[source], 0),
            agreeing_with_line(part_chance, reading.score.notes, score.notes.part, tune),
            None if interlude_logits is None else interlude,
            expected_f1,
        )
        return prediction, signs

    def _with_hints(
        self, logits: Logits, part: np.ndarray, hinted: np.ndarray, sounds: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Calibrated, and moved by the (parts,) logits `hinted`: the notes' logits and the parts' chances."""
        # Hints say which part, not how much melody there is: words under every voice favour none.
        hint = (hinted - (hinted.sum() - hinted) / max(sounds.sum() - 1, 1)) * (sounds.sum() > 1)
        of_notes = logits.notes * np.float32(self._note_scale)
        # A hint for the singer is none against the piano, which may have the tune while the singer rests.
        of_notes[:, MELODY_COLUMN] += np.maximum(hint, np.minimum(hinted, 0))[part] / 2
        return of_notes, sigmoid(self._part_scale * logits.main + self._part_offset + hint) * sounds

    def explain(self, score: Score, prediction: Prediction, part: int) -> Explanation:
        from melodicity.methods.default.reasons import reasons

        return Explanation(reasons(self, score, prediction, part))


def build(model: Model) -> Default:
    return Default(model)
