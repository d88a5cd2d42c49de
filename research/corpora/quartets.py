"""String quartets in kern: the 15 movements labelled for MASQ (Sauvé 2019), and Soum-Fontez et al.'s 12."""

from dataclasses import replace

import numpy as np

from melodicity.formats import load
from melodicity.score import Part, Score
from melodicity.score.bars import sounding_time
from melodicity.score.labelled import MELODY, NOT_MELODY, UNKNOWN, LabelledScore
from research.corpora import corpus_folder

QUARTET = tuple(map(Part, ("Violin I", "Violin II", "Viola", "Violoncello")))
_TICKS = 48  # the labels give onsets to four decimals


def quartet(name: str) -> Score:
    """A movement such as "op33n1-01", with its parts named and the first violin first."""
    score = load(next(corpus_folder("quartets").glob(f"kern/*/{name}.krn")))
    notes = score.notes
    if notes.pitch[notes.part == 0].mean() < notes.pitch[notes.part == 3].mean():
        score = replace(score, notes=replace(notes, part=3 - notes.part)).in_order()
    return replace(score, parts=QUARTET)


def masq() -> list[LabelledScore]:
    """Each musician marked one line, so doublings are not melody here."""
    return [_labelled(path.stem) for path in sorted(corpus_folder("quartets").glob("masq/*.csv"))]


def votes(name: str, score: Score) -> np.ndarray:
    """(notes,) the share of the musicians who call each note melody; NaN for a note that they did not see."""
    rows = np.loadtxt(corpus_folder("quartets") / "masq" / f"{name}.csv", delimiter=",", skiprows=1)
    part, pitch, onset, marks = rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 4:]
    if name == "op77n1-03":
        marks[onset < 36, 0] = np.nan  # a known fault in the first musician's file
    share = dict(zip(_note_keys(part, pitch, onset), np.nanmean(marks, axis=1), strict=True))
    notes = score.notes
    return np.array([share.get(key, np.nan) for key in _note_keys(notes.part, notes.pitch, notes.onset)])


def _note_keys(part: np.ndarray, pitch: np.ndarray, onset: np.ndarray) -> list[int]:
    return ((np.rint(onset * _TICKS) * 128 + pitch) * 4 + part).astype(int).tolist()


def _labelled(name: str) -> LabelledScore:
    score = quartet(name)
    share = votes(name, score)
    known, melody = ~np.isnan(share), share > 0.5
    known_time, melody_time = (sounding_time(score.notes[rows], score.bars, 4) for rows in (known, melody))
    return LabelledScore(
        name=name,
        score=score,
        allowed=_role_sets(known, melody),
        bar_allowed=_role_sets(known_time > 0, 2 * melody_time >= known_time),
        group=name.partition("-")[0],
    )


def _role_sets(known: np.ndarray, melody: np.ndarray) -> np.ndarray:
    return np.select([~known, melody], [UNKNOWN, MELODY], NOT_MELODY).astype(np.uint8)
