"""Keeping the search index in step with the summary.

The journal stores each entry together with its answer, and the index is a copy that can always be brought up
to date from there. So a kill at any moment costs nothing, and neither does deleting the index.
"""

import time
from pathlib import Path

from melodicity.collection.batch.journal import Journal
from melodicity.collection.batch.layout import INDEX
from melodicity.collection.search.index import IndexWriter
from melodicity.errors import OutputError

_COMMIT_SECONDS = 5  # searches may have to wait for a commit, and each commit adds a segment to merge
_STAMP = "basis || ' ' || options"


class Indexer:
    def __init__(self, folder: Path, journal: Journal) -> None:
        self._folder, self._journal = folder, journal
        self._writer: IndexWriter | None = None
        self._commit_due = time.monotonic() + _COMMIT_SECONDS

    def catch_up(self) -> None:
        """Make the index hold the summary's files and no others."""
        writer = self._writer = self._writer or IndexWriter(self._folder)
        stamps = writer.paths()
        for row, path, stamp in self._journal.products(INDEX, f"id, path, {_STAMP}"):
            if stamps.pop(path, None) != stamp:
                self._add(writer, row, path)
        for path in stamps:
            writer.remove(path)
        writer.commit()

    def add(self, row: int, path: str) -> None:
        """Enter a fresh result while the workers are busy, which leaves little to do at the end."""
        try:
            if self._writer:
                self._add(self._writer, row, path)
        except OutputError:  # such as a long search that holds the file; `catch_up` tries again
            self.close()

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None

    def _add(self, writer: IndexWriter, row: int, path: str) -> None:
        query = f"SELECT data, {_STAMP} FROM products WHERE (row, kind) = (?, ?)"
        entry, stamp = self._journal.execute(query, (row, INDEX)).fetchone()
        writer.add(path, entry, stamp)
        if time.monotonic() >= self._commit_due:
            writer.commit()
            self._commit_due = time.monotonic() + _COMMIT_SECONDS
