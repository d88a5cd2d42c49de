"""The words of a MIDI file, without the markup that karaoke players read among them."""

import re
from collections.abc import Sequence

import numpy as np

from melodicity.formats.chord_names import parse_chord
from melodicity.score import ChordSymbol, Lyric

_BREAKS = " \t\r\n/\\<>^"  # spaces, and the signs for a new line or page in .kar, Yamaha XF and Solton files
# RP-026 writes tags in braces. Singers, readings of kanji, chords and headings stand in brackets.
_NOT_SUNG = re.compile(
    r"(?<!\\)(?:<[A-Za-z]{1,9}>|\{[@#][^{}]*\}?|\[[^\[\]]*\]|(?<=[\u3400-\u9fff])\([\u3040-\u30ff]+\))"
)
_MARKUP = frozenset("%@$<{[(\\")
_ESCAPE = re.compile(r"\\([rnt\\{}\[\]])")
_LINE_OR_PAGE = re.compile(r"[\r\n\t^]+")
_BRACKETS = re.compile(r"\[([^\[\]]+)\]")
_NO_WORDS = re.compile(r"%.|@[KVILTW]|\$Lyrc:")  # a chord, or a heading in a .kar or XF file
_LONGEST = 1000  # characters of one event


def sung_words(onsets: np.ndarray, events: Sequence[str]) -> tuple[Lyric, ...]:
    """The syllables in lyric or karaoke events."""
    tagged = any(text.startswith(("{@", "{#")) for text in events)
    kept = [
        (onset, text if plain else _without_markup(text[:_LONGEST], tagged))
        for onset, text in zip(onsets.tolist(), events, strict=True)
        if (plain := _MARKUP.isdisjoint(text)) or not _NO_WORDS.match(text)
    ]
    texts = [text for _, text in kept]
    # Some files put spaces between words; others put hyphens within them.
    spaced = sum(text[:1] in (" ", "^") or text[-1:] in (" ", "^") for text in texts) > len(texts) / 10
    lyrics = []
    for (onset, text), following in zip(kept, [*texts[1:], " "], strict=False):
        bare = text.strip(_BREAKS)
        if word := bare.rstrip("-"):
            joined = spaced and text[-1] not in _BREAKS and following[:1] not in _BREAKS
            word = word if word.isalpha() else _LINE_OR_PAGE.sub(" ", word)
            lyrics.append(Lyric(onset, word, None, joined or bare.endswith("-")))
    return tuple(lyrics)


def _without_markup(text: str, tagged: bool) -> str:
    if text == "%":  # Yamaha XF's optional new line
        return "\n"
    text = _NOT_SUNG.sub("", text)
    # In a .kar file, "\now" is a new page and the word "now".
    start = int(not tagged and len(text) > 2 and text[0] == "\\" and text[2] != "\\")
    return text[:start] + _ESCAPE.sub(lambda found: "\n" if found[1] in "rnt" else found[1], text[start:])


def chord_symbols(onsets: np.ndarray, events: Sequence[str]) -> list[ChordSymbol]:
    """Those written among the words, as "%G7" or "[G7]"."""
    chords = []
    for onset, text in zip(onsets.tolist(), events, strict=True):
        if text.startswith("%") or "[" in text:
            names = text[1:_LONGEST].split()[:1] if text[0] == "%" else _BRACKETS.findall(text[:_LONGEST])
            chords += [chord._replace(onset=onset) for chord in map(parse_chord, names) if chord]
    return chords
