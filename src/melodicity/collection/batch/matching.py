"""Finding each input's row in the journal, so that no file gets two however it is reached, renamed or moved.

A file is known by its absolute path; failing that, by its path from the batch's folder, as when the whole
project has moved; and failing that, by its contents.
"""

# ruff: noqa: PTH116, PTH118, PTH120

import logging
import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress

from melodicity.collection.batch.inputs import Inputs, Item, inode_of
from melodicity.collection.batch.journal import Journal, item_of
from melodicity.collection.batch.layout import moved_along
from melodicity.collection.batch.music import checksum, read_music_file
from melodicity.errors import InputError

_log = logging.getLogger("melodicity")

_DEEPEST_PLACE = 100  # folders; a hostile archive can name thousands
_UNSAFE_IN_A_NAME = re.compile('[\x00-\x1f:*?"<>|\ud800-\udfff]')

# Of the names of one file, a true name wins over a link, then the first argument, then the first in order.
_FOUND = """
CREATE TEMP TABLE found (
    path, file, member, tune, position, stamp, problem,
    root, inode, is_output, is_picked, is_link, argument, row,
    UNIQUE (inode, position, tune, problem)
)"""
_ENTER = """
INSERT INTO found VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)
ON CONFLICT (inode, position, tune, problem) DO UPDATE
SET (path, file, root, is_link, argument)
    = (excluded.path, excluded.file, excluded.root, excluded.is_link, excluded.argument)
WHERE (excluded.is_link, excluded.argument, excluded.path) < (is_link, argument, path)"""
# An archive can hold several files of one name.
_NUMBER_NAMESAKES = """
UPDATE found SET
    path = path || ' (' || (position + 1) || ')',
    member = CAST(member || ' (' || (position + 1) || ')' AS BLOB)
WHERE EXISTS (
    SELECT 1 FROM found earlier
    WHERE (earlier.file, earlier.member, earlier.tune) = (found.file, found.member, found.tune)
    AND earlier.position < found.position)"""
# The rows that a new file may take over. A stamp starts with the size, and that is what CAST reads.
_SPARE = """
CREATE TEMP TABLE spare AS SELECT id, CAST(stamp AS INTEGER) AS size, checksum, place, is_listed
FROM files WHERE NOT is_named AND status = 'ok'"""


def enter(journal: Journal, inputs: Inputs, home: str, progress: Callable[[int, int | None], None]) -> None:
    """Make `inputs` the named files of the journal, whose folder is `home`."""
    _list(journal, inputs, progress)
    base = _base(journal, inputs.base, home, _follow_move(journal, home))
    journal.execute("UPDATE files SET is_named = 0, wanted = NULL WHERE is_named")
    for found in journal.rows("found"):
        if row := _known_row(journal, found):
            _name(journal, row, found, base)
    gone = set()
    for row in journal.rows("files", "is_listed AND NOT is_named"):
        if path := _path_of_unnamed(journal, row, inputs.searched):
            journal.update(row["id"], {"path": path})
        else:
            journal.update(row["id"], {"is_listed": False})
            gone.add(row["id"])
    journal.execute(_SPARE)
    for columns in ("id", "size, is_listed, checksum", "place, size"):
        journal.execute(f'CREATE INDEX temp."spare by {columns}" ON spare ({columns})')
    # All files in their old places first, so that no copy of one takes its row.
    for find_row in (_row_in_same_place, _row_with_same_contents, _new_row):
        for found in journal.rows("found", "row IS NULL"):
            if row := find_row(journal, found, base):
                journal.execute("DELETE FROM spare WHERE id = ?", [row["id"]])
                gone.discard(row["id"])
                _name(journal, row, found, base)
    if gone:
        _log.info(f"Files that have gone, and so leave the summary: {len(gone):,}")
    journal.set_fact("home", os.fsencode(home))
    journal.set_fact("base", os.fsencode(base))


def place_of(item: Item, base: str) -> str:
    """An item's path below `base`, with nothing in it that could lead out of a folder."""
    below = item.file.removeprefix(os.path.join(base, ""))
    steps = [step for step in re.split(r"[/\\]", f"{below}/{item.member}") if step.strip(". ")]
    place = _UNSAFE_IN_A_NAME.sub("_", "/".join(steps[-_DEEPEST_PLACE:])) or "unnamed"
    return f"{place}#{item.tune}" if item.tune else place


def _list(journal: Journal, inputs: Inputs, progress: Callable[[int, int | None], None]) -> None:
    """Fill the temporary table `found`, with one row for each piece."""
    journal.execute(_FOUND)
    argument, last_root = 0, ""
    for count, (item, inode, root, is_link, is_output, is_picked) in enumerate(inputs, 1):
        argument, last_root = argument + (root != last_root), root
        names = _text(item.path), os.fsencode(item.file), os.fsencode(item.member), item.tune
        how = os.fsencode(root), os.fsencode(inode), is_output, is_picked, is_link, argument
        journal.execute(_ENTER, (*names, item.position, item.stamp, _text(item.problem), *how))
        progress(count, None)
    if not (first := journal.execute("SELECT path, problem FROM found").fetchone()):
        raise InputError("there are no files in the given paths")
    if not journal.value("SELECT 1 FROM found WHERE problem = ''") and not inputs.base:
        raise InputError(f"{first['path']}: {first['problem']}")  # a slip of the hand changes nothing
    # `find` and the shell's * sweep up earlier melodies with the songs. Named alone, they are meant.
    among_songs = "is_output AND EXISTS (SELECT 1 FROM found WHERE NOT is_output)"
    if outputs := journal.execute(f"DELETE FROM found WHERE {among_songs}").rowcount:
        _log.info(f"Files that are passed over, since a batch wrote them: {outputs:,}")
    journal.execute("CREATE INDEX temp.found_by_identity ON found (file, member, tune)")
    journal.execute(_NUMBER_NAMESAKES)


def _text(name: str) -> str:
    """A file name in no known encoding shows its odd bytes as \\xe9."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _follow_move(journal: Journal, home: str) -> bool:
    """If the batch's folder has moved or been copied, find the inputs that came along. Were there any?"""
    old_home, any_moved = os.fsdecode(journal.fact("home") or b""), False
    if old_home in ("", home):
        return False
    for row in journal.rows("files", "file NOT IN (SELECT file FROM found)"):
        file, root = (
            os.fsencode(moved_along(os.fsdecode(row[column]), old_home, home)) for column in ("file", "root")
        )
        if file != row["file"]:
            journal.execute(
                "UPDATE OR IGNORE files SET file = ?, root = ? WHERE id = ?", (file, root, row["id"])
            )
            any_moved = True
    return any_moved


def _base(journal: Journal, base: str, home: str, have_inputs_moved: bool) -> str:
    """The folder that the trees mirror. It stays as it was when a run names only a part of it."""
    earlier = os.fsdecode(journal.fact("base") or b"")
    if have_inputs_moved:
        earlier = moved_along(earlier, os.fsdecode(journal.fact("home")), home)
    return earlier if earlier and base.startswith(os.path.join(earlier, "")) else base


def _known_row(journal: Journal, found: sqlite3.Row) -> sqlite3.Row | None:
    """The first tune of a book takes the row that the whole file had, if it had one."""
    query = """
        SELECT * FROM files WHERE file = ? AND member = ? AND tune IN (?, '') AND NOT is_named
        ORDER BY tune DESC"""
    return journal.execute(query, (found["file"], found["member"], found["tune"])).fetchone()


def _path_of_unnamed(journal: Journal, row: sqlite3.Row, searched: set[str]) -> str | None:
    """What the summary calls a file of an earlier command; None if it is no longer where that found it."""
    item = item_of(row)
    try:
        inode = inode_of(item.file, os.stat(item.file))
    except (OSError, ValueError):
        return None
    was_read = journal.value("SELECT 1 FROM found WHERE inode = ? AND NOT is_picked", os.fsencode(inode))
    if was_read or os.fsdecode(row["root"]) in searched or _is_within(item.file, searched):
        return None
    # Its path may start from another working directory, and would then mislead.
    within = (f"/{_text(item.member)}" if item.member else "") + (f"#{item.tune}" if item.tune else "")
    with suppress(OSError, ValueError):
        if os.path.samefile(item.path.removesuffix(within), item.file):  # noqa: PTH121
            return item.path
    return _text(item.file) + within


def _is_within(path: str, folders: set[str]) -> bool:
    parent = os.path.dirname(path)
    return parent != path and (parent in folders or _is_within(parent, folders))


def _row_in_same_place(journal: Journal, found: sqlite3.Row, base: str) -> sqlite3.Row | None:
    """The same file in a collection that was renamed, moved or copied."""
    item = item_of(found)
    query = "SELECT id, checksum FROM spare WHERE place = ? AND size = CAST(? AS INTEGER)"
    for row, contents in journal.execute(query, (place_of(item, base), item.stamp)).fetchall():
        if not contents or contents == _checksum(item):  # version 1 kept no checksums
            return _row(journal, row)
    return None


def _row_with_same_contents(journal: Journal, found: sqlite3.Row, base: str) -> sqlite3.Row | None:
    """A file that was renamed, packed or unpacked. It is read only if one of its size has gone."""
    query = "SELECT id FROM spare WHERE size = CAST(? AS INTEGER) AND is_listed = 0"
    if not journal.value(query, found["stamp"]) or not (contents := _checksum(item_of(found))):
        return None
    return _row(journal, journal.value(f"{query} AND checksum = ?", found["stamp"], contents))


def _new_row(journal: Journal, found: sqlite3.Row, base: str) -> sqlite3.Row | None:
    return _row(journal, journal.execute("INSERT INTO files DEFAULT VALUES").lastrowid)


def _row(journal: Journal, row: int | None) -> sqlite3.Row | None:
    return journal.execute("SELECT * FROM files WHERE id = ?", [row]).fetchone()


def _name(journal: Journal, row: sqlite3.Row, found: sqlite3.Row, base: str) -> None:
    """Make `row` that of a file which this command names, and forget its recipe if the contents differ."""
    item = item_of(found)
    values = {column: found[column] for column in (*Item._fields, "root")}
    values |= {"place": place_of(item, base), "is_named": True, "is_listed": True}
    if item.problem:
        values["recipe"] = ""
    elif row["stamp"] != item.stamp or not item.stamp:
        # Copying, restoring or touching a file changes its stamp but not its answer.
        contents = row["checksum"] and _checksum(item)
        if not contents or contents != row["checksum"]:
            values |= {"recipe": "", "checksum": contents}
    journal.update(row["id"], values)
    journal.execute("UPDATE found SET row = ? WHERE rowid = ?", (row["id"], found["id"]))


def _checksum(item: Item) -> str:
    if item.member or item.tune or item.problem:
        return item.stamp
    try:
        return checksum(read_music_file(item.file))
    except InputError:
        return ""
