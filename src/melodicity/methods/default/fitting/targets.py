"""Training targets that follow from labels: one note at a time, and who doubles it."""

from dataclasses import replace

import numpy as np

from melodicity.methods.default.fitting.examples import Example
from melodicity.score import Role
from melodicity.score.arrays import group_mean
from melodicity.score.labelled import MAIN_MELODY, MELODY, NOT_MELODY, UNKNOWN, role_set
from melodicity.score.lines import find_chords

DOUBLING = role_set(Role.DOUBLING)

_TOGETHER = 0.11
"""Seconds by which two players can miss each other and still be in unison."""
_FEWEST_MELODY_NOTES = 8
_SHORTEST_REST = 3.0
"""Seconds. What is played in a shorter rest of the tune is a breath, not an interlude."""
_IN_STEP_REACH, _IN_STEP = 8, 0.75
"""Notes on either side, and the share of them that a part strikes with the melody to be in step."""
_DOUBLING_PART = 0.2
"""The share of a part's notes that surely double the melody, when its others may do so too."""


def as_one_line(example: Example) -> Example:
    """Where whole chords are labelled as the melody, only their top notes are."""
    labelled = np.flatnonzero(np.isin(example.allowed, (MELODY, MAIN_MELODY)))
    if not len(labelled):
        return example
    tops = labelled[find_chords(example.score.select(labelled)).top]
    allowed = example.allowed.copy()
    allowed[labelled] = NOT_MELODY
    allowed[tops] = MELODY
    # Where several labelled parts play at once, the labels do not say which of them leads.
    part = example.notes.part[tops]
    for index in np.unique(part):
        own, others = tops[part == index], np.sort(tops[part != index])
        allowed[own[near(example, own, others, 0.5)]] = MAIN_MELODY
    return replace(example, allowed=allowed)


def near(example: Example, rows: np.ndarray, others: np.ndarray, seconds: float) -> np.ndarray:
    """Whether each of `rows` starts within `seconds` of one of `others` (in order of time) sounding."""
    start, end = example.score.seconds
    if not len(others):
        return np.zeros(len(rows), bool)
    last = np.searchsorted(start[others], start[rows] + seconds) - 1
    return (last >= 0) & (np.maximum.accumulate(end[others])[last] + seconds > start[rows])


def rests_of(example: Example, tune: np.ndarray) -> np.ndarray:
    """(notes,) which long rest of the `tune` (rows, in order) each note starts in, from 1; or else 0."""
    start, end = example.score.seconds
    last = np.searchsorted(start[tune], start + _TOGETHER)
    opens = np.append(-np.inf, np.maximum.accumulate(end[tune]))[last]
    closes = np.append(start[tune], np.inf)[last]
    return np.where((closes - opens >= _SHORTEST_REST) & (start > opens - _TOGETHER), last + 1, 0)


def with_doublings(example: Example) -> Example:
    """Mark the runs of notes that follow the melody in unison, octaves or parallel motion.

    Other notes in the melody's rhythm may or may not double it. The rest do not, unless nothing is known.
    """
    notes, allowed, start = example.notes, example.allowed.copy(), example.score.seconds[0]
    melody = np.flatnonzero(np.isin(allowed, (MELODY, MAIN_MELODY)))
    melody = melody[np.diff(start[melody], prepend=-1) > 0.04]
    if len(melody) < _FEWEST_MELODY_NOTES:
        return example
    nearest = np.searchsorted((start[melody][1:] + start[melody][:-1]) / 2, start)
    together = np.abs(start - start[melody][nearest]) < _TOGETHER
    is_open = (allowed & DOUBLING != 0) & (allowed != MAIN_MELODY)
    interval = (notes.pitch[melody][nearest] - notes.pitch) % 12
    moves = np.abs(np.diff(notes.pitch[melody], prepend=0)) > 0

    def in_runs(candidates: np.ndarray, *, least: int, moving: int) -> np.ndarray:
        rows = np.flatnonzero(is_open & together & candidates)
        rows = rows[np.lexsort((nearest[rows], notes.part[rows]))]
        step = np.diff(notes.part[rows].astype(int) * (len(melody) + 2) + nearest[rows], prepend=-9)
        run = np.cumsum(step > 1) - 1
        long = np.bincount(run, step > 0) >= least
        found = np.zeros(len(notes), bool)
        found[rows] = (long & (np.bincount(run, (step == 1) & moves[nearest[rows]]) >= moving))[run]
        return found

    # A part that strikes at every beat meets the melody's notes by chance, and plays between them too.
    order = np.argsort(notes.part, kind="stable")
    in_step, window = np.zeros(len(notes), bool), 2 * _IN_STEP_REACH + 1
    in_step[order] = (
        np.convolve(together[order], np.ones(window) / window)[_IN_STEP_REACH:-_IN_STEP_REACH] > _IN_STEP
    )
    sure = in_runs(interval == 0, least=7, moving=4)
    for kind, least in (((0,), 4), ((3, 4), 5), ((8, 9), 5)):
        sure |= in_runs(in_step & np.isin(interval, kind), least=least, moving=3)
    is_line = (group_mean(notes.part, sure) > _DOUBLING_PART)[notes.part]
    maybe = in_runs(interval == 0, least=4, moving=2) | (is_line & in_runs(in_step, least=3, moving=0))
    allowed[is_open & ~maybe & (allowed != UNKNOWN) & (allowed != DOUBLING)] &= UNKNOWN & ~DOUBLING
    allowed[sure] = DOUBLING
    return replace(example, allowed=allowed)
