"""A score with its repeats and jumps written out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from melodicity.score.marks import Pedal
from melodicity.score.repeats import playing_order
from melodicity.score.score import Score
from melodicity.score.tables import Bars, Lyric, Notes, Tempo

_EPSILON = 1e-6  # quarter notes


class Unfolded(NamedTuple):
    """A score in playing order, and where its notes and bars are written."""

    score: Score
    note: np.ndarray
    """For each note that is played, its row in the written score."""
    bar: np.ndarray
    """For each bar that is played, its row in the written score."""


class _Run(NamedTuple):
    """Written time that is played without a jump."""

    start: float
    end: float
    shift: float
    """Played time less written time."""

    def holds(self, onset: np.ndarray) -> np.ndarray:
        """The rows of the sorted `onset` that fall within the run."""
        return np.arange(*np.searchsorted(onset, (self.start - _EPSILON, self.end - _EPSILON)))


def unfold(score: Score) -> Unfolded:
    """Write out the repeats and jumps.

    Tempo, chord symbols and pedal follow the bars, and each pass through a bar takes its next verse. A
    note that is tied over a jump goes on only if the same pitch awaits it.

    Parameters
    ----------
    score : Score

    Returns
    -------
    Unfolded
        Its score is the one given if nothing is repeated. Otherwise it has no signs and no source.

    Examples
    --------
    >>> from melodicity.score import unfold
    >>> played = unfold(melodicity.load(b"X:1\\nL:1/1\\nK:C\\n|: C |1 D :|2 E |]"))
    >>> played.score.notes.pitch.tolist(), played.note.tolist()
    ([60, 62, 60, 64], [0, 1, 0, 2])
    """
    order, written = playing_order(score), score.bars
    if np.array_equal(order, np.arange(len(written))):
        return Unfolded(score, np.arange(len(score.notes)), order)
    duration = written.duration[order]
    bars = Bars(
        tuple(written.number[bar] for bar in order.tolist()),
        np.append(0, np.cumsum(duration)[:-1]),
        duration,
        *(column[order] for column in (written.numerator, written.denominator, written.key)),
    )
    shift = bars.onset - written.onset[order]
    firsts = np.flatnonzero(np.diff(order, prepend=-2) != 1)
    lasts = np.append(firsts[1:], len(order)) - 1
    runs = list(map(_Run, written.onset[order[firsts]], written.edges[order[lasts] + 1], shift[firsts]))
    notes, rows = _played_notes(score, runs)
    chord_onsets = np.array([chord.onset for chord in score.chords])
    played = replace(
        score,
        notes=notes,
        bars=bars,
        tempo=_played_tempo(score.tempo, runs),
        lyrics=tuple(_played_lyrics(score, order, shift)),
        later_verses=(),
        chords=tuple(
            score.chords[row]._replace(onset=float(chord_onsets[row] + run.shift))
            for run in runs
            for row in run.holds(chord_onsets)
        ),
        pedal=_played_pedal(score.pedal, runs),
        signs={},
        expansion=(),
        source=None,
    )
    return Unfolded(played, rows, order)


def _played_notes(score: Score, runs: list[_Run]) -> tuple[Notes, np.ndarray]:
    notes, bars = score.notes, score.bars
    over_barline = np.flatnonzero(notes.end > bars.edges[bars.at(notes.onset) + 1] + _EPSILON)
    pieces = []
    for run in runs:
        begun = over_barline[notes.onset[over_barline] < run.start - _EPSILON]
        pieces.append(np.append(begun[notes.end[begun] > run.start + _EPSILON], run.holds(notes.onset)))
    rows = np.concatenate(pieces)
    start, end, shift = np.repeat(np.array(runs), [len(piece) for piece in pieces], axis=0).T
    played = notes[rows]
    onset, stop = np.maximum(played.onset, start) + shift, np.minimum(played.end, end) + shift

    # A note that a jump cuts joins the note of its pitch on the other side.
    cut_start, cut_end = played.onset < start - _EPSILON, played.end > end + _EPSILON
    sound = played.part.astype(np.int64) * 128 + played.pitch
    closes, opens = stop > end + shift - _EPSILON, onset < start + shift + _EPSILON
    keep = np.ones(len(rows), bool)
    arriving: dict[tuple[int, float], tuple[int, bool]] = {}
    for row in np.flatnonzero((opens | closes) & (stop > onset)).tolist():
        struck, meeting = row, (sound[row], round(onset[row], 4))
        if opens[row] and meeting in arriving and (cut_start[row] or arriving[meeting][1]):
            struck = arriving.pop(meeting)[0]
            stop[struck], keep[row] = stop[row], False
        if closes[row]:
            arriving[sound[row], round(stop[row], 4)] = struck, cut_end[row]
    played = replace(played, onset=onset, duration=np.maximum(stop - onset, 0))[keep]
    in_order = np.lexsort((played.duration, played.pitch, played.part, played.onset))
    return played[in_order], rows[keep][in_order]


def _played_tempo(tempo: Tempo, runs: list[_Run]) -> Tempo:
    times = [np.unique(np.append(run.start, tempo.onset[run.holds(tempo.onset)])) for run in runs]
    onset = np.concatenate([time + run.shift for time, run in zip(times, runs, strict=True)]).clip(0)
    qpm = tempo.qpm_at(np.concatenate(times) + _EPSILON)
    changes = np.diff(qpm, prepend=0) != 0
    return Tempo(onset[changes], qpm[changes])


def _played_pedal(pedal: Pedal, runs: list[_Run]) -> Pedal:
    if not len(pedal):
        return pedal
    pieces = []
    for run in runs:
        onset, end = np.maximum(pedal.onset, run.start), np.minimum(pedal.end, run.end)
        pieces.append(np.array([pedal.part, onset + run.shift, end + run.shift])[:, end > onset + _EPSILON])
    part, onset, end = np.concatenate(pieces, axis=1)
    order = np.lexsort((onset, part))
    return Pedal(part[order].astype(np.int32), onset[order], end[order])


def _played_lyrics(score: Score, order: np.ndarray, shift: np.ndarray) -> Iterator[Lyric]:
    """Each pass through a bar takes the next of the verses that have words there."""
    words: dict[int, dict[int | None, dict[int, list[Lyric]]]] = defaultdict(dict)  # by bar, part and verse
    for number, verse in enumerate(score.verses):
        bars = score.bars.at(np.array([lyric.onset for lyric in verse])).tolist()
        for bar, lyric in zip(bars, verse, strict=True):
            words[bar].setdefault(lyric.part, {}).setdefault(number, []).append(lyric)
    passes: Counter[int] = Counter()
    for bar, moved in zip(order.tolist(), shift.tolist(), strict=True):
        sung = [
            lyric._replace(onset=lyric.onset + moved)
            for verses in words.get(bar, {}).values()
            for lyric in list(verses.values())[passes[bar] % len(verses)]
        ]
        yield from sorted(sung, key=lambda lyric: lyric.onset)
        passes[bar] += 1
