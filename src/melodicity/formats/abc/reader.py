"""Reading ABC as the MusicXML that it converts to."""

import re
from dataclasses import replace

from melodicity.errors import InputError
from melodicity.formats import musicxml
from melodicity.formats.abc.mending import mended
from melodicity.formats.abc.repeats import add_repeat_starts, expansion
from melodicity.formats.abc.tune import MARKER, Tune, rewritten
from melodicity.formats.lytk_process import abc_to_musicxml
from melodicity.formats.musicxml.reader import draft_of
from melodicity.formats.notated import finish
from melodicity.formats.notated.xml import Element
from melodicity.formats.tune_books import tunes_of
from melodicity.score import Score

_UNWANTED = re.compile(f"[\x00-\x08\x0b-\x1f\ufffe\uffff{MARKER}]")  # what XML forbids, and our own sign


def read(data: bytes) -> Score:
    tune = _tune(data)
    root = _converted(tune)
    draft = draft_of([*root.iter("measure"), root])
    if not draft.notes:
        raise InputError("is ABC with no notes in the tune")
    if len(tune.voices) == len(draft.parts):
        tune.band.join_keyboards(tune.band.top_first(tune.voices), draft.parts)
    bars = draft.bars
    if len(bars) > 1 and bars[0].duration < 4 * bars[0].numerator / bars[0].denominator:
        draft.bars = [bar._replace(number=str(index)) for index, bar in enumerate(bars)]  # an upbeat is bar 0
    part_starts = {
        bar: label.text or ""
        for part in root.iterfind("part")
        for bar, measure in enumerate(part)
        for label in measure.iter("rehearsal")
    }
    add_repeat_starts(draft.signs, list(part_starts))
    score = finish(draft, "abc", data, place_width=1)
    return replace(score, expansion=expansion(score, tune.part_order, part_starts)) if part_starts else score


def document(data: bytes) -> Element:
    """The first tune as a <score-partwise> root, with a <part> for each voice."""
    root = _converted(_tune(data))
    for attributes in root.findall(".//attributes"):
        if attributes.find("time/senza-misura") is not None:
            attributes.clear()  # verovio can crash on a whole-bar rest with no metre
    return root


def _tune(data: bytes) -> Tune:
    tune = tunes_of(data)[0]
    return rewritten([line.strip() for line in _UNWANTED.sub("", tune.header + tune.text).split("\n")])


def _converted(tune: Tune) -> Element:
    return mended([musicxml.document(text.encode(), lean=True) for text in abc_to_musicxml(tune.texts)], tune)
