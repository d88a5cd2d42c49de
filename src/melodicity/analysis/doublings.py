"""The notes that double a melody which the user has chosen, and of which the method knows nothing."""

from dataclasses import replace

import numpy as np

from melodicity.score import Part, Score
from melodicity.score.arrays import group_ids, group_mean
from melodicity.score.lines import find_chords
from melodicity.score.overlap import sounds_with
from melodicity.theory.doubling import doubling_parts
from melodicity.theory.phrases import TopLines

_PASSAGES = (4, 16)  # bars that are judged together: few find a brief doubling, and many a slow one
_MOST_VOICES = 3  # of one part that double the melody
_TOGETHER = 0.07  # seconds between the onsets of two players
_LEAST_SHARE = 0.7  # of a voice's notes in a passage that are the melody's, if it doubles in octaves
_FEWEST_PITCHES = 3  # in such a passage; a voice may share one or two with the melody by chance


def doublings(score: Score, melody: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """(notes,) which of the mask `candidates` double the mask `melody`.

    Chords hold most melody notes somewhere inside, so it is a part's top voice that must follow the tune.
    Where it does, the next voice down is tried too.
    """
    has_length = score.notes.duration > 0
    tune, rows = np.flatnonzero(melody & has_length), np.flatnonzero(candidates & has_length)
    rows = rows[sounds_with(score, rows, tune)]
    found, in_octaves = np.zeros(len(melody), bool), np.zeros(len(melody), bool)
    if not len(rows):
        return found
    pitch, pitch_in_part = score.notes.pitch, score.notes.part * 256 + score.notes.pitch
    in_octaves[rows] = _coincides(score, rows, pitch[rows] % 12, tune, pitch[tune] % 12)
    # In the melody's own part, the lower octave is struck with it, whatever lies between.
    found[rows] = _coincides(score, rows, pitch_in_part[rows] + 12, tune, pitch_in_part[tune])
    for _ in range(_MOST_VOICES):
        chords = find_chords(score, rows)
        follows = _follows(score, chords.top, tune, in_octaves[chords.top])
        found[chords.top[follows]] = True
        rows = np.setdiff1d(chords.rows[follows[chords.chord]], chords.top)
        found[rows[in_octaves[rows]]] = True
        if not len(rows):
            break
    return found


def _follows(score: Score, voice: np.ndarray, tune: np.ndarray, in_octaves: np.ndarray) -> np.ndarray:
    """For each row of `voice`, which has one line of each part, whether its passage doubles the tune."""
    notes, found = score.notes[voice], np.zeros(len(voice), bool)
    for bars in _PASSAGES:
        passage = group_ids(notes.part, score.bars.at(notes.onset) // bars)
        shared = np.unique((passage * 128 + notes.pitch)[in_octaves]) // 128
        is_varied = np.bincount(shared, minlength=passage.max() + 1) >= _FEWEST_PITCHES
        found |= (is_varied & (group_mean(passage, in_octaves) >= _LEAST_SHARE))[passage]
        found |= _in_parallel(score, voice, passage, tune)
    return found


def _in_parallel(score: Score, voice: np.ndarray, passage: np.ndarray, tune: np.ndarray) -> np.ndarray:
    """For each row of `voice`, whether its passage moves with the tune in thirds or sixths, or echoes it."""
    part = np.zeros(len(score.notes), np.int32)  # the tune becomes part 0, and each passage a part
    part[voice] = passage + 1
    count, rows = int(part.max()) + 1, np.union1d(voice, tune)
    notes = replace(score.notes, part=part)[rows]
    lines = TopLines.of(replace(score, notes=notes, parts=(Part(),) * count, source=None))
    return doubling_parts(lines, 0, count)[passage + 1]


def _coincides(
    score: Score, rows: np.ndarray, key: np.ndarray, tune: np.ndarray, tune_key: np.ndarray
) -> np.ndarray:
    """For each of `rows`, whether a note of the `tune` starts with it and has the same key."""
    start = score.seconds[0]
    room = start.max() + 1  # lays the keys end to end in time
    known, asked = np.sort(tune_key * room + start[tune]), key * room + start[rows]
    return np.searchsorted(known, asked + _TOGETHER) > np.searchsorted(known, asked - _TOGETHER)
