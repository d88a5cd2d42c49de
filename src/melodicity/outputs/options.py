"""The choices that `extract` offers, which `batch` and the local page offer too."""

import re
from dataclasses import dataclass
from numbers import Integral

from melodicity.errors import UsageError

_OCTAVE = 12  # semitones
_MOST_SEMITONES = 48  # four octaves move any instrument out of its range
_HIGHEST_KEY = 127
_SEMITONE_OF_LETTER = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
_PITCH = r"(?:([A-G])([#♯b♭]?)(-1|\d)|(\d{1,3}))"
_RANGE = re.compile(rf"\s*{_PITCH}\s*(?:[-–—:,\s]|to|\.\.)\s*{_PITCH}\s*", re.IGNORECASE)


@dataclass(frozen=True)
class ExtractOptions:
    """What goes into the melody and the rest.

    Parameters
    ----------
    with_doublings, karaoke, guide, single_line, written_order : bool
    transpose : int
    range : str, optional
        All as the keywords of `extract`, which describes them.

    Raises
    ------
    UsageError
        If `transpose` or `range` makes no sense.

    Examples
    --------
    >>> from melodicity.outputs.extract import ExtractOptions
    >>> ExtractOptions(karaoke=True, transpose=-2, range="A3-E5").transpose
    -2
    """

    with_doublings: bool = False
    karaoke: bool = False
    guide: bool = False
    transpose: int = 0
    range: str | None = None
    single_line: bool = False
    written_order: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.transpose, Integral) or abs(self.transpose) > _MOST_SEMITONES:
            raise UsageError(
                f"cannot transpose by {self.transpose!r}: "
                f"give a whole number of semitones from -{_MOST_SEMITONES} to {_MOST_SEMITONES}"
            )
        if self.range is not None:
            pitch_range(self.range)


def pitch_range(text: str) -> tuple[int, int]:
    """The lowest and highest MIDI pitch of a range such as "C4-C6", "Bb3-F#5" or "60-84"."""
    if not (found := isinstance(text, str) and _RANGE.fullmatch(text)):
        raise UsageError(f"cannot read the range {text!r}: write it like C4-C6, where C4 is middle C")
    low, high = sorted((_pitch(*found.groups()[:4]), _pitch(*found.groups()[4:])))
    if low < 0 or high > _HIGHEST_KEY:
        raise UsageError(f"the range {text} goes beyond MIDI's, which is C-1 to G9")
    if high - low < _OCTAVE - 1:
        raise UsageError(f"the range {text} is too narrow: it must hold all twelve notes, as C4-B4 does")
    return low, high


def _pitch(letter: str, accidental: str, octave: str, number: str | None) -> int:
    if number:
        return int(number)
    alter = {"": 0, "#": 1, "♯": 1}.get(accidental, -1)
    return _OCTAVE * (int(octave) + 1) + _SEMITONE_OF_LETTER[letter.upper()] + alter
