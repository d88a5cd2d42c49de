"""The pieces that the user has opened, and their corrections, in a folder that outlasts the server.

Each piece is two files, named after a digest of its music: the music as it came, and a JSON record.
Nothing is held in memory, so servers on several ports can share the folder.
"""

import hashlib
import json
import re
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from melodicity.errors import InputError, OutputError
from melodicity.files import cause, read_bytes, write_atomically

FORMAT_VERSION = 1
_ID_DIGITS = 24
_ID = re.compile(f"[0-9a-f]{{{_ID_DIGITS}}}")

Step = dict[str, Any]
"""One correction, as `steps` describes it."""


class UnknownPiece(InputError):
    """No piece in the store has this id."""


@dataclass
class Record:
    name: str
    """Of the user's file. A tune from a book is `book.abc#3`."""
    added: float = 0
    """In seconds since 1970."""
    verdict: str = ""
    steps: list[Step] = field(default_factory=list)
    done: int = 0
    """How many of the steps hold. The others have been undone."""

    @property
    def corrections(self) -> list[Step]:
        """The steps that still count: a label file, or a fresh start, ends those before it."""
        steps = self.steps[: self.done]
        start = max((at for at, step in enumerate(steps) if "role" not in step), default=0)
        return [step for step in steps[start:] if "reset" not in step]


def id_of(music: bytes) -> str:
    return hashlib.sha256(music).hexdigest()[:_ID_DIGITS]


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"{folder}: cannot keep the pieces there: {cause(error)}") from error

    def add(self, music: bytes, name: str, verdict: str = "") -> str:
        """Returns the piece's id. Music that has been here before has its corrections still."""
        piece = id_of(music)
        record = self._read(piece) if self._path(piece, ".json").exists() else Record(name)
        record.name, record.added = name, time.time()
        if not record.corrections:
            record.verdict = verdict
        self.save(piece, record)
        write_atomically(self._path(piece, ".music"), music)
        return piece

    def remove(self, piece: str) -> None:
        """Corrections stay, since they are the one thing here that the user has nowhere else."""
        has_steps = bool(self.record(piece).steps)
        for suffix in [".music"] if has_steps else [".music", ".json"]:
            self._path(piece, suffix).unlink(missing_ok=True)

    def music(self, piece: str) -> bytes:
        return read_bytes(self._path(piece, ".music"))

    def record(self, piece: str) -> Record:
        if not _ID.fullmatch(piece) or not self._path(piece, ".music").exists():
            raise UnknownPiece("That piece is not in your list. Open its file again.")
        return self._read(piece)

    def records(self) -> dict[str, Record]:
        """By id, the newest first. A record that cannot be read costs only its own piece."""
        found = {}
        for path in self._folder.glob("*.music"):
            with suppress(InputError):
                found[path.stem] = self.record(path.stem)
        return dict(sorted(found.items(), key=lambda item: -item[1].added))

    def save(self, piece: str, record: Record) -> None:
        content = json.dumps({"version": FORMAT_VERSION, **asdict(record)})
        write_atomically(self._path(piece, ".json"), content.encode())

    def _read(self, piece: str) -> Record:
        path = self._path(piece, ".json")
        try:
            content = dict(json.loads(read_bytes(path)))
            if content.pop("version") > FORMAT_VERSION:
                raise InputError(f"{path}: a newer melodicity wrote this; upgrade to open the piece")
            return Record(**content)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(
                f"{path}: is damaged; delete it to open the piece without its corrections"
            ) from error

    def _path(self, piece: str, suffix: str) -> Path:
        return self._folder / (piece + suffix)
