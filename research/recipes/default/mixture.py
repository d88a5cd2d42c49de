"""What a training step sees: which corpora, how often, and in which disguises."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.fitting.examples import Example, varied
from research.recipes.default import disguises
from research.recipes.default.material import material

# The corpus, what is done to it, and how many of its pieces a step has on average in each stage.
# Small corpora would be learnt by heart in the long first stage, so they get their full weight in the second.
_MIXTURE = [
    ("lakh", disguises.band, 3.4, 3.4),
    ("web", disguises.band, 0.45, 0.45),
    ("pop-quantised", disguises.pop, 1.2, 0.8),
    ("pop-played", disguises.pop, 0.45, 0.35),
    ("mozart", disguises.sonata, 0.22, 0.45),
    ("mozart-matches", disguises.sonata, 0.18, 0.3),
    ("lieder", disguises.song, 1.0, 1.0),
    ("chorales", disguises.hymn, 0.2, 0.2),
    ("hauptstimme", disguises.orchestra, 1.1, 1.1),
    ("orchestration", disguises.orchestra, 0.55, 1.0),
    ("s3", disguises.orchestra, 0.1, 0.1),
    ("hauptstimme", disguises.counterpoint, 0, 0.6),
    ("lakh", disguises.tune_in_bass, 0, 0.1),
    ("lieder", disguises.tune_in_bass, 0, 0.08),
    ("lakh", disguises.as_sheet, 0, 0.5),
]
_QUARTETS_PER_STEP = 0.8


def draw(random: Generator, quartets: Sequence[Example] = ()) -> list[Example]:
    """The pieces of one step. Labelled `quartets` are given in the second stage only."""
    sources = [(material(name), disguise, counts[bool(quartets)]) for name, disguise, *counts in _MIXTURE]
    sources.append((list(quartets), disguises.quartet, _QUARTETS_PER_STEP))
    examples = []
    for pieces, disguise, count in sources:
        if not pieces or not count:
            continue
        # In a small corpus, long pieces come up more often, though not in full proportion.
        chance = np.sqrt([len(piece.allowed) if len(pieces) < 100 else 1 for piece in pieces])
        for index in random.choice(len(pieces), int(count + random.random()), p=chance / chance.sum()):
            examples.append(varied(disguise(pieces[index], random), random))
    return [examples[index] for index in random.permutation(len(examples))]
