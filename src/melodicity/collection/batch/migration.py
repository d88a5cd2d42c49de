"""Upgrading a folder of format version 1.

Every answer, packed table and melody is carried over. Version 1 kept no digests of what it wrote, so this
module also works out which files are still as it left them.
"""

import csv
import json
import logging
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from melodicity.collection.batch.folder import Folder, digest_of
from melodicity.collection.batch.inputs import Item
from melodicity.collection.batch.journal import BASIS, Journal, item_of
from melodicity.collection.batch.layout import SUMMARY, VERSION_1_MELODIES
from melodicity.collection.batch.matching import place_of
from melodicity.collection.batch.tables import require_parquet, row_groups
from melodicity.collection.batch.views import table_signature
from melodicity.errors import MissingExtraError
from melodicity.files import spreadsheet_cell

_log = logging.getLogger("melodicity")

_OPTIONS = "version 1"
_ANSWER = "status, main_part, probability, error, warnings, main_part_name, parts, notes, method"
_ROLES = ["melody", "doubling", "countermelody", "accompaniment", "bass", "drums", "effect"]
_TIMES = [["onset", "<f8", None], ["duration", "<f8", None]]
_PART, _ROLE = ["part", "<i2", None], ["role", "i1", _ROLES]
_LAYOUTS: dict[str, list[Any]] = {
    "notes": [_PART, *_TIMES, ["pitch", "<i2", None], _ROLE, ["probability", "<f4", None]],
    "bars": [["bar", "<i4", None], ["number", "<U12", None], *_TIMES, _PART, _ROLE],
}


def migrate(folder: Folder, journal: Journal) -> None:
    """Call it within a transaction. It changes nothing but the journal."""
    journal.execute("ALTER TABLE files RENAME TO old")
    journal.create()
    # A run that was refused, for a mistyped path, counts among the runs but has no answer.
    latest = journal.value("SELECT max(run) FROM old WHERE status IS NOT NULL")
    journal.execute(
        f"""INSERT INTO files (
            id, path, file, member, tune, position, stamp, problem, root, is_listed, recipe, retry_above,
            checksum, key, metre, {_ANSWER})
        SELECT id, path, file, member, '', position, stamp, problem, x'', run = ?, ifnull(recipe, ''),
            retry_above, CASE WHEN length(member) THEN stamp ELSE '' END, '', '', {_ANSWER}
        FROM old""",
        [latest],
    )
    for row in journal.rows("files"):
        base = journal.value("SELECT melody_base FROM old WHERE id = ?", row["id"]) or b""
        journal.update(row["id"], {"place": place_of(item_of(row), os.fsdecode(base))})
        if row["is_listed"]:
            _follow_move(journal, row["id"], item_of(row))
    _claim_if(folder, SUMMARY, lambda: _is_summary_unedited(folder, journal, latest))
    _carry_melodies(folder, journal)
    for table in _LAYOUTS:
        _carry_table(folder, journal, table)
    journal.set_fact(
        "base", journal.value("SELECT melody_base FROM old WHERE run = ? AND recipe NOT NULL", latest)
    )
    journal.execute("DROP TABLE old")


def _follow_move(journal: Journal, row: int, item: Item) -> None:
    """Version 1 did not note where its folder was, but a relative path still leads to a moved file."""
    here = Path(item.path.removesuffix(f"/{item.member}"))
    with suppress(OSError, ValueError):
        size, before = here.stat().st_size, Path(item.file)
        is_same_place = not here.is_absolute() and before.parts[-len(here.parts) :] == here.parts
        if is_same_place and (not before.exists() or before.stat().st_size == size):
            file = os.fsencode(here.absolute())
            journal.execute("UPDATE OR IGNORE files SET file = ? WHERE id = ?", (file, row))


def _claim_if(folder: Folder, name: str, is_unedited: Callable[[], bool]) -> None:
    """A file that is claimed with no digest counts as edited."""
    digest = ""
    with suppress(OSError, ValueError, csv.Error, MissingExtraError):
        digest = digest_of(folder.path / name) if is_unedited() else ""
    folder.claim(name, None, digest)


def _carry_melodies(folder: Folder, journal: Journal) -> None:
    """A melody counts as edited if it is newer than the last run, unless all are, as in a plain copy."""
    journal.execute(
        f"""INSERT INTO products (row, kind, basis, options, name)
        SELECT id, 'melody', {BASIS}, ?, (SELECT melody FROM old WHERE old.id = files.id) FROM files
        WHERE id IN (SELECT id FROM old WHERE melody != '')""",
        [_OPTIONS],
    )
    last_run = journal.last_written
    if folder.is_as_written(SUMMARY):
        last_run = max(last_run, (folder.path / SUMMARY).stat().st_mtime_ns)
    times = {
        (name, row): (folder.path / name).stat().st_mtime_ns
        for name, row in journal.execute("SELECT name, row FROM products").fetchall()
        if folder.has(name)
    }
    is_copy = len(times) > 1 and min(times.values()) >= last_run
    for (name, row), time in times.items():
        folder.claim(name, row, digest_of(folder.path / name) if is_copy or time <= last_run else "")


def _is_summary_unedited(folder: Folder, journal: Journal, latest: int) -> bool:
    """The summary of a run that was killed may lack rows, or be that of the run before."""
    columns = f"path, {_ANSWER}, melody"
    query = f"SELECT {columns}, 1, run = ? AND recipe NOT NULL FROM old WHERE status NOT NULL"
    known, expected = set(), set()
    for *cells, is_expected in journal.execute(query, [latest]):
        line = hash(tuple("" if cell is None else str(spreadsheet_cell(cell)) for cell in cells))
        known.add(line)
        if is_expected:
            expected.add(line)
    with (folder.path / SUMMARY).open(encoding="utf-8", newline="") as file:
        lines = csv.reader(file)
        header, found = next(lines, []), {hash(tuple(line)) for line in lines}
    was_killed = journal.value("SELECT 1 FROM old WHERE run = ? AND recipe IS NULL", latest)
    is_whole = found <= known if was_killed else found == expected
    return header == [*columns.split(", "), "format_version"] and is_whole


def _carry_table(folder: Folder, journal: Journal, table: str) -> None:
    journal.execute(
        f"""INSERT INTO products (row, kind, basis, options, layout, data)
        SELECT id, ?, {BASIS}, '', ?, packed FROM files JOIN {table} USING (id)""",
        (table, json.dumps(_LAYOUTS[table])),
    )
    journal.execute(f"DROP TABLE {table}")
    if journal.fact(f"owns {table}"):
        name = f"{table}.parquet"
        _claim_if(folder, name, lambda: _is_table_unedited(folder, journal, table))
        journal.set_fact(name, table_signature(journal, table))


def _is_table_unedited(folder: Folder, journal: Journal, table: str) -> bool:
    _, parquet = require_parquet()
    columns = ["path", *(column for column, _, _ in _LAYOUTS[table])]
    expected = (
        group.select(columns) for group in row_groups(table, journal.products(table, "path, data, layout"))
    )
    with parquet.ParquetFile(folder.path / f"{table}.parquet") as file:
        found = map(file.read_row_group, range(file.num_row_groups))
        return all(one and other and one.equals(other) for one, other in zip_longest(found, expected))


def back_up_melodies(folder: Folder, journal: Journal) -> None:
    """Before the first melody of version 1 is replaced, copy them all: an edit to one can go unnoticed."""
    old = f"kind = 'melody' AND options = '{_OPTIONS}'"
    query = f"SELECT 1 FROM products JOIN files ON id = row WHERE {old} AND wanted LIKE '%melody%'"
    if journal.fact("backed up") or not journal.value(query):
        return

    def fill(file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for product in journal.rows("products", old):
                archive.write(folder.path / product["name"], product["name"])

    folder.write(VERSION_1_MELODIES, fill)
    journal.set_fact("backed up", True)
    _log.info(f"The melodies of the earlier release are kept in {folder.path / VERSION_1_MELODIES}")
