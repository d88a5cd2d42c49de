"""Bars that hold too much in one part while the others keep the metre, as scanned scores often do."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from melodicity.formats.notated.spans import ROUNDING
from melodicity.score import Bars, Notes

_MOST_SQUEEZED = 0.5  # of a bar: notes that run on for longer are a cadenza


class Overfull(NamedTuple):
    bar: int
    parts: frozenset[int]
    """Those that run past the barline, with notes or with rests."""
    fitting: int
    """How many voices end at the barline. Whole-bar rests do not count: they lie under cadenzas too."""


class Trimmed(NamedTuple):
    notes: Notes
    bars: Bars
    cut: list[Overfull]
    """The bars that were brought back to their metre. The others are cadenzas."""
    retime: Callable[[float], float]
    """Where a time as written falls now."""


def trim_bars(notes: Notes, bars: Bars, overfull: Sequence[Overfull]) -> Trimmed:
    """Give the bars the length of their metre, so that one slip does not delay the rest of the piece."""
    onset, end, duration = notes.onset.copy(), notes.end.copy(), bars.duration.copy()
    by_time = np.argsort(onset, kind="stable")
    edges = np.searchsorted(onset[by_time], bars.edges - 1e-6)
    voices = notes.part.astype(np.int64) << 32 | notes.voice
    cut = []
    for fault in overfull:
        start, full = bars.onset[fault.bar], 4 * bars.numerator[fault.bar] / bars.denominator[fault.bar]
        rows = by_time[edges[fault.bar] : edges[fault.bar + 1]]
        spilling = np.unique(voices[rows[end[rows] > start + full + ROUNDING]])
        if len(spilling) > fault.fitting:
            continue
        lines = [rows[voices[rows] == voice] for voice in spilling]
        fitted = [_fitted(onset[line] - start, end[line] - start, full) for line in lines]
        if all(times is not None for times in fitted):
            for line, times in zip(lines, fitted, strict=True):
                onset[line], end[line] = start + times
            duration[fault.bar] = full
            cut.append(fault)
    lost = np.append(0, np.cumsum(bars.duration - duration)[:-1])
    trimmed = replace(bars, onset=bars.onset - lost, duration=duration)

    def retime(time: float) -> float:
        bar = bars.at(np.array(time))
        return float(min(time - lost[bar], trimmed.edges[bar + 1]))

    moved = replace(
        notes,
        onset=onset - lost[bars.at(notes.onset)],
        duration=np.where((onset == notes.onset) & (end == notes.end), notes.duration, end - onset),
    )
    return Trimmed(moved, trimmed, cut, retime)


def _fitted(onset: np.ndarray, end: np.ndarray, full: float) -> np.ndarray | None:
    """The onsets and ends of one voice within a bar of length `full`, or None if it is a cadenza."""
    times, excess = np.array([onset, end]), end.max() - full
    rests = onset - np.append(0, np.maximum.accumulate(end)[:-1])
    if len(stray := np.flatnonzero(np.abs(rests - excess) < ROUNDING)):
        times[:, stray[-1] :] -= excess
        return times
    if onset.max() < full - ROUNDING:
        return np.minimum(times, full)
    return times * full / end.max() if excess <= _MOST_SQUEEZED * full else None
