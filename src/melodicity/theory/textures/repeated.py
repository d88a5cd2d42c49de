"""Repeated notes: three or more of one pitch and length, over 1.5 beats, with rests of a beat at most."""

import numpy as np

from melodicity.theory.textures.spans import Spans, merged, runs
from melodicity.theory.textures.staff_chords import StaffChords

MIN_NOTES = 3
MIN_BEATS = 1.5
MAX_REST = 1.0


def repeated(lines: StaffChords) -> Spans:
    """Any note of a chord may be the one that repeats."""
    pitch = lines.score.notes.pitch[lines.rows]
    # By pitch and then by chord, a repeated note is the next item and one chord on.
    key = np.unique(pitch.astype(np.int64) * (len(lines) + 1) + lines.chord)
    chord = key % (len(lines) + 1)
    length = lines.end - lines.onset
    slack = np.maximum(lines.slack, np.roll(lines.slack, -1))
    like_next = (np.abs(np.roll(length, -1) - length) <= slack) & (lines.rest_after <= MAX_REST + slack)
    first, last = (chord[ends] for ends in runs((np.diff(key, append=-1) == 1) & like_next[chord]))

    beats = lines.end[last] + lines.slack[last] - lines.onset[first]
    if lines.played:
        # Played staccato, the last note is still as long as the others were written.
        pace = (lines.onset[last] - lines.onset[first]) / np.maximum(last - first, 1)
        beats = np.maximum(beats, pace * (last - first + 1) + lines.tolerance[last])
    found = (last - first + 1 >= MIN_NOTES) & (beats >= MIN_BEATS)
    first, last = first[found], last[found]
    order, starts = merged(lines.line[first], first, last)
    return Spans.apart(first[order][starts], np.maximum.reduceat(last[order], starts))
