"""Telling music from the other files of a collection, without reading those whole."""

import os
import zlib
from typing import IO

from melodicity.errors import InputError
from melodicity.files import cause
from melodicity.formats import list_tunes
from melodicity.formats.limits import MAX_FILE_BYTES, check_limit
from melodicity.formats.recognise import FORMAT_OF_SUFFIX, recognise

_HEAD_BYTES = 2**18  # as much as `recognise` looks at


def format_by_name(name: str) -> str | None:
    return FORMAT_OF_SUFFIX.get(os.path.splitext(name)[1].lower())  # noqa: PTH122


def is_music(data: bytes, name: str) -> bool:
    """Whether the name or the contents claim to be music, sound or not."""
    try:
        return bool(format_by_name(name) or recognise(data, name))
    except InputError:
        return False


def read_music(file: IO[bytes], name: str, size: int) -> bytes:
    """The contents; or nothing, for a file that is not music, such as a recording."""
    head = file.read(min(size, _HEAD_BYTES))
    if not is_music(head, name):
        return b""
    check_limit("bytes", size, MAX_FILE_BYTES)
    return head + file.read(size + 1 - len(head))


def read_music_file(path: str) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            return read_music(file, path, os.fstat(file.fileno()).st_size)
    except OSError as error:
        raise InputError(cause(error)) from error


def tunes_of(data: bytes, name: str) -> dict[str, bytes]:
    """Each tune of an ABC book as a file of its own, by its number; nothing for a file of one piece."""
    tunes = list_tunes(data, name=name)
    return {str(tune.number): tune.data for tune in tunes} if len(tunes) > 1 else {}


def checksum(data: bytes) -> str:
    """The size and the CRC-32, which is what a zip archive knows of its members without unpacking them."""
    return f"{len(data)} {zlib.crc32(data)}"
