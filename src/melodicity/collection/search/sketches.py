"""MinHash sketches. Two sets agree in a slot of their sketches about as often as their Jaccard index."""

import numpy as np

from melodicity.collection.search.ngrams import distinct, runs
from melodicity.score import Notes

EMPTY = 2**32 - 1
"""In a slot that no member of the set fell into."""
FINGERPRINT_SLOTS = 48
_STRIKES = 5
_PATTERN_GRID = 12
"""Steps in a quarter note: enough for triplets and sixteenths, and few enough for any MIDI resolution."""
_LATEST_OFFBEAT = 0.6
"""Of an eighth note: what is struck later belongs to the next. No written rhythm falls on this edge."""


def sketch(members: np.ndarray, slots: int) -> np.ndarray:
    """Each member falls into one slot, which keeps the least hash. So one pass serves all slots."""
    mixed = members.astype(np.uint64)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # those of SplitMix64
        mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(factor)
    least = np.full(slots, EMPTY, np.uint32)
    slot = (mixed >> np.uint64(48)).astype(np.intp) % slots
    np.minimum.at(least, slot, (mixed >> np.uint64(16)).astype(np.uint32))
    return least


def used_slots(sketches: np.ndarray) -> np.ndarray:
    return sketches != np.iinfo(sketches.dtype).max


def agreement(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The estimated Jaccard index of sketches that lie along the last axis."""
    is_used = used_slots(first) | used_slots(second)
    return ((first == second) & is_used).sum(axis=-1) / np.maximum(is_used.sum(axis=-1), 1)


def fingerprints(notes: Notes) -> np.ndarray:
    """(2, slots) sketches of a whole arrangement, the same in any key, tempo, scoring or order of parts.

    The first survives a cut, and the second survives quantising. Half of each hash is enough to keep.
    """
    sets = _strike_patterns(notes), _placed_intervals(notes)
    return np.array([sketch(members, FINGERPRINT_SLOTS) for members in sets]).astype(np.uint16)


def _strike_patterns(notes: Notes) -> np.ndarray:
    """The gaps at which each pitch, or drum, is struck several times running."""
    time = np.floor((notes.onset - notes.onset[:1]) * _PATTERN_GRID + 0.501).astype(np.int64)
    key = notes.pitch.astype(np.int64) + 128 * ~notes.pitched
    strikes = distinct(key << 40 | time)
    key, time = strikes >> 40, strikes & (1 << 40) - 1
    # From the last strike of one pitch to the first of the next, the interval counts as well as the time.
    steps = np.diff(time) * 128 + np.diff(key) * (key[1:] < 128)
    return runs(steps, _STRIKES - 1, base=1_000_003)


def _placed_intervals(notes: Notes) -> np.ndarray:
    """Each eighth note from the start, with the intervals up through its pitches and on to the next one."""
    eighth = np.floor(2 * notes.onset[notes.pitched] + 1 - _LATEST_OFFBEAT).astype(np.int64)
    strikes = distinct((eighth - eighth[:1]) * 256 + notes.pitch[notes.pitched])
    return strikes[:-1] // 256 * 1_000_003 + np.diff(strikes)
