"""Letter names for notes whose file gives only a key number.

Notes are placed on the line of fifths (… F=-1, C=0, G=1 …), where spellings of one pitch lie 12 apart and
the notes of a key lie together. Each note takes the spelling nearest to the centre of the music around it.
"""

from dataclasses import replace

import numpy as np

from melodicity.score.score import Score
from melodicity.score.tables import NO_SPELLING

_CONTEXTS = ((12, 1.0), (60, 1.0))
"""Notes on either side that set the local centre, and the weight of each such span."""
_SHARP_BIAS = 0.5
"""In fifths, as is `_LEADING`. Minor keys and applied dominants add more sharps than flats."""
_LEADING = 1.5
"""A note that rises by a semitone tends to be a sharp, and one that falls to be a flat."""
_SCALE_CENTRE = 2  # C major runs from F to B, around D


def diatonic(score: Score) -> np.ndarray:
    """(notes,) 7 × octave + step, with C4 at 28: the file's spelling where it has one, else an estimate."""
    notes = score.notes
    missing = notes.diatonic == NO_SPELLING
    if not missing.any():
        return notes.diatonic
    fifths = _estimate_fifths(score)
    natural = notes.pitch - (fifths + 1) // 7
    return np.where(missing, 7 * (natural // 12 - 1) + 4 * fifths % 7, notes.diatonic).astype(np.int32)


def spelled(score: Score) -> Score:
    """The score with a letter name for every note, as the notation writers need it."""
    return replace(score, notes=replace(score.notes, diatonic=diatonic(score)))


def _estimate_fifths(score: Score) -> np.ndarray:
    notes = score.notes
    fifths = 7 * notes.pitch % 12
    # Directions on the circle of fifths can be averaged before any spelling is known.
    arrows = np.exp(2j * np.pi / 12 * np.arange(12))[fifths] * notes.pitched
    total, index = np.append(0, np.cumsum(arrows)), np.arange(len(notes))
    around = sum(
        weight
        / reach
        * (total[np.minimum(index + reach + 1, len(notes))] - total[np.maximum(index - reach, 0)])
        for reach, weight in _CONTEXTS
    )
    signature = score.bars.key[score.bars.at(notes.onset)]
    # Many MIDI files claim C major whatever their key, so no signature tells nothing.
    home = signature + _SCALE_CENTRE if signature.any() else _nearest(_position(total[-1]), _SCALE_CENTRE)
    centre = _nearest(_position(around), home) + _SHARP_BIAS + _LEADING * _semitone_motion(score)
    return _nearest(fifths, centre).astype(np.int32)


def _position(arrow: np.ndarray | complex) -> np.ndarray:
    return np.angle(arrow) * 12 / (2 * np.pi)


def _nearest(position: np.ndarray, centre: np.ndarray | float) -> np.ndarray:
    """The enharmonic equivalent of `position` that lies nearest to `centre`."""
    return position + 12 * np.round((centre - position) / 12)


def _semitone_motion(score: Score) -> np.ndarray:
    """1 where the part's next other pitch is a semitone higher, -1 where it is a semitone lower, else 0."""
    notes = score.notes
    order = np.argsort(notes.part, kind="stable")
    pitch = (notes.pitch + 256 * notes.part)[order]
    changes = np.diff(pitch, prepend=-1) != 0
    step = np.append(np.diff(pitch[changes]), 0)[np.cumsum(changes) - 1]
    motion = np.zeros(len(notes))
    motion[order] = step * (np.abs(step) == 1)
    return motion
