"""Which hand of a keyboard player has each note, also where the file has only one staff."""

import numpy as np

from melodicity.score.score import Score
from melodicity.score.tables import Notes

# General MIDI's pianos, harpsichord, celesta, organs and harp. A file that names no instrument gives -1.
_KEYBOARD_PROGRAMS = (-1, *range(9), *range(16, 22), 46)
_LEAST_WIDE_SHARE = 0.15  # of the beats; a part with fewer that are too wide for one hand is for one hand
_REACH = 12  # semitones that one hand covers within a beat
_SPLITS = np.arange(43, 80)  # the lowest key of the right hand is sought from G2 to G5
_MIDDLE_C = 60
# Costs of a split in one beat, in units of one semitone of overreach.
_CROWDING = 1.5  # for a note next to the split, and less for those further off
_CROWDING_RANGE = 2.5  # semitones over which that cost falls to a third
_DRIFT = 0.06  # for each semitone from middle C
_MOVE = 0.12  # for each semitone that the split has moved since the beat before


def staves(score: Score, part: int) -> np.ndarray:
    """The staff, from 0 at the top, of each note of a part.

    A keyboard part without staves gets two, for the right hand and the left. Any other has one.
    """
    notes = score.notes[score.notes.part == part]
    if notes.staff.any() or not len(notes) or not notes.pitched.all():
        return notes.staff
    beat = np.unique(np.floor(notes.onset + 0.1), return_inverse=True)[1]
    keys = np.zeros((beat[-1] + 1, 128), bool)
    keys[beat, notes.pitch] = True
    if not _is_for_two_hands(notes, keys):
        return notes.staff
    return (notes.pitch < _cheapest_splits(_split_costs(keys))[beat]).astype(notes.staff.dtype)


def is_keyboard(notes: Notes) -> bool:
    """Whether a part's notes are mostly for a keyboard, or for no instrument in particular."""
    return bool(2 * np.isin(notes.program, _KEYBOARD_PROGRAMS).sum() > len(notes))


def _is_for_two_hands(notes: Notes, keys: np.ndarray) -> bool:
    span = 127 - keys[:, ::-1].argmax(1) - keys.argmax(1)
    overlapping = np.mean(notes.onset[1:] < notes.end[:-1] - notes.duration[:-1] / 2) if len(notes) > 1 else 0
    return bool(is_keyboard(notes) and np.mean(span > _REACH) >= _LEAST_WIDE_SHARE and overlapping > 0.1)


def _split_costs(keys: np.ndarray) -> np.ndarray:
    """(beats, splits) how awkward each split is for the (beats, 128) keys that are struck."""
    key = np.arange(128, dtype=np.int16)
    highest_up_to = np.maximum.accumulate(np.where(keys, key, -1), axis=1)
    lowest_from = np.minimum.accumulate(np.where(keys, key, 128)[:, ::-1], axis=1)[:, ::-1]
    left_span = highest_up_to[:, _SPLITS - 1] - lowest_from[:, :1]
    right_span = highest_up_to[:, -1:] - lowest_from[:, _SPLITS]
    overreach = np.maximum(left_span - _REACH, 0) + np.maximum(right_span - _REACH, 0)
    nearness = np.exp(-np.abs(key[:, None] - (_SPLITS - 0.5)) / _CROWDING_RANGE)
    return overreach + _CROWDING * (keys @ nearness) + _DRIFT * np.abs(_SPLITS - _MIDDLE_C)


def _cheapest_splits(costs: np.ndarray) -> np.ndarray:
    """(beats,) the Viterbi path through the costs."""
    moving = _MOVE * np.abs(_SPLITS[:, None] - _SPLITS)
    total = costs.copy()
    for beat in range(1, len(total)):
        total[beat] += (total[beat - 1] + moving).min(1)
    path = [total[-1].argmin()]
    for before in total[-2::-1]:
        path.append((before + moving[path[-1]]).argmin())
    return _SPLITS[path[::-1]]
