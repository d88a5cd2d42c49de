"""Chord symbols as people type them, such as "F#m7b5/A", and MusicXML's names for their kinds."""

import re
from functools import lru_cache

from melodicity.score import ChordSymbol
from melodicity.score.marks import fifths_from_c

# The first way to write each kind is the one that is printed.
_SUFFIXES = {
    "major": ",M,maj", "minor": "m,min,mi,-", "augmented": "+,aug", "diminished": "dim,o,°",
    "dominant": "7,dom7", "major-seventh": "maj7,M7,ma7,Maj7,Δ,Δ7,7M", "minor-seventh": "m7,min7,mi7,-7",
    "diminished-seventh": "dim7,o7,°7", "augmented-seventh": "+7,aug7,7+,7♯5",
    "half-diminished": "m7♭5,ø,ø7,m7-5,m7(♭5)", "major-minor": "m(maj7),mM7,mmaj7,minmaj7",
    "major-sixth": "6,maj6,M6", "minor-sixth": "m6,min6,-6", "dominant-ninth": "9",
    "major-ninth": "maj9,M9,Maj9", "minor-ninth": "m9,min9,-9", "dominant-11th": "11",
    "major-11th": "maj11,M11", "minor-11th": "m11,min11", "dominant-13th": "13", "major-13th": "maj13,M13",
    "minor-13th": "m13,min13", "suspended-second": "sus2", "suspended-fourth": "sus4,sus", "power": "5",
}  # fmt: skip
SUFFIX_OF_KIND = {kind: ways.split(",")[0] for kind, ways in _SUFFIXES.items()}
_KIND_OF_SUFFIX = {way: kind for kind, ways in _SUFFIXES.items() for way in ways.split(",")}
_SYMBOL = re.compile(
    r"([A-G])([♯♭]{0,2})((?:[Mm]aj|min|dim|aug|sus|add|alt|dom|omit|no|m[ai]?|[-+0-9Mo°øΔ♯♭(), ]|/[0-9])*)"
    r"(?:/([A-Ga-g])([♯♭]{0,2}))?"
)
_SIGNS = re.compile(r"#|(?<=[A-G0-9(b])b|(?<=/[a-g])b")
_LONGEST = 30  # characters


@lru_cache(maxsize=1024)
def parse_chord(text: str) -> ChordSymbol | None:
    """The symbol, at onset 0 of part 0; None if the text is not one."""
    text = text.strip()
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    if text.upper().replace(".", "") == "NC":
        return ChordSymbol(0.0, 0, None, "none")
    if len(text) > _LONGEST:
        return None
    found = _SYMBOL.fullmatch(_SIGNS.sub(lambda sign: "♯" if sign[0] == "#" else "♭", text))
    if found is None:
        return None
    root, signs, suffix, bass, bass_signs = found.groups()
    return ChordSymbol(
        0.0,
        0,
        _fifths(root, signs),
        _KIND_OF_SUFFIX.get(suffix.strip(), "other"),
        suffix.strip(),
        _fifths(bass.upper(), bass_signs) if bass else None,
    )


def at_concert_pitch(chord: ChordSymbol, steps: int, semitones: int) -> ChordSymbol:
    """A symbol that is written for an instrument which sounds that far above its notes."""
    fifths = 7 * semitones - 12 * steps
    root, bass = (None if note is None else note + fifths for note in (chord.root, chord.bass))
    return chord._replace(root=root, bass=bass)


def _fifths(letter: str, signs: str) -> int:
    return fifths_from_c(letter, signs.count("♯") - signs.count("♭"))
