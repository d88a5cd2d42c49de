"""The MusicXML for each marker that `tune.py` leaves at a note."""

from lxml import etree
from lxml.builder import E

from melodicity.formats.abc.tune import MARKER
from melodicity.formats.chord_names import parse_chord
from melodicity.formats.notated.signs import passes_in
from melodicity.formats.notated.xml import Element, number_within
from melodicity.score import ChordSymbol
from melodicity.score.marks import letter_and_alteration


def write_out_markers(part: Element) -> None:
    written = played = 0  # the semitones of transpose=, which lytk reads, and of %%MIDI transpose
    for element in list(part.iter("words", "chromatic")):
        if element.tag == "chromatic":
            written = int(number_within(element.text, -60, 60, 0))
        elif (element.text or "").startswith(MARKER):
            direction = next(element.iterancestors("direction"))
            measure = next(direction.iterancestors("measure"))
            marker = (element.text or "")[1:]
            kind, _, value = marker.removeprefix("last ").partition(" ")
            if kind == "ending":
                _renumber_ending(measure, value)
            elif kind == "transpose":
                played = int(number_within(value, -60, 60, 0))
                direction.addprevious(E.attributes(E.transpose(E.chromatic(str(written + played)))))
            elif (new := _element(kind, value, part.get("id", ""))) is not None:
                closing = measure.find("barline[@location='right']")
                if not marker.startswith("last "):
                    direction.addprevious(new)
                elif closing is not None:
                    closing.addprevious(new)
                else:
                    measure.append(new)
            measure.remove(direction)


def _element(kind: str, value: str, part: str) -> Element | None:
    if kind == "chord" and (chord := parse_chord(value)):
        return _harmony(chord)
    if kind == "program":
        return E.sound(E("midi-instrument", E("midi-program", str(int(value) + 1)), id=f"{part}-I1"))
    if kind == "slashes":
        return E.attributes(E("measure-style", E.slash(type=value)))
    if kind == "unmeasured":
        return E.attributes(E.time(E("senza-misura")))
    if kind in ("words", "part"):
        sign = E("words" if kind == "words" else "rehearsal", value)
    elif kind == "pedal":
        sign = E.pedal(type=value)
    elif kind in ("segno", "coda"):
        sign = etree.Element(kind)
    else:
        return None
    return E.direction(E("direction-type", sign), placement="below" if kind == "pedal" else "above")


def _harmony(chord: ChordSymbol) -> Element:
    def note(name: str, fifths: int) -> Element:
        letter, alteration = letter_and_alteration(fifths)
        return E(name, E(f"{name}-step", letter), E(f"{name}-alter", str(alteration)))

    kind = E.kind(chord.kind, text="N.C." if chord.root is None else chord.suffix)
    bass = [] if chord.bass is None else [note("bass", chord.bass)]
    return E.harmony(note("root", chord.root or 0), kind, *bass)


def _renumber_ending(measure: Element, passes: str) -> None:
    """lytk knows only the first pass of "[1,3" or "[1-3"."""
    if (ending := measure.find("barline/ending[@type='start']")) is not None:
        ending.set("number", ", ".join(map(str, passes_in(passes))))
