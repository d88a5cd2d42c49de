"""Which piece of music each row of a label file speaks of."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from melodicity.errors import InputError
from melodicity.files import StrPath, read_bytes
from melodicity.formats.labels.sheet import Row, fold, read_rows
from melodicity.score import Score

Rows = tuple[Row, ...]


class Piece(NamedTuple):
    path: Path
    """Resolved, though the file need not exist. For labels that came as bytes, just as typed."""
    tune: str
    """Which tune of an ABC file; empty for the first, and in other formats."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows of one or more label files, by piece. No score has been read yet."""

    name: str
    pieces: dict[Piece, Rows]
    is_on_disk: bool = True
    """Whether the paths lead anywhere. Those in bytes that a stranger may have sent are never opened."""

    def rows_for(self, path: StrPath, tune: int | str | None = None) -> Rows:
        """The rows for the file at `path`, or for one tune of it; none if the labels do not name it."""
        return self.pieces.get(Piece(Path(os.path.realpath(path)), "" if tune is None else str(tune)), ())

    def rows_about(self, score: Score, file_name: str = "") -> Rows:
        """The rows for a score that may have been copied, moved or renamed, or may have come as bytes."""
        source = score.source
        path = source.path if source else None
        tune = "" if source is None or source.tune is None else str(source.tune)
        pieces = [piece for piece in self.pieces if piece.tune == tune]
        pieces = pieces or [piece for piece in self.pieces if not (piece.tune and tune)]
        present = [piece for piece in pieces if self.is_on_disk and is_file(piece.path)]
        absent = list(set(pieces) - set(present))
        name = fold(Path(file_name or path or "").name)
        tests: list[tuple[list[Piece], Callable[[Piece], bool]]] = [
            (present, lambda piece: path is not None and piece.path == path.resolve()),
            (present, lambda piece: source is not None and _holds(piece.path, source.data)),
            (absent, lambda piece: fold(piece.path.name) == name),
            # Music that has no file of its own cannot be told from that of a file that is still there.
            (absent if path else pieces, lambda piece: len(self.pieces) == 1),
        ]
        for candidates, fits in tests:
            if len(found := list(filter(fits, candidates))) == 1:
                return self.pieces[found[0]]
        raise InputError(
            f"{self.name}: no row is for {path or file_name or 'this music'}, only for {self._listed()}"
        )

    def _listed(self) -> str:
        names = [rows[0].file for rows in self.pieces.values()]
        return "; ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)


def read_sheet(labels: StrPath | bytes | Iterable[StrPath]) -> Sheet:
    """Read a label file, several, or the contents of one."""
    pieces: dict[Piece, list[Row]] = defaultdict(list)
    if isinstance(labels, bytes):
        for row in read_rows(labels, "labels"):
            file, tune = _file_and_tune(row)
            pieces[Piece(Path(file.replace("\\", "/")), tune)].append(row)
        return Sheet("labels", {piece: tuple(rows) for piece, rows in pieces.items()}, is_on_disk=False)
    paths = [Path(labels)] if isinstance(labels, str | os.PathLike) else list(map(Path, labels))
    for path in paths:
        found: dict[str, Path] = {}
        for row in read_rows(read_bytes(path), str(path)):
            file, tune = _file_and_tune(row)
            if file not in found:
                found[file] = _locate(path.parent, file)
            pieces[Piece(found[file], tune)].append(row)
    return Sheet(", ".join(map(str, paths)), {piece: tuple(rows) for piece, rows in pieces.items()})


def piece_value(rows: Iterable[Row], column: str, value_of: Callable[[Row], str]) -> str:
    """What a piece's rows say in a column that only one of them need fill."""
    filled = [row for row in rows if value_of(row)]
    for row in filled:
        if value_of(row) != value_of(filled[0]):
            raise row.error(f"row {filled[0].number} gives {row.file} another {column}")
    return value_of(filled[0]) if filled else ""


def metre_of(rows: Rows) -> str | None:
    """The `metre` that gives the bars which the rows count. Version 1 knew only the file's own bars."""
    is_old = any(row.version == "1" for row in rows)
    return piece_value(rows, "metre", lambda row: row.metre) or ("file" if is_old else None)


def _file_and_tune(row: Row) -> tuple[str, str]:
    """A tune of an ABC file is named as in a batch's summary: `book.abc#3`."""
    named = re.fullmatch(r"(.*)#(\d+)", row.file)
    return (named[1], named[2]) if named else (row.file, "")


def _locate(folder: Path, file: str) -> Path:
    """The path that a cell means. It may have been typed on Windows, with backslashes and in any case."""
    path = folder / file
    with suppress(OSError, ValueError):  # a name that the system cannot take is one more missing file
        if not path.is_file():
            path = folder
            for step in Path(os.path.expanduser(file.replace("\\", "/"))).parts:  # noqa: PTH111
                if not (path / step).exists() and path.is_dir():
                    alike = [child.name for child in path.iterdir() if fold(child.name) == fold(step)]
                    step = alike[0] if len(alike) == 1 else step
                path /= step
        path = Path(os.path.realpath(path))
    return path


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a name that is too long)


def _holds(path: Path, data: bytes) -> bool:
    return path.stat().st_size == len(data) and read_bytes(path) == data
