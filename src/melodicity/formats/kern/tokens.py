"""What a token of a **kern spine says."""

import re
from functools import lru_cache
from typing import NamedTuple

from melodicity.errors import InputError
from melodicity.formats.notated import TIE_OVER_GAP, TIE_START, TIE_STOP
from melodicity.formats.notated.programs import SNARE_DRUM
from melodicity.score import NO_SPELLING, SEMITONES

TICKS = 2**10 * 3**3 * 5**2 * 7 * 11 * 13
"""Per quarter note: whole numbers keep tuplets in different spines exactly together."""
ROUNDING_TICKS = 1000
"""What is lost in tuplets that `TICKS` does not divide."""

_ORNAMENTS = frozenset("TtMmWwSO$")
_RHYTHM = re.compile(r"([0-9]+)(?:%([0-9]+))?")
_PITCH = re.compile(r"([a-gA-G])\1*")
_LONGEST_TOKEN = 300


class Head(NamedTuple):
    """One note of a token."""

    subtoken: int
    duration: float
    pitch: int
    diatonic: int
    ties: int


class Token(NamedTuple):
    ticks: int
    """How long the spine waits for its next token."""
    heads: tuple[Head, ...]
    slurs: tuple[tuple[bool, int], ...]
    """For each slur mark, whether it starts one, and its number of elision signs."""


@lru_cache(maxsize=8192)
def parse(token: str) -> Token:
    """A note, a rest or a chord. The first duration in a chord is that of the notes which have none."""
    if len(token) > _LONGEST_TOKEN:
        raise InputError(f"a token of {len(token)} characters is no note")
    subtokens = token.split(" ")
    lengths = [_ticks(text) for text in subtokens]
    ticks = next((length for length in lengths if length is not None), None)
    # Some files bracket a whole chord, as in "[2c 2e" and then "2c 2e]".
    shared = _ties(subtokens[0].replace("]", "").replace("_", "")) if token.count("[") == 1 else 0
    shared |= _ties(subtokens[-1].replace("[", "")) if token.count("]") + token.count("_") == 1 else 0
    heads = []
    for index, (text, length) in enumerate(zip(subtokens, lengths, strict=True)):
        if sound := _sound(text):
            ties = shared | _ties(text)
            heads.append(Head(index, ((ticks or 0) if length is None else length) / TICKS, *sound, ties))
    if ticks is None and not heads and "r" not in token:
        raise InputError(f"{token[:20]!r} is neither a note nor a rest")
    slurs = tuple((sign == "(", len(elided)) for elided, sign in re.findall(r"(&*)([()])", token))
    return Token(ticks or 0, tuple(heads), slurs)


def _ties(text: str) -> int:
    starts, stops, disjunct = (any(sign in text for sign in signs) for signs in ("[_", "]_", ("]]", "__")))
    return TIE_START * starts | TIE_STOP * stops | TIE_OVER_GAP * disjunct


def _ticks(text: str) -> int | None:
    if "q" in text or "Q" in text:
        return 0
    found = _RHYTHM.search(text)
    if found is None:
        return None
    digits, wholes = found.groups("1")
    if len(digits) > 9 or len(wholes) > 9:
        raise InputError(f"{text[:20]!r} has an impossible duration")
    # 0 is a breve, 00 a long and 000 a maxima.
    numerator, denominator = (4 * int(wholes), int(digits)) if int(digits) else (4 << len(digits), 1)
    dots = text.count(".")
    return TICKS * numerator * ((2 << dots) - 1) // (denominator << dots)


def _sound(text: str) -> tuple[int, int] | None:
    """The MIDI pitch and the diatonic number; None for a rest, whose letters only place it on the staff."""
    found = _PITCH.search(text)
    if "R" in text and found and _ORNAMENTS.isdisjoint(text):  # after an ornament, R is its closing turn
        return SNARE_DRUM, NO_SPELLING
    if found is None or "r" in text:
        return None
    letters = found[0]
    octave = 3 + len(letters) if letters.islower() else 4 - len(letters)
    step = "cdefgab".index(letters[0].lower())
    return 12 * (octave + 1) + SEMITONES[step] + text.count("#") - text.count("-"), 7 * octave + step
