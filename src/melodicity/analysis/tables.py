"""An answer's tables of notes, bars and parts, as columns by name. Roles are `Role` numbers until named."""

from typing import Any

import numpy as np

from melodicity.analysis.answer import Answer
from melodicity.files import Table
from melodicity.score import SILENT, Role

_ROLE_NAMES = np.array([*map(str, Role), None], object)  # SILENT, being -1, picks the last


def note_table(answer: Answer) -> dict[str, np.ndarray]:
    """One row for each note."""
    notes = answer.score.notes
    return {
        "part": notes.part,
        "onset": notes.onset,
        "duration": notes.duration,
        "pitch": notes.pitch,
        "role": answer.note_roles,
        "probability": answer.prediction.probability.astype(float).round(4),
        "interlude": answer.interlude,
        "phrase": answer.phrase,
    }


def bar_table(answer: Answer) -> dict[str, np.ndarray]:
    """One row for each bar, whose `roles` has a column for each part."""
    bars = answer.score.bars
    number = np.array(bars.number)
    return {"number": number, "onset": bars.onset, "duration": bars.duration, "roles": answer.bar_roles}


def part_bar_table(answer: Answer) -> dict[str, np.ndarray]:
    """The bar table made flat: one row for each part that sounds in each bar."""
    columns = bar_table(answer)
    roles = columns.pop("roles")
    bar, part = np.nonzero(roles != SILENT)
    return {
        "bar": bar,
        **{name: columns[name][bar] for name in columns},
        "part": part,
        "role": roles[bar, part],
    }


def part_table(answer: Answer) -> dict[str, Any]:
    """One row for each part."""
    parts = answer.score.parts
    return {
        "name": [part.name or name for part, name in zip(parts, answer.score.part_names, strict=True)],
        "track": [part.track for part in parts],
        "channel": [part.channel for part in parts],
        "role": answer.part_roles,
        "probability": answer.prediction.part_probability.astype(float).round(4),
    }


def with_role_names(table: Table) -> dict[str, Any]:
    """The table with words for its roles, and None where a part is silent."""
    return {
        name: _ROLE_NAMES[column].tolist() if name in ("role", "roles") else column
        for name, column in table.items()
    }


def as_rows(table: Table) -> list[dict[str, Any]]:
    """The table as JSON can hold it."""
    columns = [column.tolist() if isinstance(column, np.ndarray) else column for column in table.values()]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]
