"""The key of a piece. A signature leaves the mode open, and in MIDI it is often absent or false.

As in Krumhansl and Schmuckler's method, the time spent on each pitch class is correlated with a profile of
each key. The opening and the last bass note count extra, since a piece starts and ends at home.
"""

import numpy as np

from melodicity.score import Notes, Score

# From the tonic up: tonic and fifth, then the third, then the rest of the scale.
_MAJOR = (3, 0, 1.5, 0, 2, 1.5, 0, 3, 0, 1.5, 0, 1.5)
_MINOR = (3, 0, 1.5, 2, 0, 1.5, 0, 3, 1.5, 0, 1, 0.7)
_PROFILES = np.array([np.roll(profile, tonic) for profile in (_MAJOR, _MINOR) for tonic in range(12)])
_TONIC, _IS_MINOR = np.arange(24) % 12, np.arange(24) >= 12
_SHARPS = (7 * _TONIC - 3 * _IS_MINOR + 5) % 12 - 5  # in each key's usual signature, from -5 to 6
_FIFTHS = (
    "Cb",
    "Gb",
    "Db",
    "Ab",
    "Eb",
    "Bb",
    "F",
    "C",
    "G",
    "D",
    "A",
    "E",
    "B",
    "F#",
    "C#",
    "G#",
    "D#",
    "A#",
)

_LONGEST = 4.0  # quarter notes; a drone counts for no more
_OPENING = 16.0  # quarter notes
_LAST_CHORD = 0.25  # quarter notes before the last onset at which a note of the last chord still sounds
# Added to the correlation of the whole piece.
_OPENING_WEIGHT = 0.3
_LAST_BASS_WEIGHT = 0.12
_SIGNATURE_WEIGHT = 0.2  # in notation only
_MODAL_SIGNATURE_WEIGHT = 0.1  # for Mixolydian as major, and Dorian as minor


def find_key(score: Score) -> str | None:
    """The home key, such as "Eb major" or "F# minor"; None if no note has a pitch."""
    notes = score.notes[score.notes.pitched]
    if not len(notes):
        return None
    last_bass = notes.pitch[notes.end > notes.onset[-1] - _LAST_CHORD].min()
    fit = _correlations(notes) + _LAST_BASS_WEIGHT * (last_bass % 12 == _TONIC)
    fit += _OPENING_WEIGHT * _correlations(notes[notes.onset < notes.onset[0] + _OPENING])
    signature = int(score.bars.key[score.bars.at(notes.onset[0])])
    extra_sharps = (signature - _SHARPS) % 12
    if score.engraved:
        fit += _SIGNATURE_WEIGHT * (extra_sharps == 0)
        fit += _MODAL_SIGNATURE_WEIGHT * (extra_sharps == np.where(_IS_MINOR, 1, 11))
    key = int(fit.argmax())
    # The signature, where it is this key's, decides between F sharp and G flat.
    sharps = signature if extra_sharps[key] == 0 and abs(signature) <= 7 else _SHARPS[key]
    tonic = _FIFTHS[_FIFTHS.index("A" if _IS_MINOR[key] else "C") + sharps]
    return f"{tonic} {'minor' if _IS_MINOR[key] else 'major'}"


def _correlations(notes: Notes) -> np.ndarray:
    """(24,) with each major key from C up, and then each minor one."""
    time = np.bincount(notes.pitch % 12, np.clip(notes.duration, 1e-3, _LONGEST), 12)
    time, profiles = time - time.mean(), _PROFILES - _PROFILES.mean(1, keepdims=True)
    return profiles @ time / np.linalg.norm(profiles, axis=1) / max(float(np.linalg.norm(time)), 1e-9)
