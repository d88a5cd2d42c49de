"""The notes that double a melody which the user has chosen, and of which the method knows nothing."""

from dataclasses import replace

import numpy as np

from melodicity.score import Part, Score
from melodicity.score.arrays import group_ids, group_mean, group_sizes
from melodicity.score.lines import find_chords
from melodicity.score.overlap import sounds_with
from melodicity.theory.doubling import doubling_parts
from melodicity.theory.phrases import TopLines

_PASSAGES = (4, 16)  # bars that are judged together: few find a brief doubling, and many a slow one
_TOGETHER = 0.07  # seconds between the onsets of two players
_LEAST_SHARE = 0.7  # of a part's chords in a passage that hold the melody's note, if it plays in octaves
_FEWEST_NOTES = 3


def doublings(score: Score, melody: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Rows of the notes in the mask `candidates` that double the mask `melody`."""
    notes = score.notes
    rows = np.flatnonzero(candidates & (notes.duration > 0))
    rows = rows[sounds_with(score, rows, melody)]
    if not len(rows):
        return rows
    tune, bar = np.flatnonzero(melody & (notes.duration > 0)), score.bars.at(notes.onset)
    in_octaves = np.zeros(len(notes), bool)
    in_octaves[rows] = _in_octaves(score, rows, tune)
    chords = find_chords(score, rows)
    has_octave = np.bincount(chords.chord, in_octaves[chords.rows]) > 0
    doubles = np.zeros(len(chords.top), bool)
    for bars in _PASSAGES:
        passage = group_ids(notes.part[chords.top], bar[chords.top] // bars)
        # Chords hold most melody notes somewhere inside, so it is their top that must follow the tune.
        follows = group_mean(passage, in_octaves[chords.top])[passage] >= _LEAST_SHARE
        doubles |= follows & has_octave & (group_sizes(passage) >= _FEWEST_NOTES)
        doubles |= _in_parallel(score, chords.top, passage, tune)
    # In the melody's own part, its octave is struck with it.
    own_chords = find_chords(score, np.union1d(rows[in_octaves[rows]], tune))
    with_tune = (np.bincount(own_chords.chord, melody[own_chords.rows]) > 0)[own_chords.chord]
    own = own_chords.rows[with_tune & ~melody[own_chords.rows]]
    own = own[_has_note_at(score, own, tune, notes.pitch[own] + 12, notes.pitch[tune])]
    return np.concatenate(
        [chords.top[doubles], chords.rows[doubles[chords.chord] & in_octaves[chords.rows]], own]
    )


def _in_octaves(score: Score, rows: np.ndarray, tune: np.ndarray) -> np.ndarray:
    return _has_note_at(score, rows, tune, score.notes.pitch[rows] % 12, score.notes.pitch[tune] % 12)


def _has_note_at(
    score: Score, rows: np.ndarray, tune: np.ndarray, pitch: np.ndarray, tune_pitch: np.ndarray
) -> np.ndarray:
    """For each of `rows`, whether a note of the `tune` starts with it and has that pitch."""
    start = score.seconds[0]
    room = start.max() + 1  # lays the pitches end to end in time
    known, asked = np.sort(tune_pitch * room + start[tune]), pitch * room + start[rows]
    return np.searchsorted(known, asked + _TOGETHER) > np.searchsorted(known, asked - _TOGETHER)


def _in_parallel(score: Score, tops: np.ndarray, passage: np.ndarray, tune: np.ndarray) -> np.ndarray:
    """For each of `tops`, whether its passage moves with the tune in thirds or sixths, or echoes it."""
    part = np.zeros(len(score.notes), np.int32)  # the tune becomes part 0, and each passage a part
    part[tops] = passage + 1
    count, rows = int(part.max()) + 1, np.union1d(tops, tune)
    notes = replace(score.notes, part=part)[rows]
    lines = TopLines.of(replace(score, notes=notes, parts=(Part(),) * count, source=None))
    return doubling_parts(lines, 0, count)[passage + 1]
