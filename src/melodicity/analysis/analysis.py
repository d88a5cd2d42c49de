"""`analyze`, and the `Analysis` that it returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from melodicity.analysis import display, levels
from melodicity.analysis.layers import layers
from melodicity.errors import UsageError, require
from melodicity.files import StrPath, Table
from melodicity.formats import load
from melodicity.methods import Explanation, Method, Model, Prediction, get_method
from melodicity.score import Role, Score

JSON_VERSION = 1
_ROLE_NAMES = np.array([*map(str, Role), None], object)  # SILENT, being -1, picks the last


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Where the tune is in a score: by note, by bar and by part."""

    score: Score
    method: Method
    prediction: Prediction
    blind: bool = False

    def __repr__(self) -> str:
        if self.main_part is None:
            return "<Analysis: no pitched notes>"
        chance = self.prediction.part_probability[self.main_part]
        return f"<Analysis: melody in {self.score.part_names[self.main_part]!r} ({chance:.0%})>"

    def _repr_html_(self) -> str:
        return display.notebook_html(self)

    @cached_property
    def ranking(self) -> list[int]:
        """Part indices, the likeliest melody first and parts with no pitched note last."""
        return np.lexsort((-self.prediction.part_probability, ~self.score.has_pitch)).tolist()

    @cached_property
    def main_part(self) -> int | None:
        """The index of the part that carries the tune most; None if no note has a pitch."""
        return self.ranking[0] if self.score.notes.pitched.any() else None

    @property
    def note_roles(self) -> np.ndarray:
        """(notes,) `Role` numbers."""
        return self.prediction.roles

    @cached_property
    def interlude(self) -> np.ndarray:
        """(notes,) whether each note is melody outside the principal tune: an intro, a solo or a fill."""
        marked = self.prediction.interlude
        return (self.note_roles == Role.MELODY) & (False if marked is None else marked)

    @cached_property
    def has_tune(self) -> bool:
        """Whether there is a principal tune. A backing track has none, though it may have interludes."""
        return bool(((self.note_roles == Role.MELODY) & ~self.interlude).any())

    @property
    def confidence(self) -> float | None:
        """The expected F1 of the melody, or None for a method that has no calibrated estimate."""
        return self.prediction.confidence

    @cached_property
    def bar_roles(self) -> np.ndarray:
        """(bars, parts) `Role` numbers, or `SILENT`."""
        return levels.bar_roles(self.score, self.note_roles)

    @cached_property
    def part_roles(self) -> np.ndarray:
        """(parts,) `Role` numbers."""
        return levels.part_roles(self.score, self.note_roles, self.main_part)

    @cached_property
    def layers(self) -> list[str]:
        """Each bar's layers, such as `mel (Vln2, Vla) / acc`."""
        return layers(self.score, self.bar_roles)

    @property
    def warnings(self) -> list[str]:
        no_pitch = ["there is no pitched note, so there is no melody"] if self.main_part is None else []
        return [*self.score.warnings, *no_pitch]

    def explain(self) -> Explanation:
        """Why the main part won."""
        if self.main_part is None:
            return Explanation("No part has a pitched note.")
        seen = self.score.blind() if self.blind else self.score
        return self.method.explain(seen, self.prediction, self.main_part)

    @property
    def parts(self) -> Table:
        parts = self.score.parts
        return {
            "name": [part.name or name for part, name in zip(parts, self.score.part_names, strict=True)],
            "track": [part.track for part in parts],
            "channel": [part.channel for part in parts],
            "role": _ROLE_NAMES[self.part_roles].tolist(),
            "probability": self.prediction.part_probability.astype(float).round(4),
        }

    @property
    def bars(self) -> Table:
        bars = self.score.bars
        return {
            "number": list(bars.number),
            "onset": bars.onset,
            "duration": bars.duration,
            "roles": _ROLE_NAMES[self.bar_roles].tolist(),
            "layers": self.layers,
        }

    @property
    def notes(self) -> Table:
        notes = self.score.notes
        return {
            "part": notes.part,
            "onset": notes.onset,
            "duration": notes.duration,
            "pitch": notes.pitch,
            "role": _ROLE_NAMES[self.note_roles].tolist(),
            "probability": self.prediction.probability.astype(float).round(4),
        }

    def to_pandas(self, table: str = "notes") -> Any:
        """The table "notes", "bars" or "parts" as a `pandas.DataFrame`."""
        return self._data_frame("pandas", table)

    def to_polars(self, table: str = "notes") -> Any:
        """The table "notes", "bars" or "parts" as a `polars.DataFrame`."""
        return self._data_frame("polars", table)

    def _data_frame(self, library: str, table: str) -> Any:
        if table not in ("notes", "bars", "parts"):
            raise UsageError(f"unknown table {table!r}; choose from notes, bars, parts")
        return require(library, extra=library, purpose=f"to_{library}").DataFrame(getattr(self, table))

    def to_dict(self) -> dict[str, Any]:
        """What `melodicity analyze --json` prints."""
        return {
            "version": JSON_VERSION,
            "method": self.method.name,
            "main_part": self.main_part,
            "warnings": self.warnings,
            "parts": _rows(self.parts),
            "bars": _rows(self.bars),
            "notes": _rows(self.notes),
        }


def _rows(table: Table) -> list[dict[str, Any]]:
    columns = [column.tolist() if isinstance(column, np.ndarray) else column for column in table.values()]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def analyze(
    music: StrPath | Score,
    *,
    method: str | Method | None = None,
    model: StrPath | Model | None = None,
    blind: bool = False,
) -> Analysis:
    """Find the melody in a file or a `Score`.

    `method` is "default", "friberg", "soum-fontez" or "skyline". `model` replaces the shipped model with
    one from `train`, and implies its method. `blind` hides names and lyrics from the method.
    """
    finder = get_method(method, model) if method is None or isinstance(method, str) else method
    score = music if isinstance(music, Score) else load(music)
    if score.notes.pitched.any():
        prediction = finder.predict(score.blind() if blind else score)
    else:
        count = len(score.notes)
        prediction = Prediction(
            np.full(count, Role.DRUMS, np.int8), np.zeros(count), np.zeros(len(score.parts))
        )
    return Analysis(score, finder, prediction, blind)
