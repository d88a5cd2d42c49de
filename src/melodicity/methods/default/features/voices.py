"""What tells the voices inside one part apart: voice leading, and which notes come back with a passage."""

import numpy as np

from melodicity.methods.default.features.layout import Layout
from melodicity.score.arrays import log, matrix, steps

_GRID = 0.125  # quarter notes
_SHORT_LAGS = (1, 2, 3, 4, 6, 8)  # quarter notes
_REPEATS = 10
_PASSAGE = 24  # notes
_LONGEST = 1 << 14  # grid steps in which repeats are sought


def voice_features(layout: Layout, notes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the notes of one part: (notes, features), and (notes, 2) twins.

    A note's twins are the same note in the two best repeats of its passage, or the note itself.
    """
    pitch, onset = layout.notes.pitch[notes].astype(np.int64), layout.notes.onset[notes]
    start, end = layout.start[notes], layout.end[notes]
    repeats, twins = _repeats(pitch - pitch.min(), onset - onset.min(), log(end - start, 0.03))
    return matrix([*_neighbours(pitch, start, end), *repeats]), twins


def _neighbours(pitch: np.ndarray, start: np.ndarray, end: np.ndarray) -> list[np.ndarray]:
    """How soon before and after each note comes one at the same pitch, a step, a third or an octave away."""
    span = end.max() + 100
    key = pitch * span + start
    order = np.argsort(key, kind="stable")
    starts = np.concatenate([[-np.inf], key[order], [np.inf]])
    ends = np.concatenate([[-np.inf], (pitch * span + end)[order], [np.inf]])
    columns = []
    for intervals in ((0,), (1, 2), (-1, -2), (3, 4, 5), (-3, -4, -5)):
        here = key[order] + span * np.array(intervals)[:, None]
        before = np.searchsorted(starts, here - 0.04) - 1
        after = starts[np.searchsorted(starts, here + 0.04)] - here
        length = (end - start)[order]
        waits = (here - starts[before], after, np.abs(here - ends[before]), np.abs(after - length))
        columns += [1.5 - log(wait.min(0).clip(0, 8), 0.1) for wait in waits]
    for octave in (12, -12):
        here = key[order] + span * octave
        columns.append(starts[np.searchsorted(starts, here - 0.04)] < here + 0.04)
    return list(np.array(columns, np.float32)[:, np.argsort(order)])


def _repeats(pitch: np.ndarray, onset: np.ndarray, length: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    count = len(pitch)
    time = steps(onset, max(_GRID, onset.max() / _LONGEST))
    note_at = np.full((pitch.max() + 1, time.max() + 3), -1, np.int32)
    for slack in (0, 2, 1):
        note_at[pitch, time + slack] = np.arange(count)

    def partners(lags: np.ndarray) -> np.ndarray:
        there = time + 1 + np.concatenate([lags, -lags])[:, None]
        inside = (there >= 0) & (there < note_at.shape[1])
        return np.where(inside, note_at[pitch, there * inside], -1)

    near = partners((np.array(_SHORT_LAGS) / _GRID).astype(int)) >= 0
    far = partners(_long_lags(pitch, time))
    found = far >= 0
    alike = found & (np.abs(length[far] - length) < 0.06)
    total = np.pad(found.cumsum(1), ((0, 0), (_PASSAGE + 1, _PASSAGE)), mode="edge")
    likeness = (total[:, 2 * _PASSAGE + 1 :] - total[:, :count]) / (2 * _PASSAGE + 1)
    weight = likeness**4 + 1e-6
    weight /= weight.sum(0)
    best = np.argsort(-likeness * found, axis=0, kind="stable")[:2]
    twins, twin_likeness = np.take_along_axis(far, best, 0), np.take_along_axis(likeness * found, best, 0)
    kept = (weight * found).sum(0)
    columns = [
        *(near[: len(_SHORT_LAGS)] / 2 + near[len(_SHORT_LAGS) :] / 2),
        2 * kept - 1,
        2 * (weight * alike).sum(0) - 1,
        3 * (kept - (weight * likeness).sum(0)),
        2 * likeness.max(0) - 1,
        4 * found.mean(0),
        4 * alike.mean(0),
        *twin_likeness,
    ]
    return columns, np.where(twin_likeness > 0.3, twins, np.arange(count)).T


def _long_lags(pitch: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The distances at which most notes recur, as between one verse and the next."""
    size = 1 << int(2 * time.max() + 256).bit_length()
    # Folding the pitches into a few rows keeps the transform cheap and the peaks where they are.
    roll = np.zeros((17, size), np.float32)
    roll[pitch % 17, time] = 1
    spectrum = np.fft.rfft(roll - roll.mean(0))
    match = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).sum(0))[: size // 2].round(2)
    match[: int(12 / _GRID)] = 0
    peaks = np.where((match > np.roll(match, 1)) & (match >= np.roll(match, -1)), match, 0)
    return np.maximum(np.argsort(-peaks, kind="stable")[:_REPEATS], int(12 / _GRID))
