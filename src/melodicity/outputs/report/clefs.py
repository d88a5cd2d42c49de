"""Clefs for staves whose file gives none that verovio can draw."""

import numpy as np
from lxml import etree

from melodicity.formats.notated.xml import Element
from melodicity.score import Score

_MEAN_PITCH = {"F4": 53, "C3": 61, "G2": 66}  # of a part that uses each clef


def fitting_clef(pitches: np.ndarray, *, alto: bool = False) -> str:
    """The treble or bass clef, or with `alto` perhaps that, as its sign and line."""
    mean = pitches.mean() if len(pitches) else _MEAN_PITCH["G2"]
    return min(_MEAN_PITCH if alto else ("F4", "G2"), key=lambda clef: abs(_MEAN_PITCH[clef] - mean))


def add_musicxml_clefs(root: Element, score: Score) -> None:
    """Give a clef to each part that opens without one, as most ABC does."""
    source = score.source
    assert source is not None
    pitch_of = dict(zip(source.place[:, 0].tolist(), score.notes.pitch[source.note].tolist(), strict=True))
    passed = 0
    for part in root.iterfind("part"):
        own = range(passed, passed := passed + sum(1 for _ in part.iter("note")))
        first = part.find("measure")
        if first is None or first.find("attributes/clef") is not None:
            continue
        if (attributes := first.find("attributes")) is None:
            first.insert(0, attributes := etree.Element("attributes"))
        clef = etree.SubElement(attributes, "clef")
        name = fitting_clef(np.array([pitch_of[note] for note in own if note in pitch_of]))
        etree.SubElement(clef, "sign").text, etree.SubElement(clef, "line").text = name[0], name[1]
