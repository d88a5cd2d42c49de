"""From the bytes of a file to a partwise document."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from lxml import etree

from melodicity.errors import InputError
from melodicity.formats import limits
from melodicity.formats.notated.xml import Element, parse_xml, stream_xml

_CONTAINER = "META-INF/container.xml"
_MOST_CONTAINER_BYTES = 2**20
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


def document(data: bytes, *, lean: bool = False) -> Element:
    """The <score-partwise> root of any MusicXML file, with its comments and layout unless `lean`."""
    with _opened(data) as file:
        root = parse_xml(file, lean=lean)
    if root.tag.startswith("{"):
        _drop_namespace(root)
        etree.cleanup_namespaces(root)
    _check_root(root)
    return _partwise(root) if root.tag == "score-timewise" else root


def measures(data: bytes) -> Iterator[Element]:
    """Each <measure>, and then the root. Only the first still has the header beside it."""
    with _opened(data) as file:
        for count, element in enumerate(stream_xml(file, "measure")):
            if not count:
                root = element.getroottree().getroot()
                if has_namespace := root.tag.startswith("{"):
                    _drop_namespace(root)
                _check_root(root)
            elif has_namespace:
                _drop_namespace(element)
                for outer in element.iterancestors():
                    outer.tag = outer.tag.rpartition("}")[2]
            yield element


def _drop_namespace(root: Element) -> None:
    """MusicXML has no namespace, but some programs give it one."""
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]


def _check_root(root: Element) -> None:
    if root.tag not in ("score-partwise", "score-timewise"):
        raise InputError(f"is XML but not a MusicXML score: its root is <{root.tag[:40]}>")


def score_member(archive: zipfile.ZipFile) -> str:
    """The name of the score within a compressed file."""
    names = archive.namelist()
    if _CONTAINER in names:
        with _member(archive, _CONTAINER, _MOST_CONTAINER_BYTES) as file:
            container = parse_xml(file, lean=True)
        for rootfile in container.iter("{*}rootfile"):
            if (name := rootfile.get("full-path", "")) in names:
                return name
    scores = [
        name
        for name in names
        if name.lower().endswith((".xml", ".musicxml")) and not name.startswith(("META-INF/", "__MACOSX/"))
    ]
    if len(scores) != 1:
        raise InputError("is a zip archive, but not of one MusicXML score")
    return scores[0]


@contextmanager
def _opened(data: bytes) -> Iterator[IO[bytes]]:
    """The XML of a plain or a compressed file."""
    if not data.startswith(b"PK"):
        yield io.BytesIO(data)
        return
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, _member(archive, score_member(archive)) as file:
            yield file
    except _ZIP_ERRORS as error:
        raise InputError("is a zip archive that is cut off, damaged or encrypted") from error


def _member(archive: zipfile.ZipFile, name: str, limit: int = limits.MAX_UNPACKED_BYTES) -> IO[bytes]:
    info = archive.getinfo(name)
    limits.check_limit("bytes when unpacked", info.file_size, limit)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("is compressed by a method other than deflate, which MusicXML requires")
    return archive.open(info)  # zipfile never gives more than was declared and checked


def _partwise(timewise: Element) -> Element:
    root = etree.Element("score-partwise", timewise.attrib)  # type: ignore[arg-type]
    parts: dict[str, Element] = {}
    for child in list(timewise):
        if child.tag != "measure":
            root.append(child)
            continue
        for music in child.findall("part"):
            identifier = music.get("id", "")
            if identifier not in parts:
                parts[identifier] = etree.SubElement(root, "part", id=identifier)
            etree.SubElement(parts[identifier], "measure", child.attrib).extend(list(music))  # type: ignore[arg-type]
    return root
