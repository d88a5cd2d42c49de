"""A part as a whole document."""

from textwrap import shorten

import numpy as np
from lxml import etree

from melodicity.formats.musicxml.writer.elements import add, document_bytes
from melodicity.formats.musicxml.writer.measures import with_real_bars
from melodicity.formats.musicxml.writer.staff import Staff
from melodicity.score import Score

_LONGEST_TITLE = 60  # characters, when it is made from the file's name
_CREDIT_STYLES = {  # at the top of a page of the usual size, in tenths of a staff space
    "title": {
        "default-x": "600",
        "default-y": "1610",
        "justify": "center",
        "valign": "top",
        "font-size": "22",
    },
    "composer": {"default-x": "1120", "default-y": "1500", "justify": "right", "valign": "bottom"},
}


def melody_part(score: Score, line: np.ndarray) -> bytes:
    """A MusicXML file of the rows `line`, which are one note at a time in playing order."""
    root = etree.Element("score-partwise", version="4.0")
    path = score.source.path if score.source else None
    from_name = shorten(path.stem.replace("_", " "), _LONGEST_TITLE, placeholder="…") if path else ""
    if title := score.title or from_name:
        add(add(root, "work"), "work-title", title)
    identification = add(root, "identification")
    if score.composer:
        add(identification, "creator", score.composer, type="composer")
    add(add(identification, "encoding"), "software", "melodicity")
    for kind, words in (("title", title), ("composer", score.composer)):
        if words:  # Some programs print the elements above, and others only credits.
            add(credit := add(root, "credit", page="1"), "credit-type", kind)
            add(credit, "credit-words", words, **_CREDIT_STYLES[kind])
    add(add(add(root, "part-list"), "score-part", id="P1"), "part-name", "Melody")
    Staff(with_real_bars(score), line).write(add(root, "part", id="P1"))
    return document_bytes(root)
