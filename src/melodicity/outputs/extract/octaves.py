"""Moving a tune by octaves: into one player's register, and into a range."""

import numpy as np

from melodicity.score import Score
from melodicity.theory.phrases import phrase_numbers

_OCTAVES = np.array([0, *(sign * size for size in range(1, 15) for sign in (1, -1))])
"""Enough for any note to reach any range. The smaller move wins a tie."""
_CHANGES = np.arange(2 * _OCTAVES.min(), 2 * _OCTAVES.max() + 1)
"""Every difference between two of those."""

# Costs in `into_one_register`, against 1 for moving a passage at all.
_EASY_LEAP = 7  # semitones from one instrument's last note to the next one's first that cost nothing
_LEAP_SCALE = 3  # semitones beyond that which cost 1; the cost is their square
_OCTAVE_LEAP_COST = 20.0
_SAME_REGISTER = 4  # semitones between a passage's mean pitch and the main part's that cost nothing
_REGISTER_SCALE = 6  # as _LEAP_SCALE

# Costs in `into_range` of changing octave between two notes. Each outweighs all that come before it.
_MOVED_NOTE_COST = 1e-3
_AT_LONG_REST, _AT_REST, _AT_PHRASE_END, _WITHIN_PHRASE = 1.0, 4.0, 16.0, 128.0
_LONG_REST, _REST = 0.9, 0.45  # quarter notes


def into_one_register(score: Score, line: np.ndarray) -> np.ndarray:
    """Octaves for each note of `line`, so that it does not leap where another instrument takes over.

    The part with the most notes stays where it is. Each passage of another part, or of one of its hands,
    moves as a whole.
    """
    if not len(line):
        return np.zeros(0, np.int64)
    part, pitch = score.notes.part[line], score.notes.pitch[line]
    main = np.bincount(part).argmax()
    staff = np.where(part == main, 0, score.notes.staff[line])
    first = np.flatnonzero(np.diff(part, prepend=-1) | np.diff(staff, prepend=0))
    size = np.diff(first, append=len(line))
    distance = (np.add.reduceat(pitch, first) / size - pitch[part == main].mean())[:, None] + 12 * _OCTAVES
    costs = (_OCTAVES != 0) + (np.maximum(np.abs(distance) - _SAME_REGISTER, 0) / _REGISTER_SCALE) ** 2
    costs[part[first] == main, 1:] = np.inf

    leap = np.abs(np.diff(pitch)[first[1:] - 1, None] + 12 * _CHANGES)
    joins = (np.maximum(leap - _EASY_LEAP, 0) / _LEAP_SCALE) ** 2 + _OCTAVE_LEAP_COST * (leap >= 12)
    return np.repeat(_cheapest_octaves(costs, joins), size)


def into_range(
    score: Score, pitch: np.ndarray, line: np.ndarray, rows: np.ndarray, low: int, high: int
) -> np.ndarray:
    """Octaves that bring the notes `rows` of `pitch` between `low` and `high`.

    `line` changes octave as seldom as it can, and at rests or the ends of phrases if it can. Any other note
    moves with the line, and then as much further as it must.
    """
    notes = score.notes
    octaves = np.zeros(len(notes), np.int64)
    if len(line):
        candidates = pitch[line, None] + 12 * _OCTAVES
        costs = np.where(
            (candidates >= low) & (candidates <= high), _MOVED_NOTE_COST * np.abs(_OCTAVES), np.inf
        )
        leap = np.abs(np.diff(pitch[line])[:, None] + 12 * _CHANGES)
        # Of two equally good places, the one that leaves the smaller leap is chosen.
        joins = _break_costs(score, line)[:, None] * (1 + leap / 48) * (_CHANGES != 0)
        of_line = _cheapest_octaves(costs, joins)
        onset = notes.onset[line]
        octaves = of_line[np.searchsorted((onset[1:] + onset[:-1]) / 2, notes.onset)]
        octaves[line] = of_line
    return np.clip(octaves[rows], -((pitch[rows] - low) // 12), (high - pitch[rows]) // 12)


def _break_costs(score: Score, line: np.ndarray) -> np.ndarray:
    """What it costs to change octave between each note of the line and the next."""
    notes = score.notes
    in_line = np.isin(np.arange(len(notes)), line)
    rest = notes.onset[line[1:]] - notes.end[line[:-1]]
    starts_anew = (np.diff(phrase_numbers(score, in_line)[line]) != 0) | (np.diff(notes.part[line]) != 0)
    return np.select(
        [
            (rest >= _LONG_REST) & starts_anew,
            (rest >= _LONG_REST) | ((rest >= _REST) & starts_anew),
            starts_anew | (rest >= _REST),
        ],
        [_AT_LONG_REST, _AT_REST, _AT_PHRASE_END],
        _WITHIN_PHRASE,
    )


def _cheapest_octaves(costs: np.ndarray, joins: np.ndarray) -> np.ndarray:
    """The Viterbi path through `_OCTAVES`.

    `costs` is (steps, octaves). `joins` is (steps - 1, changes), by the entries of `_CHANGES`.
    """
    change = _OCTAVES - _OCTAVES[:, None] - _CHANGES[0]  # (from, to)
    total, came_from = costs[0], []
    for own, join in zip(costs[1:], joins, strict=True):
        ways = total[:, None] + join[change]
        came_from.append(ways.argmin(0))
        total = ways.min(0) + own
    path = [int(total.argmin())]
    for previous in reversed(came_from):
        path.append(previous[path[-1]])
    return _OCTAVES[path[::-1]]
