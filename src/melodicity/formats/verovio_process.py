"""Verovio, which can abort on odd input, in a child process.

The child imports this module, which therefore imports nothing that is slow to load.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, Self

from melodicity.errors import InputError
from melodicity.formats.child_process import Child

_MOST_MEMORY = 2**31  # bytes: about 400,000 notes
_TIMEMAP = {"includeMeasures": True, "includeRests": True, "useFractions": True}


class Verovio:
    """A context manager for one `verovio.toolkit`, which can load many documents in turn."""

    def __init__(self, *, timeout: float = 60) -> None:
        self._child = Child("verovio", timeout=timeout, memory=_MOST_MEMORY)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._child.close()

    def call(self, method: str, *arguments: Any) -> Any:
        """The result of any method of the toolkit. Raises `InputError` if it fails, crashes or hangs."""
        return self._child.call(_call_toolkit, method, *arguments)

    def load(self, text: str, format: str, options: Mapping[str, Any]) -> None:
        """Read a document in one of verovio's input formats: "musicxml", "humdrum" or "mei"."""
        self._child.call(_load, text, format, options)


def timemap_and_mei(mei: str, options: Mapping[str, Any], timeout: float) -> tuple[list[dict[str, Any]], str]:
    """When each element of an MEI score falls, and the score as verovio understands it.

    One process serves every file, since it takes longer to start than to read most of them.
    """
    return _shared_child().call(_timemap_and_mei, mei, options, timeout=timeout)


@cache
def _shared_child() -> Child:
    return Child("verovio", memory=_MOST_MEMORY)


def _timemap_and_mei(mei: str, options: Mapping[str, Any]) -> tuple[list[dict[str, Any]], str]:
    _load(mei, "mei", options)
    return _call_toolkit("renderToTimemap", _TIMEMAP), _call_toolkit("getMEI")


def _load(text: str, format: str, options: Mapping[str, Any]) -> None:
    _call_toolkit("setOptions", {**options, "inputFrom": format})
    if not _call_toolkit("loadData", text):
        raise InputError("verovio finds no score that it can read in it")


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    return verovio.toolkit()


def _call_toolkit(method: str, *arguments: Any) -> Any:
    try:
        return getattr(_toolkit(), method)(*arguments)
    except Exception as error:
        raise InputError(f"verovio cannot read it: {' '.join(str(error).split())[:200]}") from None
