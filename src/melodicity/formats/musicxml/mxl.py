"""Compressed MusicXML: a zip archive of the score and whatever goes with it."""

import io
import zipfile
import zlib

from melodicity.errors import InputError
from melodicity.formats import limits
from melodicity.formats.musicxml.container import score_member

_CONTAINER = b"""<?xml version="1.0" encoding="UTF-8"?>
<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>
"""


def pack(document: bytes) -> bytes:
    mimetype = b"application/vnd.recordare.musicxml"
    return _zip({"mimetype": mimetype, "META-INF/container.xml": _CONTAINER, "score.musicxml": document})


def unpack(archive: bytes) -> bytes:
    """The score in an archive that has been loaded, and so is known to be sound."""
    with zipfile.ZipFile(io.BytesIO(archive)) as source:
        return source.read(score_member(source))


def repack(archive: bytes, document: bytes) -> bytes:
    """The archive with another score in it, and its pictures and other files kept."""
    with zipfile.ZipFile(io.BytesIO(archive)) as source:
        size = sum(member.file_size for member in source.infolist())
        limits.check_limit("bytes when unpacked", size, limits.MAX_UNPACKED_BYTES)
        try:
            members = {name: source.read(name) for name in source.namelist()}
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise InputError(
                "a file beside the score in the .mxl is damaged; write .musicxml instead"
            ) from error
        return _zip(members | {score_member(source): document})


def _zip(members: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), data, method)  # undated, so the same each time
    return packed.getvalue()
