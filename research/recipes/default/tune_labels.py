"""Labels from the passages of known tunes."""

from dataclasses import replace

import numpy as np

from melodicity.methods.default.fitting.examples import OPEN, Example
from melodicity.methods.default.fitting.targets import with_doublings
from melodicity.score import Notes, Score
from melodicity.score.arrays import group_ids, group_max
from melodicity.score.labelled import MAIN_MELODY, MELODY, NOT_MELODY, UNKNOWN, LabelledScore
from research.corpora.tunes import Passage

_REACH = 4
"""Notes of the tune on either side over which a line must follow it, not just meet it by chance."""
_NEARLY_AS_GOOD = 0.75
"""The share of the best line's matches that another needs to be a candidate too."""
_CLASSICAL_FOLDERS = ("asap", "beethoven", "chopin", "haydn", "joplin", "mozart", "piano-midi", "vgmidi")


def tune_example(score: Score, passages: list[Passage]) -> Example:
    allowed = np.full(len(score.notes), UNKNOWN, np.uint8)
    interlude = np.full(len(score.notes), OPEN, np.int8)
    for passage in passages:
        rows = np.flatnonzero(passage.spans(score.notes) & score.notes.pitched)
        notes = score.notes[rows]
        allowed[rows[(allowed[rows] == UNKNOWN) & ~passage.excuses(notes)]] = NOT_MELODY
        playing, is_alone = _playing(notes, passage)
        allowed[rows[playing]] = np.where(is_alone, MELODY, MAIN_MELODY)
        if _is_instrumental(passage):
            interlude[:] = 0
        elif passage.collection != "hooktheory":  # its users write down intros and solos too
            interlude[rows[playing]] = 0
    example = Example.of(LabelledScore(passages[0].path, score, allowed), interlude)
    return replace(with_doublings(example), is_partly_labelled=True)


def _is_instrumental(passage: Passage) -> bool:
    folder = passage.path.split("/")[1]
    return passage.kind == "games" or passage.collection == "gttm" or folder.startswith(_CLASSICAL_FOLDERS)


def _playing(notes: Notes, passage: Passage) -> tuple[np.ndarray, np.ndarray]:
    """The notes that may be the tune, at most one in each part, and whether each has no rival."""
    note, listed = np.nonzero(passage.matches(notes))
    if not len(note):
        return note, note
    line = group_ids(notes.part[note], notes.pitch[note] - passage.pitch[listed])
    follows = np.zeros((line.max() + 1, len(passage.onset) + 2 * _REACH + 1))
    follows[line, listed + _REACH + 1] = 1
    total = follows.cumsum(1)
    support = total[line, listed + 2 * _REACH + 1] - total[line, listed]
    kept = support >= _NEARLY_AS_GOOD * group_max(listed, support)
    note, listed = note[kept], listed[kept]
    kept = group_max(group_ids(notes.part[note], listed), notes.pitch[note]) == notes.pitch[note]
    return note[kept], np.bincount(listed[kept])[listed[kept]] == 1
