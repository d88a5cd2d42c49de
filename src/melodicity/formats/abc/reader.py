"""Reading ABC as the MusicXML that it converts to."""

import re

from melodicity.errors import InputError
from melodicity.formats import musicxml
from melodicity.formats.abc.mending import mend
from melodicity.formats.abc.tune import Tune, first_tune
from melodicity.formats.lytk_process import abc_to_musicxml
from melodicity.formats.musicxml.reader import draft_of
from melodicity.formats.notated import finish
from melodicity.formats.notated.xml import Element
from melodicity.formats.text import lines
from melodicity.score import NO_SPELLING, Score

_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def read(data: bytes) -> Score:
    tune = _tune(data)
    root = _converted(tune)
    draft = draft_of([*root.iter("measure"), root])
    if not draft.notes:
        raise InputError("is ABC with no notes in its first tune")
    for index, part in enumerate(draft.parts):
        part.instrument = index  # voices stay parts, even those of one keyboard
    drums = [
        entry.findtext("*/midi-channel") == "10" or part.clef == "percussion"
        for entry, part in zip(root.iterfind("part-list/score-part"), draft.parts, strict=True)
    ]
    draft.notes = [
        (*note[:4], NO_SPELLING, *note[5:]) if drums[int(note[0])] else note for note in draft.notes
    ]
    bars = draft.bars
    if len(bars) > 1 and bars[0].duration < 4 * bars[0].numerator / bars[0].denominator:
        draft.bars = [bar._replace(number=str(index)) for index, bar in enumerate(bars)]  # an upbeat is bar 0
    return finish(draft, "abc", data, place_width=1)


def document(data: bytes) -> Element:
    """The first tune as a <score-partwise> root."""
    return _converted(_tune(data))


def _tune(data: bytes) -> Tune:
    return first_tune([_NOT_IN_XML.sub("", line).strip() for line in lines(data)])


def _converted(tune: Tune) -> Element:
    root = musicxml.document(abc_to_musicxml(tune.text).encode(), lean=True)
    mend(root, tune)
    return root
