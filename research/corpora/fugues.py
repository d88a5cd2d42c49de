"""Fugues of Bach's Well-Tempered Clavier, with the entries of their subjects labelled by a script."""

from collections.abc import Iterator

import numpy as np

from melodicity.formats import load
from melodicity.score import Score
from melodicity.score.labelled import MELODY, NOT_MELODY, UNKNOWN, LabelledScore
from melodicity.score.lines import find_chords
from research.corpora import corpus_folder

_SPLITS = ("train", "train", "train", "valid", "train", "train", "train", "test")
_LEAST_MATCH = 0.7
"""The share of the subject's intervals and note values that an entry keeps."""
_CODETTA = 0.85
"""The share of the opening solo that counts as the subject; the rest often just leads to the answer."""


def fugues(split: str) -> Iterator[LabelledScore]:
    """While the subject sounds it is the melody, the latest entry in a stretto. Episodes have no label."""
    for index, path in enumerate(sorted(corpus_folder("unlabelled").glob("bach-wtc-fugues/*.krn"))):
        if _SPLITS[index % len(_SPLITS)] != split:
            continue
        score = load(path)
        onset = score.notes.onset
        allowed = np.full(len(onset), UNKNOWN, np.uint8)
        for entry in _entries(score):
            allowed[(onset >= onset[entry[0]]) & (onset <= onset[entry[-1]])] = NOT_MELODY
            allowed[entry] = MELODY
        yield LabelledScore(path.stem, score, allowed, group=path.stem)


def _entries(score: Score) -> list[np.ndarray]:
    """The rows of each entry, in order of time."""
    notes, tops = score.notes, find_chords(score).top
    answer = notes.onset[notes.part != notes.part[0]][0]
    subject = tops[(notes.part[tops] == notes.part[0]) & (notes.onset[tops] < answer)]
    subject = subject[: max(round(_CODETTA * len(subject)), 4)]
    runs = np.lib.stride_tricks.sliding_window_view(tops, len(subject))
    runs = runs[notes.part[runs[:, 0]] == notes.part[runs[:, -1]]]
    same_step = np.diff(notes.diatonic[runs]) == np.diff(notes.diatonic[subject])
    same_value = np.abs(np.diff(notes.onset[runs]) - np.diff(notes.onset[subject])) < 1e-3
    entries = runs[(same_step & same_value).mean(1) >= _LEAST_MATCH]
    return list(entries[np.argsort(notes.onset[entries[:, 0]], kind="stable")])
