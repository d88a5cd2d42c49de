"""What a batch has done so far, in SQLite, so that any interruption loses and doubles nothing."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from melodicity.collection.batch.inputs import Item
from melodicity.collection.batch.layout import FORMAT_VERSION, TREES
from melodicity.collection.batch.result import SUMMARY_COLUMNS, BatchResult
from melodicity.collection.batch.work import Outcome
from melodicity.errors import OutputError

_PAGE = 1000  # rows in memory at once
_ANSWER_COLUMNS = [column for column in SUMMARY_COLUMNS if column != "path" and column not in TREES]

# Paths on the disk are BLOBs, since not every file name is valid text.
SCHEMA = [
    "CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value)",
    f"""CREATE TABLE files (
        id INTEGER PRIMARY KEY,
        path TEXT, file BLOB, member BLOB, tune TEXT, position, stamp, problem,  -- as in `Item`
        root BLOB,                 -- the argument that last led to it
        place TEXT,                -- where its melody belongs in the tree, without a suffix
        checksum TEXT DEFAULT '',  -- of its contents, if known
        is_named DEFAULT 0,        -- by the latest command
        is_listed DEFAULT 0,       -- in the summary, the tables and the index
        recipe TEXT DEFAULT '',    -- how it was analysed; empty if it has not been, or has changed since
        retry_above,               -- as in `Outcome`
        wanted TEXT,               -- the kinds of product that the run has yet to make; NULL once it is done
        {", ".join(_ANSWER_COLUMNS)}
    )""",
    "CREATE UNIQUE INDEX files_by_identity ON files (file, member, tune)",
    "CREATE INDEX files_to_do ON files (file, position) WHERE wanted IS NOT NULL",
    "CREATE INDEX files_by_path ON files (path)",
    """CREATE TABLE products (
        row INTEGER, kind TEXT,
        basis TEXT,                -- the row's recipe and checksum when it was made
        options TEXT,              -- see `Settings.options`
        name TEXT DEFAULT '',      -- of the file that holds it, if it is not in `data`
        is_shown DEFAULT 1,        -- false while it is below a threshold
        remark TEXT DEFAULT '', layout TEXT, data BLOB,  -- as in `Product`
        PRIMARY KEY (row, kind)
    )""",
    """CREATE TABLE written (
        key TEXT PRIMARY KEY,      -- the name in one letter case, since some disks know no other
        name TEXT,                 -- within the folder
        row INTEGER,               -- whose melody or backing it is
        digest TEXT, previous TEXT -- of what was written last, and of what that replaced
    )""",
    "CREATE INDEX written_by_row ON written (row)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
]
BASIS = "(recipe || ' ' || checksum)"
"""SQL for what a row's products must have been made from, to be up to date."""

_RESULTS = f"""
SELECT path, {", ".join(_ANSWER_COLUMNS)}, {BASIS},
    melody.name, melody.remark, melody.basis, rest.name, rest.remark, rest.basis
FROM files
LEFT JOIN products melody ON (melody.row, melody.kind) = (id, 'melody') AND melody.is_shown AND status = 'ok'
LEFT JOIN products rest ON (rest.row, rest.kind) = (id, 'rest') AND rest.is_shown AND status = 'ok'
"""


@contextmanager
def open_journal(path: Path | None) -> Iterator["Journal"]:
    """The journal at `path`, locked against other runs; or a temporary one."""
    database, is_empty = None, False
    try:
        last_written = _last_written(path) if path else 0
        database = sqlite3.connect(path or "", timeout=2, check_same_thread=False, isolation_level=None)
        database.row_factory = sqlite3.Row
        # Held exclusively, the write-ahead log needs no shared memory, so it works on network disks too.
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        )
        journal = Journal(database, last_written)
        if journal.version > FORMAT_VERSION:
            raise OutputError(f"{path}: written by a newer melodicity; upgrade, or choose another folder")
        try:
            yield journal
        finally:
            is_empty = not journal.version
    except sqlite3.Error as error:
        raise OutputError(f"{path or 'the temporary journal'}: {_advice(error)}") from error
    finally:
        if database:
            database.close()
        if path and is_empty:  # a first run that was refused leaves no trace
            path.unlink(missing_ok=True)


def _last_written(path: Path) -> int:
    """A killed run's last changes are in the write-ahead log."""
    files = [path, path.with_name(f"{path.name}-wal")]
    return max((file.stat().st_mtime_ns for file in files if file.exists()), default=0)


def _advice(error: sqlite3.Error) -> str:
    kind = getattr(error, "sqlite_errorname", "")
    if kind.startswith("SQLITE_BUSY"):
        return "another batch is running in this folder"
    if kind.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
        return "the journal is damaged; choose another folder to start afresh"
    if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return "the disk is full or failing; free some space and run the same command to carry on"
    return str(error)


def item_of(row: sqlite3.Row) -> Item:
    file, member = os.fsdecode(row["file"]), os.fsdecode(row["member"])
    return Item(row["path"], file, member, row["tune"], row["position"], row["stamp"], row["problem"])


class Journal:
    """The database of `SCHEMA`. Outside a `transaction`, each statement is committed by itself."""

    def __init__(self, database: sqlite3.Connection, last_written: int) -> None:
        self._database = database
        self.execute = database.execute
        self.last_written = last_written
        """When an earlier run last changed it, as a file's time in nanoseconds."""

    @property
    def version(self) -> int:
        """0 before `create`."""
        return self.value("PRAGMA user_version")

    def create(self) -> None:
        for statement in SCHEMA:
            self.execute(statement)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._database:
            self.execute("BEGIN")
            yield

    def value(self, query: str, *values: Any) -> Any:
        """The first cell of the answer, or None."""
        return (self.execute(query, values).fetchone() or [None])[0]

    def rows(self, table: str, where: str = "1") -> Iterator[sqlite3.Row]:
        """A page at a time, so that the caller may change the table meanwhile. Each row has its `id`."""
        query = (
            f"SELECT rowid AS id, * FROM {table} WHERE rowid > ? AND ({where}) ORDER BY rowid LIMIT {_PAGE}"
        )
        after = -1
        while page := self.execute(query, [after]).fetchall():
            yield from page
            after = page[-1]["id"]

    def update(self, row: int, values: dict[str, Any]) -> None:
        changes = ", ".join(f"{column} = ?" for column in values)
        self.execute(f"UPDATE files SET {changes} WHERE id = ?", [*values.values(), row])

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: Any) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def pending(self) -> Iterator[sqlite3.Row]:
        """The rows still to do, each archive's members together and in their own order."""
        query = f"""
            SELECT * FROM files WHERE (file, position, id) > (?, ?, ?) AND wanted IS NOT NULL
            ORDER BY file, position, id LIMIT {_PAGE}"""
        after = (b"", -1, 0)
        while page := self.execute(query, after).fetchall():
            yield from page
            after = page[-1]["file"], page[-1]["position"], page[-1]["id"]

    def record(
        self, row: int, outcome: Outcome, recipe: str, options: dict[str, str], names: dict[str, str]
    ) -> None:
        """Store an answer and its products. `options` and the `names` of written files are by kind."""
        values = {column: getattr(outcome.result, column) for column in _ANSWER_COLUMNS}
        values |= {"recipe": recipe, "retry_above": outcome.retry_above, "wanted": None}
        if outcome.checksum:
            values["checksum"] = outcome.checksum
        self.update(row, values)
        for kind, (data, layout, remark) in outcome.products.items():
            product = (
                kind,
                options[kind],
                names.get(kind, ""),
                remark,
                layout,
                None if kind in TREES else data,
            )
            self.execute(
                f"""REPLACE INTO products (row, basis, kind, options, name, remark, layout, data)
                SELECT id, {BASIS}, ?, ?, ?, ?, ?, ? FROM files WHERE id = ?""",
                (*product, row),
            )

    def result(self, row: int) -> BatchResult:
        return _result(self.execute(f"{_RESULTS} WHERE id = ?", [row]).fetchone(), reused=False)

    def reused(self) -> Iterator[BatchResult]:
        """The results of the named files for which there is nothing to do, by path."""
        found = self.execute(f"{_RESULTS} WHERE is_named AND wanted IS NULL ORDER BY path")
        return (_result(row, reused=True) for row in found)

    def summary(self) -> Iterator[BatchResult]:
        """By path. A file that waits to be analysed again keeps its earlier answer meanwhile."""
        found = self.execute(f"{_RESULTS} WHERE is_listed AND status IS NOT NULL ORDER BY path")
        return (_result(row, reused=True) for row in found)

    def products(self, kind: str, columns: str) -> sqlite3.Cursor:
        """The given columns of one kind of product, for each file in the summary that has it, by path."""
        query = f"""
            SELECT {columns} FROM files CROSS JOIN products ON (row, kind) = (id, ?)
            WHERE is_listed AND status = 'ok' ORDER BY path"""
        return self.execute(query, [kind])


def _result(row: sqlite3.Row, *, reused: bool) -> BatchResult:
    cells = iter(row)
    values = {column: next(cells) for column in ("path", *_ANSWER_COLUMNS)}
    basis, warnings = next(cells), [values["warnings"]]
    for kind in TREES:
        name, remark, made_from = next(cells), next(cells), next(cells)
        values[kind] = name or ""
        warnings += [remark, f"its {kind} is from an earlier analysis" if name and made_from != basis else ""]
    values["warnings"] = "; ".join(dict.fromkeys(filter(None, warnings)))
    values["has_tune"] = None if values["has_tune"] is None else bool(values["has_tune"])
    return BatchResult(**values, reused=reused)
