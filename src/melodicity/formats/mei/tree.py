"""Looking things up in the XML of an MEI file."""

from melodicity.formats.notated.xml import Element

ID = "{http://www.w3.org/XML/1998/namespace}id"


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def words(element: Element | None) -> str:
    """All the text in an element, on one line."""
    return "" if element is None else " ".join("".join(map(str, element.itertext())).split())


def attribute(element: Element, own: str, child: str, of_child: str) -> str | None:
    """A value that MEI allows either as an attribute or as the attribute of a child."""
    if (value := element.get(own)) is None and (inner := element.find("{*}" + child)) is not None:
        return inner.get(of_child)
    return value
