"""ABC files of many tunes."""

import html
import re
import unicodedata
from typing import NamedTuple

from melodicity.errors import InputError
from melodicity.files import printable
from melodicity.formats.text import lines

_START = re.compile(r"\s*X *:\s*([0-9]{1,9})?")
_FILE_HEADER = re.compile(r"%|[ABCDFGHILMmNOQRrSUZ]:")
_TITLE = re.compile(r"T:((?:\\%|[^%])*)")
_ACCENTS = dict(
    zip("`'^~\"covuH;", "\u0300\u0301\u0302\u0303\u0308\u0327\u030a\u030c\u0306\u030b\u0328", strict=True)
)
_LETTERS = {"ss": "ß", "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ", "/O": "Ø", "/o": "ø", "AA": "Å", "aa": "å"}
_ESCAPE = re.compile(
    r"\\(?:u((?![dD][89a-fA-F]|00[01]|[fF]{3})[0-9a-fA-F]{4})|([^\s\\][A-Za-z]))|&[A-Za-z]{2,10};"
)
_MOST_LISTED = 10
_MOST_HEADER_LINES = 2_000


class Tune(NamedTuple):
    """One tune of an ABC file."""

    number: int
    """From its X: line or, if those do not tell the file's tunes apart, its place from 1."""
    title: str
    header: str
    """The fields and directives before the first tune, which hold for all."""
    text: str

    @property
    def data(self) -> bytes:
        """An ABC file of this tune alone."""
        return (self.header + self.text).encode(errors="replace")


def tunes_of(data: bytes) -> list[Tune]:
    """At least one: a file with no X: line is one tune."""
    text = [line.strip() for line in lines(data)]
    starts = [index for index, line in enumerate(text) if _START.match(line)] or [0]
    fields = [line for line in text[: starts[0]] if _FILE_HEADER.match(line)][:_MOST_HEADER_LINES]
    header = "\n".join([*fields, "", ""]) if fields else ""
    found = [_START.match(text[start]) if text else None for start in starts]
    numbers = [int(match[1]) for match in found if match and match[1]]
    if len(set(numbers)) < len(starts):
        numbers = list(range(1, len(starts) + 1))
    tunes = []
    for number, start, end in zip(numbers, starts, [*starts[1:], len(text)], strict=True):
        title = next((match[1] for match in map(_TITLE.match, text[start:end]) if match), "")
        tunes.append(Tune(number, printable(unescaped(title)), header, "\n".join(text[start:end]) + "\n"))
    return tunes


def unescaped(text: str) -> str:
    """Text with ABC's ways to type an accent, such as \\'e, \\u00e9 and &eacute;, spelt out."""

    def letter(found: re.Match[str]) -> str:
        if found[1]:
            return chr(int(found[1], 16))
        if not found[2]:
            return html.unescape(found[0]).replace("\n", " ")
        if found[2] not in _LETTERS and found[2][0] in _ACCENTS:
            return unicodedata.normalize("NFC", found[2][1] + _ACCENTS[found[2][0]])
        return _LETTERS.get(found[2], found[0])

    return _ESCAPE.sub(letter, text)


def _folded(title: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", title).casefold().split())


def chosen_tune(tunes: list[Tune], wanted: int | str) -> Tune:
    """The tune of that number or title, or else the only one with those words in its title."""
    words, titles = _folded(str(wanted)), [_folded(tune.title) for tune in tunes]
    matches = [tune for tune in tunes if str(tune.number) == words]
    if isinstance(wanted, str):
        matches = matches or [tune for tune, title in zip(tunes, titles, strict=True) if title == words]
        if not matches and not words.isdecimal():
            matches = [tune for tune, title in zip(tunes, titles, strict=True) if words in title]
    if len(matches) == 1:
        return matches[0]
    choices = matches or tunes
    listed = ", ".join(f"{tune.number} {tune.title[:40]}".strip() for tune in choices[:_MOST_LISTED])
    more = f" and {len(choices) - _MOST_LISTED:,} more" if len(choices) > _MOST_LISTED else ""
    if matches:
        raise InputError(f"has several tunes called {wanted!r}; give the number: {listed}{more}")
    raise InputError(f"has no tune {wanted!r}; its tunes are {listed}{more}")
