"""Asking verovio when each note and measure falls."""

from dataclasses import dataclass, field

from lxml import etree

from melodicity.formats.mei.tuplets import state_ratios
from melodicity.formats.notated.xml import Element, parse_xml
from melodicity.formats.verovio_process import timemap_and_mei

_OPTIONS = {"breaks": "none", "expandNever": True, "mdivAll": True}
_SECONDS, _SECONDS_PER_MEGABYTE = 30, 10


@dataclass
class Timing:
    """Quarter notes, by `xml:id`. What is not in `onsets` is not played, such as a rejected reading."""

    tree: Element
    """The score as verovio understood it: in one version of MEI, with ties as elements."""
    onsets: dict[str, float] = field(default_factory=dict)
    ends: dict[str, float] = field(default_factory=dict)
    tempos: dict[float, float] = field(default_factory=dict)
    end: float = 0.0


def _drop_ossias(root: Element) -> None:
    """Older files do not mark which of the two is the ossia: the main text is the first with a number."""
    etree.strip_elements(root, "{*}oStaff", "{*}oLayer", with_tail=False)
    for ossia in root.findall(".//{*}ossia"):
        versions = ossia.findall("{*}*")
        ossia[:] = ([version for version in versions if version.get("n")] or versions)[:1]
    etree.strip_tags(root, "{*}ossia")


def timing_of(root: Element) -> Timing:
    """The written timing of a document, which is changed to that end."""
    # Verovio would play these: spreading chords, and delaying the note after an appoggiatura.
    etree.strip_elements(root, "{*}arpeg", "{*}meiHead", "{*}facsimile", with_tail=False)
    for element in root.iter("{*}note", "{*}chord", "{*}graceGrp"):
        if element.get("grace") or element.tag.endswith("graceGrp"):
            element.set("grace", "unacc")
    for space in root.findall(".//{*}space"):
        if space.get("dur") is None and (parent := space.getparent()) is not None:
            parent.remove(space)  # verovio would make it a quarter note
    _drop_ossias(root)
    state_ratios(root)
    text = etree.tostring(root, encoding="unicode")
    timemap, understood = timemap_and_mei(
        text, _OPTIONS, _SECONDS + _SECONDS_PER_MEGABYTE * len(text) / 2**20
    )
    timing = Timing(parse_xml(understood.encode(errors="replace"), lean=True))
    for event in timemap:
        numerator, denominator = event["qfrac"]
        time = max(numerator / (denominator or 1), 0.0)
        for identifier in (*event.get("on", ()), *event.get("restsOn", ()), event.get("measureOn", "")):
            timing.onsets[identifier] = time
        for identifier in (*event.get("off", ()), *event.get("restsOff", ())):
            timing.ends[identifier] = time
        if "tempo" in event:
            timing.tempos[time] = float(event["tempo"])
        timing.end = max(timing.end, time)
    return timing
