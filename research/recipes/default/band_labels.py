"""Roles for a band's other parts, by rule. The corpora label only the sung part.

Where no rule is sure, a note keeps all the roles that it might have, and the network is not told.
"""

from dataclasses import replace

import numpy as np

from melodicity.methods.default.fitting.examples import Example
from melodicity.methods.default.fitting.teaching import DOUBLING, as_one_line, near, with_doublings
from melodicity.score import Role
from melodicity.score.arrays import group_ids, group_mean, group_sizes
from melodicity.score.labelled import MAIN_MELODY, MELODY, NOT_MELODY, UNKNOWN, LabelledScore, role_set
from melodicity.score.lines import top_lines

ACCOMPANIMENT = role_set(Role.ACCOMPANIMENT, Role.BASS)
COUNTERMELODY = role_set(Role.COUNTERMELODY)
_FIGURE = 5  # intervals


class _TopLines:
    """Each part's line of top notes, as columns over all notes."""

    def __init__(self, example: Example) -> None:
        self.pitch, self.rows = example.notes.pitch, top_lines(example.score)[0]
        self.is_top = self._spread(True)
        leap = np.diff(self.pitch[self.rows], prepend=0)
        around = np.array([np.roll(leap, shift) for shift in range(-2, _FIGURE - 2)])
        self.is_step = self._spread((leap != 0) & (np.abs(leap) < 3))
        self.figure = self._spread(group_ids(*around) + 1)
        self.is_shapely = self._spread(((around != 0).sum(0) > 3) & (around[2:] != around[:-2]).any(0))

    def _spread(self, values: np.ndarray | bool) -> np.ndarray:
        column = np.zeros(len(self.pitch), np.asarray(values).dtype)
        column[self.rows] = values
        return column

    def is_line(self, group: np.ndarray, *, steps: float) -> np.ndarray:
        """Whether each note's group plays one note at a time, above the bass, and moves often by step."""
        single = group_mean(group, self.is_top)
        stepwise = group_mean(group, self.is_step) > steps * single
        return ((single > 0.7) & stepwise & (group_mean(group, self.pitch) > 54))[group]

    def locally(self, marks: np.ndarray) -> np.ndarray:
        """The share of marked notes among each top note and its eight neighbours."""
        return self._spread(np.convolve(marks[self.rows], np.ones(9) / 9, "full")[4:-4])


def band_example(piece: LabelledScore) -> Example:
    example = as_one_line(Example.of(piece))
    part, rows = example.notes.part, np.arange(len(example.notes))
    tune = rows[np.isin(example.allowed, (MELODY, MAIN_MELODY))]
    singing = near(example, rows, tune, 1.5)
    unlabelled = example.allowed == UNKNOWN
    example.allowed[unlabelled & singing] = NOT_MELODY
    example = with_doublings(example)
    allowed, tops = example.allowed, _TopLines(example)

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

    resting = unlabelled & ~singing
    allowed[resting & ~is_line & (share(singing) > 0.65) & ~doubles] = ACCOMPANIMENT
    leads = _takes_over(example, tops, tune, singing) & unlabelled & tops.is_top
    for index in np.unique(part[leads]):
        own = rows[leads & (part == index)]
        alone = ~near(example, own, rows[leads & (part != index)], 0.5)
        allowed[own] = np.where(alone & (len(own) > 8), MELODY, MAIN_MELODY | COUNTERMELODY)
    return replace(example, allowed=allowed)


def _takes_over(example: Example, tops: _TopLines, tune: np.ndarray, singing: np.ndarray) -> np.ndarray:
    """Notes in the singer's rests that quote the tune, or form a line not heard under the singer."""
    part, rows = example.notes.part, np.arange(len(singing))
    in_rest = ~near(example, rows, tune, 2.5)
    passage = group_ids(part, np.where(in_rest, np.searchsorted(tune, rows), -1))
    own_figure = group_ids(part, tops.figure)
    under_singer = tops.is_top & (group_mean(own_figure, singing) > 0.3)[own_figure]
    is_solo = tops.is_line(passage, steps=0.25) & (group_mean(passage, under_singer) < 0.25)[passage]
    quotes = tops.locally(tops.is_shapely & np.isin(tops.figure, tops.figure[tune])) > 0.5
    return (in_rest & is_solo & (group_sizes(passage) > 8)) | (quotes & ~singing & (tops.pitch > 52))
