"""The members of zip and tar archives, read in place."""

import lzma
import posixpath
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from melodicity.collection.batch import zip_index
from melodicity.collection.batch.music import read_music
from melodicity.errors import InputError

_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error)
_NAME_IS_UTF8 = 0x800


class Member(NamedTuple):
    name: str
    stamp: Callable[[], str] = str
    """Gives a text that changes when the contents do."""
    read: Callable[[], bytes] = bytes
    link: str = ""
    """The member that holds its contents, where tar stored one file under several names."""


def is_archive(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def members(path: str) -> Iterator[Member]:
    """The files in an archive, in its own order. Read each before asking for the next."""
    with _explained("the archive"):
        yield from _zip_members(path) if path.lower().endswith(".zip") else _tar_members(path)


def _zip_members(path: str) -> Iterator[Member]:
    with Path(path).open("rb") as file:
        open_entry = partial(zip_index.open_entry, file)
        for entry in zip_index.entries(file):
            name = entry.filename
            if not entry.flag_bits & _NAME_IS_UTF8:
                with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
                    name = name.encode("cp437").decode()
            if not name.endswith(("/", "\\")):
                stamp = partial("{} {}".format, entry.file_size, entry.CRC)
                yield Member(name, stamp, partial(_read, open_entry, entry, name, entry.file_size))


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
                read = partial(_read, archive.extractfile, entry, entry.name, entry.size)
                yield Member(entry.name, partial(_checksum, read), read)
            elif entry.islnk() or entry.issym():
                start = posixpath.dirname(entry.name) if entry.issym() else ""
                yield Member(entry.name, link=posixpath.normpath(posixpath.join(start, entry.linkname)))
        if hasattr(archive, "is_damaged"):
            raise tarfile.ReadError


def _checksum(read: Callable[[], bytes]) -> str:
    """Tar has none of its own, and tools often give all members one date."""
    try:
        data = read()
    except InputError as error:
        return str(error)
    return f"{len(data)} {zlib.crc32(data)}"


def _read(open_entry: Callable[[Any], Any], entry: Any, name: str, size: int) -> bytes:
    with _explained("this member of the archive"), open_entry(entry) as file:
        return read_music(file, name, size)


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise InputError(f"{what} is encrypted, or compressed in an unsupported way") from error
    except (*_DAMAGE, EOFError, OSError, OverflowError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut off"
        raise InputError(f"{what} cannot be read: {cause.lower()}") from error
