"""Writing out what MEI lets a file leave unsaid: copies, signs for "the same again", and default values."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import count, islice

from melodicity.formats import limits
from melodicity.formats.mei.tree import ID, attribute, name_of
from melodicity.formats.notated.xml import Element, number_within

_REPEAT_SIGNS = ("mRpt", "mRpt2", "multiRpt", "halfmRpt", "beatRpt")
_EVENTS = ("note", "chord", "rest", "space", "tabGrp")
_REFERENCES = ("startid", "endid")
_DEEPEST_COPY = 8  # copies within copies
_LONGEST_PATTERN = 16  # bars


def write_out(root: Element) -> None:
    """Change the document so that each note stands where it sounds, with its octave and value."""
    copier = _Copier()
    copier.fill_copies(root)
    _state_defaults(root)
    if next(root.iter(*("{*}" + sign for sign in _REPEAT_SIGNS)), None) is not None:
        copier.replace_repeat_signs(root)


class _Copier:
    def __init__(self) -> None:
        self.copied, self.serial = 0, count(1)

    def copies(self, originals: list[Element]) -> list[Element]:
        """With ids of their own, to which their ties and slurs then point."""
        self.copied += sum(1 for original in originals for _ in original.iter())
        limits.check_limit("elements in copies and repeated bars", self.copied, limits.MAX_COPIED_ELEMENTS)
        copies, suffix = [deepcopy(original) for original in originals], f"-copy-{next(self.serial)}"
        elements = [element for copy in copies for element in copy.iter("{*}*")]
        renamed = {f"#{element.get(ID)}" for element in elements if element.get(ID)}
        for element in elements:
            for name in (ID, *_REFERENCES):
                if (value := element.get(name)) and (name == ID or value in renamed):
                    element.set(name, value + suffix)
        return copies

    def fill_copies(self, root: Element) -> None:
        """An empty element with @copyof takes the content of another, and the attributes that it lacks."""
        if not (waiting := root.findall(".//*[@copyof]")):
            return
        by_id = {f"#{element.get(ID)}": element for element in root.iter("{*}*")}
        for _ in range(_DEEPEST_COPY):
            for element in waiting:
                original = by_id.get(element.get("copyof", ""))
                if original is not None and original.get("copyof") is not None:
                    continue  # it is a copy too, and is filled first
                del element.attrib["copyof"]
                if original is not None and not len(element):
                    element.text = original.text
                    element.extend(self.copies(list(original)))
                    for name, value in original.items():
                        is_bar_number = name == "n" and name_of(element) == "measure"
                        if name != ID and not is_bar_number and element.get(name) is None:
                            element.set(name, value)
            waiting = root.findall(".//*[@copyof]")

    def replace_repeat_signs(self, root: Element) -> None:
        earlier: dict[tuple[str | None, str], list[Element]] = {}  # the layers so far, by staff and number
        going_on: dict[
            tuple[str | None, str], tuple[int, int]
        ] = {}  # how far back, and for how many more bars
        metre = (4.0, 4.0)
        for element in list(root.iter("{*}scoreDef", "{*}staffDef", "{*}layer")):
            if name_of(element) != "layer":
                beats, unit = (attribute(element, f"meter.{n}", "meterSig", n) for n in ("count", "unit"))
                metre = number_within(beats, 1, 1000, metre[0]), number_within(unit, 1, 1024, metre[1])
                continue
            staff = next(element.iterancestors("{*}staff"), element)
            voice = staff.get("n"), element.get("n", "1")
            layers = earlier.setdefault(voice, [])
            back, left = going_on.pop(voice, (0, 0))
            for sign in list(element.iterchildren(*("{*}" + sign for sign in _REPEAT_SIGNS))):
                kind = name_of(sign)
                if kind in ("halfmRpt", "beatRpt"):
                    beats_repeated = metre[0] / 2 if kind == "halfmRpt" else 1
                    wholes = number_within(sign.get("beatdef"), 0.01, 100, beats_repeated) / metre[1]
                    self._replace(sign, _last_events(sign, layers[-1:], wholes))
                else:
                    given = int(number_within(sign.get("num"), 1, _LONGEST_PATTERN, 2))
                    back = left = {"mRpt": 1, "mRpt2": 2}.get(kind, given)
            if left and back <= len(layers) and element.find(".//{*}note") is None:
                element[:] = self.copies(list(layers[-back]))
                going_on[voice] = back, left - 1
            layers.append(element)

    def _replace(self, sign: Element, originals: list[Element]) -> None:
        for copy in self.copies(originals):
            sign.addprevious(copy)
        if originals and (layer := sign.getparent()) is not None:
            layer.remove(sign)


def _last_events(sign: Element, bar_before: list[Element], wholes: float) -> list[Element]:
    """The events before a sign that last for `wholes` whole notes."""
    found: list[Element] = []
    before = [
        *islice(sign.itersiblings(preceding=True), 256),
        *(e for bar in bar_before for e in reversed(bar)),
    ]
    for event in _unbeamed(before):
        if wholes < 1e-6:
            break
        wholes -= _length(event)
        found.append(event)
    return [event for event in reversed(found) if _length(event) or event.get("grace")]


def _unbeamed(backwards: list[Element]) -> Iterator[Element]:
    for element in backwards:
        if isinstance(element.tag, str):
            yield from _unbeamed(list(reversed(element))) if name_of(element) == "beam" else [element]


def _length(event: Element) -> float:
    """In whole notes."""
    if name_of(event) in _EVENTS:
        dotted = 2 - 0.5 ** number_within(event.get("dots"), 0, 4, 0)
        return 0 if event.get("grace") else dotted / number_within(event.get("dur"), 1, 2048, 4)
    ratio = number_within(event.get("numbase"), 1, 1000, 1) / number_within(event.get("num"), 1, 1000, 1)
    return sum(map(_length, event.iterchildren("{*}*"))) * (ratio if name_of(event) == "tuplet" else 1)


def _state_defaults(root: Element) -> None:
    for name in ("oct", "dur"):
        if root.find(f".//*[@{name}.default]") is None:
            continue
        of_score, of_staff = None, dict[str | None, str]()
        for element in root.iter("{*}scoreDef", "{*}staffDef", "{*}staff"):
            value, kind = element.get(f"{name}.default"), name_of(element)
            if kind == "scoreDef" and value:
                of_score, of_staff = value, {}
            elif kind == "staffDef" and value:
                of_staff[element.get("n")] = value
            elif kind == "staff" and (default := of_staff.get(element.get("n"), of_score)):
                for event in element.iter(
                    *("{*}" + each for each in (_EVENTS if name == "dur" else ["note"]))
                ):
                    in_chord = name == "dur" and any(
                        True for _ in event.iterancestors("{*}chord", "{*}tabGrp")
                    )
                    if event.get(name) is None and not in_chord:
                        event.set(name, default)
