"""From a path, bytes, an open file or another library's object to a `Score`."""

import os
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import IO, TypeAlias

from melodicity.errors import InputError, UsageError
from melodicity.files import StrPath, cause, read_bytes
from melodicity.formats.limits import MAX_FILE_BYTES, check_score
from melodicity.formats.objects import LibraryScore, file_bytes
from melodicity.formats.recognise import recognise
from melodicity.formats.tune_books import Tune, chosen_tune, tunes_of
from melodicity.score import Score

Music: TypeAlias = Score | StrPath | bytes | bytearray | memoryview | IO[bytes] | LibraryScore
"""What `as_score` takes. `load` takes all of it but a `Score`."""

_PIECE = 2**24  # bytes that are read from an open file at once


def load(music: Music, *, tune: int | str | None = None) -> Score:
    """Read MIDI, MusicXML, kern, MEI or ABC. The content decides the format, whatever the file's name.

    Parameters
    ----------
    music : path, bytes, binary file, or a score of pretty_midi, mido, symusic or music21
        A string is a path. An open file is read from where it stands, and is left open.
    tune : int or str, optional
        In an ABC file of several tunes, the number or title of the one to read. By default, the first.
        A path such as "book.abc#12" names a tune too.

    Returns
    -------
    Score
        Its `warnings` say what was wrong with the file.

    Raises
    ------
    InputError
        If the music cannot be read, is past a limit, or has no such tune.
    UsageError
        If `music` is of another type.
    MissingExtraError
        For ABC, if the `abc` extra is not installed.

    Examples
    --------
    >>> len(melodicity.load("quartet.krn").parts)
    4
    >>> with open("quartet.krn", "rb") as file:
    ...     len(melodicity.load(file).parts)
    4
    """
    if isinstance(music, str | os.PathLike):
        return _load_path(os.fspath(music), tune)
    if isinstance(music, bytes | bytearray | memoryview):
        return loads(bytes(music), tune=tune)
    if isinstance(music, LibraryScore):
        return loads(file_bytes(music), name=type(music).__name__, tune=tune)
    if isinstance(music, Score) or not hasattr(music, "read"):
        raise UsageError(
            f"cannot read music from an object of type {type(music).__name__}: give a path, bytes, "
            "a binary file, or a score of pretty_midi, mido, symusic or music21"
        )
    name = getattr(music, "name", None)
    if not isinstance(name, str):
        return loads(_rest_of(music, "file"), name="file", tune=tune)
    score = loads(_rest_of(music, name), name=name, tune=tune)
    with suppress(OSError, AttributeError):  # with its path known, no output replaces the file
        if os.path.samestat(os.fstat(music.fileno()), Path(name).stat()):
            return _found_at(name, score)
    return score


def as_score(music: Music, *, tune: int | str | None = None) -> Score:
    """A `Score` as it is, and anything else through `load`, whose arguments and errors these are."""
    if not isinstance(music, Score):
        return load(music, tune=tune)
    if tune is not None:
        raise UsageError("a Score is one tune already: give `tune` to `load`")
    return music


def loads(data: bytes, *, name: str = "data", tune: int | str | None = None) -> Score:
    """Read the contents of a file, as `load` does.

    Parameters
    ----------
    data : bytes
    name : str
        What errors call the file.
    tune : int or str, optional
        As for `load`.

    Returns
    -------
    Score

    Raises
    ------
    InputError
        If the music cannot be read, is past a limit, or has no such tune.

    Examples
    --------
    >>> from melodicity.formats import loads
    >>> loads(b"**kern\\n4c\\n4e\\n*-").notes.pitch.tolist()
    [60, 64]
    """
    _check_size(len(data), name)
    tunes: list[Tune] = []
    try:
        format = recognise(data, name)
        if format == "abc":
            tunes = tunes_of(data)
            chosen = tunes[0] if tune is None else chosen_tune(tunes, tune)
            data = chosen.data
        elif tune is not None:
            raise InputError("is not ABC, so it has no tunes to choose from")
        score = import_module(f"melodicity.formats.{format}").read(data)
        check_score(score)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    if len(tunes) < 2:
        return score
    notice = f"the file has {len(tunes)} tunes, and this is the first; --tune names another"
    warnings = (notice, *score.warnings) if tune is None else score.warnings
    return replace(score, warnings=warnings, source=replace(score.source, tune=chosen.number))


def list_tunes(data: bytes, *, name: str = "data") -> list[Tune]:
    """The tunes of an ABC file, without reading their notes.

    Parameters
    ----------
    data : bytes
    name : str
        What errors call the file.

    Returns
    -------
    list of Tune
        Each with its `number`, its `title`, and the `data` to give to `load`. Empty for any other format.

    Raises
    ------
    InputError
        If the file is not music, or is past a limit.

    Examples
    --------
    >>> from melodicity.formats import list_tunes
    >>> book = b"X:7\\nT:Up\\nK:C\\nCDE|\\n\\nX:8\\nT:Down\\nK:C\\nEDC|\\n"
    >>> [(tune.number, tune.title) for tune in list_tunes(book)]
    [(7, 'Up'), (8, 'Down')]
    """
    try:
        return tunes_of(data) if recognise(data, name) == "abc" else []
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _load_path(path: str, tune: int | str | None) -> Score:
    book, mark, number = path.rpartition("#")
    if mark and number.isdecimal() and tune is None and not os.path.lexists(path):
        path, tune = book, number
    size = 0
    with suppress(OSError, ValueError):  # reading names the cause
        size = Path(path).stat().st_size  # 0 for a pipe
    _check_size(size, path)
    data = read_bytes(path, at_most=size or MAX_FILE_BYTES + 1)
    return _found_at(path, loads(data, name=path, tune=tune))


def _found_at(path: StrPath, score: Score) -> Score:
    assert score.source is not None
    return replace(score, source=replace(score.source, path=Path(path).absolute()))


def _rest_of(file: IO[bytes], name: str) -> bytes:
    data = bytearray()
    try:
        if isinstance(file.read(0), str):
            raise UsageError(f'{name}: is open as text; open it with "rb"')
        while piece := file.read(_PIECE):
            data += piece
            _check_size(len(data), name)
    except OSError as error:
        raise InputError(f"{name}: {cause(error)}") from error
    return bytes(data)


def _check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name}: too large: the limit for a file is {MAX_FILE_BYTES >> 20} MB")
