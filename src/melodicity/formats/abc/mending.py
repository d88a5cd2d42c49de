"""Completing lytk's MusicXML, so that it reads and engraves as the ABC does."""

import re
from collections import defaultdict

from lxml import etree
from lxml.builder import E

from melodicity.formats.abc.markers import write_out_markers
from melodicity.formats.abc.tune import Tune
from melodicity.formats.abc.voices import DRUM_CHANNEL, Voice
from melodicity.formats.musicxml.part import QUARTERS_OF_TYPE
from melodicity.formats.notated.xml import Element, number_within

_PLACEHOLDER = re.compile(r"Part [0-9]+")
_DOTTED_VALUES = {
    quarters * (2 - 0.5**dots): (name, dots)
    for name, quarters in QUARTERS_OF_TYPE.items()
    for dots in range(4)
}


def mended(documents: list[Element], tune: Tune) -> Element:
    """One document from lytk's, which are those of `tune.texts`."""
    root = documents[0]
    entries = [entry for document in documents for entry in document.findall("part-list/score-part")]
    parts = [part for document in documents for part in document.findall("part")]
    known = len(tune.voices) == len(parts)
    voices = tune.voices if known else [Voice("") for _ in parts]
    of_voice = dict(zip(voices, zip(entries, parts, strict=False), strict=False))
    for number, voice in enumerate(tune.band.top_first(voices), 1):
        entry, part = of_voice[voice]
        for element, parent in ((entry, root.findall("part-list")[0]), (part, root)):
            element.set("id", f"P{number}")
            parent.append(element)
        _describe(entry, voice)
        write_out_markers(part)
        _close_ties(part)
        _add_note_values(part)
    for sound in root.iterfind(".//direction/sound[@tempo]"):
        if sound.find("../*/metronome") is not None:
            del sound.attrib["tempo"]  # lytk gives it in the beats of the Q: field, not in quarter notes
    return root


def _describe(entry: Element, voice: Voice) -> None:
    name = entry.find("part-name")
    if name is not None and (voice.name or _PLACEHOLDER.fullmatch(name.text or "")):
        name.text = voice.name or ("" if voice.identifier.isdigit() else voice.identifier)
    identifier, drums = f"{entry.get('id')}-I1", voice.channel == DRUM_CHANNEL
    if drums:
        kit = E("instrument-name", "Drums"), E("instrument-sound", "drum.group.set")
        entry.append(E("score-instrument", *kit, id=identifier))
    if drums or voice.program is not None:
        instrument = etree.SubElement(entry, "midi-instrument", id=identifier)
        if drums:
            etree.SubElement(instrument, "midi-channel").text = str(DRUM_CHANNEL)
        if voice.program is not None:
            etree.SubElement(instrument, "midi-program").text = str(voice.program + 1)


def _close_ties(part: Element) -> None:
    """ABC marks only the start of a tie, and so does lytk."""
    tied: dict[str | None, set[tuple[str | None, ...]]] = defaultdict(set)
    arriving: set[tuple[str | None, ...]] = set()
    for note in part.iter("note"):
        text = {element.tag: element.text for element in note.iter()}
        if "grace" in text:
            continue
        if "chord" not in text:
            arriving = tied.pop(text.get("voice"), set())
        pitch = tuple(text.get(name) for name in ("step", "alter", "octave"))
        if "tie" in text and note.find("tie[@type='start']") is not None:
            tied[text.get("voice")].add(pitch)
        if pitch in arriving and note.find("tie[@type='stop']") is None:
            _after_duration(note, etree.Element("tie", type="stop"))
            notations = note.find("notations")
            notations = etree.SubElement(note, "notations") if notations is None else notations
            notations.insert(0, etree.Element("tied", type="stop"))


def _add_note_values(part: Element) -> None:
    """lytk gives a dotted note a duration but no <type>, without which it cannot be drawn."""
    divisions = 1.0
    for element in part.iter("divisions", "note"):
        if element.tag == "divisions":
            divisions = number_within(element.text, 1, 1e12, 1)
        elif element.find("type") is None and element.find("rest[@measure='yes']") is None:
            duration, actual, normal = (
                number_within(element.findtext(path), 1, 1e12, 1)
                for path in ("duration", "*/actual-notes", "*/normal-notes")
            )
            value = _DOTTED_VALUES.get(duration * actual / normal / divisions)
            if value and (voice := element.find("voice")) is not None and element.find("grace") is None:
                for _ in range(value[1]):
                    voice.addnext(etree.Element("dot"))
                voice.addnext(note_type := etree.Element("type"))
                note_type.text = value[0]


def _after_duration(note: Element, element: Element) -> None:
    if (duration := note.find("duration")) is not None:
        duration.addnext(element)
