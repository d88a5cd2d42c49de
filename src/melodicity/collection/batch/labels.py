"""A label file, read once and handed out piece by piece."""

import logging
from contextlib import suppress
from pathlib import Path

from melodicity.collection.batch.contents import Reader
from melodicity.collection.batch.inputs import Item
from melodicity.errors import InputError
from melodicity.files import StrPath
from melodicity.formats.labels import read_sheet
from melodicity.formats.labels.pieces import Rows

_log = logging.getLogger("melodicity")

_MOST_NAMED = 5  # files in a warning


class Labels:
    def __init__(self, path: StrPath | None) -> None:
        self._sheet = None if path is None else read_sheet(path)
        self._used: set[Rows] = set()
        self._first_tunes: dict[tuple[str, str], str] = {}

    def of(self, item: Item) -> Rows:
        """The rows that name `item`. An archive counts as a folder, as it does in the summary."""
        if self._sheet is None or item.problem:
            return ()
        path = Path(item.file, item.member.lstrip("/"))
        rows = self._sheet.rows_for(path, item.tune or None)
        if item.tune and not rows and (of_book := self._sheet.rows_for(path)):
            with suppress(InputError):  # a book's bare name means its first tune, as in other commands
                rows = of_book if item.tune == self._first_tune(item) else ()
        self._used.add(rows)
        return rows

    def _first_tune(self, item: Item) -> str:
        book = item.file, item.member
        if book not in self._first_tunes:
            self._first_tunes[book] = next(iter(Reader().tunes(item)), "")
        return self._first_tunes[book]

    def warn_of_unused(self) -> None:
        """A mistyped name would otherwise leave a wrong answer in the data set without a word."""
        if self._sheet is None:
            return
        if unused := [rows[0].file for rows in self._sheet.pieces.values() if rows not in self._used]:
            more = f" and {len(unused) - _MOST_NAMED:,} more" if len(unused) > _MOST_NAMED else ""
            _log.warning(
                f"{self._sheet.name}: no input is called {', '.join(unused[:_MOST_NAMED])}{more}; "
                "paths start from the label file's folder"
            )
