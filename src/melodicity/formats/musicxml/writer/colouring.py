"""Colour in MusicXML. The file's text is edited, since writing a parsed tree would change its form."""

import re

import numpy as np

from melodicity.formats.musicxml import mxl
from melodicity.score import Role, Score
from melodicity.score.palette import ROLE_COLOURS

_INSIDE_TAG = r"""(?:[^>"'\[]++|"[^"]*+"|'[^']*+')*+"""
# Comments, CDATA, instructions and declarations are matched so that tags within them are passed over.
_MARKUP = re.compile(
    rf"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|<![A-Z]{_INSIDE_TAG}"
    rf"|<(?:[\w.-]+:)?(?P<tag>note|notehead|part|score-timewise)(?=[\s/>])(?P<attributes>{_INSIDE_TAG})",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)


def coloured_musicxml(score: Score, note_roles: np.ndarray, *, compressed: bool) -> bytes:
    source = score.source
    assert source is not None
    roles = note_roles[source.note].tolist()
    colours = {
        place: ROLE_COLOURS[Role(role)]
        for place, role in zip(source.place[:, 0].tolist(), roles, strict=True)
    }
    if not source.data.startswith(b"PK"):
        document = _coloured(source.data, colours)
        return mxl.pack(document) if compressed else document
    document = _coloured(mxl.unpack(source.data), colours)
    return mxl.repack(source.data, document) if compressed else document


def _coloured(document: bytes, colours: dict[int, str]) -> bytes:
    # Latin-1 carries the bytes of any encoding that contains ASCII through unchanged.
    zero = document[:4].find(b"\0")
    encoding = "latin-1" if zero < 0 else "utf-16-le" if zero % 2 else "utf-16-be"
    text = document.decode(encoding)
    edits = []
    for ordinal, (note, *heads) in enumerate(_notes(text)):
        if colour := colours.get(ordinal):
            # A notehead's own colour would hide the note's.
            tags = [note, *(head for head in heads if _attribute(head, "color"))]
            edits += [_edit(tag, colour) for tag in tags]
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[done:start], replacement]
        done = end
    return "".join([*pieces, text[done:]]).encode(encoding)


def _notes(text: str) -> list[list[re.Match[str]]]:
    """The start tag of each note and of its notehead, part after part, as `Source.place` counts them."""
    notes: list[list[re.Match[str]]] = []
    parts, timewise = {"": notes}, False
    for markup in _MARKUP.finditer(text):
        if markup["tag"] == "note":
            notes.append([markup])
        elif markup["tag"] == "notehead" and notes:
            notes[-1].append(markup)
        elif markup["tag"] == "score-timewise":
            timewise = True
        elif markup["tag"] == "part" and timewise:
            identifier = _attribute(markup, "id")
            notes = parts.setdefault(identifier[3] if identifier else "", [])
    return [note for part in parts.values() for note in part]


def _attribute(tag: re.Match[str], name: str) -> re.Match[str] | None:
    found = _ATTRIBUTE.finditer(tag.string, *tag.span("attributes"))
    return next((attribute for attribute in found if attribute[1] == name), None)


def _edit(tag: re.Match[str], colour: str) -> tuple[int, int, str]:
    """The span of the text to replace, and what with."""
    if earlier := _attribute(tag, "color"):
        return *earlier.span(3), colour
    return tag.end("tag"), tag.end("tag"), f' color="{colour}"'
