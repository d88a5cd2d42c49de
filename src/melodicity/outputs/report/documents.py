"""Each notated format as verovio is to read it, with an id by which to know each written note again."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree

from melodicity.formats import abc, kern, mei, musicxml
from melodicity.formats.mei.tree import ID
from melodicity.outputs.report.clefs import add_musicxml_clefs
from melodicity.outputs.report.kern_staves import with_names_and_clefs
from melodicity.outputs.report.sections import sections
from melodicity.score import Score, Source

_MOST_MEASURES_AT_ONCE = 1200  # bars times parts; above this, `sections` is faster
_KERN_COMMAND = re.compile(r"!!+\s*(filter|verovio)", re.IGNORECASE)


class Document(NamedTuple):
    text: str
    format: str
    page_width: int
    breaks: str = "auto"
    pages: slice = slice(None)
    """Those to keep."""


def documents(score: Score, source: Source, page_widths: Sequence[int]) -> tuple[list[Document], list[str]]:
    """The documents that together draw the score at each width, and the id of each of `source.place`."""
    if source.format == "kern":
        lines, added = with_names_and_clefs(kern.lines(source.data), score, source)
        ids = [_kern_id(lines, line + added, column, token) for line, column, token in source.place.tolist()]
        return [Document(_kern_text(lines), "humdrum", width) for width in page_widths], ids
    ordinals = source.place[:, 0].tolist()
    if source.format == "mei":
        root = mei.document(source.data)
        notes, text = mei.notes(root), etree.tostring(root, encoding="unicode")
        return [Document(text, "mei", width) for width in page_widths], [
            notes[n].get(ID, "") for n in ordinals
        ]
    root = abc.document(source.data) if source.format == "abc" else musicxml.document(source.data, lean=True)
    for ordinal, note in enumerate(root.iter("note")):
        note.set("id", f"note-{ordinal}")
    add_musicxml_clefs(root, score)
    if len(score.bars) * len(score.parts) <= _MOST_MEASURES_AT_ONCE:
        text = etree.tostring(root, encoding="unicode")
        found = [Document(text, "musicxml", width) for width in page_widths]
    else:
        found = [
            Document(text, "musicxml", width, "encoded", pages)
            for width in page_widths
            for text, pages in sections(root, score, width)
        ]
    return found, [f"note-{ordinal}" for ordinal in ordinals]


def _kern_text(lines: list[str]) -> str:
    """The same lines without stray spaces, and without filters, which would change the notes drawn."""
    tidy = ["\t".join(token.rstrip() for token in line.rstrip().split("\t") if token) for line in lines]
    tidy = [line if line and not _KERN_COMMAND.match(line) else "!!" for line in tidy]
    if not any("L" in line for line in tidy if line[0] not in "!*"):  # L opens a beam
        tidy.append("!!!filter: autobeam")
    return "\n".join(tidy) + "\n"


def _kern_id(lines: list[str], line: int, column: int, subtoken: int) -> str:
    fields = lines[line].split("\t")
    in_chord = f"S{subtoken + 1}" if " " in fields[column].strip() else ""
    return f"note-L{line + 1}F{column + 1 - fields[:column].count('')}{in_chord}"
