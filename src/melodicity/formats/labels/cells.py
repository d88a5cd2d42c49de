"""The numbers and pitches in a label's cells: reading them, and writing them."""

import re

from melodicity.errors import InputError
from melodicity.formats.labels.sheet import fold
from melodicity.score import NO_SPELLING, SEMITONES

_LETTERS = "cdefgab"
_SHARP_NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_DATE = re.compile(
    r"\d+([-/.])\d+\1\d+.*|\d+/\d+|\d+:\d+.*|[34]\d{4}"  # in figures, as a time of day, or as a count of days
    r"|\d+[-./ ]+(?!to\b|end\b)[^\W\d]{3,}.*|[^\W\d]{3,}[-./ ]+\d+"  # with a month's name, in any language
)


def looks_like_date(text: str) -> bool:
    """Whether a cell that could not be read is what a spreadsheet makes of 1-8 or 2.5."""
    return bool(_DATE.fullmatch(fold(text)))


def whole_number(text: str) -> str:
    """A cell formatted as a number saves 5 as 5.0 or 5,00."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def read_numbers(text: str, column: str) -> list[float]:
    """One number or several, such as "1, 2.5, 3 1/2". A comma with no space after it is a decimal comma."""
    return [_number(item.strip(), column) for item in re.split(r",\s|[;&]", text)]


def _number(text: str, column: str) -> float:
    key = fold(re.sub("(?=[¼-¾⅐-⅞])", " ", text)).replace(",", ".").replace("⁄", "/")
    if re.fullmatch(r"\d{0,9}\.?\d{1,20}(e[-+]?\d\d?)?", key):
        return float(key)
    if fraction := re.fullmatch(r"(?:(\d{1,9})[ +])?(\d{1,9})/([1-9]\d{0,5})", key):
        return int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3])
    hint = ", but looks like a date that a spreadsheet made of one" * looks_like_date(key)
    raise InputError(f"{column} {text!r} is not a number{hint}")


def read_pitches(text: str) -> dict[str, int]:
    """Each name or MIDI number in a cell such as "F#4 A4 74", with its MIDI number."""
    return {word: _pitch(word) for word in re.split(r"[\s,;&]+", whole_number(text)) if word}


def _pitch(text: str) -> int:
    key = fold(text).replace("♯", "#").replace("♭", "b")
    if re.fullmatch(r"\d{1,3}", key):
        return int(key)
    if name := re.fullmatch(r"([a-g])(#*|b*)(-?\d{1,2})", key):
        alter = name[2].count("#") - name[2].count("b")
        return 12 * (int(name[3]) + 1) + SEMITONES[_LETTERS.index(name[1])] + alter
    raise InputError(f"unknown pitch {text!r}; write a name such as F#4, a MIDI number, top, bottom or all")


def pitch_name(pitch: int, diatonic: int = NO_SPELLING) -> str:
    """Such as F#4: as the score spells the note, or else with sharps."""
    octave, step = divmod(diatonic, 7)
    sharps = pitch - 12 * (octave + 1) - SEMITONES[step]
    if diatonic == NO_SPELLING or abs(sharps) > 2:
        return f"{_SHARP_NAMES[pitch % 12]}{pitch // 12 - 1}"
    return f"{_LETTERS[step].upper()}{'#' * sharps}{'b' * -sharps}{octave}"
