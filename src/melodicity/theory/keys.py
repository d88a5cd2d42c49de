"""The key of a piece. A signature leaves the mode open, and in MIDI it is often absent or false."""

import numpy as np

from melodicity.score import Score

_MAJOR = np.array([6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88])
_MINOR = np.array([6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17])


def find_key(score: Score) -> str | None:
    """Such as "Eb major" or "F# minor"; None if no note has a pitch."""
    notes = score.notes[score.notes.pitched]
    if not len(notes):
        return None
    time = np.bincount(notes.pitch % 12, notes.duration + 1e-3, 12)
    profiles = np.array([np.roll(profile, tonic) for profile in (_MAJOR, _MINOR) for tonic in range(12)])
    profiles -= profiles.mean(1, keepdims=True)
    is_minor, tonic = divmod(int((profiles @ time / np.linalg.norm(profiles, axis=1)).argmax()), 12)
    names = "C C# D Eb E F F# G G# A Bb B" if is_minor else "C Db D Eb E F F# G Ab A Bb B"
    return f"{names.split()[tonic]} {'minor' if is_minor else 'major'}"
