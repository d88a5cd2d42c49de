"""Notes as people type them: `E4 E4 F4 G4`, `e e f g`, `EEFG`, `mi mi fa sol`, `C4:1.5 D4:0.5`."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from melodicity.collection.search.lines import TICKS_PER_QUARTER, Line, ticks
from melodicity.errors import UsageError
from melodicity.score import SEMITONES

_LETTERS = dict(zip("cdefgab", SEMITONES, strict=True))
_SYLLABLES = {
    **{"do": 0, "re": 2, "mi": 4, "fa": 5, "sol": 7, "la": 9, "si": 11, "ti": 11, "so": 7, "ut": 0},
    **{"doh": 0, "ray": 2, "fah": 5, "soh": 7, "lah": 9},
    **{"di": 1, "ri": 3, "fi": 6, "li": 10, "ra": 1, "me": 3, "se": 6, "le": 8, "te": 10},
}
_ALTERATIONS = {"#": 1, "♯": 1, "x": 2, "𝄪": 2, "b": -1, "♭": -1, "𝄫": -2, "♮": 0}
_NAMED_LENGTHS = {"w": 4, "h": 2, "q": 1, "e": 0.5, "s": 0.25}
_LONGEST_QUARTERS = 64
_MIDDLE_C = 60

_SEPARATORS = re.compile(r"[\s,;|>→\[\]\"'‘’“”]+|(?<!\S)[-–—]+(?!\S)|(?<=\S)[-–—](?=[^\W\d])")
_AFTER_NAME = r"""
    (?P<alteration> [\#♯x𝄪♭𝄫♮] {1,2} | FLAT {1,2} )? (?P<octave> \d )?
    (?: [:*=(] (?P<quarters> \d+ / [1-9]\d* | \d* \. \d+ | \d+ ) \)?
      | / (?P<value> [1-9]\d* )
      | [:/]? (?P<named> (?<=[:/]) [whqes] | (?<=\d) [whq] | (?<=\d) [es] (?=\.*$) ) )?
    (?P<dots> \.* )"""


def _note_pattern(name: str, flat: str = "b") -> re.Pattern[str]:
    return re.compile(f"(?P<name>{name})" + _AFTER_NAME.replace("FLAT", flat), re.IGNORECASE | re.VERBOSE)


_LETTER = _note_pattern("rest|[a-grz]")
_SYLLABLE = _note_pattern("|".join(["rest", *sorted(_SYLLABLES, key=len, reverse=True), "[rz]"]))
_JOINED_LETTER = _note_pattern("[a-g]", flat="(?-i:(?<=[A-G])b)")
"""Where letters run together, as in `EDCBb`, a b is a flat only if it is small and follows a capital."""


class _Typed(NamedTuple):
    pitch: int | None
    """None for a rest."""
    has_octave: bool
    quarters: float | None


def parse_notes(text: str) -> Line:
    """Read typed notes. docs/search.md lists the spellings; a `UsageError` names what cannot be read."""
    words = _words(text)
    if words and all(re.fullmatch(r"[2-9]\d|1[01]\d", word) for word in words):
        return _line([_Typed(int(word), True, None) for word in words])
    pattern = _spelling(words)
    names = _LETTERS if pattern is not _SYLLABLE else _SYLLABLES
    if pattern is _SYLLABLE and any(word.lower().startswith("ti") for word in words):
        names = names | {"si": 8}  # who calls the seventh note ti means a raised sol by si
    return _line([_note(found, names) for word in words for found in _split(word, pattern)])


def _words(text: str) -> list[str]:
    text = "".join(char for char in unicodedata.normalize("NFKD", text) if unicodedata.category(char) != "Mn")
    for word, sign in (("sharp|diese|diesis", "♯"), ("flat|bemolle|bemol", "♭"), ("natural", "♮")):
        text = re.sub(rf"[\s-]?(?:{word})", sign, text, flags=re.IGNORECASE)
    text = re.sub(r"(:\d+),(?=\d)", r"\1.", text)  # a decimal comma
    return _SEPARATORS.sub(" ", text).split()


def _spelling(words: list[str]) -> re.Pattern[str]:
    """Whether the notes are letters, letters that are run together, or syllables."""

    def fit(pattern: re.Pattern[str]) -> tuple[int, int]:
        found = [note for word in words for note in pattern.findall(word)]
        return -sum(len(pattern.sub("", word)) for word in words), -len(found)

    # The one that leaves least unread; then the one that needs fewer notes, so that fa is not F and A.
    if max(_LETTER, _SYLLABLE, key=fit) is _SYLLABLE:
        return _SYLLABLE
    joined = (re.fullmatch(r"(?:[a-g][#♯♭]?){3,}", word, re.IGNORECASE) for word in words)
    return _JOINED_LETTER if any(word and not _LETTER.fullmatch(word[0]) for word in joined) else _LETTER


def _split(word: str, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    found = list(pattern.finditer(word))
    if sum(len(note[0]) for note in found) < len(word):
        raise UsageError(
            f"cannot read {word[:20]!r} as a note; write notes like C, F#4, Bb3:0.5 or like do re mi"
        )
    return found


def _note(found: re.Match[str], names: dict[str, int]) -> _Typed:
    pitch = names.get(found["name"].lower())
    if pitch is not None:
        pitch += sum(_ALTERATIONS[sign] for sign in (found["alteration"] or "").lower())
        pitch += 12 * (int(found["octave"]) + 1) if found["octave"] else _MIDDLE_C
    return _Typed(pitch, bool(found["octave"]), _quarters(found))


def _quarters(found: re.Match[str]) -> float | None:
    if found["quarters"]:
        plain = Fraction(found["quarters"][:12])
    elif found["value"]:
        plain = Fraction(4, int(found["value"][:12]))
    elif found["named"]:
        plain = Fraction(_NAMED_LENGTHS[found["named"].lower()])
    else:
        return None  # a dot with no length is a full stop
    if not 2 / TICKS_PER_QUARTER <= plain <= _LONGEST_QUARTERS:
        raise UsageError(
            f"the length of {found[0][:20]!r} must be from 1/24 to {_LONGEST_QUARTERS} quarter notes"
        )
    return float(plain) * (2 - 0.5 ** len(found["dots"]))


def _line(typed: list[_Typed]) -> Line:
    onsets, pitches, time = [], list[int](), 0.0
    for pitch, has_octave, quarters in typed:
        if pitch is not None:
            if pitches and not has_octave:  # the nearest to the note before
                pitch = pitches[-1] + (pitch - pitches[-1] + 6) % 12 - 6
            onsets.append(time)
            pitches.append(pitch)
        time += quarters or 1
    has_rhythm = any(note.quarters for note in typed)
    return Line(ticks(np.array(onsets)), np.array(pitches, np.int64), np.arange(len(pitches)), has_rhythm)
