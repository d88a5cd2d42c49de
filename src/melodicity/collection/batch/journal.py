"""What a batch has done so far, in SQLite, so that any interruption loses and doubles nothing."""

import os
import sqlite3
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from melodicity.collection.batch.inputs import Item
from melodicity.collection.batch.tables import FORMAT_VERSION
from melodicity.collection.batch.work import BatchResult, Job, Outcome, Settings
from melodicity.errors import OutputError

SUMMARY_COLUMNS = tuple(field.name for field in fields(BatchResult) if field.name != "reused")
_SUMMARY = ", ".join(SUMMARY_COLUMNS)
_PAGE = 1000

# `run` is the last run that listed the file, and a row is done when it has a `recipe`.
_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, file BLOB, member BLOB, position, stamp, problem, run, recipe, retry_above,
    melody_key, melody_base, {_SUMMARY}
);
CREATE UNIQUE INDEX identity ON files (file, member);
CREATE INDEX by_place ON files (file, position);
CREATE INDEX by_path ON files (path);
CREATE INDEX by_melody ON files (melody_key) WHERE melody_key IS NOT NULL;
CREATE TABLE bars (id INTEGER PRIMARY KEY, packed BLOB);
CREATE TABLE notes (id INTEGER PRIMARY KEY, packed BLOB);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_LIST = """
INSERT INTO files (file, member, position, stamp, problem, path, run) VALUES (?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (file, member) DO UPDATE SET
    recipe = CASE WHEN (stamp, problem) = (excluded.stamp, excluded.problem) THEN recipe END,
    stamp = excluded.stamp, problem = excluded.problem, position = excluded.position,
    path = excluded.path, run = excluded.run
WHERE run != excluded.run
"""
_REOPEN = """
UPDATE files SET recipe = NULL WHERE run = :run AND recipe IS NOT NULL AND (
    recipe != :recipe OR :timeout > retry_above OR status = 'ok' AND (
        :bars AND id NOT IN (SELECT id FROM bars) OR :notes AND id NOT IN (SELECT id FROM notes)
        OR :melodies AND CASE WHEN probability >= :min_probability
            THEN melody = '' OR melody_base != :base OR NOT is_there(melody) ELSE melody != '' END))
"""
_DONE = "run = ? AND recipe IS NOT NULL"


@contextmanager
def open_journal(path: Path | None) -> Iterator["Journal"]:
    """The journal at `path`, locked against other runs; or a temporary one."""
    database = None
    try:
        database = sqlite3.connect(path or "", timeout=2, check_same_thread=False)
        # Held exclusively, the write-ahead log needs no shared memory, so it works on network disks too.
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        )
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise OutputError(f"{path}: written by a newer melodicity; upgrade, or choose another folder")
        if not version:
            database.executescript(_SCHEMA)
        yield Journal(database)
    except sqlite3.Error as error:
        raise OutputError(f"{path or 'the temporary journal'}: {_advice(error)}") from error
    finally:
        if database:
            database.close()


def _advice(error: sqlite3.Error) -> str:
    kind = getattr(error, "sqlite_errorname", "")
    if kind.startswith("SQLITE_BUSY"):
        return "another batch is running in this folder"
    if kind.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
        return "the journal is damaged; choose another folder to start afresh"
    if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return "the disk is full or failing; free some space and run the same command to carry on"
    return str(error)


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._run = self.fact("runs", 0) + 1
        self.set_fact("runs", self._run)

    def fact(self, name: str, default: Any = None) -> Any:
        return self._one("SELECT value FROM facts WHERE name = ?", name, default=default)

    def set_fact(self, name: str, value: Any) -> None:
        with self._database:
            self._database.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def enter(self, items: Iterable[Item]) -> Generator[Item, None, None]:
        """Make `items` the files of this run, and yield each one that had not been named before."""
        with self._database:
            for item in items:
                item = self._followed(item) if item.link else item
                is_new = self._enter(item)
                if not is_new and item.member and self._position(item) != item.position:
                    twin = f" ({item.position + 1})"  # archives can hold several files of one name
                    is_new = self._enter(replace(item, member=item.member + twin, path=item.path + twin))
                if is_new:
                    yield item

    def _followed(self, link: Item) -> Item:
        """A link takes its target's position, so that one pass over the archive serves both."""
        query = "SELECT position, stamp, problem FROM files WHERE file = ? AND member = ? AND run = ?"
        target = self._database.execute(query, (os.fsencode(link.file), os.fsencode(link.link), self._run))
        for position, stamp, problem in target.fetchall():
            return replace(link, position=position, stamp=stamp, problem=problem)
        return replace(link, problem=f"a link to {_text(link.link)}, which is no earlier file of the archive")

    def _enter(self, item: Item) -> bool:
        identity = os.fsencode(item.file), os.fsencode(item.member)
        values = (*identity, item.position, _text(item.stamp), item.problem, _text(item.path), self._run)
        return bool(self._database.execute(_LIST, values).rowcount)

    def _position(self, item: Item) -> int:
        query = "SELECT position FROM files WHERE file = ? AND member = ?"
        return self._one(query, os.fsencode(item.file), os.fsencode(item.member))

    def reopen_stale(self, settings: Settings, base: str, is_there: Callable[[str], bool]) -> None:
        """Mark as not done each result that these settings would change or add to."""
        self._database.create_function("is_there", 1, is_there)
        wanted = {name: getattr(settings, name) for name in ("recipe", *vars(settings))}
        with self._database:
            self._database.execute(_REOPEN, wanted | {"run": self._run, "base": os.fsencode(base)})

    def pending(self) -> Iterator[Job]:
        """The files still to do, each archive's members together and in their own order."""
        query = f"""
            SELECT id, path, file, member, position, stamp, problem FROM files
            WHERE (file, position, id) > (?, ?, ?) AND run = ? AND recipe IS NULL
            ORDER BY file, position, id LIMIT {_PAGE}"""
        after = (b"", -1, 0)
        while page := self._database.execute(query, (*after, self._run)).fetchall():
            for row, path, file, member, position, stamp, problem in page:
                after = (file, position, row)
                yield Job(row, Item(path, os.fsdecode(file), os.fsdecode(member), position, stamp, problem))

    def melody_of(self, row: int) -> str:
        return self._one("SELECT melody FROM files WHERE id = ?", row) or ""

    def is_melody_taken(self, name: str, row: int) -> bool:
        """By another file, even on a disk that ignores letter case."""
        return bool(self._one("SELECT 1 FROM files WHERE melody_key = ? AND id != ?", name.casefold(), row))

    def record(self, row: int, outcome: Outcome, recipe: str, base: str) -> None:
        values = {name: getattr(outcome.result, name) for name in SUMMARY_COLUMNS}
        values |= {"recipe": recipe, "retry_above": outcome.retry_above, "melody_base": os.fsencode(base)}
        values["melody_key"] = values["melody"].casefold() or None
        del values["path"]
        changes = ", ".join(f"{name} = :{name}" for name in values)
        with self._database as database:
            database.execute(f"UPDATE files SET {changes} WHERE id = :id", values | {"id": row})
            for table, packed in (("bars", outcome.bars), ("notes", outcome.notes)):
                database.execute(f"DELETE FROM {table} WHERE id = ?", (row,))
                if packed is not None:
                    database.execute(f"INSERT INTO {table} VALUES (?, ?)", (row, packed))

    def summary(self) -> Iterator[tuple[Any, ...]]:
        """The `SUMMARY_COLUMNS` of this run's files that are done, by path."""
        return self._database.execute(
            f"SELECT {_SUMMARY} FROM files WHERE {_DONE} ORDER BY path", [self._run]
        )

    def packed(self, table: str) -> Iterator[tuple[str, bytes]]:
        query = f"SELECT path, packed FROM files CROSS JOIN {table} USING (id) WHERE {_DONE} ORDER BY path"
        return self._database.execute(query, [self._run])

    def _one(self, query: str, *values: Any, default: Any = None) -> Any:
        return (self._database.execute(query, values).fetchone() or [default])[0]


def _text(name: str) -> str:
    """A file name in no known encoding shows its odd bytes as \\xe9."""
    return os.fsencode(name).decode(errors="backslashreplace")
