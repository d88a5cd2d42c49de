"""The default method: a network gives each note its chances, and one line is chosen from them."""

from dataclasses import replace
from typing import Any

import numpy as np

from melodicity.methods import get_method
from melodicity.methods.base import Explanation, Prediction
from melodicity.methods.default.features.layout import usual_pace
from melodicity.methods.default.hints import hints
from melodicity.methods.default.inputs import readable_rows
from melodicity.methods.default.line import line_led_by
from melodicity.methods.default.network import Network, Reading, sigmoid, softmax
from melodicity.methods.default.roles import grace_note_hosts, roles_around
from melodicity.methods.model_file import Model, shipped_model
from melodicity.score import Role, Score
from melodicity.score.lines import chord_ids


class Default:
    name = "default"

    def __init__(self, model: Model) -> None:
        self._model = model
        self.network = Network(model)
        self._note_scale = float(model.settings["note_scale"])
        self._part_scale, self._part_offset = map(float, model.settings["part_calibration"])

    def __reduce__(self) -> tuple[Any, ...]:
        """ONNX sessions cannot be pickled, and the shipped weights need not be."""
        is_shipped = self._model is shipped_model(self.name)
        return (get_method, (self.name,)) if is_shipped else (Default, (self._model,))

    def predict(self, score: Score) -> Prediction:
        if not len(readable_rows(score)):
            score = replace(score, notes=replace(score.notes, duration=np.full(len(score.notes), 0.25)))
        rows = readable_rows(score)
        return self.decide(score, rows, self.network.read(score, rows))

    def decide(self, score: Score, rows: np.ndarray, reading: Reading) -> Prediction:
        """From the network's reading of `rows`, and the hints in the score, to an answer."""
        notes, pace = score.notes[rows], usual_pace(score, rows)
        moment = chord_ids(notes.onset * pace)
        size = np.bincount(notes.part, minlength=len(score.parts))
        given = hints(score).total * (size > 0)
        # Hints say which part, not how much melody there is: words under every voice favour none.
        hint = given - (given.sum() - given) / max((size > 0).sum() - 1, 1)
        hint *= (size > 0).sum() > 1
        part_chance = sigmoid(self._part_scale * reading.main + self._part_offset + hint) * (size > 0)
        main = int(part_chance.argmax())
        logits = reading.roles * np.float32(self._note_scale)
        # A hint for the singer is none against the piano, which may have the tune while the singer rests.
        logits[:, 0] += np.maximum(hint, np.minimum(given, 0))[notes.part] / 2
        chances = softmax(logits)
        line = line_led_by(main, notes, moment, chances[:, 0], pace=pace, played=not score.engraved)

        roles = np.full(len(score.notes), Role.DRUMS, np.int8)
        probability = np.zeros(len(score.notes))
        roles[rows], probability[rows] = roles_around(notes, moment, chances, line), chances[:, 0]
        graces, hosts = grace_note_hosts(score, rows)
        roles[graces], probability[graces] = roles[rows[hosts]], probability[rows[hosts]]
        return Prediction(roles, probability, part_chance)

    def explain(self, score: Score, prediction: Prediction, part: int) -> Explanation:
        from melodicity.methods.default.reasons import reasons

        return Explanation(reasons(self, score, prediction, part))


def build(model: Model) -> Default:
    return Default(model)
