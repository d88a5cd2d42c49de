"""What a training step sees: which corpora, how often, and in which styles."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.fitting.augmentation import augmented
from melodicity.methods.default.fitting.examples import Example
from research.recipes.default import styles
from research.recipes.default.material import material

_SMALL_CORPUS = 100
"""Pieces. In a smaller corpus long pieces come up more often, though not in full proportion."""


class Source(NamedTuple):
    pieces: Sequence[Example]
    style: Callable[[Example, Generator], Example]
    per_step: float
    """How many of its pieces a step has, on average."""


# Small corpora would be learnt by heart in a long run, so they get their full weight in the second stage.
_PER_STEP = [
    ("lakh", styles.band, 2.8, 2.3),
    ("lakh", styles.game, 0.5, 0.4),
    ("lakh", styles.piano_cover, 0.3, 0.2),
    ("lakh", styles.low_tune, 0.1, 0.1),
    ("lakh", styles.typed_in, 0.25, 0.2),
    ("web", styles.band, 0.35, 0.4),
    ("pop-quantised", styles.pop_piano, 1.0, 1.8),
    ("pop-quantised", styles.piano_cover, 0.15, 0.1),
    ("pop-played", styles.pop_piano, 0.5, 0.9),
    ("mozart", styles.piano_piece, 0.25, 0.4),
    ("mozart-matches", styles.piano_piece, 0.2, 0.3),
    ("lieder", styles.lied, 0.9, 0.7),
    ("lieder", styles.low_tune, 0.08, 0.08),
    ("chorales", styles.hymn, 0.15, 0.1),
    ("chorales", styles.exercise, 0, 0.15),
    ("web", styles.exercise, 0, 0.15),
    ("hauptstimme", styles.game, 0, 0.25),
    ("fugues", styles.fugue, 0.15, 0.2),
    ("hauptstimme", styles.orchestra, 0.8, 0.7),
    ("hauptstimme", styles.counterpoint, 0.2, 0.3),
    ("orchestration", styles.orchestra, 0.35, 0.6),
    ("s3", styles.orchestra, 0.08, 0.08),
    ("tunes-pop", styles.known_tune, 0.4, 0.3),
    ("tunes-other", styles.known_tune, 0.3, 0.4),
    ("tunes-piano", styles.piano_piece, 0.2, 0.25),
    ("tunes-games", styles.known_tune, 0.02, 0.02),
    ("hooktheory-pop", styles.known_tune, 0, 0.6),
    ("hooktheory-other", styles.known_tune, 0, 0.08),
    ("hooktheory-piano", styles.piano_piece, 0, 0.25),
    ("hooktheory-games", styles.known_tune, 0, 0.35),
]


def labelled_sources(stage: int) -> list[Source]:
    """Of the first or the second `stage`."""
    return [
        Source(material(name), style, counts[stage - 1])
        for name, style, *counts in _PER_STEP
        if counts[stage - 1]
    ]


def draw(sources: Sequence[Source], random: Generator) -> list[Example]:
    """The pieces of one step."""
    examples = []
    for pieces, style, per_step in sources:
        count = int(per_step + random.random())
        if count and len(pieces) < _SMALL_CORPUS:
            chance = np.sqrt([1 if piece.is_partly_labelled else len(piece.allowed) for piece in pieces])
            drawn = random.choice(len(pieces), count, p=chance / chance.sum())
        else:
            drawn = random.integers(len(pieces), size=count)
        examples += [augmented(style(pieces[index], random), random) for index in drawn]
    return [examples[index] for index in random.permutation(len(examples))]
