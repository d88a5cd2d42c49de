"""The roles of the notes around the melody."""

import numpy as np

from melodicity.score import Notes, Role, Score
from melodicity.score.arrays import group_ids, group_max, group_mean, group_sizes

_BASS_PROGRAMS = range(32, 40)
_FIRST_EFFECT_PROGRAM = 120
_HIGHEST_BASS = 57
"""The A below middle C."""
_MOST_ACCOMPANIMENT = 0.4
"""The chance of being accompaniment up to which a note is melodic."""
_SHORTEST_LINE = 4
"""Chords. Fewer meet the tune by chance."""
_BASS_LEAP, _BASS_MEMORY = 8, 1.5
"""Semitones and quarter notes. A chord that far above its bass note, and that soon after, is no new bass."""
_BASS_PART, _BASS_HAND = 0.6, 0.08
"""Shares of a part's notes: with that many lowest notes it is a bass, or has a bass among its chords."""


def roles_around(notes: Notes, moment: np.ndarray, chances: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Roles for the notes that the network read, from their (notes, 4) chances and the rows of the melody."""
    melody, doubling, counter, accompaniment = chances.T
    has_melody = np.zeros(moment.max() + 1, bool)
    has_melody[moment[line]] = True
    # A note that might have been the melody doubles it if they move together, and answers it if not.
    doubles = doubling - counter + np.where(has_melody[moment], melody, -melody) > 0
    roles = np.where(doubles, Role.DOUBLING, Role.COUNTERMELODY).astype(np.int8)
    melodic = accompaniment <= _MOST_ACCOMPANIMENT
    melodic[line] = True
    backing = ~_in_lines(notes, moment, melodic)
    roles[backing] = Role.ACCOMPANIMENT
    roles[backing & _is_bass(notes, moment)] = Role.BASS
    roles[backing & (notes.program >= _FIRST_EFFECT_PROGRAM)] = Role.EFFECT
    roles[line] = Role.MELODY
    return roles


def _in_lines(notes: Notes, moment: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """The marked notes, without those that stand alone in their part: a few notes are no line."""
    chord = group_ids(notes.part.astype(np.int64) * (moment.max() + 1) + moment)
    is_marked = np.bincount(chord, marked) > 0
    part = np.zeros(len(is_marked), np.int64)
    part[chord] = notes.part
    run = np.cumsum(np.diff(2 * part + is_marked, prepend=-1) != 0)
    return marked & (group_sizes(run) >= _SHORTEST_LINE)[chord]


def _is_bass(notes: Notes, moment: np.ndarray) -> np.ndarray:
    """The low notes under which nothing sounds, and every note of a part that mostly plays those."""
    lowest = (group_max(moment, -notes.pitch) == -notes.pitch) & (notes.pitch <= _HIGHEST_BASS)
    rows = np.flatnonzero(lowest)
    floor, until, free = 128, 0.0, []
    for pitch, onset, end in zip(
        *(c[rows].tolist() for c in (notes.pitch, notes.onset, notes.end)), strict=True
    ):
        free.append(
            pitch <= floor
            or (onset > until - 0.1 and (pitch < floor + _BASS_LEAP or onset > until + _BASS_MEMORY))
        )
        if free[-1]:
            floor, until = pitch, end
    lowest[rows] = free
    octave_above = np.zeros(moment.max() + 1, int)
    octave_above[moment[lowest]] = notes.pitch[lowest] + 12
    share = group_mean(notes.part, lowest | (notes.pitch == octave_above[moment]))[notes.part]
    is_bass_sound = (notes.program >= _BASS_PROGRAMS.start) & (notes.program < _BASS_PROGRAMS.stop)
    return (share > _BASS_PART) | is_bass_sound | (lowest & (share > _BASS_HAND))


def note_sources(score: Score, rows: np.ndarray) -> np.ndarray:
    """(notes,) the position in `rows` whose answer each note takes, or -1 for a note that was not read.

    A grace note takes that of the note that it adorns.
    """
    source = np.full(len(score.notes), -1)
    source[rows] = np.arange(len(rows))
    graces, hosts = _grace_note_hosts(score, rows)
    source[graces] = hosts
    return source


def _grace_note_hosts(score: Score, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The grace notes, and for each the position in `rows` of the note it adorns.

    That is the nearest in pitch of its part's next few notes that start together.
    """
    notes = score.notes
    graces = np.flatnonzero(notes.pitched & (notes.duration == 0))
    if not len(graces):
        return graces, graces
    key = notes.part * (notes.onset[-1] + 1e3) + notes.onset
    order = np.argsort(key[rows], kind="stable")
    first = np.searchsorted(key[rows][order], key[graces] - 1e-6)
    choices = order[(first[:, None] + np.arange(-1, 8)).clip(0, len(rows) - 1)]
    later = key[rows[choices]] - key[graces, None]
    distance = 100 * np.abs(later) + np.abs(notes.pitch[rows[choices]] - notes.pitch[graces, None])
    return graces, choices[np.arange(len(graces)), distance.argmin(1)]
