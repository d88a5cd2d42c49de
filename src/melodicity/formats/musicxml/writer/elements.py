"""Building XML."""

from lxml import etree

from melodicity.files import printable
from melodicity.formats.notated.xml import Element

ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML {version} Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)


def add(parent: Element, tag: str, text: object = None, **attributes: str) -> Element:
    """A new last child."""
    element = etree.SubElement(parent, tag, attributes)
    if text is not None:
        element.text = xml_text(text) if isinstance(text, str) else str(text)
    return element


def xml_text(text: str) -> str:
    """Without the characters that XML forbids."""
    return printable(text.replace("\ufffe", "").replace("\uffff", ""))


def remove(parent: Element, *paths: str) -> None:
    """Take out every element at each of `paths`."""
    for element in [element for path in paths for element in parent.findall(path)]:
        detach(element)


def detach(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def document_bytes(root: Element) -> bytes:
    version = root.get("version", "")
    doctype = _DOCTYPE.format(version=version if version.replace(".", "").isdecimal() else "4.0")
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, doctype=doctype, pretty_print=True)
