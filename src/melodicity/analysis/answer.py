"""`Answer`: what follows, at every level, from a role for each note."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melodicity.analysis import levels
from melodicity.analysis.layers import layers
from melodicity.methods import Method, Prediction
from melodicity.score import Role, Score
from melodicity.score.bars import sounding_time
from melodicity.score.naming import shown_names


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """The part of an `Analysis` that its tables and its display are made from."""

    score: Score
    method: Method
    prediction: Prediction
    blind: bool = False

    @cached_property
    def ranking(self) -> list[int]:
        """Part indices, the likeliest melody first and parts with no pitched note last."""
        return np.lexsort((-self.prediction.part_probability, ~self.score.has_pitch)).tolist()

    @cached_property
    def main_part(self) -> int | None:
        """The index of the part that carries the tune most; None if no note has a pitch.

        Where there is no tune (see `has_tune`), it is only the likeliest part.
        """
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
    def interlude_bars(self) -> np.ndarray:
        """(bars,) whether interludes sound for longer than the principal tune in each bar."""
        score, tune = self.score, (self.note_roles == Role.MELODY) & ~self.interlude
        outside, inside = (
            sounding_time(score.notes[rows], score.bars, len(score.parts)).sum(1)
            for rows in (self.interlude, tune)
        )
        return outside > inside

    @cached_property
    def phrase(self) -> np.ndarray:
        """(notes,) the phrase of each melody note, counted from 1; 0 for other notes."""
        from melodicity.theory.phrases import phrase_numbers

        return phrase_numbers(self.score, self.note_roles == Role.MELODY)

    @cached_property
    def has_tune(self) -> bool:
        """Whether there is a principal tune. A backing track has none, though it may have interludes."""
        return bool(((self.note_roles == Role.MELODY) & ~self.interlude).any())

    @property
    def confidence(self) -> float | None:
        """The expected F1 of the melody, or None for a method that has no calibrated estimate."""
        return self.prediction.confidence

    @property
    def verdict(self) -> str:
        """The answer in a few words, such as "Main part: Flute"."""
        if self.main_part is None:
            return "No tune: no note has a pitch"
        if self.has_tune:
            return f"Main part: {shown_names(self.score)[self.main_part]}"
        return "No tune: only accompaniment" + " and interludes" * bool(self.interlude.any())

    @cached_property
    def bar_roles(self) -> np.ndarray:
        """(bars, parts) `Role` numbers, or `SILENT`."""
        return levels.bar_roles(self.score, self.note_roles)

    @cached_property
    def part_roles(self) -> np.ndarray:
        """(parts,) `Role` numbers."""
        return levels.part_roles(self.score, self.note_roles, self.main_part if self.has_tune else None)

    @cached_property
    def layers(self) -> list[str]:
        """Each bar's layers, such as `mel (Vln2, Vla) / acc`."""
        return layers(self.score, self.bar_roles, note_roles=self.note_roles)

    @property
    def warnings(self) -> list[str]:
        """What was lost or guessed in reading the music."""
        no_pitch = ["there is no pitched note, so there is no melody"] if self.main_part is None else []
        return [*self.score.warnings, *no_pitch]
