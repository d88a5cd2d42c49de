"""From bar lines to `FoundBars`."""

from collections.abc import Sequence

import numpy as np

from melodicity.formats.limits import MAX_BARS, check_limit
from melodicity.score import Bars, Score, Tempo
from melodicity.theory.beats.downbeats import Barring
from melodicity.theory.beats.found import FoundBars
from melodicity.theory.beats.metre import Metre

_EARLY = 0.12  # of a beat; a first note that is only this much before a beat is on it


def regular_bars(score: Score, metre: Metre, bar_line: float) -> FoundBars:
    """Bars of one metre on the file's own beats, one of whose lines falls at `bar_line`."""
    upbeat, end = bar_line % metre.length, float(score.notes.end.max())
    count = max(int(np.ceil((end - upbeat) / metre.length - 1e-6)), 1)
    check_limit("bars", count, MAX_BARS)
    edges = np.unique(np.append(0, upbeat + metre.length * np.arange(count + 1)))
    return _bars(score, [metre] * (len(edges) - 1), edges, edges[[0, -1]], edges[[0, -1]])


def played_bars(score: Score, beats: np.ndarray, barring: Barring) -> FoundBars:
    """Bars on tracked `beats`, in seconds. The silence before the first note is in the first bar."""
    first_note, last_note = np.interp(score.seconds[0][[0, -1]], beats, np.arange(len(beats))) + _EARLY
    downbeats, metres = barring
    first_bar, last_bar = np.searchsorted(downbeats[1:-1], [first_note, last_note], side="right")
    downbeats, metres = downbeats[first_bar : last_bar + 2], metres[first_bar : last_bar + 1]

    if len(metres) > 1 and metres[0].length < metres[1].length:  # an upbeat, rather than a change of metre
        downbeats, metres = (
            np.append(2 * downbeats[1] - downbeats[2], downbeats[1:]),
            [metres[1], *metres[1:]],
        )

    # The last notes may ring on for further bars. Less than half a bar only lengthens the last beat.
    period, count = beats[-1] - beats[-2], downbeats[-1] - downbeats[-2]
    end = len(beats) - 1 + (score.seconds[1].max() - beats[-1]) / period
    further = max(int((end - downbeats[-1]) / count + 0.5), 0)
    check_limit("bars", len(metres) + further, MAX_BARS)
    downbeats = np.append(downbeats, downbeats[-1] + count * np.arange(1, further + 1))
    metres = metres + metres[-1:] * further

    index = np.arange(int(first_note), downbeats[-1] + 1)
    seconds = np.interp(index, np.arange(len(beats)), beats) + period * np.maximum(index + 1 - len(beats), 0)
    played = quarters_at(score.tempo, seconds)
    played[0] = np.clip(played[0], 0, score.notes.onset[0])
    played[-1] = max(played[-1], score.notes.end.max())
    edges = np.append(0, np.cumsum([metre.length for metre in metres]))
    written = np.interp(index, downbeats, edges)
    return _bars(score, metres, np.maximum(edges - written[0], 0), played, written - written[0])


def quarters_at(tempo: Tempo, seconds: np.ndarray) -> np.ndarray:
    """The inverse of `Tempo.seconds`."""
    changes = tempo.seconds(tempo.onset)
    span = np.maximum(np.searchsorted(changes, seconds, side="right") - 1, 0)
    return tempo.onset[span] + (seconds - changes[span]) * tempo.qpm[span] / 60


def _bars(
    score: Score, metres: Sequence[Metre], edges: np.ndarray, beats: np.ndarray, written_beats: np.ndarray
) -> FoundBars:
    """`edges` are the bar lines as written, with both ends."""
    played = np.append(0, np.interp(edges[1:], written_beats, beats))
    first = 0 if edges[1] < metres[0].length - 1e-6 and len(metres) > 1 else 1
    number = tuple(map(str, range(first, first + len(metres))))
    numerator, denominator = np.array([metre[:2] for metre in metres]).T
    key = score.bars.key[score.bars.at((played[:-1] + played[1:]) / 2)]
    written = Bars(number, edges[:-1], np.diff(edges), numerator, denominator, key)
    return FoundBars(
        number,
        played[:-1],
        np.diff(played),
        numerator,
        denominator,
        key,
        beats,
        written_beats,
        written,
        score.bars,
    )
