"""Transposing a part of the user's own MusicXML score."""

from lxml import etree

from melodicity.formats.musicxml.writer.elements import ACCIDENTALS, remove
from melodicity.formats.notated.xml import Element, number_within
from melodicity.formats.transposition import Transposition
from melodicity.score import SEMITONES
from melodicity.score.marks import fifths_from_c, letter_and_alteration

_LETTERS = tuple("CDEFGAB")
_HIGHEST_FRET = 24


def transpose_part(part: Element, transposition: Transposition, moves: dict[Element, int]) -> None:
    """`moves` gives the semitones for each note that sounds. Cues and ossias move by `transposition`."""
    pitches = [note for note in part.iter("note") if note.find("pitch") is not None]
    if pitches and not any(moves.get(note, transposition.semitones) for note in pitches):
        return  # drums that are written with pitches, or a part that stays
    if transposition.fifths and pitches:
        _state_the_key(part)
    key = 0
    for element in list(part.iter("key", "note", "harmony")):
        if element.tag == "note":
            if element.findtext("notehead") != "slash" or element in moves:
                _move_note(element, moves.get(element, transposition.semitones), transposition.fifths_in(key))
        elif element.tag == "harmony":
            _move_chord(element, transposition, key)
        elif (fifths := element.find("fifths")) is not None and pitches and transposition.fifths:
            key = int(number_within(fifths.text, -14, 14, 0))
            fifths.text = str(transposition.key(key))
            remove(element, "cancel")


def _state_the_key(part: Element) -> None:
    """A part that opens without a signature needs one once it is transposed."""
    attributes = part.find("measure[1]/attributes")
    if attributes is not None and part.find("measure[1]/attributes/key") is None:
        key = etree.Element("key")
        etree.SubElement(key, "fifths").text = "0"
        attributes.insert(int(attributes.find("divisions") is not None), key)


def _move_note(note: Element, semitones: int, fifths: int) -> None:
    pitch = note.find("pitch")
    if pitch is None or not semitones or (written := _read_name(pitch, "")) is None:
        return
    letter, alteration = letter_and_alteration(written)
    octave = int(number_within(pitch.findtext("octave"), -20, 20, 4))
    sounding = 12 * octave + SEMITONES[_LETTERS.index(letter)] + alteration + semitones
    moved = written + fifths
    if abs(excess := letter_and_alteration(moved)[1]) > 2:  # there is no triple sharp or flat
        moved -= 12 if excess > 0 else -12
    letter, alteration = _write_name(pitch, "", moved)
    remove(pitch, "octave")
    etree.SubElement(pitch, "octave").text = str(min(max((sounding - alteration) // 12, 0), 9))
    # The key moves with the notes, so the same notes need an accidental as before.
    for accidental in note.iterfind("accidental"):
        accidental.text = ACCIDENTALS.get(alteration, accidental.text)
    for positioned in (note, *note.iterfind("stem")):
        positioned.attrib.pop("default-y", "")
    for fret in note.findall("notations/technical/fret"):
        fret.text = str(number := int(number_within(fret.text, 0, 99, 0)) + semitones)
        if not 0 <= number <= _HIGHEST_FRET:  # the program that opens the file will find another string
            remove(note, "notations/technical/fret", "notations/technical/string")


def _move_chord(harmony: Element, transposition: Transposition, key: int) -> None:
    if not transposition.fifths:
        return
    for name in harmony.iterchildren("root", "bass"):
        if (fifths := _read_name(name, f"{name.tag}-")) is not None:
            _write_name(name, f"{name.tag}-", transposition.chord_note(fifths, key))
    remove(harmony, "frame")  # a fingering chart of the old chord


def _read_name(parent: Element, prefix: str) -> int | None:
    """A <step> and <alter> as fifths from C."""
    letter = (parent.findtext(f"{prefix}step") or "").strip().upper()
    alteration = round(number_within(parent.findtext(f"{prefix}alter"), -3, 3, 0))
    return fifths_from_c(letter, alteration) if letter in _LETTERS else None


def _write_name(parent: Element, prefix: str, fifths: int) -> tuple[str, int]:
    letter, alteration = letter_and_alteration(fifths)
    remove(parent, f"{prefix}alter")
    for step in parent.findall(f"{prefix}step"):
        step.text = letter
        if alteration:
            step.addnext(alter := etree.Element(f"{prefix}alter"))
            alter.text = str(alteration)
    return letter, alteration
