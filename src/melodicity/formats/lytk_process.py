"""lytk, which can run out of memory or time on odd ABC, in a child process that serves every tune.

The child imports this module, which therefore imports nothing that is slow to load.
"""

from functools import cache

from melodicity.errors import InputError, require
from melodicity.formats.child_process import Child

_SECONDS = 10
_MOST_MEMORY = 2**29  # bytes: about 80,000 notes


def abc_to_musicxml(tunes: list[str]) -> list[str]:
    """Convert each text. Raises `InputError` if lytk fails, crashes or hangs."""
    require("lytk", extra="abc", purpose="reading ABC")
    return _child().call(_convert, tunes)


@cache
def _child() -> Child:
    return Child("lytk", timeout=_SECONDS, memory=_MOST_MEMORY)


def _convert(tunes: list[str]) -> list[str]:
    import lytk

    try:
        return [lytk.to_musicxml(lytk.from_abc_string(tune)) for tune in tunes]
    except Exception as error:
        raise InputError(f"lytk cannot read it: {' '.join(str(error).split())[:200]}") from None
