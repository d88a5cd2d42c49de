"""The tables of bars, notes and textures: packed small for the journal, and gathered into Parquet files."""

import json
import zlib
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import IO, Any

import numpy as np

from melodicity.analysis import Analysis
from melodicity.analysis.tables import note_table, part_bar_table
from melodicity.collection.batch.layout import FORMAT_VERSION
from melodicity.errors import require
from melodicity.files import Table
from melodicity.score import Role

_TEXT = "U"
_TIMES = {"onset": "<f8", "duration": "<f8"}
COLUMN_TYPES = {
    "notes": {"part": "<i2", **_TIMES, "pitch": "<i2", "role": _TEXT, "probability": "<f4"}
    | {"interlude": "?", "phrase": "<i4"},
    "bars": {"bar": "<i4", "number": _TEXT, **_TIMES, "part": "<i2", "role": _TEXT},
    "textures": {"bar": "<i4", "number": _TEXT, **_TIMES, "kind": _TEXT, "detail": _TEXT, "parts": _TEXT}
    | {"notes": "<i4"},
}
"""The NumPy type of each column in a Parquet file, so that a table has the same schema whatever it holds."""
_ROWS_PER_GROUP = 100_000  # a few megabytes, which is all that is in memory at once

Piece = tuple[str, bytes, str]
"""A file's path, and the data and layout of its packed table."""


def packed_table(name: str, analysis: Analysis) -> tuple[bytes, str]:
    """The rows as compressed records, and their layout as JSON.

    The layout has [name, type, words] for each column. A column with words holds places in that list. So a
    table that an earlier release packed is read as it is, whatever columns or roles have come since.
    """
    table = {"notes": note_table, "bars": part_bar_table, "textures": _texture_table}[name](analysis)
    columns, layout = [], []
    for column, numpy_type in COLUMN_TYPES[name].items():
        values, words = table[column], None
        if column == "role":
            numpy_type, words = "i1", list(map(str, Role))
        elif numpy_type == _TEXT:
            distinct, values = np.unique(np.asarray(values, str), return_inverse=True)
            numpy_type, words = "<i4", distinct.tolist()
        columns.append(values)
        layout.append([column, numpy_type, words])
    records = np.rec.fromarrays(columns, dtype=_record_type(layout))
    return zlib.compress(records.tobytes(), 1), json.dumps(layout)


def _texture_table(analysis: Analysis) -> Table:
    """With `bar` and `number` as in the table of bars, so that the two can be joined."""
    from melodicity.theory.textures import texture_table  # slow to import

    table = texture_table(analysis.score)
    return {**table, "bar": analysis.score.bars.at(table["onset"]), "number": table["bar"]}


def _record_type(layout: list[Any]) -> np.dtype:
    return np.dtype([(column, numpy_type) for column, numpy_type, _ in layout])


def require_parquet() -> tuple[ModuleType, ModuleType]:
    purpose = "writing tables of bars, notes or textures"
    arrow = require("pyarrow", extra="parquet", purpose=purpose)
    return arrow, require("pyarrow.parquet", extra="parquet", purpose=purpose)


def write_parquet(name: str, pieces: Iterable[Piece], file: IO[bytes]) -> None:
    _, parquet = require_parquet()
    with parquet.ParquetWriter(file, _schema(name), compression="zstd") as writer:
        for group in row_groups(name, pieces):
            writer.write_table(group)


def row_groups(name: str, pieces: Iterable[Piece]) -> Iterator[Any]:
    """The pieces as Arrow tables, each of whole files and of about `_ROWS_PER_GROUP` rows."""
    arrow, _ = require_parquet()
    schema = _schema(name)
    batches, rows = [], 0
    for piece in pieces:
        batches.append(_unpacked(arrow, schema, piece))
        rows += len(batches[-1])
        if rows >= _ROWS_PER_GROUP:
            yield arrow.Table.from_batches(batches).combine_chunks()
            batches, rows = [], 0
    if rows:
        yield arrow.Table.from_batches(batches).combine_chunks()


def _schema(name: str) -> Any:
    arrow, _ = require_parquet()
    types = {"path": _TEXT, **COLUMN_TYPES[name]}
    columns = [(column, arrow.from_numpy_dtype(np.dtype(numpy_type))) for column, numpy_type in types.items()]
    return arrow.schema(columns, metadata={"melodicity_format_version": str(FORMAT_VERSION)})


def _unpacked(arrow: ModuleType, schema: Any, piece: Piece) -> Any:
    """A column that the piece lacks is null."""
    path, data, layout = piece[0], piece[1], json.loads(piece[2])
    records = np.frombuffer(zlib.decompress(data), _record_type(layout))
    found = {"path": arrow.repeat(path, len(records))}
    for column, _, words in layout:
        values = arrow.array(np.ascontiguousarray(records[column]))
        found[column] = values if words is None else arrow.array(words, arrow.string()).take(values)
    columns = [found[f.name] if f.name in found else arrow.nulls(len(records), f.type) for f in schema]
    return arrow.record_batch(columns, schema=schema)
