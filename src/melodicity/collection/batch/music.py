"""Telling music from the other files of a collection, without reading those whole."""

import os
from typing import IO

from melodicity.errors import InputError
from melodicity.formats.limits import MAX_FILE_BYTES, check_limit
from melodicity.formats.recognise import FORMAT_OF_SUFFIX, recognise

_HEAD_BYTES = 2**18


def has_music_suffix(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in FORMAT_OF_SUFFIX  # noqa: PTH122


def is_music(data: bytes, name: str) -> bool:
    """Whether the name or the contents claim to be music, sound or not."""
    try:
        return has_music_suffix(name) or bool(recognise(data, name))
    except InputError:
        return False


def read_music(file: IO[bytes], name: str, size: int) -> bytes:
    """The contents; or nothing, for a file that is not music, such as a recording."""
    head = file.read(min(size, _HEAD_BYTES))
    if not is_music(head, name):
        return b""
    check_limit("bytes", size, MAX_FILE_BYTES)
    return head + file.read(size + 1 - len(head))
