"""The melody or the rest as an object of another music library. None of those is a dependency."""

import io
from importlib import import_module
from typing import Any

from melodicity.analysis import Analysis
from melodicity.errors import MissingExtraError, UsageError
from melodicity.outputs.extract.contents import melody_bytes, rest_bytes, rest_suffixes
from melodicity.outputs.options import ExtractOptions

_LIBRARIES = ("pretty_midi", "mido", "symusic", "music21")


def extract_as(
    analysis: Analysis, library: str, *, rest: bool = False, options: ExtractOptions | None = None
) -> Any:
    """The melody, or everything else, as an object of another library. No file is written.

    Parameters
    ----------
    analysis : Analysis
        From `analyze`.
    library : {"pretty_midi", "mido", "symusic", "music21"}
        The library, which must be installed.
    rest : bool
        Give all other notes in place of the melody.
    options : ExtractOptions, optional
        With the keywords of `extract`, such as `ExtractOptions(karaoke=True, transpose=2)`.

    Returns
    -------
    pretty_midi.PrettyMIDI, mido.MidiFile, symusic.Score or music21.stream.Score
        What the library would read from the file that `extract` writes. music21 is given MusicXML where
        `extract` can write it, and the others MIDI.

    Raises
    ------
    UsageError
        If `library` is none of the four.
    MissingExtraError
        If it is not installed.

    Examples
    --------
    >>> from melodicity.outputs.extract import ExtractOptions, extract_as
    >>> analysis = melodicity.analyze("song.mid")
    >>> tune = extract_as(analysis, "mido", options=ExtractOptions(single_line=True))
    >>> len(tune.tracks)
    1
    """
    if library not in _LIBRARIES:
        raise UsageError(f"unknown library {library!r}; choose from {', '.join(_LIBRARIES)}")
    try:
        module = import_module(library)
    except ImportError as error:
        raise MissingExtraError(f"{library} is not installed: run pip install {library}") from error
    as_notation = library == "music21" and (not rest or ".musicxml" in rest_suffixes(analysis))
    contents = rest_bytes if rest else melody_bytes
    data = contents(analysis, options or ExtractOptions(), ".musicxml" if as_notation else ".mid")
    if library == "pretty_midi":
        return module.PrettyMIDI(io.BytesIO(data))
    if library == "mido":
        return module.MidiFile(file=io.BytesIO(data))
    if library == "symusic":
        return module.Score.from_midi(data)
    return module.converter.parseData(data, format="musicxml" if as_notation else "midi")
