"""A folder for each format, whose `read(data)` turns bytes into a `Score`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from melodicity.formats.recognise import FORMAT_OF_SUFFIX

__all__ = ["FORMAT_OF_SUFFIX", "Music", "Tune", "as_score", "list_tunes", "load", "loads"]

if TYPE_CHECKING:
    from melodicity.formats.loading import Music, Tune, as_score, list_tunes, load, loads
else:
    # Imported on first use, so that a child process for verovio or lytk does not wait for NumPy.
    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.loading"), name)
