"""One note at a time out of any set of notes."""

from dataclasses import replace

import numpy as np

from melodicity.score import Score
from melodicity.score.lines import TOGETHER, find_chords

_POLYPHONIC = 0.05  # the share of chords from which notes under a held one are taken for other voices
_LONGEST_RING = 4.0  # quarter notes after its release, by which a pedalled note has faded


def single_line(score: Score, chosen: np.ndarray) -> np.ndarray:
    """The rows of a mask to write, in order: the top of each chord, after the grace notes that lead to it."""
    notes = score.notes
    rows = np.flatnonzero(chosen & notes.pitched)
    is_grace = (notes.duration[rows] == 0) & (score.engraved or notes.duration[rows].any())
    main, graces = rows[~is_grace], rows[is_grace]
    if not len(main):
        return main
    # Played notes make a chord only if they ring together, which those of a fast run do not.
    reach = np.minimum(TOGETHER * score.tempo.qpm_at(notes.onset) / 60, notes.duration / 3)
    chords = find_chords(score, main, line_per="score", timing="written" if score.engraved else reach)
    if np.mean(chords.size > 1) > _POLYPHONIC:
        main = _uncovered(score, chords.top)
    else:  # In a line, notes that nearly coincide are an ornament and no chord.
        main = find_chords(score, main, line_per="score", timing="written").top
    line = np.append(graces, main)
    return line[np.lexsort((_written_order(score)[line], notes.duration[line] > 0, notes.onset[line]))]


def as_pedalled(score: Score) -> Score:
    """Played music with each note as long as the sustain pedal holds it. Notation stays as written."""
    if score.engraved or not len(score.pedal):
        return score
    notes = score.notes
    end = np.minimum(score.pedal.ring_until(notes), np.minimum(notes.end + _LONGEST_RING, score.bars.end))
    return replace(score, notes=replace(notes, duration=np.maximum(end - notes.onset, notes.duration)))


def _uncovered(score: Score, rows: np.ndarray) -> np.ndarray:
    """Leave out the notes that a higher one is held over for most of their length."""
    notes = score.notes[rows]
    middle, end, pitch = (notes.onset + notes.duration / 2).tolist(), notes.end.tolist(), notes.pitch.tolist()
    kept = [0]
    for note in range(1, len(rows)):
        if pitch[kept[-1]] <= pitch[note] or end[kept[-1]] <= middle[note]:
            kept.append(note)
    return rows[kept]


def _written_order(score: Score) -> np.ndarray:
    """(notes,) ranks; grace notes share an onset, so only the file knows their order."""
    rank = np.arange(len(score.notes))
    if score.source is not None and len(score.source.note):
        rank[score.source.note[np.lexsort(score.source.place.T[::-1])]] = np.arange(len(score.source.note))
    return rank
