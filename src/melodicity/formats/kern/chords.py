"""Chord symbols in the spines beside a staff."""

import re

from melodicity.formats.chord_names import SUFFIX_OF_KIND, parse_chord
from melodicity.score import ChordSymbol

CHORD_SPINES = ("**mxhm", "**harte", "**jazz", "**chord", "**chords")
_KERN_FLAT = re.compile(r"(?<=[A-G])-")


def chord_symbol(kind: str, token: str) -> ChordSymbol | None:
    """Read "B- minor-seventh/F" in **mxhm, "Bb:min7" in **harte, "4B-:min7" in **jazz, or plain "Bbm7"."""
    text = token[:100].lstrip("0123456789.")
    if kind in ("**mxhm", "**jazz"):
        text = _KERN_FLAT.sub("b", text)
    if kind == "**mxhm":
        chord, slash, bass = text.partition("/")
        root, _, name = chord.partition(" ")
        text = root + SUFFIX_OF_KIND.get(name.strip(), name) + slash + bass
    return parse_chord(text.replace(":", "").replace("hdim7", "ø7"))
