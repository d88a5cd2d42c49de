"""The files that show all results at once, made from the journal: the summary and the tables."""

import hashlib
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import PurePath
from typing import IO

from melodicity.collection.batch.folder import Folder, InTheWay
from melodicity.collection.batch.journal import BASIS, Journal
from melodicity.collection.batch.layout import FORMAT_VERSION, SUMMARY, TABLES
from melodicity.collection.batch.result import SUMMARY_COLUMNS
from melodicity.collection.batch.tables import write_parquet
from melodicity.files import csv_rows

_log = logging.getLogger("melodicity")

_REFRESH_SHARE = 0.01  # of a run's time goes on showing its progress in the summary
_LEAST_REFRESH_SECONDS = 1
_MOST_STAND_INS = 9  # for a file that is in the way


class Views:
    def __init__(self, folder: Folder, journal: Journal, kinds: frozenset[str]) -> None:
        self._folder, self._journal, self._kinds = folder, journal, kinds
        self._refresh_due = time.monotonic() + _LEAST_REFRESH_SECONDS

    @property
    def names(self) -> list[str]:
        """Of the files that this run replaces."""
        return [SUMMARY, *(f"{table}.parquet" for table in TABLES if table in self._kinds)]

    def refresh_summary(self) -> None:
        """Let users look at a long run. While they have the summary open, it is left alone."""
        start = time.monotonic()
        if start >= self._refresh_due:
            with suppress(InTheWay):
                self._folder.write(SUMMARY, self._fill_summary)
            spent = time.monotonic() - start
            self._refresh_due = time.monotonic() + max(_LEAST_REFRESH_SECONDS, spent / _REFRESH_SHARE)

    def write_summary(self) -> None:
        self._write(SUMMARY, self._fill_summary)

    def _fill_summary(self, file: IO[bytes]) -> None:
        cells = attrgetter(*SUMMARY_COLUMNS)
        file.write(csv_rows([[*SUMMARY_COLUMNS, "format_version"]]))
        file.writelines(csv_rows([[*cells(result), FORMAT_VERSION]]) for result in self._journal.summary())

    def write_tables(self) -> None:
        """Those that are asked for and have changed. The others stay as they are."""
        for table in TABLES:
            name = f"{table}.parquet"
            if table in self._kinds:
                signature = table_signature(self._journal, table)
                if self._journal.fact(name) != signature or not self._folder.is_as_written(name):
                    self._journal.set_fact(name, "unfinished")
                    if self._write(name, partial(self._fill_table, table)):
                        self._journal.set_fact(name, signature)
            elif not (self._journal.fact(name) and self._folder.has(name)):
                continue
            elif self._journal.fact(name) != table_signature(self._journal, table):
                _log.warning(f"{self._folder.path / name} is of an earlier run; add --{table} to update it")
                continue
            self.warn_of_gaps(table, name)

    def _fill_table(self, table: str, file: IO[bytes]) -> None:
        write_parquet(table, self._journal.products(table, "path, data, layout"), file)

    def warn_of_gaps(self, kind: str, name: str) -> None:
        """Say if the file `name` lacks some of the summary's files, or has them from an earlier analysis."""
        query = f"""
            SELECT count(*) FROM files LEFT JOIN products ON (row, kind) = (id, ?)
            WHERE is_listed AND status = 'ok' AND basis IS NOT {BASIS}"""
        if gaps := self._journal.value(query, kind):
            problem = f"is out of date for {gaps:,} of the summary's files"
            _log.warning(f"{self._folder.path / name} {problem}; name them with --{kind} to update it")

    def _write(self, name: str, fill: Callable[[IO[bytes]], None]) -> bool:
        """Write `name`, or else a stand-in beside it, which goes once the file itself can be written."""
        stem, suffix = PurePath(name).stem, PurePath(name).suffix
        stand_ins = [f"{stem}.new{number or ''}{suffix}" for number in range(_MOST_STAND_INS)]
        try:
            self._folder.write(name, fill)
        except InTheWay as trouble:
            for stand_in in stand_ins:
                with suppress(InTheWay):
                    self._folder.write(stand_in, fill)
                    _log.warning(f"{trouble}, so the new one is {self._folder.path / stand_in}")
                    return False
            _log.warning(f"{trouble}; the results are kept, and the same command will write them")
            return False
        for stand_in in filter(self._folder.has, stand_ins):
            self._folder.remove(stand_in)
        return True


def table_signature(journal: Journal, table: str) -> str:
    """Differs whenever the table's file would."""
    digest = hashlib.sha256()
    for path, basis in journal.products(table, "path, basis"):
        digest.update(f"{path}\0{basis}\0".encode())
    return digest.hexdigest()
