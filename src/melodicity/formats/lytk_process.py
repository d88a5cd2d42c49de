"""lytk, which can run out of memory or time on odd ABC, in a child process that serves every tune.

The child imports this module, which therefore imports nothing that is slow to load.
"""

from functools import cache

from melodicity.errors import InputError, require
from melodicity.formats.child_process import Child

_SECONDS = 10
_MOST_MEMORY = 2**29  # bytes: about 80,000 notes


def abc_to_musicxml(tune: str) -> str:
    """Convert one tune. Raises `InputError` if lytk fails, crashes or hangs."""
    require("lytk", extra="abc", purpose="reading ABC")
    return _child().call(_convert, tune)


@cache
def _child() -> Child:
    return Child("lytk", timeout=_SECONDS, memory=_MOST_MEMORY)


def _convert(tune: str) -> str:
    import lytk

    try:
        return lytk.to_musicxml(lytk.from_abc_string(tune))
    except Exception as error:
        raise InputError(f"lytk cannot read it: {' '.join(str(error).split())[:200]}") from None
