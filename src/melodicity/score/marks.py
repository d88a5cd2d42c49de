"""What a score holds beside its notes and bars: repeat signs, chord symbols and the sustain pedal."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from melodicity.score.tables import Notes

_LETTERS_BY_FIFTHS = "FCGDAEB"


class BarSigns(NamedTuple):
    """The signs of one bar that decide what is played next. They hold for all parts."""

    repeat_start: bool = False
    repeat_times: int = 0
    """If the bar ends with a repeat sign: how often the passage is played in all. Otherwise 0."""
    ending: tuple[int, ...] = ()
    """If the bar lies under an ending's bracket: the passes, from 1, in which it is played."""
    ending_starts: bool = False
    """Whether that bracket opens at this bar."""
    segno: bool = False
    coda: bool = False
    """Whether the coda starts with this bar."""
    to_coda: bool = False
    """Whether, after a jump, the coda follows this bar."""
    fine: bool = False
    """Whether, after a jump, the music ends with this bar."""
    jump: Literal["", "da capo", "dal segno"] = ""
    """Taken at the end of the bar."""
    until: Literal["", "fine", "coda"] = ""
    """As in "D.C. al Fine". Where the jump does not say, whichever comes first is obeyed."""
    double_barline: bool = False
    """Whether the bar ends with two thin lines, as a section does."""
    movement_start: bool = False
    """Whether a new movement starts here, so that no repeat or da capo goes back further."""


class ChordSymbol(NamedTuple):
    """A chord symbol at concert pitch.

    Root and bass count fifths from C, as key signatures do: G is 1, F is -1, B♭ is -2 and F♯ is 6. To
    transpose a symbol, add to both what is added to the key.
    """

    onset: float
    part: int
    root: int | None
    """None for "N.C."."""
    kind: str = "major"
    """In MusicXML's words, such as "minor-seventh"; "other" where only `suffix` tells."""
    suffix: str = ""
    """What is printed after the root, such as "m7♭5"."""
    bass: int | None = None
    degrees: tuple[tuple[int, int, str], ...] = ()
    """MusicXML's changes to the kind: the degree, semitones, and "add", "alter" or "subtract"."""

    def __str__(self) -> str:
        if self.root is None:
            return "N.C."
        return _name(self.root) + self.suffix + ("" if self.bass is None else f"/{_name(self.bass)}")


def letter_and_alteration(fifths: int) -> tuple[str, int]:
    """The spelling of a chord's root or bass: -2 gives ("B", -1)."""
    alteration, index = divmod(fifths + 1, 7)
    return _LETTERS_BY_FIFTHS[index], alteration


def fifths_from_c(letter: str, alteration: int) -> int:
    """The inverse of `letter_and_alteration`."""
    return _LETTERS_BY_FIFTHS.index(letter) - 1 + 7 * alteration


def _name(fifths: int) -> str:
    letter, alteration = letter_and_alteration(fifths)
    return letter + "♯" * alteration + "♭" * -alteration


@dataclass(frozen=True, eq=False)
class Pedal:
    """One row for each time that the sustain pedal is down, by part and then by time, without overlaps."""

    part: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    onset: np.ndarray = field(default_factory=lambda: np.zeros(0))
    end: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def __len__(self) -> int:
        return len(self.onset)

    def ring_until(self, notes: Notes) -> np.ndarray:
        """When each note is damped: at its own end or, if the pedal is down then, when that is lifted."""
        if not len(self):
            return notes.end
        # Laying the parts end to end lets one search serve all of them.
        span = max(self.end.max(), notes.end.max(initial=0)) + 1
        last = np.searchsorted(self.part * span + self.onset, notes.part * span + notes.end - 1e-6) - 1
        held = (last >= 0) & (self.part[last] == notes.part) & notes.pitched
        return np.where(held, np.maximum(self.end[last], notes.end), notes.end)
