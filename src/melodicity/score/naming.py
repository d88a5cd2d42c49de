"""What parts are called in tables and layers, and which are the voices of a string quartet."""

import re
from functools import lru_cache

import numpy as np

from melodicity.score import Score

VOICES = ("Vln1", "Vln2", "Vla", "Vc")
NO_VOICE = -1

_VIOLIN = r"(violin[soei]?|violinen|violons?|violines|geigen?|vl?ns?|vl|vno)"
_NAMES = (
    re.compile(rf"{_VIOLIN} ?(1|i|primo)|(1|1st|1er|i|first) {_VIOLIN}"),
    re.compile(rf"{_VIOLIN} ?(2|ii|secondo)|(2|2nd|2e|ii|second) {_VIOLIN}"),
    re.compile(r"violas?|viole|bratschen?|vla|va"),
    re.compile(r"(violon)?cell(os?|i|es?)|violonchelos?|vcl?|vlc"),
)
_UNNUMBERED = re.compile(_VIOLIN)
_STRING_QUARTET = re.compile(
    "string quartet|streichquartett|quatuor à cordes|quartetto d.archi", re.IGNORECASE
)


def named_voices(score: Score) -> tuple[int, ...]:
    """For each part, the index in `VOICES` that its name gives, or `NO_VOICE`. No voice is given twice.

    Many string quartets name no instrument, and then the title does.
    """
    names = tuple(part.name for part in score.parts)
    if names == ("",) * len(VOICES) and _STRING_QUARTET.search(score.title):
        return tuple(seats(score).tolist())
    return _named(names, score.engraved)


def short_names(score: Score) -> list[str]:
    """The parts' names, with those of a string quartet abbreviated as in the paper."""
    pairs = zip(score.part_names, named_voices(score), strict=True)
    return [name if voice == NO_VOICE else VOICES[voice] for name, voice in pairs]


def shown_names(score: Score) -> list[str]:
    """The parts' names in tables. Those that the file leaves unnamed are called what the layers call them."""
    names = zip(score.parts, score.part_names, short_names(score), strict=True)
    return [name if part.name else short for part, name, short in names]


def seats(score: Score) -> np.ndarray:
    """Two to four parts as voices from the top, the last being the cello. More parts get `NO_VOICE`."""
    part, pitch = score.notes.part[score.notes.pitched], score.notes.pitch[score.notes.pitched]
    seated = np.flatnonzero(np.bincount(part))
    found = np.full(len(score.parts), NO_VOICE)
    if 2 <= len(seated) <= len(VOICES):
        height = np.bincount(part, pitch)[seated] / np.bincount(part)[seated]
        if not score.engraved:
            seated = seated[np.argsort(-height)]
        elif len(seated) == len(VOICES) and (np.diff(height) > 0).all():
            seated = seated[::-1]  # a kern file with its spines the wrong way round
        found[seated] = [*range(len(seated) - 1), len(VOICES) - 1]
    return found


@lru_cache(maxsize=64)
def _named(names: tuple[str, ...], engraved: bool) -> tuple[int, ...]:
    plain = [" ".join(re.findall(r"\w+", name.lower())) for name in names]
    found = [NO_VOICE] * len(names)
    for voice, pattern in enumerate(_NAMES):
        matches = [part for part, name in enumerate(plain) if pattern.fullmatch(name)]
        if len(matches) == 1:
            found[matches[0]] = voice
    violins = [part for part, name in enumerate(plain) if _UNNUMBERED.fullmatch(name)]
    if engraved and len(violins) == 2 and not {0, 1} & set(found):
        found[violins[0]], found[violins[1]] = 0, 1
    return tuple(found)
