"""Writing into the output folder without ever replacing what somebody else wrote or edited."""

import errno
import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from melodicity.collection.batch.journal import Journal
from melodicity.collection.batch.layout import DRAFT
from melodicity.errors import OutputError
from melodicity.files import cause

_MOST_NAMED = 5  # files in a refusal


class InTheWay(OutputError):
    """A file cannot be replaced now: it is open in another program, or it has been edited."""


class Folder:
    """The journal's table `written` has a digest of each file. Names are paths within the folder."""

    def __init__(self, path: Path, journal: Journal) -> None:
        self.path = path
        self._journal = journal

    def has(self, name: str) -> bool:
        try:
            return (self.path / name).is_file()
        except OSError:  # a name that is too long
            return False

    def is_taken(self, name: str, row: int) -> bool:
        """By another input's melody, even on a disk that ignores letter case."""
        return bool(
            self._journal.value("SELECT 1 FROM written WHERE key = ? AND row != ?", name.casefold(), row)
        )

    def is_foreign(self, name: str) -> bool:
        """Whether the file holds something that no batch wrote. For a locked one, `write` finds out."""
        try:
            return self.has(name) and not self._is_ours(name, digest_of(self.path / name))
        except OSError:
            return False

    def is_as_written(self, name: str) -> bool:
        """Whether the file holds what was last written to it."""
        written = self._journal.value("SELECT digest FROM written WHERE key = ?", name.casefold())
        try:
            return digest_of(self.path / name) == written
        except OSError:
            return False

    def guard(self, files: Iterable[tuple[str, int | None]], *, force: bool) -> None:
        """Refuse if any of these names, each with its row, is foreign. `force` lets it be replaced."""
        foreign = [(name, row) for name, row in files if self.is_foreign(name)]
        if force:
            for name, row in foreign:
                self.claim(name, row, "", previous=digest_of(self.path / name))
        elif foreign:
            first, *others = dict.fromkeys(name for name, _ in foreign)
            is_known = self._journal.value("SELECT 1 FROM written WHERE key = ?", first.casefold())
            why = "has been edited since batch wrote it" if is_known else "was not written by batch"
            more = f" and {len(others) - _MOST_NAMED:,} more" if len(others) > _MOST_NAMED else ""
            also = f" (also in the way: {', '.join(others[:_MOST_NAMED])}{more})" if others else ""
            advice = "move it, choose another output folder, or add --force to replace it"
            raise OutputError(f"{self.path / first}: {why}{also}; {advice}")

    def claim(self, name: str, row: int | None, digest: str, previous: str = "") -> None:
        values = name.casefold(), name, row, digest, previous
        self._journal.execute("REPLACE INTO written VALUES (?, ?, ?, ?, ?)", values)

    def write(self, name: str, fill: Callable[[IO[bytes]], object], row: int | None = None) -> None:
        """Replace a file by what `fill` writes, once that is whole. Raises `InTheWay` if it may not.

        One draft serves all files, so that kills leave no litter.
        """
        draft, target = self.path / DRAFT, self.path / name
        with explained(target):
            try:
                with draft.open("wb") as file:
                    fill(file)
                target.parent.mkdir(parents=True, exist_ok=True)
                with _noticing_locks(target):
                    self._replace(draft, name, row)
            finally:
                draft.unlink(missing_ok=True)

    def _replace(self, draft: Path, name: str, row: int | None) -> None:
        target = self.path / name
        new, old = digest_of(draft), digest_of(target) if target.exists() else ""
        if old not in ("", new) and not self._is_ours(name, old):
            raise InTheWay(f"{target}: was edited during the run")
        self.claim(name, row, new, old)  # first, so that the file is ours wherever a kill comes
        if old != new:
            with suppress(OSError):
                shutil.copymode(target, draft)
            draft.replace(target)

    def remove(self, name: str) -> None:
        """Delete a file, and the folders that this empties. One that is foreign or locked stays."""
        if self.is_foreign(name):
            return
        with explained(self.path / name), suppress(InTheWay), _noticing_locks(self.path / name):
            if self.has(name):
                (self.path / name).unlink()
            self._journal.execute("DELETE FROM written WHERE key = ?", [name.casefold()])
        with suppress(OSError):
            for folder in Path(name).parents[:-2]:
                (self.path / folder).rmdir()

    def _is_ours(self, name: str, digest: str) -> bool:
        query = "SELECT 1 FROM written WHERE key = ? AND ? IN (digest, previous)"
        return bool(self._journal.value(query, name.casefold(), digest))


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def make_folder(path: Path) -> None:
    with explained(path):
        if path.exists() and not path.is_dir():
            raise OutputError(f"{path}: is a file; name a folder")
        path.mkdir(parents=True, exist_ok=True)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: {cause(error)}; mend that, and the same command will carry on") from error


@contextmanager
def _noticing_locks(path: Path) -> Iterator[None]:
    """Windows, and a Windows share, let nobody replace a file that Excel or a player has open."""
    try:
        yield
    except OSError as error:
        if isinstance(error, PermissionError) or error.errno == errno.EBUSY:
            raise InTheWay(f"{path}: is open in another program, or protected") from error
        raise
