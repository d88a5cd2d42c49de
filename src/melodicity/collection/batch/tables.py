"""The tables of bars and notes: packed small for the journal, and gathered into Parquet files."""

import zlib
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import IO, Any

import numpy as np

from melodicity.analysis import Analysis
from melodicity.errors import require
from melodicity.score import SILENT, Role

FORMAT_VERSION = 1
"""Of all that a batch stores: the summary, these tables and the journal."""

_TIMES = [("onset", "<f8"), ("duration", "<f8")]
_LAYOUTS = {
    "notes": np.dtype([("part", "<i2"), *_TIMES, ("pitch", "<i2"), ("role", "i1"), ("probability", "<f4")]),
    "bars": np.dtype([("bar", "<i4"), ("number", "<U12"), *_TIMES, ("part", "<i2"), ("role", "i1")]),
}
_ROWS_PER_GROUP = 100_000


def pack_notes(analysis: Analysis) -> bytes:
    notes, chance = analysis.score.notes, analysis.prediction.probability
    return _pack("notes", notes.part, notes.onset, notes.duration, notes.pitch, analysis.note_roles, chance)


def pack_bars(analysis: Analysis) -> bytes:
    """One row for each part that sounds in each bar."""
    bars, roles = analysis.score.bars, analysis.bar_roles
    bar, part = np.nonzero(roles != SILENT)
    number = np.array(bars.number, _LAYOUTS["bars"]["number"])
    return _pack("bars", bar, number[bar], bars.onset[bar], bars.duration[bar], part, roles[bar, part])


def _pack(table: str, *columns: np.ndarray) -> bytes:
    return zlib.compress(np.rec.fromarrays(list(columns), dtype=_LAYOUTS[table]).tobytes(), 1)


def require_parquet() -> tuple[ModuleType, ModuleType]:
    arrow = require("pyarrow", extra="parquet", purpose="writing tables of bars or notes")
    return arrow, require("pyarrow.parquet", extra="parquet", purpose="writing Parquet")


def write_parquet(table: str, pieces: Iterable[tuple[str, bytes]], file: IO[bytes]) -> None:
    """Write "bars" or "notes" from each file's path and packed table, a group of rows at a time."""
    arrow, parquet = require_parquet()
    layout, roles = _LAYOUTS[table], arrow.array(list(map(str, Role)))

    def columns(paths: list[str], parts: list[np.ndarray]) -> Any:
        rows = np.concatenate([np.empty(0, layout), *parts])
        piece = np.repeat(np.arange(len(paths)), np.array([len(part) for part in parts], int))
        found = {name: arrow.array(np.ascontiguousarray(rows[name])) for name in layout.names or ()}
        found = {"path": arrow.array(paths, arrow.string()).take(piece), **found}
        found["role"] = roles.take(found["role"])
        return arrow.table(found, metadata={"melodicity_format_version": str(FORMAT_VERSION)})

    with parquet.ParquetWriter(file, columns([], []).schema, compression="zstd") as writer:
        for paths, parts in _groups(pieces, layout):
            writer.write_table(columns(paths, parts))


def _groups(
    pieces: Iterable[tuple[str, bytes]], layout: np.dtype
) -> Iterator[tuple[list[str], list[np.ndarray]]]:
    paths, parts, rows = [], [], 0
    for path, packed in pieces:
        paths.append(path)
        parts.append(np.frombuffer(zlib.decompress(packed), layout))
        rows += len(parts[-1])
        if rows >= _ROWS_PER_GROUP:
            yield paths, parts
            paths, parts, rows = [], [], 0
    if rows:
        yield paths, parts
