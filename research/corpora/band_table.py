"""Every Lakh part's features and label, measured blind and cached, for methods that see whole parts."""

import inspect
from typing import NamedTuple

import numpy as np

from melodicity.methods.friberg import features as friberg
from melodicity.methods.friberg.fitting import Example
from melodicity.methods.soum_fontez import statistics
from melodicity.theory import phrases
from research.checkpoints import checkpointed
from research.corpora.bands import bands


class BandTable(NamedTuple):
    """One row per part."""

    piece: np.ndarray
    song: np.ndarray
    """Shared by the arrangements of one song."""
    pitched: np.ndarray
    is_melody: np.ndarray
    allowed: np.ndarray
    """The set of roles that the labels leave open."""
    features: np.ndarray
    """(parts, 12) Friberg and Ahlbäck's."""
    statistics: np.ndarray
    """(parts, 20) Rizo et al.'s."""

    def by_piece(self, column: np.ndarray) -> list[np.ndarray]:
        return np.split(column, np.flatnonzero(np.diff(self.piece)) + 1)

    def examples(self) -> list[Example]:
        pieces = zip(*map(self.by_piece, (self.features, self.pitched, self.is_melody)), strict=True)
        return [Example(friberg.PartFeatures(values, pitched), label) for values, pitched, label in pieces]


def band_table(split: str) -> BandTable:
    """The cache is named after the code that measures, so a change to that code renews it."""
    code = "".join(map(inspect.getsource, (friberg, phrases, statistics)))
    inputs = np.frombuffer(code.encode(), np.uint8)
    return BandTable(**checkpointed(f"band-table-{split}", lambda: _measure(split)._asdict(), inputs))


def _measure(split: str) -> BandTable:
    pieces = []
    for number, piece in enumerate(bands("lakh", split)):
        score = piece.score.blind()
        features, parts = friberg.part_features(score), len(score.parts)
        allowed = np.zeros(parts, np.uint8)
        allowed[score.notes.part] = piece.allowed
        names = np.full(parts, number), np.full(parts, piece.group)
        labels = features.pitched, np.isin(np.arange(parts), piece.main_parts), allowed
        pieces.append((*names, *labels, features.values, statistics.part_statistics(score)))
    return BandTable(*map(np.concatenate, zip(*pieces, strict=True)))
