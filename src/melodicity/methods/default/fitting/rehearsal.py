"""Self-distillation: while it learns a lesson, the network must keep its old answers on other music."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from melodicity.methods.default.fitting.augmentation import augmented
from melodicity.methods.default.fitting.batches import Batch, Outputs, forward
from melodicity.methods.default.fitting.loss import melody_chances
from melodicity.methods.default.fitting.network import Network
from melodicity.methods.default.fitting.practice import practice_piece
from melodicity.methods.default.inference import INTERLUDE_COLUMN, OTHER_ROLE_COLUMNS

_BATCHES, _PIECES_PER_BATCH = 24, 5
"""Enough pieces that none is rehearsed often, and few enough to make in a second or two."""


class Rehearsal:
    def __init__(self, network: Network, random: Generator) -> None:
        self._network = network
        self._batches = [
            Batch.of(
                [augmented(practice_piece(random), random) for _ in range(_PIECES_PER_BATCH)],
                network.input_names,
            )
            for _ in range(_BATCHES)
        ]
        with torch.no_grad():
            self._old = [forward(network.train(), batch) for batch in self._batches]

    def loss(self, random: Generator) -> Tensor:
        """The cross-entropy of today's answers against the old ones, on one batch."""
        index = random.integers(_BATCHES)
        batch, old = self._batches[index], self._old[index]
        return _cross_entropy(old, forward(self._network, batch), batch.moment)


def _cross_entropy(old: Outputs, new: Outputs, moments: np.ndarray) -> Tensor:
    moment = torch.from_numpy(moments)
    (old_melody, old_none), (melody, none) = (melody_chances(one.final, moment) for one in (old, new))
    notes = -((old_melody * (melody + 1e-6).log()).sum() + (old_none * (none + 1e-6).log()).sum()) / len(none)
    roles = cross_entropy(new.final[:, OTHER_ROLE_COLUMNS], old.final[:, OTHER_ROLE_COLUMNS].softmax(1))
    interlude = binary_cross_entropy_with_logits(
        new.final[:, INTERLUDE_COLUMN], old.final[:, INTERLUDE_COLUMN].sigmoid()
    )
    return notes + roles + interlude + binary_cross_entropy_with_logits(new.main, old.main.sigmoid())
