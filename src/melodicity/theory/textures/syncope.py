"""Syncopes: notes that start on a weak beat, or in the second half of any beat, and last into the next."""

import numpy as np

from melodicity.theory.textures.spans import Spans
from melodicity.theory.textures.staff_chords import StaffChords

_LEGATO = 0.2
"""How far, in beats, a played note may run past a beat without being held into it."""


def syncope(lines: StaffChords) -> Spans:
    """The strong beats are the first and, in bars of four, six or more even beats, the middle one.

    A compound beat has no halves: all that follows its first third counts as its weak part.
    """
    bars, beats = lines.score.bars, lines.beats_in_bar
    position = (lines.score.notes.onset[lines.top] - bars.downbeat[lines.bar]) / bars.beat[lines.bar]
    beat, within = np.divmod(position + lines.tolerance, 1)
    # A note played just ahead of the bar line counts as on the next downbeat.
    strong = beat % np.where((beats >= 4) & (beats % 2 == 0), beats / 2, beats) == 0
    compound = (bars.beat * bars.denominator > 4.5)[lines.bar]
    late = within >= np.where(compound, 1 / 3, 1 / 2)
    overhang = position + lines.end - lines.onset - (beat + 1)
    held = overhang > (_LEGATO if lines.played else lines.tolerance)
    found = np.flatnonzero((~strong | late) & held)
    return Spans.apart(found, found)
