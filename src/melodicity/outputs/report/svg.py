"""Verovio's SVG, rewritten for the page: coloured by role, light, and with nothing in it but drawing.

An MEI file can put its own SVG, links and images into an engraving, so only what is listed here is kept.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

from lxml import etree

from melodicity.errors import InputError
from melodicity.formats.notated.xml import Element

_SVG = "{http://www.w3.org/2000/svg}"
_SHAPES = {_SVG + tag: tag for tag in ("path", "rect", "ellipse", "polygon", "polyline")}
_TEXTS = {_SVG + tag: tag for tag in ("text", "tspan")}
_ATTRIBUTES = frozenset({
    "d", "points", "x", "y", "cx", "cy", "rx", "ry", "width", "height", "transform", "visibility",
    "text-anchor", "letter-spacing", "font-size", "font-style", "font-weight", "font-family", "fill-opacity",
    "stroke-opacity", "stroke-width", "stroke-linecap", "stroke-linejoin", "stroke-dasharray",
})  # fmt: skip
_STYLED_GROUPS = frozenset(
    {"staff", "ledgerLines", "ending", "fing", "reh", "tempo", "dir", "dynam", "verse"}
)
_GLYPH = re.compile(r"#?([0-9A-F]{4})-")
_NUMBER = re.compile(r"-?[0-9]+")
_SEGMENT = r'<path d="M[-0-9 ]+L[-0-9 ]+" stroke-width='
_LIKE_SEGMENTS = re.compile(rf'{_SEGMENT}("[0-9]+"/>)(?:{_SEGMENT}\1)+')


@dataclass
class Measure:
    left: int = 0
    right: int = 0
    heads: list[tuple[int, int, int, int]] = field(default_factory=list)
    """(row of the note, x, y, y of the staff's top line) for each note head."""


class Drawing:
    """One page from verovio, as `markup` for HTML, with where its measures and notes stand.

    `rows` gives the row in `Notes` for an element's id, and `roles` the name of each row's role.
    The page's signs are added to `glyphs`, which all pages share.
    """

    def __init__(
        self, svg: str, rows: Mapping[str, int], roles: Sequence[str], glyphs: dict[str, str]
    ) -> None:
        parser = etree.XMLParser(resolve_entities=False, recover=True)  # verovio lets control codes through
        root = etree.fromstring(svg.encode(errors="replace") or b"<svg/>", parser)
        page = root.find(f"{_SVG}svg/{_SVG}g")
        if page is None:
            raise InputError("verovio drew an empty page")
        self._rows, self._roles = rows, roles
        self._origin = _numbers(page.get("transform"))
        self._staff_top = 0
        self._roles_seen: list[str] = []
        self.width, self.height = _numbers(root.findall(f"{_SVG}svg")[0].get("viewBox"))[2:]
        self.measures: list[Measure] = []
        for glyph in root.iterfind(f"{_SVG}defs/{_SVG}g"):
            if (name := _GLYPH.match(glyph.get("id", ""))) and name[1] not in glyphs:
                glyphs[name[1]] = f'<g id="{name[1]}">{self._children(glyph)}</g>'
        box = f"0 0 {self.width} {self.height}"
        self.markup = f'<svg class="engraving" viewBox="{box}">{_joined_segments(self._group(page))}</svg>'

    def _children(self, parent: Element) -> str:
        found = []
        for element in parent:
            tag = element.tag
            if tag in (f"{_SVG}g", f"{_SVG}a"):
                found.append(self._group(element))
            elif tag in _SHAPES:
                found.append(f"<{_SHAPES[tag]}{_attributes(element)}/>")
            elif tag in _TEXTS:
                words = escape(element.text or "") + self._children(element)
                found.append(f"<{_TEXTS[tag]}{_attributes(element)}>{words}</{_TEXTS[tag]}>")
            elif tag == f"{_SVG}use" and (glyph := _GLYPH.match(element.get("href", ""))):
                found.append(f'<use href="#{glyph[1]}"{_attributes(element)}/>')
        return "".join(found)

    def _group(self, group: Element) -> str:
        kind, *more = group.get("class", "").split(" ")
        if not len(group) or kind == "mNum" or "placeholder" in more:  # the page numbers the bars itself
            return ""
        attributes, first_role = _attributes(group), len(self._roles_seen)
        if kind == "measure":
            self.measures.append(Measure())
        elif kind == "staff" and self.measures:
            self._place_staff(group)
        elif kind == "note" and self.measures:
            attributes += self._place_note(group)
        content = self._children(group)
        if kind in _STYLED_GROUPS:
            attributes += f' class="{kind}"'
        elif kind in ("chord", "beam"):  # stems and beams take the colour of their notes, if those agree
            roles = set(self._roles_seen[first_role:])
            attributes += f' class="joined {roles.pop()}"' if len(roles) == 1 else ' class="joined"'
        return f"<g{attributes}>{content}</g>" if attributes and content else content

    def _place_staff(self, staff: Element) -> None:
        top_line = _numbers(staff[0].get("d"))
        if len(top_line) == 4:
            (x, y), measure = self._origin, self.measures[-1]
            measure.left, self._staff_top, measure.right = top_line[0] + x, top_line[1] + y, top_line[2] + x

    def _place_note(self, note: Element) -> str:
        row = self._rows.get(note.get("id", ""))
        if row is None:
            return ""
        # A head is a glyph, a fret number or the box of a longa.
        if (head := next(note.iter(f"{_SVG}use", f"{_SVG}text", f"{_SVG}rect"), None)) is not None:
            x, y, *_ = _numbers(head.get("transform") or f"{head.get('x', '0')} {head.get('y', '0')}")
            self.measures[-1].heads.append((row, x + self._origin[0], y + self._origin[1], self._staff_top))
        self._roles_seen.append(self._roles[row])
        return f' class="note {self._roles[row]}" data-note="{row}"'


def _joined_segments(markup: str) -> str:
    """Staff and bar lines are most of a score's elements, and a browser draws few long paths faster."""
    return _LIKE_SEGMENTS.sub(lambda run: run[0].replace(f'" stroke-width={run[1]}<path d="', ""), markup)


def _numbers(text: str | None) -> list[int]:
    return [int(number) for number in _NUMBER.findall(text or "")]


def _attributes(element: Element) -> str:
    """The file's own colours go too, since colour means role here."""
    kept = ""
    for name, value in element.items():
        if name in _ATTRIBUTES or (value == "none" and name in ("fill", "stroke")):
            kept += f' {name}="{escape(str(value))}"'
    return kept
