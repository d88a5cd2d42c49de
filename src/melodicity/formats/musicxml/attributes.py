"""What <attributes> put in force in a part: metre, key, transposition, and how its staves are read."""

from dataclasses import dataclass, field
from math import lcm
from typing import NamedTuple

from melodicity.errors import InputError
from melodicity.formats.notated import NO_METRE, WrittenPart
from melodicity.formats.notated.draft import printable_key
from melodicity.formats.notated.xml import Element, number, number_within

MOST_STAVES = 100
_UNPLAYED_STAVES = ("ossia", "cue")
_FEWEST_DIVISIONS = 1e-3
_LONGEST_PATTERN = 16  # bars that a repeat sign may stand for


class Transposition(NamedTuple):
    """What to add to a written note for the sounding one."""

    steps: int = 0
    semitones: int = 0
    doubling: int = 0
    """The octave, -1 or 1, at which a second instrument plays along; or 0."""


@dataclass
class Attributes:
    """Staves count from 0."""

    written: WrittenPart
    divisions: float = 1.0
    metre: tuple[int, int] | None = None
    key: int | None = None
    transposition: Transposition = field(default_factory=Transposition)
    staff_transpositions: dict[int, Transposition] = field(default_factory=dict)
    unplayed: set[int] = field(default_factory=set)
    percussion: set[int] = field(default_factory=set)
    slashes: dict[int, set[str]] = field(default_factory=dict)
    """The staves that show slashes, with the voices on them that are still written out."""
    repeated_bars: dict[int, int] = field(default_factory=dict)
    """The staves that show a sign for "the same again", with how many bars back that is."""

    @property
    def concert_key(self) -> int:
        steps, semitones, _ = self.transposition
        return printable_key((self.key or 0) + 7 * semitones - 12 * steps)

    def read(self, attributes: Element) -> None:
        for element in attributes:
            tag = element.tag
            if tag == "divisions":
                self.divisions = number(element.text, "divisions")
                if self.divisions < _FEWEST_DIVISIONS:
                    raise InputError("<divisions> must be above 0")
            elif tag == "time":
                self.metre = _metre(element) or self.metre
            elif tag == "key" and element.get("number", "1") == "1":
                self.key = int(number_within(element.findtext("fifths"), -14, 14, 0))
            elif tag == "staves":
                count = int(number_within(element.text, 1, MOST_STAVES, 1))
                self.written.staves = max(self.written.staves, count)
            elif tag == "clef":
                self._clef(_staff(element), (element.findtext("sign") or "").strip())
            elif tag == "staff-details" and (kind := element.findtext("staff-type")):
                self._staff_type(_staff(element), kind.strip())
            elif tag == "transpose":
                self._transpose(element)
            elif tag == "measure-style":
                self._measure_style(element)

    def _clef(self, staff: int, sign: str) -> None:
        self.written.clef = self.written.clef or sign
        (self.percussion.add if sign == "percussion" else self.percussion.discard)(staff)
        if sign == "TAB":
            self.written.tablature.add(staff)

    def _staff_type(self, staff: int, kind: str) -> None:
        (self.unplayed.add if kind in _UNPLAYED_STAVES else self.unplayed.discard)(staff)
        if kind == "alternate":
            self.written.alternate.add(staff)

    def _transpose(self, transpose: Element) -> None:
        semitones = round(number_within(transpose.findtext("chromatic"), -60, 60, 0))
        steps = int(number_within(transpose.findtext("diatonic"), -35, 35, round(semitones * 7 / 12)))
        octaves = int(number_within(transpose.findtext("octave-change"), -5, 5, 0))
        double = transpose.find("double")
        doubling = 0 if double is None else 1 if double.get("above") == "yes" else -1
        transposition = Transposition(steps + 7 * octaves, semitones + 12 * octaves, doubling)
        if transpose.get("number"):
            self.staff_transpositions[_staff(transpose)] = transposition
        else:
            self.transposition = transposition
            self.staff_transpositions.clear()

    def _measure_style(self, style: Element) -> None:
        for staff in [_staff(style)] if style.get("number") else range(self.written.staves):
            for sign in style.iterchildren("slash", "measure-repeat"):
                if sign.get("type") != "start":
                    (self.slashes if sign.tag == "slash" else self.repeated_bars).pop(staff, None)
                elif sign.tag == "slash":
                    self.slashes[staff] = {voice.text or "" for voice in sign.iterfind("except-voice")}
                else:
                    self.repeated_bars[staff] = int(number_within(sign.text, 1, _LONGEST_PATTERN, 1))


def _staff(element: Element) -> int:
    return int(number_within(element.get("number"), 1, MOST_STAVES, 1)) - 1


def _metre(time: Element) -> tuple[int, int] | None:
    """One fraction for a signature, also for such as 3+2/8 and 2/4 + 3/8."""
    if time.find("senza-misura") is not None:
        return NO_METRE
    fractions = [
        (
            sum(int(number_within(term, 1, 1000, 0)) for term in (beats.text or "").split("+")[:20]),
            int(number_within(unit.text, 1, 1024, 0)),
        )
        for beats, unit in zip(time.findall("beats")[:5], time.findall("beat-type"), strict=False)
    ]
    if not fractions or not all(beats and unit for beats, unit in fractions):
        return None
    common = lcm(*(unit for _, unit in fractions))
    return (sum(beats * common // unit for beats, unit in fractions), common) if common <= 1024 else None
