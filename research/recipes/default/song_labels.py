"""Labels by rule for what accompanies a singer. The corpora label only the sung part.

Where no rule is sure, a note keeps all the roles that it might have, and the network is not told.
"""

from dataclasses import replace

import numpy as np

from melodicity.methods.default.fitting.examples import OPEN, Example
from melodicity.methods.default.fitting.targets import DOUBLING, as_one_line, near, rests_of, with_doublings
from melodicity.score import Role
from melodicity.score.arrays import group_ids, group_mean, group_sizes, moving_mean
from melodicity.score.labelled import MAIN_MELODY, MELODY, NOT_MELODY, UNKNOWN, LabelledScore, role_set
from melodicity.score.lines import find_chords

ACCOMPANIMENT = role_set(Role.ACCOMPANIMENT, Role.BASS)
COUNTERMELODY = role_set(Role.COUNTERMELODY)
_FIGURE = 5
"""Intervals by which a tune is known again."""
_LOWEST_LINE = 54
"""The mean MIDI pitch under which a line is a bass line."""
_FEWEST_SOLO_NOTES = 8


class _TopNotes:
    """What each part's top line does, as columns over all notes."""

    def __init__(self, example: Example) -> None:
        self.pitch, self.rows = example.notes.pitch, find_chords(example.score).top
        self.is_top = self._spread(True)
        leap = np.diff(self.pitch[self.rows], prepend=0)
        around = np.array([np.roll(leap, shift) for shift in range(-2, _FIGURE - 2)])
        self.is_step = self._spread((leap != 0) & (np.abs(leap) < 3))
        self.is_repeat = self._spread(leap == 0)
        self.figure = self._spread(group_ids(*around) + 1)
        self.is_shapely = self._spread(((around != 0).sum(0) > 3) & (around[2:] != around[:-2]).any(0))

    def _spread(self, values: np.ndarray | bool) -> np.ndarray:
        column = np.zeros(len(self.pitch), np.asarray(values).dtype)
        column[self.rows] = values
        return column

    def is_line(self, group: np.ndarray, *, steps: float, single: float = 0.7) -> np.ndarray:
        """Whether each note's group lies above the bass, with such shares of `steps` and `single` notes."""
        tops = group_mean(group, self.is_top)
        stepwise = group_mean(group, self.is_step) > steps * tops
        height = group_mean(group, self.pitch * self.is_top)
        return ((tops > single) & stepwise & (height > _LOWEST_LINE * tops))[group]

    def locally(self, marks: np.ndarray) -> np.ndarray:
        """The share of marked notes among each top note and its eight neighbours."""
        return self._spread(moving_mean(marks[self.rows], 4))


def band_example(piece: LabelledScore) -> Example:
    example, rest = _around_singer(as_one_line(Example.of(piece)))
    part, singing = example.notes.part, rest == 0
    allowed, tops = example.allowed, _TopNotes(example)

    def share(marks: np.ndarray) -> np.ndarray:
        return group_mean(part, marks)[part]

    is_line, doubles = tops.is_line(part, steps=0.25), share(allowed == DOUBLING) > 0.15
    is_open = (allowed & ACCOMPANIMENT != 0) & singing
    allowed[is_open & ~is_line & (share(singing & (allowed != DOUBLING)) > 0.4)] &= UNKNOWN & ~COUNTERMELODY
    is_varied = share(tops.is_top / group_sizes(group_ids(part, tops.figure))) > 0.25
    start, end = example.score.seconds
    moves = tops.is_line(part, steps=0.35) & is_varied & (share(end - start) < 0.8)
    # A section that plays chords, one note to a part, is no second tune.
    chord = group_ids(np.rint(start * 10))
    moves &= share(np.bincount(chord, moves)[chord]) < 2.2
    allowed[is_open & moves & ~doubles] &= DOUBLING | COUNTERMELODY

    # In the singer's rests, a riff or the top of a chord part may lead. Strumming and pads do not.
    resting = allowed == UNKNOWN
    is_static = tops.locally(tops.is_repeat | (end - start > 1.5)) > 0.65
    allowed[resting & ~is_line & ~doubles & (share(singing) > 0.65) & (is_static | ~tops.is_top)] = (
        ACCOMPANIMENT
    )
    _mark_solos(example, _takes_over(example, tops, rest, steps=0.25, single=0.7) & resting, rest)
    return example


def lied_example(piece: LabelledScore) -> Example:
    """The right hand's top line leads in a prelude if it quotes the voice, or is a new line that sings."""
    example, rest = _around_singer(Example.of(piece))
    allowed, notes = example.allowed, example.notes
    allowed[(allowed & MELODY == 0) & (allowed & ACCOMPANIMENT != 0)] &= UNKNOWN & ~COUNTERMELODY
    # The first voice of the upper staff, as a part of its own.
    is_upper = (notes.staff == 0) & (notes.voice == 0)
    hands = example.with_notes(part=notes.part * 2 + ~is_upper)
    leads = _takes_over(hands, _TopNotes(hands), rest, steps=0.33, single=0.25)
    _mark_solos(example, leads & is_upper & (allowed == UNKNOWN), rest)
    return example


def pop_example(piece: LabelledScore) -> Example:
    """POP909's BRIDGE track is a countermelody under the singer, and the melody while the singer rests."""
    example = with_doublings(Example.of(piece))
    allowed, rows = example.allowed, np.arange(len(example.notes))
    is_sung = allowed == MELODY
    resting = rests_of(example, rows[is_sung]) > 0
    bridge = rows[resting & (allowed == COUNTERMELODY)]
    allowed[resting & ~near(example, rows, bridge, 0.3)] |= MELODY
    allowed[bridge] = NOT_MELODY
    allowed[find_chords(example.score, bridge).top] = MELODY
    return replace(example, interlude=(~is_sung).astype(np.int8))


def _around_singer(example: Example) -> tuple[Example, np.ndarray]:
    """Nothing else is melody while the singer sings, and what leads in the rests is an interlude."""
    is_sung = np.isin(example.allowed, (MELODY, MAIN_MELODY))
    rest = rests_of(example, np.flatnonzero(is_sung))
    example.allowed[(example.allowed == UNKNOWN) & (rest == 0)] = NOT_MELODY
    interlude = np.select([is_sung, rest > 0], [0, 1], OPEN).astype(np.int8)
    return with_doublings(replace(example, interlude=interlude)), rest


def _takes_over(
    example: Example, tops: _TopNotes, rest: np.ndarray, *, steps: float, single: float
) -> np.ndarray:
    """Top notes in the singer's rests that quote the tune, or form a line not heard under the singer."""
    part = example.notes.part
    passage, own_figure = group_ids(part, rest), group_ids(part, tops.figure)
    under_singer = tops.is_top & (group_mean(own_figure, rest == 0) > 0.3)[own_figure]
    is_new = (group_mean(passage, under_singer) < 0.25 * group_mean(passage, tops.is_top))[passage]
    is_solo = tops.is_line(passage, steps=steps, single=single) & is_new
    start, end = example.score.seconds
    is_solo &= (group_mean(passage, end - start) < 1)[passage]
    quotes = tops.locally(tops.is_shapely & np.isin(tops.figure, tops.figure[example.interlude == 0])) > 0.5
    return (is_solo | (quotes & (tops.pitch > _LOWEST_LINE))) & (rest > 0) & tops.is_top


def _mark_solos(example: Example, leads: np.ndarray, rest: np.ndarray) -> None:
    """Where several parts could lead at once, the loudest and highest does, or any that doubles it."""
    notes, rows = example.notes, np.flatnonzero(leads)
    if not len(rows):
        return
    passage = group_ids(notes.part[rows], rest[rows])
    prominence = group_mean(passage, notes.level[rows] + notes.pitch[rows] / 4) + 2 * np.log(
        np.bincount(passage)
    )
    taken = rows[:0]
    for index in np.argsort(-prominence):
        own = rows[passage == index]
        own = own[~near(example, own, taken, 0.5)]
        if len(own) >= _FEWEST_SOLO_NOTES:
            taken = np.union1d(taken, own)
    unison = group_ids(np.rint(example.score.seconds[0] * 12), notes.pitch % 12)
    example.allowed[leads & np.isin(unison, unison[taken])] = MAIN_MELODY
