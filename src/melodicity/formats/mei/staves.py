"""What <scoreDef> and <staffDef> say: parts, metre, keys and transposition."""

import re
from dataclasses import dataclass, field

from melodicity.formats import limits
from melodicity.formats.mei.tablature import tuning_of
from melodicity.formats.mei.tree import attribute, name_of, words
from melodicity.formats.notated import NO_METRE, WrittenPart
from melodicity.formats.notated.programs import is_tuned_percussion
from melodicity.formats.notated.xml import Element, number_within

_KEY = re.compile(r"([0-9]{1,2})([sf]?)")
_METRE_SIGNS = {"common": (4, 4), "cut": (2, 2), "open": NO_METRE}


@dataclass
class Staff:
    index: int
    part: WrittenPart
    key: int = 0
    steps: int = 0
    semitones: int = 0
    program: int = -1
    percussion: bool = False
    tuning: dict[int, int] = field(default_factory=dict)


class Staves:
    """The state of all staves, by their `n`, as the definitions in a file go by."""

    def __init__(self) -> None:
        self.by_number: dict[str, Staff] = {}
        self.metre: tuple[int, int] | None = None

    @property
    def concert_key(self) -> int:
        staves = self.by_number.values()
        keys = [staff.key for staff in staves if staff.semitones % 12 == 0]
        keys = keys or [staff.key + 7 * staff.semitones - 12 * staff.steps for staff in staves]
        return max(keys, key=keys.count, default=0)

    def define(self, definition: Element) -> None:
        """Apply a <scoreDef> or a <staffDef>."""
        of_staves = list(definition.iter("{*}staffDef"))
        staves = [self._staff(staff_definition) for staff_definition in of_staves]
        if name_of(definition) == "scoreDef":
            self._signatures(definition, list(self.by_number.values()))
        for staff_definition, staff in zip(of_staves, staves, strict=True):
            self._signatures(staff_definition, [staff])
            if (program := _program(staff_definition)) >= 0:
                staff.program = program
            if clef := attribute(staff_definition, "clef.shape", "clef", "shape"):
                staff.percussion = clef == "perc" and not is_tuned_percussion(staff.part.name)
            if tuning := tuning_of(staff_definition):
                staff.tuning, staff.part.tablature = tuning, {0}
            if (semitones := staff_definition.get("trans.semi")) is not None:
                staff.semitones = int(number_within(semitones, -60, 60, 0))
                usual = round(staff.semitones * 7 / 12)
                staff.steps = int(number_within(staff_definition.get("trans.diat"), -35, 35, usual))

    def _signatures(self, definition: Element, staves: list[Staff]) -> None:
        if (key := key_of(attribute(definition, "keysig", "keySig", "sig"))) is not None:
            for staff in staves:
                staff.key = key
        self.read_metre(definition)

    def read_metre(self, element: Element | None) -> None:
        """Apply the time signature in a definition or a layer, if it has one."""
        if element is None:
            return
        count, unit, sign = (
            attribute(element, f"meter.{n}", "meterSig", n) for n in ("count", "unit", "sym")
        )
        beats = sum(int(number_within(term, 1, 1000, 0)) for term in (count or "").split("+")[:20])
        if beats:
            self.metre = beats, int(number_within(unit, 1, 1024, 4))
        else:
            self.metre = _METRE_SIGNS.get(sign or "", self.metre)

    def _staff(self, definition: Element) -> Staff:
        number = definition.get("n", "")
        if number not in self.by_number:
            part = _written_part(definition)
            self.by_number[number] = Staff(len(self.by_number), part, program=part.program)
            limits.check_limit("staves", len(self.by_number), limits.MAX_PARTS)
        return self.by_number[number]


def key_of(signature: str | None) -> int | None:
    """Sharps above 0 and flats below, from such as "3f"."""
    found = _KEY.fullmatch(signature or "")
    return None if found is None else int(found[1]) * (-1 if found[2] == "f" else 1)


def _written_part(definition: Element) -> WrittenPart:
    part = WrittenPart(
        _label(definition), _program(definition), attribute(definition, "clef.shape", "clef", "shape") or ""
    )
    group = definition.getparent()
    if group is None or name_of(group) != "staffGrp":
        return part
    members = list(group.iter("{*}staffDef"))
    braced = attribute(group, "symbol", "grpSym", "symbol") == "brace"
    whole = WrittenPart(_label(group), _program(group))
    part.braced = braced and len(members) == 2 and members[1] is definition
    if not any(map(_label, members)):
        part.name = whole.name
        if len(members) <= 3 and (whole.is_keyboard or (braced and not whole.name)):
            part.instrument = members[0].get("n")
    if part.program < 0:
        part.program = whole.program
    return part


def _label(element: Element) -> str:
    return words(element.find("{*}label")) or element.get("label", "").strip()


def _program(element: Element) -> int:
    return int(number_within(attribute(element, "midi.instrnum", "instrDef", "midi.instrnum"), 0, 127, -1))
