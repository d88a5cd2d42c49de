"""The terms of the inverted index: runs of intervals, which no key, octave or tempo changes.

Each kind of n-gram survives something that the others do not, so a variant of a tune shares some with it.
An n-gram is a number whose digits are its intervals, and whose remainder by `_KINDS` is its kind.
"""

import numpy as np

from melodicity.collection.search.lines import Line

RHYTHM_CLASSES = 5
_RHYTHM_EDGES = 2.0 ** np.array([-1.3, -0.3, 0.3, 1.3], np.float32)
"""Ratios of a length to the one before. They lie between the written ones, to allow for a player's timing."""
_KINDS = 8


def ngrams(line: Line, *, thorough: bool = True) -> np.ndarray:
    """The distinct n-grams of a line. `thorough` adds the kinds that are kept only for a piece's tune."""
    intervals = intervals_of(line.pitch)
    rhythm = rhythm_of(line.tick) if line.has_rhythm else np.zeros(0, np.int16)
    kinds = {
        0: runs(intervals, 5),
        1: runs(intervals[: len(rhythm)] * RHYTHM_CLASSES + rhythm, 3, base=12 * RHYTHM_CLASSES),
    }
    if thorough:
        direction = np.sign((intervals + 6) % 12 - 6)[: len(rhythm)] + 1
        # Verses differ most in how often they repeat a note, since that follows the words.
        kinds[2] = runs(intervals[intervals > 0], 4)
        kinds[3] = _around_one_note(line.pitch)
        # Singers bend the pitches, and keep the rhythm of the words.
        kinds[4] = runs(direction * RHYTHM_CLASSES + rhythm, 4, base=3 * RHYTHM_CLASSES)
        kinds[5] = runs(rhythm.astype(np.int64), 8, base=RHYTHM_CLASSES)
    return distinct(np.concatenate([numbers * _KINDS + kind for kind, numbers in kinds.items()]))


def phrase_ngrams(line: Line) -> np.ndarray:
    """N-grams so long that two tunes seldom share them by chance. They tell duplicates."""
    intervals, rhythm = intervals_of(line.pitch), rhythm_of(line.tick)
    with_rhythm = runs(intervals[:-1] * RHYTHM_CLASSES + rhythm, 5, base=12 * RHYTHM_CLASSES)
    kinds = runs(intervals, 8), with_rhythm, runs(intervals[intervals > 0], 7)
    return np.concatenate([numbers * _KINDS + kind for kind, numbers in enumerate(kinds)])


def distinct(numbers: np.ndarray) -> np.ndarray:
    """As `np.unique`, which takes several times as long for integers."""
    numbers = np.sort(numbers)
    return np.append(numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]])


def rhythm_of(tick: np.ndarray) -> np.ndarray:
    """For each note but the last two, if the next is much shorter (0), as long (2) or much longer (4)."""
    gap = np.diff(tick).astype(np.float32)
    return (gap[1:] > _RHYTHM_EDGES[:, None] * gap[:-1]).sum(axis=0, dtype=np.int16)


def intervals_of(pitch: np.ndarray) -> np.ndarray:
    """In semitones upwards within an octave, 0 to 11."""
    return (pitch[1:] - pitch[:-1]) % 12


def runs(digits: np.ndarray, length: int, base: int = 12) -> np.ndarray:
    """Each run of `length` digits as one number."""
    count = max(len(digits) - length + 1, 0)
    numbers = digits[:count]
    for place in range(1, length):
        numbers = numbers * base + digits[place : place + count]
    return numbers


def _around_one_note(pitch: np.ndarray) -> np.ndarray:
    """The intervals of seven notes without the middle one, which may be wrong."""
    two = runs(intervals_of(pitch), 2)
    across = (pitch[4:-2] - pitch[2:-4]) % 12
    return (two[:-4] * 12 + across) * 12**2 + two[4:]
