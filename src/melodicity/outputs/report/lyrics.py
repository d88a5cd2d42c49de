"""The one line of words that stands under the piano roll."""

from collections import Counter

import numpy as np

from melodicity.files import printable
from melodicity.score import Score

_REACH_QUARTERS = 0.3  # karaoke files light a syllable up to about a sixteenth before or after its note


def sung_words(score: Score) -> list[tuple[float, str]]:
    """(time, text) in order of time, of the part that has the most words. Each stands at its note."""
    singers = Counter(lyric.part for lyric in score.lyrics).most_common(1)
    sung = [lyric for lyric in score.lyrics if lyric.part == singers[0][0] and printable(lyric.text)]
    times = np.array([lyric.onset for lyric in sung])
    if sung and singers[0][0] is None:
        times = _on_the_singer_s_notes(times, score)
    words: dict[float, list[str]] = {}
    # Words after the last note, such as a credit, stand at the end.
    for time, lyric in zip(times.clip(0, score.bars.end - 1e-3).round(4).tolist(), sung, strict=True):
        words.setdefault(time, []).append(printable(lyric.text) + "-" * lyric.continues)
    return [(time, " ".join(words[time])) for time in sorted(words)]


def _on_the_singer_s_notes(times: np.ndarray, score: Score) -> np.ndarray:
    """MIDI gives words no part, so they go to the one whose onsets agree best with theirs."""
    notes, best, moved = score.notes, 0.0, times
    for part in np.flatnonzero(score.has_pitch):
        onsets = np.unique(notes.onset[notes.part == part])
        nearest = onsets[np.searchsorted((onsets[:-1] + onsets[1:]) / 2, times)]
        is_near = np.abs(nearest - times) <= _REACH_QUARTERS
        agreement = len(np.unique(nearest[is_near])) / (len(times) + len(onsets))
        if agreement > best:
            best, moved = agreement, np.where(is_near, nearest, times)
    return moved
