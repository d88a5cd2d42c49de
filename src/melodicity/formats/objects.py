"""Scores of other libraries, as the bytes of a file. Each is known by its methods, and is not imported."""

import io
from copy import copy
from importlib import import_module
from typing import Any, Protocol, runtime_checkable

from melodicity.errors import InputError


@runtime_checkable
class PrettyMidi(Protocol):
    """`pretty_midi.PrettyMIDI`."""

    def get_downbeats(self) -> Any: ...
    def write(self, file: Any, /) -> Any: ...


@runtime_checkable
class MidoFile(Protocol):
    """`mido.MidiFile`."""

    def add_track(self) -> Any: ...
    def save(self, *, file: Any) -> Any: ...


@runtime_checkable
class SymusicScore(Protocol):
    """`symusic.Score`."""

    def dumps_midi(self) -> bytes: ...


@runtime_checkable
class Music21Stream(Protocol):
    """`music21.stream.Stream`: a score, a part or a measure."""

    def makeNotation(self) -> Any: ...


LibraryScore = PrettyMidi | MidoFile | SymusicScore | Music21Stream


def file_bytes(music: LibraryScore) -> bytes:
    """The MIDI or MusicXML file that the object's own library writes for it."""
    try:
        return _written(music)
    except Exception as error:  # each library has errors of its own
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{type(music).__name__}: its own library cannot write it: {cause}") from error


def _written(music: LibraryScore) -> bytes:
    if isinstance(music, Music21Stream):
        return _musicxml(music)
    if isinstance(music, SymusicScore):
        return music.dumps_midi()
    try:
        return _midi(music)
    except UnicodeEncodeError:  # both write Latin-1 unless told otherwise, which a name such as 旋律 is not
        vars(music := copy(music)).update(charset="utf-8", _charset="utf-8")
        return _midi(music)


def _midi(music: PrettyMidi | MidoFile) -> bytes:
    file = io.BytesIO()
    if isinstance(music, MidoFile):
        music.save(file=file)
    else:
        music.write(file)
    return file.getvalue()


def _musicxml(stream: Any) -> bytes:
    return import_module("music21.musicxml.m21ToXml").GeneralObjectExporter(stream).parse()
