"""A label file's rows, however a spreadsheet saved them."""

import csv
import io
import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from melodicity.errors import InputError
from melodicity.score import Role
from melodicity.score.labelled import UNKNOWN, role_set

FORMAT_VERSION = 1

ROLE_WORDS = {str(role): role_set(role) for role in Role} | {"unknown": UNKNOWN}
_ROLE_ALIASES = {"mel": "melody", "tune": "melody", "mainmelody": "melody", "acc": "accompaniment"}
_ROLE_ALIASES |= {"counter": "countermelody", "drum": "drums", "percussion": "drums", "effects": "effect"}

# A file without headings has the first six, in this order.
_COLUMNS = ("file", "part", "role", "bars", "beat", "pitch", "onset", "group", "split", "version")
_HEADINGS = {name: name for name in _COLUMNS} | {"filename": "file", "path": "file", "files": "file"}
_HEADINGS |= {"parts": "part", "partname": "part", "instrument": "part", "roles": "role", "label": "role"}
_HEADINGS |= {
    word + ending: "bars"
    for word in ("bar", "bars", "measure", "measures")
    for ending in ("", "range", "number", "numbers", "no", "nos")
}
_HEADINGS |= {"beats": "beat", "onsets": "onset", "pitches": "pitch"}
_HEADINGS |= dict.fromkeys(
    ("from", "frombar", "barfrom", "start", "startbar", "barstart", "firstbar"), "from"
)
_HEADINGS |= dict.fromkeys(("to", "tobar", "barto", "end", "endbar", "barend", "lastbar"), "to")
_REQUIRED = _COLUMNS[:3]
_NOTHING = ("-", "–", "—", "na", "n/a")
_TYPICAL = {"bars": r"\d{1,3} ?([-–]|to) ?\d{1,3}", "pitch": r"[a-g][#b♯♭]?\d"}


@dataclass(frozen=True)
class Row:
    """One label, as typed."""

    sheet: Path
    number: int
    file: str = ""
    part: str = ""
    role: str = ""
    bars: str = ""
    beat: str = ""
    pitch: str = ""
    onset: str = ""
    group: str = ""
    split: str = ""
    version: str = ""

    def error(self, cause: object) -> InputError:
        hint = "; save the labels as CSV UTF-8" if "\ufffd" in str(cause) else ""
        return InputError(f"{self.sheet}: row {self.number}: {cause}{hint}")


def fold(text: str) -> str:
    """Text without the differences that people do not see or mean: case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def role_word(text: str) -> str | None:
    """The key in `ROLE_WORDS` that a cell means."""
    word = _letters(text)
    return word if word in ROLE_WORDS else _ROLE_ALIASES.get(word)


def read_rows(data: bytes, sheet: Path) -> list[Row]:
    """The rows that hold labels, numbered as a spreadsheet shows them."""
    table = _table(data, sheet)
    headings = [_headings(cells) for cells in table]
    first = next((index for index, found in enumerate(headings) if found), None)
    columns = list(_COLUMNS[:6]) if first is None else headings[first]
    rows: list[Row] = []
    for index, cells in enumerate(table):
        if headings[index]:  # several files may have been pasted into one
            columns = headings[index]
            _check_headings(columns, Row(sheet, index + 1))
            continue
        values = {name: cell for name, cell in zip(columns, cells, strict=False) if _is_value(name, cell)}
        is_above_headings = first is not None and index < first
        if not role_word(values.get("role", "")) and (is_above_headings or _is_remark(values, cells)):
            continue
        row = _row(Row(sheet, index + 1), values, rows[-1] if rows else None)
        _check_unread_cells(row, columns, cells)
        rows.append(row)
    if not rows:
        raise InputError(f"{sheet}: no labels; each row needs a file, a part and a role")
    return rows


def _table(data: bytes, sheet: Path) -> list[list[str]]:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"MThd", b"<?xml")):
        raise InputError(f"{sheet}: not a label file; save the labels as CSV")
    text = data.decode(json.detect_encoding(data), errors="replace")
    tables, problem = [], None
    for delimiter in ",;\t|":
        try:
            lines = io.StringIO(text, newline="")
            tables.append(list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
        except csv.Error as error:
            problem = error
    if not tables:
        raise InputError(f"{sheet}: not a CSV file: {problem}")
    return [[_cell(cell) for cell in cells] for cells in max(tables, key=_likeness_to_labels)]


def _likeness_to_labels(table: list[list[str]]) -> tuple[int, int]:
    wide = [cells for cells in table[:200] if len(cells) >= len(_REQUIRED)]
    return sum(bool(_headings(cells)) or any(map(role_word, cells)) for cells in wide), len(wide)


def _cell(text: str) -> str:
    """Without stray spaces, or the apostrophe that keeps a spreadsheet from reading a formula or date."""
    return re.sub(r"^'(?=[-=+@\d])", "", re.sub("[\ufeff\u200b]", "", text).strip())


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


def _headings(cells: list[str]) -> list[str]:
    """Each cell's column, or "" for a column of the user's own; nothing if this is no row of headings."""
    names = [_HEADINGS.get(_letters(cell.partition("(")[0]), "") for cell in cells]
    is_heading = len(set(names) & set(_REQUIRED)) >= 2 and not any(map(role_word, cells))
    if not is_heading:
        return []
    # A column called "part" outranks one called "instrument", which is then the user's own.
    exact = {_letters(cell) for cell in cells}
    return [
        name if name not in exact or _letters(c) == name else "" for name, c in zip(names, cells, strict=True)
    ]


def _check_headings(columns: list[str], row: Row) -> None:
    for name in _COLUMNS:
        if columns.count(name) > 1:
            raise row.error(f"two columns are headed {name!r}")
        if name in _REQUIRED and name not in columns:
            raise row.error(f"no column is headed {name!r}")


def _is_value(column: str, cell: str) -> bool:
    return bool(column and cell) and (column in _REQUIRED or fold(cell) not in _NOTHING)


def _check_unread_cells(row: Row, columns: list[str], cells: list[str]) -> None:
    """Passing over bars or a pitch would silently widen the label to a whole part or chord."""
    if any(cell[:1].isdigit() for cell in cells[len(columns) :]):
        raise row.error("there are more cells than columns; put quotes round a cell that holds commas")
    unread = [cell for name, cell in zip(columns, cells, strict=False) if not name]
    for name, is_lacking in (("bars", not {"bars", "from", "onset"} & set(columns)), ("pitch", row.beat)):
        for cell in unread:
            if is_lacking and name not in columns and re.fullmatch(_TYPICAL[name], fold(cell)):
                raise row.error(f"{cell!r} stands under an unknown heading; head its column {name!r}")


def _is_remark(values: dict[str, str], cells: list[str]) -> bool:
    """Whether a row is blank, a title, a total or a comment, rather than a label with a mistake in it."""
    if not values or cells[0].startswith("#"):
        return True
    if any(map(role_word, re.split("[,;\t|]", cells[0])[2:])):
        return False  # a whole label, typed with another separator
    is_total = "part" not in values and "role" not in values and "." not in cells[0]
    return bool(cells[0]) and (len(values) == 1 or is_total)


def _row(place: Row, values: dict[str, str], above: Row | None) -> Row:
    if "file" not in values and above is not None:  # merged cells are saved with only their first filled
        values = {"file": above.file, "part": above.part} | values
    first, last = values.pop("from", ""), values.pop("to", "")
    if first or last:
        values.setdefault("bars", f"{first or '#1'} to {last}" if last else first)
    row = Row(place.sheet, place.number, **values)
    if not re.fullmatch(r"(0*1([.,]0*)?)?", row.version):
        raise row.error(f"version {row.version!r} is not {FORMAT_VERSION}; a newer melodicity may read it")
    if missing := [name for name in _REQUIRED if name not in values]:
        raise row.error(f"the {missing[0]} is missing")
    if not role_word(row.role):
        raise row.error(f"unknown role {row.role!r}; choose from {', '.join(ROLE_WORDS)}")
    return row
