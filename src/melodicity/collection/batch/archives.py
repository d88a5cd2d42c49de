"""The members of zip and tar archives, read in place."""

import lzma
import os
import posixpath
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any, NamedTuple

from melodicity.collection.batch.music import checksum, read_music
from melodicity.errors import InputError

_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error)
_NAME_IS_UTF8 = 0x800  # a bit of a zip entry's flags
_LONGEST_PATH = 4096  # bytes


class Member(NamedTuple):
    name: str
    checksum: Callable[[], str] = str
    """Gives what `music.checksum` would give for the contents."""
    read: Callable[[], bytes] = bytes
    link: str = ""
    """For a link, the path in the archive that it leads to."""


def is_archive(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def members(path: str) -> Iterator[Member]:
    """The files in an archive, in its own order. Read each before asking for the next."""
    with _explained("the archive"):
        yield from _zip_members(path) if path.lower().endswith(".zip") else _tar_members(path)


def _zip_members(path: str) -> Iterator[Member]:
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            name = entry.filename
            if not entry.flag_bits & _NAME_IS_UTF8:
                with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
                    name = name.encode("cp437").decode()
            read = partial(_read, archive.open, entry, name, entry.file_size)
            if stat.S_ISLNK(entry.external_attr >> 16):  # the upper half is the Unix mode
                with archive.open(entry) as target:
                    yield _link(name, posixpath.dirname(name), os.fsdecode(target.read(_LONGEST_PATH)))
            elif not name.endswith(("/", "\\")):
                yield Member(name, partial("{} {}".format, entry.file_size, entry.CRC), read)


def _link(name: str, start: str, target: str) -> Member:
    return Member(name, link=posixpath.normpath(posixpath.join(start, target)))


class _TarHeader(tarfile.TarInfo):
    """Notes the damage that tarfile passes over in silence."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Any:
        try:
            return super().fromtarfile(archive)
        except (tarfile.InvalidHeaderError, tarfile.TruncatedHeaderError):  # type: ignore[attr-defined]
            archive.is_damaged = True
            raise


def _tar_members(path: str) -> Iterator[Member]:
    # `ignore_zeros` reads on after a damaged header, and through archives that were joined with cat.
    with tarfile.open(path, ignore_zeros=True, tarinfo=_TarHeader) as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # tarfile would remember them all
            if entry.isfile():
                read = cache(
                    partial(_read, archive.extractfile, entry, entry.name, entry.size)
                )  # no seeking back
                yield Member(entry.name, partial(_checksum, read), read)
            elif entry.islnk() or entry.issym():
                yield _link(
                    entry.name, posixpath.dirname(entry.name) if entry.issym() else "", entry.linkname
                )
        if hasattr(archive, "is_damaged"):
            raise tarfile.ReadError


def _checksum(read: Callable[[], bytes]) -> str:
    """Tar has none of its own, and tools often give all members one date."""
    try:
        return checksum(read())
    except InputError:
        return ""  # the member's row will say why


def _read(open_entry: Callable[[Any], Any], entry: Any, name: str, size: int) -> bytes:
    with _explained("this member of the archive"), open_entry(entry) as file:
        return read_music(file, name, size)


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise InputError(f"{what} is encrypted, or compressed in an unsupported way") from error
    except (*_DAMAGE, EOFError, OSError, OverflowError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut off"
        raise InputError(f"{what} cannot be read: {cause.lower()}") from error
