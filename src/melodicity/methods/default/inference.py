"""Runs the trained network with ONNX Runtime."""

from typing import NamedTuple

import numpy as np
import onnxruntime

from melodicity.methods.default.features.chords import Figures
from melodicity.methods.default.features.columns import Columns
from melodicity.methods.default.features.layout import Layout, lay_out
from melodicity.methods.default.inputs import (
    InputNames,
    ensemble_inputs,
    named_columns,
    polyphonic_passages,
    voice_inputs,
)
from melodicity.methods.default.preparation import prepared
from melodicity.methods.model_file import Model
from melodicity.score import Score

SECTION = 16_000
"""Longer pieces are read in sections of at most this many notes, which keeps memory flat."""

MELODY_COLUMN, OTHER_ROLE_COLUMNS, INTERLUDE_COLUMN = 0, slice(1, 4), 4
"""The columns of a note's logits. The other roles are doubling, countermelody and accompaniment."""
_LARGEST_LOGIT = 40


class Logits(NamedTuple):
    notes: np.ndarray
    """(rows, 5)."""
    moment: np.ndarray
    """(rows,) shared by notes that start together, and rising with time."""
    main: np.ndarray
    """(parts,) of being the main part."""


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT))
    return odds / (odds @ np.ones(odds.shape[1], odds.dtype))[:, None]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -_LARGEST_LOGIT, _LARGEST_LOGIT)))


def softmax_by_moment(logits: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """Notes that start together compete with each other, and with "none of them", whose logit is 0."""
    odds = np.exp(logits.astype(float).clip(-_LARGEST_LOGIT, _LARGEST_LOGIT))
    return odds / (1 + np.bincount(moment, odds)[moment])


class Network:
    """The two graphs of a model, and how a score is put to them."""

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
        self.input_names = self._input_names(model)
        for table in (*self._ensemble.get_inputs(), *self._voices.get_inputs()):
            if table.name in self.input_names and table.shape[1] != len(self.input_names[table.name]):
                raise ValueError("the network does not read the inputs that the model names")
        self._voice_tables = [table.name for table in self._voices.get_inputs()]

    def prepare(self, score: Score) -> tuple[Score, np.ndarray]:
        """The score as the network is to see it, and the rows that it reads."""
        return prepared(score)

    def read(self, score: Score, rows: np.ndarray) -> Logits:
        """`rows` are the notes to read, in order of time."""
        sections = [self._section(score, some) for some in np.array_split(rows, -(-len(rows) // SECTION))]
        first_moments = np.cumsum([0, *(section.moment.max() + 1 for section in sections[:-1])])
        chance = np.mean([sigmoid(section.main) for section in sections], axis=0).clip(1e-15, 1 - 1e-15)
        return Logits(
            np.concatenate([section.notes for section in sections]),
            np.concatenate([one.moment + first for one, first in zip(sections, first_moments, strict=True)]),
            np.log(chance / (1 - chance)),
        )

    def chances(self, logits: np.ndarray, moment: np.ndarray) -> np.ndarray:
        """(rows, 4) of melody, doubling, countermelody and accompaniment."""
        melody = softmax_by_moment(logits[:, MELODY_COLUMN], moment)[:, None]
        return np.hstack([melody, (1 - melody) * softmax(logits[:, OTHER_ROLE_COLUMNS])])

    def interlude_logits(self, logits: np.ndarray) -> np.ndarray | None:
        """(rows,) of being an interlude, should the note be melody."""
        return logits[:, INTERLUDE_COLUMN]

    def _input_names(self, model: Model) -> InputNames:
        return model.settings["inputs"]

    def _lay_out(self, score: Score, rows: np.ndarray) -> Layout:
        return lay_out(score, rows)

    def _columns(self, layout: Layout, figures: Figures) -> dict[str, Columns]:
        return named_columns(layout, figures)

    def _for_voices(self, layout: Layout, logits: np.ndarray) -> np.ndarray:
        return polyphonic_passages(layout, softmax_by_moment(logits[:, MELODY_COLUMN], layout.moment))

    def _section(self, score: Score, rows: np.ndarray) -> Logits:
        layout = self._lay_out(score, rows)
        figures = Figures(layout)
        inputs = ensemble_inputs(layout, figures, self._columns(layout, figures), self.input_names)
        logits, state, main = self._ensemble.run(None, inputs)
        if len(chosen := np.flatnonzero(self._for_voices(layout, logits))):
            tables = inputs["notes"][chosen], state[chosen], *voice_inputs(layout, chosen, self.input_names)
            logits[chosen] = self._voices.run(None, dict(zip(self._voice_tables, tables, strict=True)))[0]
        of_part = np.full(len(score.parts), -np.inf)
        of_part[layout.parts] = main
        in_time = np.argsort(layout.rows)
        return Logits(logits[in_time], layout.moment[in_time], of_part)
