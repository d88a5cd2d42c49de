"""The melody within notes that a user has called the melody as a whole, chords and all."""

from collections.abc import Callable

import numpy as np

from melodicity.methods import Prediction
from melodicity.methods.skyline import skyline
from melodicity.score import Role, Score
from melodicity.score.lines import find_chords

Rerun = Callable[[np.ndarray], Prediction]
"""The method's answer for just these rows of the score."""

_STRAY_SHARE = 0.15  # of a part's notes may lie under others, and it is still a line with a few double stops
_FLAW_SHARE = 0.05  # of the top notes of block chords may be hidden under a held note, or be far leaps
_FAR_LEAP = 12  # semitones; more is a change of hands rather than a step of the tune


def line_within(score: Score, rows: np.ndarray, found: Prediction, rerun: Rerun) -> tuple[np.ndarray, bool]:
    """Those of one part's `rows` that are its line, and whether that is beyond doubt.

    A line or block chords give their top notes. In a richer texture the method finds the line, and the
    skyline serves in bars where it finds none, since the user has said that there is one.
    """
    notes = score.notes
    is_effect = found.roles[rows] == Role.EFFECT
    if 2 * is_effect.sum() < len(rows):  # key switches, say
        rows = rows[~is_effect]
    is_grace = notes.duration[rows] == 0
    tops = np.sort(find_chords(score, rows[~is_grace]).top)
    if len(tops) >= (1 - _STRAY_SHARE) * (~is_grace).sum() or _is_clear(score, rows, tops):
        return np.union1d(tops, rows[is_grace]), True

    bar, is_named = score.bars.at(notes.onset), np.isin(np.arange(len(notes)), rows)
    was_melody = found.roles == Role.MELODY
    line = rows[was_melody[rows] & ~np.isin(bar[rows], bar[was_melody & ~is_named])]
    if is_named[was_melody].all() and len(line) and is_named[notes.pitched].all():
        searches = [lambda: skyline(score.select(rows))]  # the method has seen just these notes already
    else:
        searches = [lambda: rerun(rows).roles == Role.MELODY, lambda: skyline(score.select(rows))]
    for search in searches:
        is_open = ~np.isin(bar[rows], bar[line])
        if is_open.any():
            line = np.union1d(line, rows[is_open & search()])
    # Some methods judge whole parts or bars, and a bar may have only notes under a held one.
    if (find_chords(score, line[notes.duration[line] > 0]).size > 1).mean() > _FLAW_SHARE:
        line = line[skyline(score.select(line))]
    line = np.union1d(find_chords(score, line[notes.duration[line] > 0]).top, line[notes.duration[line] == 0])
    return line, False


def _is_clear(score: Score, rows: np.ndarray, tops: np.ndarray) -> bool:
    """Whether the top notes of the chords make a line as they stand."""
    hidden = len(tops) - skyline(score.select(rows)).sum()
    leaps = (np.abs(np.diff(score.notes.pitch[tops])) > _FAR_LEAP).sum()
    return bool(hidden + leaps <= _FLAW_SHARE * len(tops))
