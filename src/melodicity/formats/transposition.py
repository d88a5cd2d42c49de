"""Transposing keys and note names, for every writer.

Names are places on the line of fifths (… F=-1, C=0, G=1 … F♯=6 …), and so are key signatures. Adding one
number to all of them keeps the spelling of every interval.
"""

from dataclasses import dataclass

import numpy as np

from melodicity.score import Bars
from melodicity.score.marks import letter_and_alteration

_MOST_ACCIDENTALS = 7  # in a key signature


@dataclass(frozen=True)
class Transposition:
    """An interval with its spelling: a minor third up is 3 semitones and -3 fifths."""

    semitones: int = 0
    fifths: int = 0

    @classmethod
    def of(cls, semitones: int, bars: Bars) -> "Transposition":
        """The spelling of an interval that leaves the fewest sharps or flats in the keys of `bars`."""
        if semitones % 12 == 0:
            return cls(semitones)
        sharpwards = 7 * semitones % 12
        choices = (sharpwards - 12, sharpwards)  # flats win a tie
        return cls(semitones, min(choices, key=lambda fifths: np.abs(bars.key + fifths) @ bars.duration))

    def fifths_in(self, key: int) -> int:
        """How far names move in a passage in `key`: respelt where its new signature would not exist."""
        moved = key + self.fifths
        return self.fifths - 12 * int(np.sign(moved)) * (abs(moved) > _MOST_ACCIDENTALS and self.fifths != 0)

    def key(self, key: int) -> int:
        return key + self.fifths_in(key)

    def chord_note(self, fifths: int, key: int) -> int:
        """A chord's root or bass, which never takes a double sharp or flat."""
        _, alteration = letter_and_alteration(moved := fifths + self.fifths_in(key))
        return moved - 12 * int(np.sign(alteration)) * (abs(alteration) > 1)
