"""Verovio, which can abort on odd input, in a child process.

The child imports this module, which therefore imports nothing that is slow to load.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, Self

from melodicity.errors import InputError
from melodicity.formats.child_process import Child

_MOST_MEMORY = 2**31  # bytes: about 400,000 notes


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
        self.call("setOptions", {**options, "inputFrom": format})
        if not self.call("loadData", text):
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
