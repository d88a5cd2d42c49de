"""The output folder: the summary, the tables and the tree of melodies."""

import csv
import io
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from melodicity.collection.batch.journal import SUMMARY_COLUMNS, Journal
from melodicity.collection.batch.tables import FORMAT_VERSION, write_parquet
from melodicity.collection.batch.work import Job
from melodicity.errors import OutputError
from melodicity.files import cause, spreadsheet_cell

JOURNAL = ".journal.sqlite"
SUMMARY = "summary.csv"
MELODIES = "melodies"
_TABLES = ("bars", "notes")
_DRAFT = ".draft"


class Folder:
    def __init__(self, path: Path, journal: Journal, *, melodies: bool) -> None:
        self.path = path
        self._journal = journal
        self._summary_due = time.monotonic() + 1
        real, tree = path.resolve(), path / MELODIES
        if melodies and not journal.fact("owns melodies"):
            if tree.exists() and not (tree.is_dir() and not any(tree.iterdir())):
                raise OutputError(f"{tree}: holds files that no batch wrote; choose another output folder")
            journal.set_fact("owns melodies", True)
        self._files = {str(real / name) for name in (SUMMARY, *(f"{table}.parquet" for table in _TABLES))}
        self._tree = f"{real / MELODIES}{os.sep}" if journal.fact("owns melodies") else None

    def is_output(self, file: str) -> bool:
        """Whether an absolute path is one that a batch writes to."""
        return file in self._files or bool(self._tree and f"{file}{os.sep}".startswith(self._tree))

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def save_melody(self, job: Job, data: bytes | None, base: str) -> str:
        """Put `data` in place of the file's earlier melody, and give its name within the folder."""
        if earlier := self._journal.melody_of(job.row):
            with _explained(self.path / earlier), suppress(FileNotFoundError, NotADirectoryError):
                (self.path / earlier).unlink()
        if data is None:
            return ""
        *folders, name = _mirrored(job, base)
        stem, suffix = (name[:-4], name[-4:]) if name.lower().endswith(".mid") else (name, ".mid")
        # The last serves where the disk refuses a name, such as one that is too long.
        choices = [[*folders, stem + suffix], [*folders, f"{stem}~{job.row}{suffix}"], [f"~{job.row}.mid"]]
        for choice in choices:
            relative = "/".join([MELODIES, *choice])
            if choice is not choices[-1] and self._journal.is_melody_taken(relative, job.row):
                continue
            try:
                with self._replacing(relative) as file:
                    file.write(data)
                break
            except OutputError:
                if choice is choices[-1]:
                    raise
        return relative

    def write_summary(self) -> None:
        start = time.monotonic()
        with self._replacing(SUMMARY) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
            writer = csv.writer(text)
            writer.writerow([*SUMMARY_COLUMNS, "format_version"])
            writer.writerows([*map(spreadsheet_cell, row), FORMAT_VERSION] for row in self._journal.summary())
        self._summary_due = time.monotonic() + max(1, 100 * (time.monotonic() - start))

    def refresh_summary(self) -> None:
        """Let users look at a long run, at a cost of a hundredth of its time."""
        if time.monotonic() >= self._summary_due:
            self.write_summary()

    def remove_tables(self) -> None:
        """Those of an earlier run, which would no longer agree with the summary."""
        for table in _TABLES:
            if self._journal.fact(f"owns {table}"):
                with _explained(self.path):
                    (self.path / f"{table}.parquet").unlink(missing_ok=True)

    def write_table(self, table: str) -> None:
        self._journal.set_fact(f"owns {table}", True)
        with self._replacing(f"{table}.parquet") as file:
            write_parquet(table, self._journal.packed(table), file)

    @contextmanager
    def _replacing(self, name: str) -> Iterator[IO[bytes]]:
        """A stream that replaces a file once it is whole. One draft serves all, so kills leave no litter."""
        draft, target = self.path / _DRAFT, self.path / name
        with _explained(target):
            try:
                with draft.open("wb") as file:
                    yield file
                target.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)


def make_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise OutputError(f"{path}: is a file; name a folder")
    with _explained(path):
        path.mkdir(parents=True, exist_ok=True)


def _mirrored(job: Job, base: str) -> list[str]:
    """The steps of an input's path below `base`, with nothing in them that could lead out of a folder."""
    below = job.item.file.removeprefix(os.path.join(base, ""))  # noqa: PTH118
    steps = re.split(r"[/\\]", f"{below}/{job.item.member}")
    safe = [re.sub('[\x00-\x1f:*?"<>|\ud800-\udfff]', "_", step) for step in steps if step.strip(". ")]
    return safe[-100:] or ["unnamed"]


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: {cause(error)}; mend that, and the same command will carry on") from error
