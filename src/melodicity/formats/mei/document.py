"""From the bytes of an MEI file to the document that is read and engraved."""

from melodicity.errors import InputError
from melodicity.formats.mei.shorthand import write_out
from melodicity.formats.mei.tree import ID
from melodicity.formats.notated.xml import Element, parse_xml


def document(data: bytes) -> Element:
    """The root of the file, with its shorthand written out and an `xml:id` on every note."""
    root = parse_xml(data)
    if (music := root.find(".//{*}music")) is None:
        raise InputError("is not an MEI score: it has no <music>")
    write_out(music)
    for ordinal, note in enumerate(notes(root)):
        if not note.get(ID):
            note.set(ID, f"melodicity-note-{ordinal}")
    return root


def notes(root: Element) -> list[Element]:
    """Every <note>, in the order of the file."""
    return list(root.iter("{*}note"))
