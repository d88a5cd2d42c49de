"""The words that go with a line."""

import numpy as np

from melodicity.score import Lyric, Score

_LYRIC_REACH = 1.0  # quarter notes between a MIDI lyric and its note
_FITTING_SHARE = 0.8  # of another part's syllables that must fall on the line's notes for it to borrow them


def syllables(score: Score, line: np.ndarray, verse: tuple[Lyric, ...]) -> dict[int, Lyric]:
    """The lyric of one verse under each note that has one, by position in `line`."""
    if not len(line) or not verse:
        return {}
    onset, part = score.notes.onset[line], score.notes.part[line]
    time = np.array([lyric.onset for lyric in verse])
    nearest = np.searchsorted((onset[1:] + onset[:-1]) / 2, time)
    fits = np.abs(onset[nearest] - time) <= (1e-6 if score.engraved else _LYRIC_REACH)
    if score.engraved:
        singer = np.array([-1 if lyric.part is None else lyric.part for lyric in verse])
        own = fits & (singer == part[nearest])
        fits = own if own.any() else _borrowed(fits, singer)

    found: dict[int, Lyric] = {}
    last = -1
    for index in np.flatnonzero(fits).tolist():
        lyric, note = verse[index], max(int(nearest[index]), last)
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
    return fits & best & (fits[best].mean() >= _FITTING_SHARE)
