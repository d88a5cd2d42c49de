"""A label file's rows, as a spreadsheet saved them."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass, field, replace

from melodicity.errors import InputError
from melodicity.formats.labels.marks import INTERLUDE, LABEL_WORDS
from melodicity.formats.text import decode
from melodicity.score import Role

FORMAT_VERSION = 2
"""Version 2 added staves, interludes, the metre, and rows for several notes."""

_LABELS = {word: label for label, word in enumerate(LABEL_WORDS)}
_LABELS |= {"mel": Role.MELODY, "acc": Role.ACCOMPANIMENT}
_USUAL_ORDER = ("file", "part", "role", "bars", "beat", "pitch")  # of a file without headings
_OF_PIECES = ("metre", "group", "split")
_COLUMNS = (*_USUAL_ORDER, "staff", "onset", "from", "to", "interlude", *_OF_PIECES, "version")
_HEADINGS = {name: name for name in _COLUMNS} | {"hand": "staff"}
_BARS_HEADING = r"^(bar|measure)s?(nos?|numbers?)?$"
_REQUIRED = ("part", "role")
_YES_OR_NO = dict.fromkeys(("yes", "true", "1"), True) | dict.fromkeys(("no", "false", "0", ""), False)
# Passing over such a column would silently widen its labels, to the whole part or to every file.
_NEAR_MISSES = {
    "file": "files|filename|path",
    "from": "(start|first|from)(bar|measure)?|bar(start|from)",
    "to": "(end|last|to)(bar|measure)?|bar(end|to)",
    "bars": "(bar|measure)s?range",
    "beat": "beats",
    "pitch": "pitches",
    "onset": "onsets",
}
_TYPICAL = {"bars": r"\d{1,3} ?([-–]|to) ?\d{1,3}", "pitch": r"[a-g][#b♯♭]?\d"}


@dataclass(frozen=True)
class Row:
    """One label, as typed. Two rows that say the same are equal, wherever they stand."""

    sheet: str = field(repr=False, compare=False)
    """What messages call the label file."""
    number: int = field(repr=False, compare=False)
    file: str = ""
    part: str = ""
    role: str = ""
    bars: str = ""
    beat: str = ""
    pitch: str = ""
    staff: str = ""
    onset: str = ""
    metre: str = ""
    group: str = ""
    split: str = ""
    version: str = ""

    @property
    def label(self) -> int:
        return _LABELS[_letters(self.role)]

    def error(self, cause: object) -> InputError:
        return InputError(f"{self.sheet}: row {self.number}: {cause}")


def fold(text: str) -> str:
    """Text without the differences that people do not see or mean: case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def read_rows(data: bytes, sheet: str) -> list[Row]:
    """The rows that hold labels, numbered as a spreadsheet shows them. Errors start with `sheet`."""
    table = _table(data, sheet)
    first = next((index for index, cells in enumerate(table) if _is_heading(cells)), -1)
    columns = _columns(table[first], Row(sheet, first + 1)) if first >= 0 else list(_USUAL_ORDER)
    rows: list[Row] = []
    for index, cells in enumerate(table):
        values = {name: cell for name, cell in zip(columns, cells, strict=False) if name and cell}
        is_title = index < first and not _has_role([values.get("role", "")])
        is_heading = first >= 0 and cells == table[first]  # again, where files were pasted into one
        if not (is_title or is_heading or _is_remark(values, cells)):
            rows.append(_row(Row(sheet, index + 1), values, rows[-1] if rows else None))
            _check_unread_cells(rows[-1], columns, cells)
    if not rows:
        raise InputError(f"{sheet}: no labels; each row needs a file, a part and a role")
    return rows


def _table(data: bytes, sheet: str) -> list[list[str]]:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"MThd", b"<?xml")):
        raise InputError(f"{sheet}: not a label file; save the labels as CSV")
    text = decode(data)
    # `csv.Sniffer` is misled by title rows and decimal commas, so take the separator that lays roles bare.
    try:
        tables = [
            list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
            for separator in ",;\t"
        ]
    except csv.Error as error:
        raise InputError(f"{sheet}: not a CSV file: {error}") from error
    table = max(tables, key=lambda table: sum(_is_heading(row) or _has_role(row[1:]) for row in table[:200]))
    return [[_cell(cell) for cell in cells] for cells in table]


def _cell(text: str) -> str:
    """Without stray spaces, or the apostrophe that keeps a spreadsheet from reading a formula or date."""
    return re.sub(r"^'(?=[-=+@\d])", "", re.sub("[\ufeff\u200b]", "", text).strip())


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


def _has_role(cells: list[str]) -> bool:
    return any(_letters(cell) in _LABELS for cell in cells)


def _is_heading(cells: list[str]) -> bool:
    return len({"file", *_REQUIRED} & set(map(_letters, cells))) >= 2


def _columns(headings: list[str], row: Row) -> list[str]:
    """Each cell's column, or "" for a column of the user's own."""
    columns = [_HEADINGS.get(re.sub(_BARS_HEADING, "bars", _letters(cell)), "") for cell in headings]
    for name in _COLUMNS:
        if columns.count(name) > 1:
            raise row.error(f"two columns are headed {name!r}")
        if name in _REQUIRED and name not in columns:
            raise row.error(f"no column is headed {name!r}")
    present = {*columns, *(("from", "to") if {"bars", "onset"} & set(columns) else ())}
    for own in (cell for name, cell in zip(columns, headings, strict=True) if not name):
        for name, pattern in _NEAR_MISSES.items():
            if name not in present and re.fullmatch(pattern, _letters(own)):
                raise row.error(f"a column is headed {own!r}; head it {name!r}, or by a name of your own")
    return columns


def _is_remark(values: dict[str, str], cells: list[str]) -> bool:
    """Whether a row is blank, a title or a total, rather than a label with a mistake in it."""
    if _has_role(re.split("[,;\t|]", ",".join(cells))[1:]) or _has_role([values.get("role", "")]):
        return False
    names_nothing = "part" not in values and "role" not in values
    return not values or cells[0].startswith("#") or (bool(cells[0]) and (names_nothing or len(values) == 1))


def _row(place: Row, values: dict[str, str], above: Row | None) -> Row:
    if "file" not in values and above is not None:  # merged cells are saved with only their first filled
        values = {"file": above.file, "part": above.part} | values
    first, last = values.pop("from", ""), values.pop("to", "")
    if first or last:
        values.setdefault("bars", f"{first or '#1'} to {last}" if last else first)
    interlude = values.pop("interlude", "")
    row = Row(place.sheet, place.number, **values)
    row = replace(row, version=re.sub(r"^0+|[.,]0*$", "", row.version))
    if row.version not in ("", *map(str, range(1, FORMAT_VERSION + 1))):
        raise row.error(f"version {row.version!r} is not known; a newer melodicity may read it")
    if missing := [name for name in _REQUIRED if not values.get(name)]:
        raise row.error(f"the {missing[0]} is missing")
    if _letters(row.role) not in _LABELS:
        raise row.error(f"unknown role {row.role!r}; choose from {', '.join(LABEL_WORDS)}")
    if fold(interlude) not in _YES_OR_NO:
        raise row.error(f"interlude {interlude!r} is neither yes nor no")
    is_interlude = _YES_OR_NO[fold(interlude)] and row.label == Role.MELODY
    return replace(row, role=LABEL_WORDS[INTERLUDE]) if is_interlude else row


def _check_unread_cells(row: Row, columns: list[str], cells: list[str]) -> None:
    """Passing over bars or a pitch would silently widen the label to a whole part or chord."""
    if any(cell[:1].isdigit() for cell in cells[len(columns) :]):
        raise row.error("there are more cells than columns; put quotes round a cell that holds commas")
    unread = [cell for name, cell in zip(columns, cells, strict=False) if not name]
    for name, is_lacking in (("bars", not {"bars", "from", "onset"} & set(columns)), ("pitch", row.beat)):
        for cell in unread:
            if is_lacking and name not in columns and re.fullmatch(_TYPICAL[name], fold(cell)):
                raise row.error(f"{cell!r} stands under an unknown heading; head its column {name!r}")
