"""Parsing XML safely, and reading numbers from it."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from html.entities import html5
from itertools import islice
from typing import IO, Any

from lxml import etree

from melodicity.errors import InputError
from melodicity.formats import limits

Element = etree._Element
_LARGEST = 1e12
_PIECE = 2**23  # bytes within which no count can pass its limit by much
_SMALL = 2**21  # bytes up to which a whole tree is small too, and quicker to build
_STEP = 2**16  # bytes that a streaming parser is given at once
_LONGEST_ENTITY = 1000
_SAVED_AS_UTF8 = re.compile(rb"\xef\xbb\xbf|\s*<\?xml[^>]*(?i:utf-16)")  # editors keep the old declaration
_CLOSING_TAG = re.compile(rb"</(?:\w+:)?(?:score-partwise|score-timewise|mei|container)")
_NOT_FROM_A_CUT = (4, 5, 114)  # libxml2's codes: no root, text after the root, past one of its limits


def parse_xml(data: bytes | IO[bytes], *, lean: bool = False) -> Element:
    """The root element. No DTD or entity is fetched. `lean` drops comments and the space between tags."""
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    return _whole_tree(*_prepare(file, limits.MAX_XML_TREE_NODES, lean))


def _whole_tree(file: IO[bytes], options: dict[str, Any]) -> Element:
    parser = etree.XMLParser(**options)
    try:
        root = etree.parse(file, parser).getroot()
    except etree.XMLSyntaxError as error:
        raise InputError(_cause(error, file)) from error
    if _declared_entities(root) or len(parser.error_log):  # an entity that is not declared leaves a warning
        _spell_out_entities(root, 0)
    return root


def stream_xml(file: IO[bytes], tag: str) -> Iterator[Element]:
    """Each element called `tag` as it closes, and then the root; as safe as `parse_xml`, and lean.

    What has been given is cleared from the tree, which so stays small.
    """
    file, options = _prepare(file, limits.MAX_XML_NODES, True)
    if isinstance(file, io.BytesIO) and len(file.getvalue()) < _SMALL:
        root = _whole_tree(file, options)
        yield from [*root.iter("{*}" + tag), root]
        return
    parser: Any = etree.XMLPullParser(("end",), tag="{*}" + tag, **options)
    nodes = size = entities = 0
    has_entities = False
    try:
        for piece in iter(partial(file.read, _STEP), b""):
            parser.feed(piece)
            has_entities = has_entities or b"&" in piece
            if closed := [element for _, element in parser.read_events()]:
                done = _closed_before(closed[-1])
                for element in (*done, closed[-1]) if has_entities else ():
                    entities = _spell_out_entities(element, entities)
                yield from closed
                closed[-1].clear(keep_tail=True)
                closed.clear()  # lxml frees an element sooner if Python holds nothing within it
                for element in done:
                    element.clear()
                    element.getparent().remove(element)
                nodes = size = 0
            else:
                nodes, size = nodes + _count_nodes(piece), size + len(piece)
                limits.check_limit(
                    "XML elements and attributes in one bar", nodes, limits.MAX_XML_NODES_AT_ONCE
                )
                limits.check_limit("bytes of XML in one bar", size, limits.MAX_XML_BYTES_AT_ONCE)
        root = parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(_cause(error, file)) from error
    _spell_out_entities(root, entities)
    yield root


def _closed_before(element: Any) -> list[Any]:
    """All that precedes an element but for its ancestors, which the parser is done with."""
    outer = (each for each in (element, *element.iterancestors()) if each.getparent() is not None)
    return [earlier for each in outer for earlier in each.itersiblings(preceding=True)]


def _prepare(file: IO[bytes], most_nodes: int, lean: bool) -> tuple[IO[bytes], dict[str, Any]]:
    """The file at the start of its XML, once it is known to be within the limits, and a parser's options."""
    head = file.read(_PIECE)
    # Blank lines before the declaration are a common slip, and mean nothing.
    start = head if b"\0" in head[:4] else head.removeprefix(codecs.BOM_UTF8).lstrip()
    if len(head) < _PIECE:
        file = io.BytesIO(start)
    else:
        _check_counts(file, most_nodes)
        file.seek(len(head) - len(start))
    # Keep `collect_ids` on: without it, libxml2 loads the DTD whatever `load_dtd` says.
    return file, {
        "encoding": "utf-8" if _SAVED_AS_UTF8.match(head) else None,
        "resolve_entities": False,
        "load_dtd": False,
        "no_network": True,
        "remove_blank_text": lean,
        "remove_comments": lean,
        "remove_pis": lean,
    }


def _count_nodes(piece: bytes) -> int:
    """Elements, attributes and entities, near enough."""
    count = piece.replace(b"\0", b"").count  # without its zero bytes, UTF-16 reads as ASCII
    return count(b"<") - count(b"</") + count(b"=") + count(b"&")


def _cause(error: etree.XMLSyntaxError, file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, io.SEEK_END) - 200, 0))
    closed = _CLOSING_TAG.search(file.read().replace(b"\0", b""))
    if closed or error.code in _NOT_FROM_A_CUT:  # type: ignore[attr-defined]
        return f"is not well-formed XML: {' '.join(str(error.msg).split())}"
    return f"is cut off: the XML ends at line {error.lineno}, before its closing tag"


def _check_counts(file: IO[bytes], most_nodes: int) -> None:
    """A tree takes many times the memory of its text, so the text is counted before one is built."""
    file.seek(0)
    nodes = measures = notes = 0
    for piece in iter(partial(file.read, _PIECE), b""):
        count = piece.replace(b"\0", b"").count
        nodes += _count_nodes(piece)
        measures += count(b"<measure")
        notes += count(b"<note>") + count(b"<note ") - count(b"<rest")
    limits.check_limit("notes", notes, limits.MAX_NOTES)
    limits.check_limit("bars in all parts together", measures, limits.MAX_PART_BARS)
    limits.check_limit("XML elements and attributes", nodes, most_nodes)


def _declared_entities(element: Element) -> dict[str, str | None]:
    dtd: Any = element.getroottree().docinfo.internalDTD
    return {} if dtd is None else {entity.name: entity.content for entity in dtd.iterentities()}


def _spell_out_entities(root: Element, earlier: int) -> int:
    """MusicXML's DTD, which is never fetched, names accented letters as HTML does: Fl&ucirc;te.

    Returns the count of entities, with the `earlier` ones of the document.
    """
    entities: list = list(islice(root.iter(etree.Entity), limits.MAX_XML_ENTITIES + 1))
    limits.check_limit("XML entities", earlier + len(entities), limits.MAX_XML_ENTITIES)
    if not entities:
        return earlier
    declared = _declared_entities(root)
    for entity in entities:
        text = declared.get(entity.name, html5.get(f"{entity.name};"))
        if not text or len(text) > _LONGEST_ENTITY or "<" in text or "&" in text:
            raise InputError(f"uses the entity &{entity.name[:40]};, which is not plain text within the file")
        entity.tail = text + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return earlier + len(entities)


@lru_cache(maxsize=4096)
def number(text: str | None, element: str) -> float:
    """A number on which the notes depend."""
    try:
        value = float(text or "")
    except ValueError:
        raise InputError(f"<{element}> holds {(text or '').strip()[:20]!r}, not a number") from None
    if not abs(value) < _LARGEST:
        raise InputError(f"<{element}> holds the impossible number {value:g}")
    return value


@lru_cache(maxsize=4096)
def number_within(text: str | None, low: float, high: float, default: float) -> float:
    """A number that the notes can do without."""
    try:
        return value if low <= (value := float(text or "")) <= high else default
    except ValueError:
        return default
