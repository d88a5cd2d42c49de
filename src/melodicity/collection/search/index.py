"""The index file: each piece's entry, and SQLite's full-text index (FTS5) of the n-grams of its lines."""

import sqlite3
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from melodicity.collection.search.entry import Entry
from melodicity.collection.search.lines import MAX_LINES
from melodicity.collection.search.ngrams import ngrams
from melodicity.errors import InputError, MelodicityError, OutputError
from melodicity.files import StrPath

INDEX_FILE = "index.sqlite"
INDEX_VERSION = 1
_SIZE_CLASSES, _SMALLEST_SIZE = 8, 16
"""The id of a line ends in its size class: up to 16 notes, up to 32, and so on."""
_APPLICATION_ID = 0x4D454C4F  # "MELO": tells our file from another database of the same name
_LOCK_WAIT_SECONDS = 30
_DAMAGED = "the index is damaged; delete it and run `batch --index` again"

_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE pieces (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT);
CREATE TABLE entries (id INTEGER PRIMARY KEY, entry BLOB);
CREATE VIRTUAL TABLE ngrams USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {INDEX_VERSION};
COMMIT;
"""


class _Database:
    """An open index file. SQLite's errors leave it as one line of our own."""

    _error: type[MelodicityError]

    def __init__(self, folder: StrPath, mode: str) -> None:
        self._file = Path(folder) / INDEX_FILE
        with self._explained():
            address = f"{self._file.absolute().as_uri()}?mode={mode}"
            self._database = sqlite3.connect(
                address, uri=True, timeout=_LOCK_WAIT_SECONDS, check_same_thread=False
            )
        try:
            with self._explained():
                if mode == "rwc" and not self._one("SELECT count(*) FROM sqlite_schema"):
                    self._database.executescript(_SCHEMA)
                self._check_version()
        except MelodicityError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        # SQLite does not check what it stores, so damage to an entry shows only when that is unpacked.
        if isinstance(error, zlib.error | struct.error):
            raise self._error(f"{self._file}: {_DAMAGED}") from error

    def close(self) -> None:
        """Changes that were not committed are dropped."""
        self._database.close()

    def _check_version(self) -> None:
        if self._one("PRAGMA application_id") != _APPLICATION_ID:
            raise self._error(f"{self._file}: not a search index; move it away and run `batch --index`")
        if self._one("PRAGMA user_version") > INDEX_VERSION:
            raise self._error(f"{self._file}: written by a newer melodicity; upgrade to use it")

    def _one(self, query: str, *values: object) -> Any:
        return self._database.execute(query, values).fetchone()[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            damaged = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT"))
            raise self._error(f"{self._file}: {_DAMAGED if damaged else error}") from error


class IndexWriter(_Database):
    """Keeps the index of a batch folder in step with its collection, making the file if there is none."""

    _error = OutputError

    def __init__(self, folder: StrPath) -> None:
        super().__init__(folder, "rwc")

    def paths(self) -> dict[str, str]:
        """The stamp of each piece, by its path."""
        with self._explained():
            return dict(self._database.execute("SELECT path, stamp FROM pieces"))

    def add(self, path: str, entry: bytes, stamp: str = "") -> None:
        """Enter a piece, in place of any other at `path`. `stamp` says what the entry was made from."""
        self.remove(path)
        with self._explained():
            database = self._database
            piece = database.execute("INSERT INTO pieces VALUES (NULL, ?, ?)", (path, stamp)).lastrowid
            assert piece is not None
            database.execute("INSERT INTO entries VALUES (?, ?)", (piece, entry))
            database.executemany("INSERT INTO ngrams (rowid, terms) VALUES (?, ?)", _documents(piece, entry))

    def remove(self, path: str) -> None:
        query = "SELECT id, entry FROM pieces JOIN entries USING (id) WHERE path = ?"
        with self._explained():
            for piece, entry in self._database.execute(query, (path,)).fetchall():
                # The full-text table keeps no copy of a line's terms, so it is told them again.
                forget = "INSERT INTO ngrams (ngrams, rowid, terms) VALUES ('delete', ?, ?)"
                self._database.executemany(forget, _documents(piece, entry))
                self._database.execute("DELETE FROM pieces WHERE id = ?", (piece,))
                self._database.execute("DELETE FROM entries WHERE id = ?", (piece,))

    def commit(self) -> None:
        """Make all changes since the last commit last, or none of them."""
        with self._explained():
            self._database.commit()


def _documents(piece: int, entry: bytes) -> Iterator[tuple[int, str]]:
    """Each line's id and its n-grams as words."""
    for number, line in enumerate(Entry(entry).lines()):
        terms = ngrams(line, thorough=number == 0)
        size_class = min((len(line) // _SMALLEST_SIZE).bit_length(), _SIZE_CLASSES - 1)
        yield (piece * MAX_LINES + number) * _SIZE_CLASSES + size_class, _words(terms)


def _words(terms: np.ndarray) -> str:
    """Six hexadecimal digits each."""
    return terms.astype(">u4").view(np.uint8).reshape(-1, 4)[:, 1:].tobytes().hex(" ", 3)


class Postings(NamedTuple):
    """The lines that hold some n-grams, those of one n-gram after another."""

    line: np.ndarray
    """The piece's id times `MAX_LINES`, plus the line's number within the piece."""
    notes: np.ndarray
    """Roughly how long the line is. It is part of the stored id, so that ranking needs no look-up."""
    holders: np.ndarray
    """(n-grams,) how many lines each has."""


class IndexReader(_Database):
    """The index of a batch folder, for reading."""

    _error = InputError

    def __init__(self, folder: StrPath) -> None:
        if not Path(folder).is_dir():
            raise InputError(f"{folder}: no such folder; name one that `melodicity batch --index` made")
        if not (Path(folder) / INDEX_FILE).is_file():
            raise InputError(f"{folder}: has no search index; run `melodicity batch` on it with --index")
        super().__init__(folder, "rw")  # which reads a protected file too, and can undo a killed batch's work
        with self._explained():
            self._database.execute("BEGIN")  # all reads see one state, though a batch may be adding files

    @cached_property
    def size(self) -> int:
        """The number of pieces."""
        with self._explained():
            return self._one("SELECT count(*) FROM pieces")

    def postings(self, terms: np.ndarray) -> Postings:
        query = "SELECT coalesce(group_concat(rowid), '') FROM ngrams(?)"
        with self._explained():
            texts = [self._one(query, word) for word in _words(terms).split()]
        lists = [np.fromstring(text, np.int64, sep=",") for text in texts]
        line, size_class = np.divmod(np.concatenate([np.zeros(0, np.int64), *lists]), _SIZE_CLASSES)
        return Postings(line, _SMALLEST_SIZE << size_class, np.array([len(ids) for ids in lists], int))

    def sampled_counts(self, terms: np.ndarray, pieces: int) -> np.ndarray:
        """How many lines of the first so many pieces hold each n-gram: a cheap way to tell common ones."""
        with self._explained():
            last = self._one("SELECT max(id) FROM (SELECT id FROM pieces ORDER BY id LIMIT ?)", pieces)
            end = (last + 1) * MAX_LINES * _SIZE_CLASSES
            query = "SELECT count(*) FROM ngrams(?) WHERE rowid < ?"
            return np.array([self._one(query, word, end) for word in _words(terms).split()], int)

    def paths(self, most: int = -1) -> dict[int, str]:
        """The path of each piece, by its id, in order of path."""
        with self._explained():
            return dict(self._database.execute("SELECT id, path FROM pieces ORDER BY path LIMIT ?", (most,)))

    def path(self, piece: int) -> str:
        with self._explained():
            return self._one("SELECT path FROM pieces WHERE id = ?", piece)

    def entry(self, piece: int) -> Entry:
        with self._explained():
            return Entry(self._one("SELECT entry FROM entries WHERE id = ?", piece))
