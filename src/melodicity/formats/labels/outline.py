"""A role for every note, put as `Marks` that need few rows: each part's usual role, and the exceptions."""

from itertools import pairwise

import numpy as np

from melodicity.formats.labels.marks import INTERLUDE, OPEN, UNSAID, Marks, is_lead
from melodicity.formats.labels.places import Places
from melodicity.formats.labels.writing import part_lines
from melodicity.score import SILENT, Role, Score
from melodicity.score.overlap import is_single_line, sounds_with


def outline(score: Score, labels: np.ndarray, bar_roles: np.ndarray, main_part: int | None) -> Marks:
    """Marks that give each note its label, and each part-bar its role.

    No label undoes an exception: a note is never given back the role that its whole part has.
    """
    marks, places = Marks.none(score), Places(score)
    for part, rows in enumerate(places.notes_of_part):
        if not len(rows):
            continue
        # A melody label on bars means their top line, and gives way to a narrower one. Where that would
        # change the answer, the notes themselves are named.
        lead = rows[is_lead(labels[rows])]
        must_name = np.zeros(len(labels), bool)
        must_name[lead] = sounds_with(score, lead, is_lead(labels) & (score.notes.part != part))
        must_name[lead] |= not is_single_line(score, lead)
        drafts = [
            _part_outline(marks, part, staves, labels, must_name, bar_roles[:, part], part == main_part)
            for staves in _groupings(score, rows)
        ]
        marks = (
            min(drafts, key=lambda draft: len(part_lines(places, draft, part))) if drafts[1:] else drafts[0]
        )
    return marks


def _groupings(score: Score, rows: np.ndarray) -> list[dict[int | None, np.ndarray]]:
    """A part's notes as a whole and, if it has several staves, by staff."""
    staff = score.notes.staff[rows]
    by_staff: dict[int | None, np.ndarray] = {n: rows[staff == n] for n in np.unique(staff).tolist()}
    return [{None: rows}, by_staff] if len(by_staff) > 1 else [{None: rows}]


def _part_outline(
    earlier: Marks,
    part: int,
    staves: dict[int | None, np.ndarray],
    labels: np.ndarray,
    must_name: np.ndarray,
    bar_roles: np.ndarray,
    is_main: bool,
) -> Marks:
    marks = earlier.copy()
    for staff, rows in staves.items():
        bar, label = earlier.note_bar[rows], labels[rows]
        has = np.zeros((len(bar_roles), OPEN), bool)  # (bars, labels) among the notes that need no naming
        has[bar[~must_name[rows]], label[~must_name[rows]]] = True
        usual = _usual_label(has, is_main)
        of_bar = _bar_labels(has, usual, bar_roles if staff is None else None)
        marks.say(usual, [part], staff=staff)
        marks.of_bar[:, part, slice(None) if staff is None else staff] = (
            of_bar[:, None] if staff is None else of_bar
        )
        differs = label != np.where(of_bar == UNSAID, usual, of_bar)[bar]
        marks.of_note[rows] = np.where(differs | must_name[rows], label, UNSAID)
    return marks


def _usual_label(has: np.ndarray, is_main: bool) -> int:
    """The label that the most bars have. In a bar of several, it reads better to name the melody's notes."""
    is_mixed = has.sum(1, keepdims=True) > 1
    bar_count = (has & ~(is_mixed & is_lead(np.arange(OPEN)))).sum(0).astype(float)
    bar_count[Role.ACCOMPANIMENT] += 0.5  # wins ties
    bar_count[Role.MELODY] *= is_main  # the melody label of a whole part names the main part
    return int(bar_count.argmax())


def _bar_labels(has: np.ndarray, usual: int, bar_roles: np.ndarray | None) -> np.ndarray:
    """(bars,) a label for each bar that has no note of the `usual` one."""
    preferred = np.argsort(is_lead(np.arange(OPEN)), kind="stable")
    label = np.where(has.any(1) & ~has[:, usual], preferred[has[:, preferred].argmax(1)], UNSAID)
    if bar_roles is None:
        return label
    # A bar's label is also its role, which a note held from the bar before may decide.
    role = np.where(label == INTERLUDE, Role.MELODY, label)
    label[(role != bar_roles) & (has.sum(1) == 1)] = UNSAID
    # Running on through rests makes "1 to 8" of "1 to 3, 5 to 8".
    sounding = np.flatnonzero(bar_roles != SILENT)
    for before, after in pairwise(sounding):
        if label[before] == label[after]:
            label[before:after] = label[before]
    return label
