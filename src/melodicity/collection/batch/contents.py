"""The bytes of a piece, wherever it lies: in a file, an archive or a book of tunes."""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from melodicity.collection.batch.archives import Member, members
from melodicity.collection.batch.inputs import Item
from melodicity.collection.batch.layout import JOURNAL, moved_along, read_only
from melodicity.collection.batch.music import checksum, read_music_file, tunes_of
from melodicity.errors import InputError
from melodicity.files import StrPath


class Reader:
    """Takes items in the order of (file, position), so that each archive and book is read in one pass."""

    def __init__(self) -> None:
        self._archive: str | None = None
        self._members: Iterator[tuple[int, Member]] = iter(())
        self._book: tuple[str, int] | None = None
        self._tunes: dict[str, bytes] = {}

    def read(self, item: Item) -> bytes:
        if not item.tune:
            return self._whole(item)
        if item.tune not in self.tunes(item):
            raise InputError("the book of tunes has changed since it was listed")
        return self.tunes(item)[item.tune]

    def tunes(self, item: Item) -> dict[str, bytes]:
        """All those of the item's book."""
        if self._book != (item.file, item.position):
            self._tunes = tunes_of(self._whole(item), item.member or item.file)
            self._book = item.file, item.position
        return self._tunes

    def _whole(self, item: Item) -> bytes:
        if not item.member:
            return read_music_file(item.file)
        if self._archive != item.file:
            self._archive, self._members = item.file, enumerate(members(item.file))
        for position, member in self._members:
            if position == item.position:
                return member.read()
        raise InputError("the archive is damaged, or has changed since it was listed")


def read_piece(folder: StrPath, path: str) -> bytes:
    """The contents of the piece that the summary in `folder` calls `path`, from any working directory.

    Raises `InputError` if the piece is gone, or is no longer what the batch analysed.
    """
    query = "SELECT file, member, tune, position, checksum FROM files WHERE path = ? AND is_listed"
    try:
        with read_only(Path(folder, JOURNAL)) as journal:
            found = journal.execute(query, [path]).fetchone()
            (home,) = journal.execute("SELECT value FROM facts WHERE name = 'home'").fetchone() or [b""]
    except sqlite3.Error as error:
        raise InputError(f"{folder}: its journal cannot be read; run `melodicity batch` again") from error
    if not found:
        raise InputError(f"{path}: not among the results in {folder}")
    file, member, tune, position, analysed = found
    moved = moved_along(os.fsdecode(file), os.fsdecode(home), os.path.realpath(folder))
    try:
        data = Reader().read(Item(path, moved, os.fsdecode(member), tune, position))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if checksum(data) != analysed:
        raise InputError(f"{path}: has changed; run `melodicity batch` again")
    return data
