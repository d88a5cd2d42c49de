"""`read_labels`: label files with their scores, to train on or to evaluate against."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from melodicity.errors import InputError, UsageError
from melodicity.files import StrPath
from melodicity.formats import load
from melodicity.formats.labels import Row, read_sheet
from melodicity.formats.labels.marks import INTERLUDE, UNSAID, Marks, is_lead
from melodicity.formats.labels.pieces import Piece, Rows, is_file, metre_of, piece_value
from melodicity.formats.labels.reading import locate
from melodicity.formats.labels.sheet import fold
from melodicity.score import Role, Score
from melodicity.score.labelled import MELODIC, MELODY, NOT_MELODY, UNKNOWN, LabelledScore, role_set
from melodicity.theory.beats import with_found_bars

_SPLITS = {"": "", "train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("valid", "validation", "val", "dev"), "valid")
_ALLOWED = np.array([*map(role_set, Role), MELODY, UNKNOWN], np.uint8)  # by label: then interlude, unknown


@dataclass(frozen=True, eq=False)
class Labels:
    """Labelled scores, as `read_labels` gives them."""

    pieces: list[LabelledScore]
    splits: list[str]
    """For each piece: "train", "valid", "test" or ""."""


def read_labels(
    paths: StrPath | Iterable[StrPath], *, progress: Callable[[int, int | None], None] | None = None
) -> Labels:
    """Read one or more label files, and the scores that they name.

    Parameters
    ----------
    paths
        CSV files of file, part and role. The files that they name are found from their own folders.
    progress
        Is told, after each score, how many have been read and how many there are.

    Returns
    -------
    Labels
        What `train` and `evaluate` take. Reading once saves time when both are called.

    Raises
    ------
    InputError
        If a label file or a score cannot be read, or a row names a place that its score lacks.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("labels.csv").write_text("file,part,role\\nhymn.musicxml,Soprano,melody")
    >>> melodicity.read_labels("labels.csv").pieces[0].main_parts
    (0,)
    """
    sheet = read_sheet(paths)
    labels_of_sheet = defaultdict(set)
    for piece, rows in sheet.pieces.items():
        if not rows[0].file:
            raise rows[0].error("the file is missing")
        if not is_file(piece.path):
            raise rows[0].error(f"no file {rows[0].file!r}; paths start from the label file's folder")
        for row in rows:
            labels_of_sheet[row.sheet].add(row.label)
    pieces, splits = [], []
    group_is_test: dict[str, bool] = {}
    for piece, rows in sheet.pieces.items():
        pieces.append(_labelled(piece, rows, labels_of_sheet[rows[0].sheet]))
        splits.append(piece_value(rows, "split", _split))
        group, is_test = pieces[-1].group, splits[-1] == "test"
        if group and group_is_test.setdefault(group, is_test) != is_test:
            raise rows[0].error(f"the group {group!r} has pieces both in and outside the test split")
        if progress:
            progress(len(pieces), len(sheet.pieces))
    return Labels(pieces, splits)


def _split(row: Row) -> str:
    if fold(row.split) not in _SPLITS:
        raise row.error(f"unknown split {row.split!r}; choose from train, valid, test")
    return _SPLITS[fold(row.split)]


def _labelled(piece: Piece, rows: Rows, labels_of_sheet: set[int]) -> LabelledScore:
    metre = metre_of(rows)
    try:
        score = with_found_bars(load(piece.path, tune=piece.tune or None), metre)
    except (InputError, UsageError) as error:
        raise rows[0].error(error) from error
    located = locate(score, rows)
    marks = located.over(Marks.none(score))

    # Where the melody is named, the rest is not the melody. Nor has it another melodic role that the
    # sheet uses, but someone who never marks a doubling has not said that there is none.
    has_melody = np.zeros(len(score.bars), bool)
    has_melody[marks.note_bar[is_lead(marks.labels)]] = True
    whole_melodies = set()
    for span in located.spans:
        bars = np.arange(len(score.bars)) if span.bars is None else span.bars
        has_melody[bars] |= span.row.label in (Role.MELODY, INTERLUDE)
        if span.row.label == Role.MELODY and len(bars) == len(score.bars):
            whole_melodies.update(span.parts)
    marked = role_set(*(role for role in Role if role in labels_of_sheet))
    unlisted = np.where(has_melody, NOT_MELODY & ~(marked & MELODIC), UNKNOWN).astype(np.uint8)

    allowed = np.where(marks.labels == UNSAID, unlisted[marks.note_bar], _ALLOWED[marks.labels])
    cells = marks.cells[..., 0]
    speaks_of_bars = not located.notes and not np.ptp(marks.cells, axis=2).any()
    return LabelledScore(
        name=f"{piece.path}#{piece.tune}" if piece.tune else str(piece.path),
        score=score,
        allowed=allowed,
        main_parts=_main_parts(score, marks.labels == Role.MELODY, allowed, whole_melodies),
        bar_allowed=np.where(cells == UNSAID, unlisted[:, None], _ALLOWED[cells]) if speaks_of_bars else None,
        group=piece_value(rows, "group", lambda row: fold(row.group)),
        interlude=marks.labels == INTERLUDE if INTERLUDE in labels_of_sheet else None,
    )


def _main_parts(score: Score, is_tune: np.ndarray, allowed: np.ndarray, whole: set[int]) -> tuple[int, ...]:
    """The parts labelled melody as a `whole`, or else those with the most notes of the tune.

    Labels that leave most of the piece open do not say which part has the tune most.
    """
    counts = np.bincount(score.notes.part[is_tune], minlength=len(score.parts))
    if named := tuple(part for part in sorted(whole) if counts[part]):
        return named
    is_excerpt = 2 * (allowed == UNKNOWN).sum() > len(allowed)
    return () if is_excerpt else tuple(np.flatnonzero(counts == counts.max(initial=1)).tolist())
