"""The bars of the part, in whole ticks."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melodicity.score import Bars, Score
from melodicity.score.bars import bars_from_metres

QUARTER = 2**8 * 9 * 5 * 7 * 11 * 13
"""Ticks, such that every usual tuplet is a whole number of them."""
FINEST = QUARTER // 64
"""The shortest value outside tuplets, a 256th note."""

_NEW_TEMPO = 0.08  # of the tempo; a smaller change, or one that does not last, is rubato
_TEMPO_LASTS = 4  # bars


@dataclass(frozen=True)
class Metre:
    numerator: int
    denominator: int
    beat: int

    @cached_property
    def length(self) -> int:
        return 4 * QUARTER * self.numerator // self.denominator

    @property
    def compound(self) -> bool:
        return self.beat != 4 * QUARTER // self.denominator

    @cached_property
    def levels(self) -> tuple[int, ...]:
        """The bar and its ever finer divisions."""
        levels = [self.length, self.length // 2] if self.length == 4 * self.beat else [self.length]
        levels += [self.beat, self.beat // 3] if self.compound else [self.beat]
        while levels[-1] % 2 == 0:
            levels.append(levels[-1] // 2)
        return tuple(dict.fromkeys(levels))


@dataclass(frozen=True)
class Measure:
    bar: int
    """Its row in the score's bars."""
    start: int
    end: int
    downbeat: int
    """Before `start`, for an upbeat."""
    metre: Metre

    @property
    def is_full(self) -> bool:
        return self.end - self.start == self.metre.length


def with_real_bars(score: Score) -> Score:
    """MIDI in 1/4 knows only its beats: it gets 4/4, with the downbeat where the long notes start."""
    bars, notes = score.bars, score.notes
    if score.engraved or (bars.numerator != 1).any() or (bars.denominator != 4).any():
        return score
    upbeat = int(np.bincount(np.rint(notes.onset).astype(int) % 4, notes.duration, 4).argmax())
    metres = [(0.0, upbeat, 4), (float(upbeat), 4, 4)]
    keys = list(zip(bars.onset.tolist(), bars.key.tolist(), strict=True))
    return replace(score, bars=bars_from_metres(max(len(bars), 4), metres, keys))


def measures_of(score: Score) -> tuple[list[Measure], np.ndarray]:
    """The measures, and the tick at which each of the score's bars starts and the last one ends.

    A bar whose length no note value can fill, as where MIDI changes metre off the beat, is rounded.
    """
    bars = score.bars
    exact = np.abs(bars.duration * 16 - np.rint(bars.duration * 16)) < 1e-4
    length = np.rint(np.where(exact, bars.duration, np.rint(bars.duration * 4) / 4) * 16).astype(np.int64)
    length[-1] = max(length[-1], 1)
    edges = np.append(0, np.cumsum(length * (QUARTER // 16)))
    metres = _metres(bars)
    is_upbeat = (bars.downbeat < bars.onset - 1e-6).tolist()
    # MIDI has no upbeats: it opens with one short bar in a metre of its own.
    if not score.engraved and len(bars) > 1 and metres[0].length < metres[1].length:
        metres[0], is_upbeat[0] = metres[1], True
    spans = zip(edges[:-1].tolist(), edges[1:].tolist(), metres, strict=True)
    return [
        Measure(bar, start, end, min(end - metre.length, start) if is_upbeat[bar] else start, metre)
        for bar, (start, end, metre) in enumerate(spans)
        if end > start
    ], edges


def _metres(bars: Bars) -> list[Metre]:
    signatures = list(
        zip(bars.numerator.tolist(), bars.denominator.tolist(), bars.beat.tolist(), strict=True)
    )
    metres = {
        (numerator, denominator, beat): Metre(numerator, denominator, round(beat * QUARTER))
        if denominator in (1, 2, 4, 8, 16, 32, 64)
        else Metre(max(round(16 * numerator / denominator), 1), 16, QUARTER // 4)
        for numerator, denominator, beat in set(signatures)
    }
    return [metres[signature] for signature in signatures]


def tempo_marks(score: Score, measures: list[Measure]) -> dict[int, float]:
    """Quarter notes per minute, by the index of each measure where a new tempo sets in."""
    tempo, bars = score.tempo, score.bars
    if score.engraved and tempo.qpm.tolist() == [120]:  # the default: the score gives none
        return {}
    middle = (bars.onset + bars.duration / 2)[[measure.bar for measure in measures]]
    qpm = tempo.qpm_at(middle).tolist()
    marks = {0: qpm[0] if score.engraved else float(np.median(qpm[: 2 * _TEMPO_LASTS - 1]))}
    current = marks[0]
    for index in range(1, len(qpm) - _TEMPO_LASTS + 1):
        ahead = qpm[index : index + _TEMPO_LASTS]
        if abs(qpm[index] / current - 1) > _NEW_TEMPO and max(ahead) / min(ahead) < 1 + _NEW_TEMPO:
            marks[index] = current = qpm[index]
    return marks
