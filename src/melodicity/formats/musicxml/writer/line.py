"""One note at a time out of any set of notes, and the words that go with them."""

import numpy as np

from melodicity.score import Lyric, Score
from melodicity.score.lines import chord_ids

_POLYPHONIC = 0.05  # the share of chords from which notes under a held one are taken for other voices
_LYRIC_REACH = 1.0  # quarter notes between a MIDI lyric and its note


def single_line(score: Score, rows: np.ndarray) -> np.ndarray:
    """The rows to write, in order: the top of each chord, after the grace notes that lead to it."""
    notes = score.notes
    rows = np.unique(np.arange(len(notes))[rows]) if len(rows) else np.zeros(0, int)
    rows = rows[notes.pitched[rows]]
    is_grace = (notes.duration[rows] == 0) & score.engraved
    main, graces = rows[~is_grace], rows[is_grace]
    if not len(main):
        return main
    if score.engraved:
        chord = np.cumsum(np.diff(notes.onset[main], prepend=-1) > 1e-6) - 1
    else:
        chord = chord_ids(score.seconds[0][main])
    size = np.bincount(chord)
    main = main[np.lexsort((-notes.part[main], notes.pitch[main], chord))][np.cumsum(size) - 1]
    if np.mean(size > 1) > _POLYPHONIC:
        main = _uncovered(score, main)

    following = main[
        np.minimum(np.searchsorted(notes.onset[main], notes.onset[graces] - 1e-6), len(main) - 1)
    ]
    line = np.append(graces[notes.part[graces] == notes.part[following]], main)
    return line[np.lexsort((_written_order(score)[line], notes.duration[line] > 0, notes.onset[line]))]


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


def syllables(score: Score, line: np.ndarray) -> dict[int, Lyric]:
    """The lyric under each note that has one, by position in `line`."""
    if not len(line) or not score.lyrics:
        return {}
    onset, part = score.notes.onset[line], score.notes.part[line]
    time = np.array([lyric.onset for lyric in score.lyrics])
    nearest = np.searchsorted((onset[1:] + onset[:-1]) / 2, time)
    fits = np.abs(onset[nearest] - time) <= (1e-6 if score.engraved else _LYRIC_REACH)
    if score.engraved:
        singer = np.array([-1 if lyric.part is None else lyric.part for lyric in score.lyrics])
        own = fits & (singer == part[nearest])
        fits = own if own.any() else _borrowed(fits, singer)

    found: dict[int, Lyric] = {}
    last = -1
    for index in np.flatnonzero(fits).tolist():
        lyric, note = score.lyrics[index], max(int(nearest[index]), last)
        claimed = index + 1 < len(time) and nearest[index + 1] <= note + 1
        if note == last and note + 1 < len(onset) and not claimed and not score.engraved:
            note += bool(onset[note + 1] - lyric.onset <= _LYRIC_REACH)
        if earlier := found.get(note):
            lyric = lyric._replace(text=earlier.text + ("" if earlier.continues else " ") + lyric.text)
        found[note], last = lyric, note
    return found


def _borrowed(fits: np.ndarray, singer: np.ndarray) -> np.ndarray:
    """Another part's words, if they fit the line: a hymn prints them once for all four voices."""
    best = singer == max(np.unique(singer), key=lambda part: fits[singer == part].sum())
    return fits & best & (fits[best].mean() >= 0.8)
