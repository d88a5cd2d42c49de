"""What tells the voices inside one part apart: voice leading, and which notes come back with a passage."""

import numpy as np

from melodicity.methods.default.features.columns import Columns, log
from melodicity.methods.default.features.layout import Layout
from melodicity.score.arrays import steps

_NEIGHBOURS = {
    "same_pitch": (0,),
    "step_above": (1, 2),
    "step_below": (-1, -2),
    "skip_above": (3, 4, 5),
    "skip_below": (-3, -4, -5),
}
"""In semitones."""
_TOGETHER = 0.04
"""Seconds within which a note is neither before nor after another."""
_GRID = 0.125
"""Quarter notes."""
_SHORT_LAGS = (1, 2, 3, 4, 6, 8)
"""Quarter notes after which accompaniment patterns repeat."""
_SHORTEST_SECTION = 12
"""Quarter notes; what repeats sooner is a pattern, not a verse."""
_REPEATS = 10
"""How many distances between verses are tried."""
_PASSAGE = 24
"""Notes on either side that must come back too for a passage to be a repeat."""
_LEAST_LIKENESS = 0.3
"""The share of a passage's notes that a repeat of it has."""
_LONGEST = 1 << 14
"""Grid steps in which repeats are sought; a longer part gets a coarser grid."""


def voice_columns(layout: Layout, notes: np.ndarray) -> tuple[Columns, np.ndarray]:
    """For some `notes` of one part: their columns, and (notes, 2) recurrences.

    A note's recurrences are the same note in the two best repeats of its passage, or else the note itself.
    """
    pitch, onset = layout.notes.pitch[notes].astype(np.int64), layout.notes.onset[notes]
    start, end = layout.start[notes], layout.end[notes]
    repeats, recurrences = _repeats(pitch - pitch.min(), onset - onset.min(), log(end - start, 0.03))
    return _neighbours(pitch, start, end) | repeats, recurrences


def _neighbours(pitch: np.ndarray, start: np.ndarray, end: np.ndarray) -> Columns:
    """How soon before and after each note comes one at the same pitch, a step, a skip or an octave away."""
    span = end.max() + 100
    key = pitch * span + start
    order = np.argsort(key, kind="stable")
    starts = np.concatenate([[-np.inf], key[order], [np.inf]])
    ends = np.concatenate([[-np.inf], (pitch * span + end)[order], [np.inf]])
    length = (end - start)[order]
    columns: Columns = {}
    for name, intervals in _NEIGHBOURS.items():
        here = key[order] + span * np.array(intervals)[:, None]
        before = np.searchsorted(starts, here - _TOGETHER) - 1
        after = starts[np.searchsorted(starts, here + _TOGETHER)] - here
        waits = {
            "starts_before": here - starts[before],
            "starts_after": after,
            "ends_at_start": np.abs(here - ends[before]),
            "starts_at_end": np.abs(after - length),
        }
        columns |= {f"{name}_{how}": 1.5 - log(wait.min(0).clip(0, 8), 0.1) for how, wait in waits.items()}
    for name, octave in (("octave_above", 12), ("octave_below", -12)):
        here = key[order] + span * octave
        columns[name] = starts[np.searchsorted(starts, here - _TOGETHER)] < here + _TOGETHER
    back = np.argsort(order)
    return {name: column[back] for name, column in columns.items()}


def _repeats(pitch: np.ndarray, onset: np.ndarray, length: np.ndarray) -> tuple[Columns, np.ndarray]:
    """A tune comes back with its verse, while an improvised accompaniment changes."""
    count = len(pitch)
    time = steps(onset, max(_GRID, onset.max() / _LONGEST))
    note_at = np.full((pitch.max() + 1, time.max() + 3), -1, np.int32)
    for slack in (0, 2, 1):
        note_at[pitch, time + slack] = np.arange(count)

    def partners(lags: np.ndarray) -> np.ndarray:
        there = time + 1 + np.concatenate([lags, -lags])[:, None]
        inside = (there >= 0) & (there < note_at.shape[1])
        return np.where(inside, note_at[pitch, there * inside], -1)

    later, earlier = np.split(partners((np.array(_SHORT_LAGS) / _GRID).astype(int)) >= 0, 2)
    far = partners(_long_lags(pitch, time))
    found = far >= 0
    alike = found & (np.abs(length[far] - length) < 0.06)
    total = np.pad(found.cumsum(1), ((0, 0), (_PASSAGE + 1, _PASSAGE)), mode="edge")
    likeness = (total[:, 2 * _PASSAGE + 1 :] - total[:, :count]) / (2 * _PASSAGE + 1)
    weight = likeness**4 + 1e-6
    weight /= weight.sum(0)
    best = np.argsort(-likeness * found, axis=0, kind="stable")[:2]
    recurrences, best_likeness = (np.take_along_axis(table, best, 0) for table in (far, likeness * found))
    kept = (weight * found).sum(0)
    columns = {
        **{f"recurs_at_{lag}_quarters": later[i] / 2 + earlier[i] / 2 for i, lag in enumerate(_SHORT_LAGS)},
        "kept_in_repeats": 2 * kept - 1,
        "length_kept_in_repeats": 2 * (weight * alike).sum(0) - 1,
        "kept_more_than_passage": 3 * (kept - (weight * likeness).sum(0)),
        "passage_repeats": 2 * likeness.max(0) - 1,
        "recurrence_count": 4 * found.mean(0),
        "exact_recurrence_count": 4 * alike.mean(0),
        "best_repeat_likeness": best_likeness[0],
        "second_repeat_likeness": best_likeness[1],
    }
    return columns, np.where(best_likeness > _LEAST_LIKENESS, recurrences, np.arange(count)).T


def _long_lags(pitch: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The distances at which most notes recur, as between one verse and the next, by autocorrelation."""
    size, shortest = 1 << int(2 * time.max() + 256).bit_length(), int(_SHORTEST_SECTION / _GRID)
    # Folding the pitches into a few rows keeps the transform cheap and the peaks where they are.
    roll = np.zeros((17, size), np.float32)
    roll[pitch % 17, time] = 1
    spectrum = np.fft.rfft(roll - roll.mean(0))
    match = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).sum(0))[: size // 2].round(2)
    match[:shortest] = 0
    peaks = np.where((match > np.roll(match, 1)) & (match >= np.roll(match, -1)), match, 0)
    return np.maximum(np.argsort(-peaks, kind="stable")[:_REPEATS], shortest)
