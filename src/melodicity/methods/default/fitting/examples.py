"""A training example: the notes that the network reads, with what is known of each."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.preparation import prepared
from melodicity.score import Notes, Score
from melodicity.score.labelled import UNKNOWN, LabelledScore

OPEN = -1
"""In `Example.interlude`, where the labels do not say."""


@dataclass(frozen=True, eq=False)
class Example:
    score: Score
    allowed: np.ndarray
    """(notes,) role sets. Notes that must be melody or its doubling say that one of them is the melody."""
    interlude: np.ndarray
    """(notes,) 1 if the note, should it be melody, is an interlude; 0 if it is not; or `OPEN`."""
    main: np.ndarray | None = None
    """(notes,) whether each note is in a main part. If None, that is the part with most melody notes."""
    is_partly_labelled: bool = False
    """Whether only some passages have labels, so that they cannot tell the main part."""

    @classmethod
    def of(cls, piece: LabelledScore, interlude: np.ndarray | int = 0) -> "Example":
        main = np.isin(piece.score.notes.part, piece.main_parts) if piece.main_parts else None
        score, rows = prepared(piece.score.blind())
        marks = np.full(len(score.notes), interlude, np.int8)
        return cls(score, piece.allowed, marks, main).select(rows).in_order()

    @property
    def notes(self) -> Notes:
        return self.score.notes

    def select(self, rows: Any) -> "Example":
        main = self.main if self.main is None else self.main[rows]
        allowed, interlude = self.allowed[rows], self.interlude[rows]
        return Example(self.score.select(rows), allowed, interlude, main, self.is_partly_labelled)

    def with_notes(self, **columns: np.ndarray) -> "Example":
        return self.with_score(notes=replace(self.notes, **columns))

    def with_score(self, **fields: Any) -> "Example":
        return replace(self, score=replace(self.score, **fields))

    def in_order(self) -> "Example":
        return self.select(np.lexsort((self.notes.pitch, self.notes.part, self.notes.onset)))


def excerpt(example: Example, random: Generator, size: int) -> Example:
    """At most `size` consecutive notes, among them some that have labels."""
    spare = len(example.notes) - size
    if spare <= 0:
        return example
    if example.is_partly_labelled and len(labelled := np.flatnonzero(example.allowed != UNKNOWN)):
        first = random.choice(labelled) - int(size * random.uniform(0.3, 0.7))
    else:
        # Drawing past both ends gives openings and closes their fair share.
        first = random.integers(-size // 3, spare + size // 3)
    first = int(np.clip(first, 0, spare))
    return example.select(slice(first, first + size))
