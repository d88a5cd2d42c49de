"""Parallel moves: homorhythmic parts keep the same diatonic interval for three notes or more."""

import numpy as np

from melodicity.theory.textures.homorhythm import Together
from melodicity.theory.textures.pairs import Pairs
from melodicity.theory.textures.spans import runs
from melodicity.theory.textures.staff_chords import StaffChords

MIN_NOTES = 3
INTERVALS = ("octave", "second", "third", "fourth", "fifth", "sixth", "seventh", "unison")
"""Compound intervals take the simple one's name: tenths are thirds."""


def parallel(lines: StaffChords, passages: Together) -> Pairs:
    """Chords are compared by their top notes."""
    one, other = passages.chords
    octaves, semitones = np.divmod(lines.pitch[one] - lines.pitch[other], 12)
    # F♯ against G♭ is a unison, and F against F♯ is not.
    steps = np.where(semitones == 0, 7 * octaves, lines.step[one] - lines.step[other])
    clean = (steps % 7 == 0) == (semitones == 0)
    first, last = runs(passages.linked & (steps == np.roll(steps, -1)) & clean & np.roll(clean, -1))
    found = last - first + 1 >= MIN_NOTES
    first, last = first[found], last[found]
    interval = np.where(steps[first] == 0, INTERVALS.index("unison"), np.abs(steps[first]) % 7)
    return Pairs(passages.chords[:, first], passages.chords[:, last], interval)
