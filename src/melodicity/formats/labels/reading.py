"""From rows of labels to labelled scores."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from melodicity.errors import InputError
from melodicity.files import StrPath, read_bytes
from melodicity.formats import load
from melodicity.formats.labels.places import Places
from melodicity.formats.labels.sheet import ROLE_WORDS, Row, fold, read_rows, role_word
from melodicity.score import Score
from melodicity.score.labelled import MELODIC, MELODY, NOT_MELODY, UNKNOWN, LabelledScore

_SPLITS = {"": "", "train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("valid", "validation", "val", "dev"), "valid")
_UNLISTED = 0


@dataclass(frozen=True, eq=False)
class Labels:
    pieces: list[LabelledScore]
    splits: list[str]
    """For each piece: "train", "valid", "test" or ""."""


def read_labels(
    paths: StrPath | Iterable[StrPath], *, progress: Callable[[int, int | None], None] | None = None
) -> Labels:
    """Read one or more label files, and the scores that they name."""
    sheets = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    rows_of: dict[Path, list[Row]] = defaultdict(list)
    unlisted: dict[Path, int] = {}
    for sheet in sheets:
        found: dict[str, Path] = {}
        rows = read_rows(read_bytes(sheet), sheet)
        unlisted[sheet] = _unlisted_roles(rows)
        for row in rows:
            if row.file not in found:
                found[row.file] = _find_file(row)
            rows_of[found[row.file]].append(row)
    pieces, splits = [], []
    group_is_test: dict[str, bool] = {}
    for path, rows in rows_of.items():
        try:
            score = load(path)
        except InputError as error:
            raise rows[0].error(error) from error
        pieces.append(_label(path, score, rows, unlisted=unlisted[rows[0].sheet]))
        splits.append(_one_value(rows, "split", _split))
        group, is_test = pieces[-1].group, splits[-1] == "test"
        if group and group_is_test.setdefault(group, is_test) != is_test:
            raise rows[0].error(f"the group {group!r} has pieces both in and outside the test split")
        if progress:
            progress(len(pieces), len(rows_of))
    return Labels(pieces, splits)


def _find_file(row: Row) -> Path:
    """The score that a row names, relative to the label file, as it might be typed on Windows."""
    try:
        path = row.sheet.parent / row.file
        if not path.is_file():
            path = row.sheet.parent
            for step in Path(os.path.expanduser(row.file.replace("\\", "/"))).parts:  # noqa: PTH111
                if not (path / step).exists() and path.is_dir():
                    alike = [child.name for child in path.iterdir() if fold(child.name) == fold(step)]
                    step = alike[0] if len(alike) == 1 else step
                path /= step
        if path.is_file():
            return path.resolve()
    except (OSError, ValueError):
        pass  # a name that the system cannot take is one more file that is not there
    raise row.error(f"no file {row.file!r}; paths start from the label file's folder")


def _roles(row: Row) -> int:
    return ROLE_WORDS[role_word(row.role) or ""]


def _unlisted_roles(rows: list[Row]) -> int:
    """What an unlisted note may be. Someone who never marks a doubling has not said that there is none."""
    marked = sum(set(map(_roles, rows)) - {UNKNOWN})
    return NOT_MELODY & ~(marked & MELODIC)


def _split(row: Row) -> str:
    if fold(row.split) not in _SPLITS:
        raise row.error(f"unknown split {row.split!r}; choose from train, valid, test")
    return _SPLITS[fold(row.split)]


def _one_value(rows: list[Row], column: str, value_of: Callable[[Row], str]) -> str:
    """What a piece's rows say in a column that only one of them need fill."""
    filled = [row for row in rows if value_of(row)]
    for row in filled:
        if value_of(row) != value_of(filled[0]):
            raise row.error(f"row {filled[0].number} gives {row.file} another {column}")
    return value_of(filled[0]) if filled else ""


def _label(path: Path, score: Score, rows: list[Row], *, unlisted: int) -> LabelledScore:
    places = Places(score)
    spans, singles = _locate(places, rows)
    of_bar = np.full((len(score.bars), len(score.parts)), _UNLISTED, np.uint8)
    has_melody = np.zeros(len(score.bars), bool)
    # The widest labels go first, so that the narrower ones win.
    for row, parts, bars in sorted(
        spans, key=lambda span: (-len(span[2]), -len(span[1]), bool(span[0].bars))
    ):
        of_bar[np.ix_(bars, np.array(parts))] = _roles(row)
        has_melody[bars] |= _roles(row) == MELODY
    of_note = of_bar[places.note_bar, score.notes.part]
    for notes, its_rows in sorted(
        singles.items(), key=lambda single: (bool(single[1][0].pitch), -len(single[0]))
    ):
        of_note[list(notes)] = _roles_of_unison(its_rows, len(notes))
    has_melody[places.note_bar[of_note == MELODY]] = True
    rest = np.where(has_melody, unlisted, UNKNOWN).astype(np.uint8)
    allowed = np.where(of_note == _UNLISTED, rest[places.note_bar], of_note)
    wholes = [parts for row, parts, bars in spans if _roles(row) == MELODY and len(bars) == len(score.bars)]
    return LabelledScore(
        name=str(path),
        score=score,
        allowed=allowed,
        main_parts=_main_parts(score, allowed, {part for parts in wholes for part in parts}),
        bar_allowed=None if singles else np.where(of_bar == _UNLISTED, rest[:, None], of_bar),
        group=_one_value(rows, "group", lambda row: fold(row.group)),
    )


def _locate(
    places: Places, rows: list[Row]
) -> tuple[list[tuple[Row, list[int], np.ndarray]], dict[tuple[int, ...], list[Row]]]:
    """The (row, parts, bars) of labels of bars, and the rows that label each single note or chord."""
    spans: dict[object, tuple[Row, list[int], np.ndarray]] = {}
    singles = defaultdict(list)
    for row in rows:
        try:
            parts = places.parts(row.part)
            if row.beat or row.onset or row.pitch:
                singles[_notes(places, row, parts)].append(row)
                continue
            bars = places.bars(row.bars)
        except InputError as error:
            raise row.error(f"{row.file}: {error}") from error
        earlier, _, _ = spans.setdefault((tuple(parts), row.bars and bars.tobytes()), (row, parts, bars))
        if _roles(earlier) != _roles(row):
            raise row.error(f"row {earlier.number} gives the same part and bars another role")
    return list(spans.values()), singles


def _notes(places: Places, row: Row, parts: list[int]) -> tuple[int, ...]:
    time = places.time(row.bars, row.beat, row.onset)
    notes = tuple(note for part in parts for note in places.notes(part, time, row.pitch).tolist())
    if not notes:
        when = f"onset {row.onset}" if row.onset else f"bar {row.bars}, beat {row.beat}"
        raise InputError(f"{row.part} starts no {row.pitch or 'note'} at {when}")
    return notes


def _roles_of_unison(rows: list[Row], notes: int) -> list[int]:
    """Notes that a part plays in unison cannot be told apart, so one row each labels them in turn."""
    roles = list(map(_roles, rows))
    if len(set(roles)) == 1:
        return roles[:1]
    if len(roles) != notes or not all(row.pitch for row in rows):
        other = next(row for row in rows if _roles(row) != roles[0])
        raise other.error(f"row {rows[0].number} gives the same note another role")
    return roles


def _main_parts(score: Score, allowed: np.ndarray, labelled_whole: set[int]) -> tuple[int, ...]:
    """The parts labelled melody as a whole, or else those with the most melody notes.

    Labels that leave most of the piece open do not say which part has the tune most.
    """
    counts = np.bincount(score.notes.part[allowed == MELODY], minlength=len(score.parts))
    if whole := tuple(part for part in sorted(labelled_whole) if counts[part]):
        return whole
    is_excerpt = 2 * (allowed == UNKNOWN).sum() > len(allowed)
    return () if is_excerpt else tuple(np.flatnonzero(counts == counts.max(initial=1)).tolist())
