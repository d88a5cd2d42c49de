"""Runs the trained network with ONNX Runtime."""

from typing import NamedTuple

import numpy as np
import onnxruntime

from melodicity.methods.default.features.layout import lay_out
from melodicity.methods.default.inputs import ensemble_inputs, voice_inputs
from melodicity.methods.model_file import Model
from melodicity.score import Score

SECTION = 16_000
"""Longer pieces are read in sections of at most this many notes, which keeps memory flat."""


class Reading(NamedTuple):
    roles: np.ndarray
    """(rows, 4) logits of the network's roles."""
    main: np.ndarray
    """(parts,) logits of being the main part."""


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits.clip(-40, 40))
    return odds / (odds @ np.ones(odds.shape[1], odds.dtype))[:, None]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -40, 40)))


class Network:
    def __init__(self, model: Model) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the matrices are too small to share out
        options.enable_mem_pattern = False  # no two pieces have the same shape
        options.log_severity_level = 4
        try:
            self._ensemble, self._voices = (
                onnxruntime.InferenceSession(model.arrays[name].tobytes(), options, ["CPUExecutionProvider"])
                for name in ("ensemble", "voices")
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ValueError("the network cannot be loaded") from error

    def read(self, score: Score, rows: np.ndarray) -> Reading:
        """`rows` are the notes to read, in order of time."""
        sections = [self._section(score, some) for some in np.array_split(rows, -(-len(rows) // SECTION))]
        chance = np.mean([sigmoid(section.main) for section in sections], axis=0).clip(1e-15, 1 - 1e-15)
        return Reading(np.concatenate([section.roles for section in sections]), np.log(chance / (1 - chance)))

    def _section(self, score: Score, rows: np.ndarray) -> Reading:
        layout = lay_out(score, rows)
        inputs = ensemble_inputs(layout)
        notes = inputs["notes"] = np.ascontiguousarray(inputs["notes"])
        roles, state, main = self._ensemble.run(None, inputs)
        if second_look := voice_inputs(layout, softmax(roles)[:, 0]):
            chosen, inputs = second_look
            roles[chosen] = self._voices.run(None, inputs | {"notes": notes[chosen], "state": state[chosen]})[
                0
            ]
        of_part = np.full(len(score.parts), -np.inf)
        of_part[layout.parts] = main
        return Reading(roles[np.argsort(layout.rows)], of_part)
