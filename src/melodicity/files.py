"""Reading and writing users' files safely, and all writing of CSV."""

import csv
import io
import os
import re
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from melodicity.errors import InputError, OutputError

StrPath = str | os.PathLike[str]
Table = Mapping[str, Any]
"""Columns of equal length by name: what `pandas.DataFrame` and `polars.DataFrame` take."""

# Control characters, marks that reorder or break a line, and halves of characters.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")


def cause(error: OSError) -> str:
    """What went wrong, as the end of a message that starts with a file's name."""
    return (error.strerror or str(error)).lower()


def read_bytes(path: StrPath, *, at_most: int = -1) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(at_most)
    except OSError as error:
        raise InputError(f"{path}: {cause(error)}") from error


def check_output(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse a path that cannot take a file, or that is one of `inputs` under any name."""
    existing = _output_status(path)
    if existing is None:
        if not Path(path).resolve().parent.is_dir():
            raise OutputError(f"{path}: its folder does not exist")
    elif stat.S_ISDIR(existing.st_mode):
        raise OutputError(f"{path}: is a folder; name a file")
    elif any(same_file(path, source) for source in inputs if source):
        raise OutputError(f"{path}: is an input file; choose another name for the output")


def same_file(one: StrPath, other: StrPath) -> bool:
    """Whether two paths lead to one file, or would once it is written."""
    try:
        return Path(one).samefile(other)
    except (OSError, ValueError):
        return os.path.realpath(one) == os.path.realpath(other)


def _output_status(path: StrPath) -> os.stat_result | None:
    """What is at `path` now. Asking also finds names that are too long and links that loop."""
    try:
        return Path(path).stat()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise OutputError(f"{path}: {cause(error)}") from error
    except ValueError as error:
        raise OutputError(f"{path}: no file can have this name") from error


def write_atomically(path: StrPath, data: bytes, *, inputs: Iterable[StrPath | None] = ()) -> None:
    """Write all of `data` or leave `path` as it was, and never write over one of `inputs`.

    A file that is replaced keeps its permissions, and a link stays a link.
    """
    check_output(path, inputs=inputs)
    existing = _output_status(path)
    try:
        if existing and not stat.S_ISREG(existing.st_mode):  # /dev/null must stay a device
            Path(path).write_bytes(data)
        else:
            _replace(Path(path).resolve(), data, existing)
    except OSError as error:
        raise OutputError(f"{path}: {cause(error)}") from error


def _replace(target: Path, data: bytes, existing: os.stat_result | None) -> None:
    draft = target.with_name(f".melodicity-{os.urandom(6).hex()}.tmp")
    try:
        # The draft of a private file is private too.
        draft.touch(0o600 if existing else 0o666, exist_ok=False)
        draft.write_bytes(data)
        if existing:
            with suppress(
                AttributeError, OSError
            ):  # Windows has no owners, and only root may give files away
                os.chown(draft, -1, existing.st_gid)
                os.chown(draft, existing.st_uid, -1)
            with suppress(OSError):  # a memory stick has no permissions
                draft.chmod(stat.S_IMODE(existing.st_mode))
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def printable(text: str) -> str:
    """One line with nothing in it that a terminal would obey."""
    return _CONTROLS.sub(" ", text).strip()


def spreadsheet_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def csv_rows(rows: Iterable[Iterable[Any]]) -> bytes:
    """Rows as UTF-8 CSV whose text stays text in a spreadsheet."""
    out = io.StringIO()
    csv.writer(out).writerows(map(spreadsheet_cell, row) for row in rows)
    return out.getvalue().encode(errors="backslashreplace")


def csv_bytes(table: Table, *, header: bool = True) -> bytes:
    """A table as `csv_rows` writes it, under a row of its column names."""
    columns = [column.tolist() if hasattr(column, "tolist") else column for column in table.values()]
    return csv_rows([table] if header else []) + csv_rows(zip(*columns, strict=True))
