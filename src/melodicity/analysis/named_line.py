"""The melody within notes that a user has called the melody as a whole, chords and all."""

from collections.abc import Callable

import numpy as np

from melodicity.analysis.answer import Answer
from melodicity.methods import Prediction
from melodicity.methods.skyline import skyline
from melodicity.score import Role, Score
from melodicity.score.lines import find_chords
from melodicity.score.overlap import STRAY_SHARE, is_single_line, overlap_share, sounds_with

Rerun = Callable[[np.ndarray], Prediction]
"""The method's answer for just these rows of the score."""

_FLAW_SHARE = 0.05  # of the top notes of block chords may be hidden under a held note, or be far leaps
_FAR_LEAP = 12  # semitones; more is a change of hands rather than a step of the tune


def line_within(answer: Answer, rows: np.ndarray, rerun: Rerun) -> tuple[np.ndarray, np.ndarray | None]:
    """Those of one part's `rows` that are its line, and their probabilities unless they are beyond doubt.

    Single notes are all taken, and block chords give their top notes. In a richer texture the method finds
    the line, and the skyline serves in bars where it finds none, since the user has said that there is one.
    """
    score, notes = answer.score, answer.score.notes
    is_effect = answer.note_roles[rows] == Role.EFFECT
    if 2 * is_effect.sum() < len(rows):  # key switches, say
        rows = rows[~is_effect]
    if is_single_line(score, rows):
        return rows, None

    # What the method found in these notes stands, in the bars where it found nothing elsewhere.
    bar, is_melody = score.bars.at(notes.onset), answer.note_roles == Role.MELODY
    elsewhere = np.setdiff1d(np.flatnonzero(is_melody), rows)
    line = rows[is_melody[rows] & ~np.isin(bar[rows], bar[elsewhere])]
    tops = _top_notes(score, rows)
    if _is_plain(score, rows, tops):
        line = _top_notes(score, line) if notes.part[rows[0]] == answer.main_part else line[:0]
        return np.union1d(line, tops[~sounds_with(score, tops, line)]), None

    is_open, chance = ~np.isin(bar[rows], bar[line]), answer.prediction.probability.astype(float)
    if is_open.any() and len(rows) < notes.pitched.sum():  # else the method has already seen just these
        alone = rerun(rows)
        line = np.union1d(line, rows[is_open & (alone.roles == Role.MELODY)])
        chance[rows[is_open]] = alone.probability[is_open]
    if len(_top_notes(score, line)) < (1 - _FLAW_SHARE) * len(line):  # the method judges whole parts or bars
        line = line[skyline(score.select(line))]
    is_open = ~np.isin(bar[rows], bar[line])
    if is_open.any():
        line = np.union1d(line, rows[is_open & skyline(score.select(rows))])
    line = _top_notes(score, line)
    return line, chance[line]


def _top_notes(score: Score, rows: np.ndarray) -> np.ndarray:
    """The top note of each chord, and the grace notes."""
    is_grace = score.notes.duration[rows] == 0
    return np.union1d(find_chords(score, rows[~is_grace]).top, rows[is_grace])


def _is_plain(score: Score, rows: np.ndarray, tops: np.ndarray) -> bool:
    """Whether the top notes of the chords make a line as they stand."""
    if overlap_share(score, rows) <= STRAY_SHARE:
        return True
    hidden = (score.notes.duration[tops] > 0).sum() - skyline(score.select(rows)).sum()
    leaps = (np.abs(np.diff(score.notes.pitch[tops])) > _FAR_LEAP).sum()
    return bool(hidden + leaps <= _FLAW_SHARE * len(tops))
