"""The names in a batch's folder, and telling such a folder's files from music."""

import csv
import os
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

from melodicity.collection.search.index import INDEX_FILE

FORMAT_VERSION = 2
"""Of the summary, the tables and the journal. The search index has its own."""

JOURNAL = ".journal.sqlite"
SUMMARY = "summary.csv"
DRAFT = ".draft"
VERSION_1_MELODIES = "melodies-version-1.zip"

# What a batch can make of a file, besides its row in the summary, is called a product. Its kinds are these.
TREES = {"melody": "melodies", "rest": "rest"}
"""A file for each input, by its column in the summary, and the folder that holds them."""
TABLES = ("bars", "notes", "textures")
INDEX = "index"

_OUTPUT_NAME = re.compile(
    rf"summary(\.new\d*)?\.csv|({'|'.join(TABLES)})(\.new\d*)?\.parquet"
    rf"|{re.escape(INDEX_FILE)}(-journal)?|{re.escape(VERSION_1_MELODIES)}"
)
_SUMMARY_START = ["path", "status", "main_part", "probability"]


def is_output_name(name: str, trees: Iterable[str]) -> bool:
    """Whether a batch that writes the folders `trees` gives this name to something in its own folder."""
    return name in trees or bool(_OUTPUT_NAME.fullmatch(name))


def read_only(journal: Path) -> "closing[sqlite3.Connection]":
    """A journal as of its last checkpoint. This takes no lock, so it works during a run."""
    return closing(sqlite3.connect(f"{journal.absolute().as_uri()}?mode=ro&immutable=1", uri=True))


def moved_along(path: str, old_home: str, home: str) -> str:
    """Where `path` is now, if it came along when the batch's folder went from `old_home` to `home`."""
    if old_home in ("", home):
        return path
    with suppress(ValueError):  # on another drive
        moved = os.path.normpath(Path(home, os.path.relpath(path, old_home)))
        if os.path.lexists(moved):
            return moved
    return path


class Outputs:
    """Knows what this batch and earlier ones wrote, so that it is not taken for music.

    Paths are absolute, with no links in them.
    """

    def __init__(self, own_folder: Path | None, own_trees: Iterable[str]) -> None:
        self.own_folder = str(own_folder.resolve()) if own_folder else ""
        self._own_trees = frozenset(own_trees)
        self._trees_of = lru_cache(maxsize=1000)(_trees_written_in)
        self.writer_of = lru_cache(maxsize=1000)(self._writer_of)

    def is_output(self, folder: str, name: str) -> bool:
        """Whether `name` is one of the things that a batch wrote directly into `folder`."""
        if not is_output_name(name, TREES.values()):
            return False
        trees = self._own_trees if folder == self.own_folder else self._trees_of(folder)
        return trees is not None and is_output_name(name, trees)

    def _writer_of(self, path: str) -> str:
        """The folder of the batch that wrote `path` or a folder above it, or else ""."""
        folder, name = os.path.split(path)
        if not name:
            return ""
        return folder if self.is_output(folder, name) else self.writer_of(folder)


def _trees_written_in(folder: str) -> set[str] | None:
    """None if no batch ran into `folder`. A user's own folder called melodies is not among the trees.

    Either the journal or the summary may tell: a published data set has no journal, and a killed run may
    have no summary.
    """
    trees = None
    with suppress(sqlite3.Error), read_only(Path(folder, JOURNAL)) as journal:
        facts = {name for (name,) in journal.execute("SELECT name FROM facts")}
        trees = {tree for tree in TREES.values() if f"owns {tree}" in facts}
    if not trees:
        with (
            suppress(OSError, csv.Error),
            Path(folder, SUMMARY).open(encoding="utf-8-sig", errors="replace", newline="") as summary,
        ):
            rows = csv.DictReader(summary)
            if list(rows.fieldnames or ())[: len(_SUMMARY_START)] == _SUMMARY_START:
                trees = {tree for row in rows for column, tree in TREES.items() if row.get(column)}
    return trees
