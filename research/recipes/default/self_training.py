"""Model-labelled examples: the first stage's sure answers on the unlabelled corpus.

The teacher sees each file as it is. The student sees it augmented, often without the velocities, voices
and instruments that made the answer easy.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from melodicity.methods import Method, Model, get_method
from melodicity.methods.default.fitting.examples import OPEN, Example
from melodicity.methods.default.fitting.targets import near, with_doublings
from melodicity.score import Role, Score
from melodicity.score.arrays import group_ids, moving_mean
from melodicity.score.labelled import MAIN_MELODY, MELODY, NOT_MELODY, UNKNOWN, LabelledScore
from research.corpora.unlabelled import unlabelled
from research.recipes.default import styles
from research.recipes.default.material import cached
from research.recipes.default.mixture import Source

_SURE, _UNLIKELY = 0.7, 0.15
"""The mean chance of a phrase that is labelled, and the chance under which a note beside it is no melody."""
_PHRASE = 5
"""Notes on either side."""
_FEWEST_NOTES, _MOST_NOTES = 100, 12_000
_KINDS = {
    "piano": (styles.piano_piece, 0.5),
    "classics": (styles.known_tune, 0.12),
    "hymns": (styles.known_tune, 0.06),
    "games": (styles.known_tune, 0.35),
    "mixed": (styles.known_tune, 0.12),
}
_WITHOUT_INTERLUDES = ("piano", "classics", "games")


def model_labelled_sources(teacher: Callable[[], Model]) -> list[Source]:
    def examples(kind: str) -> Iterator[Example]:
        method = get_method(model=teacher())
        for path, score in unlabelled(kind, "train"):
            if _FEWEST_NOTES < score.notes.pitched.sum() < _MOST_NOTES:
                yield _labelled(path.name, score, method, 0 if kind in _WITHOUT_INTERLUDES else OPEN)

    return [
        Source(cached(f"model-labelled-{kind}", lambda kind=kind: examples(kind)), style, per_step)
        for kind, (style, per_step) in _KINDS.items()
    ]


def _labelled(name: str, score: Score, teacher: Method, interlude: int) -> Example:
    found, notes = teacher.predict(score), score.notes
    line = np.flatnonzero((found.roles == Role.MELODY) & (notes.duration > 0))
    unison = group_ids(np.rint(notes.onset * 24), notes.pitch % 12)
    chance = np.bincount(unison, found.probability).clip(max=1)[unison]
    sure = line[moving_mean(chance[line], _PHRASE) > _SURE]
    allowed = np.full(len(notes), UNKNOWN, np.uint8)
    piece = Example(score, allowed, np.zeros(len(notes)))
    allowed[near(piece, np.arange(len(notes)), sure, 0.1) & (found.probability < _UNLIKELY)] = NOT_MELODY
    allowed[np.isin(unison, unison[sure]) & (found.probability >= _UNLIKELY)] = MAIN_MELODY
    allowed[sure] = np.where(found.probability[sure] > _SURE, MELODY, MAIN_MELODY)
    example = Example.of(LabelledScore(name, score, allowed), interlude)
    return replace(with_doublings(example), is_partly_labelled=True)
