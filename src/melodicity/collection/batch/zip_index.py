"""A zip archive's index, a page at a time. `ZipFile` holds all of it: half a gigabyte per million members.

The layouts are those of PKWARE's APPNOTE.TXT, section 4.3.
"""

import io
import os
import struct
import zipfile
from collections.abc import Iterator
from typing import IO

_END = struct.Struct("<4s8xLL2x")  # signature, size and offset of the index
_END_64 = struct.Struct("<4s36xQQ20x")  # the same for large archives, and its locator
_ENTRY = struct.Struct("<4s24xHHH12x")  # signature, lengths of name, extra field and comment
_MEMBER = struct.Struct("<4s22xHH")  # signature, lengths of name and extra field
_LONGEST_COMMENT = 2**16
_PAGE = 1000
_IS_ENCRYPTED = 1


def entries(file: IO[bytes]) -> Iterator[zipfile.ZipInfo]:
    start, end, shift = _find_index(file)
    while start < end:
        file.seek(start)
        page = bytearray()
        for _ in range(_PAGE):
            head = file.read(_ENTRY.size)
            page += head + file.read(sum(_ENTRY.unpack(head)[1:]))
            if start + len(page) >= end:
                break
        start += len(page)
        with zipfile.ZipFile(io.BytesIO(page + _END.pack(b"PK\5\6", len(page), 0))) as archive:
            for entry in archive.infolist():
                entry.header_offset += shift
                yield entry


def open_entry(file: IO[bytes], entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _IS_ENCRYPTED:
        raise NotImplementedError("encrypted")
    file.seek(entry.header_offset)
    signature, *lengths = _MEMBER.unpack(file.read(_MEMBER.size))
    if signature != b"PK\3\4":
        raise zipfile.BadZipFile
    file.seek(sum(lengths), os.SEEK_CUR)
    return zipfile.ZipExtFile(file, "r", entry)  # type: ignore[return-value]


def _find_index(file: IO[bytes]) -> tuple[int, int, int]:
    """Its start and end, and how many foreign bytes stand before the archive."""
    tail_start = file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_COMMENT - _END.size - _END_64.size))
    tail = file.read()
    end = tail.rindex(b"PK\5\6", 0, len(tail) - _END.size + 4)
    _, size, offset = _END.unpack_from(tail, end)
    if end >= _END_64.size and tail.startswith(b"PK\6\6", end - _END_64.size):
        end -= _END_64.size
        _, size, offset = _END_64.unpack_from(tail, end)
    start = tail_start + end - size
    return start, start + size, start - offset
