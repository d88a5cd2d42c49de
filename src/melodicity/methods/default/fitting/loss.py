"""The loss. Labels are sets of allowed answers, and any of those is right: a marginal likelihood."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from melodicity.methods.default.features.layout import Layout
from melodicity.methods.default.fitting.batches import Batch, forward
from melodicity.methods.default.fitting.examples import OPEN, Example
from melodicity.methods.default.fitting.network import Network
from melodicity.methods.default.inference import INTERLUDE_COLUMN, MELODY_COLUMN, OTHER_ROLE_COLUMNS
from melodicity.score import Role, labelled
from melodicity.score.labelled import role_set

_FIRST_PASS, _OTHER_ROLES, _INTERLUDE, _MAIN_PART = 0.5, 0.6, 0.5, 0.2
"""Weights of the other terms, where the melody's has 1."""
_FEWEST_MOMENTS, _FEWEST_NOTES, _FEWEST_MELODY_NOTES = 160, 400, 80
"""Each piece counts once, however long, unless it has fewer labels than this."""
_LABEL_NOISE = 1e-4
"""A floor under each likelihood, so that a wrong label cannot dominate a step."""
_OTHER_ROLE_SETS = np.array(
    [
        role_set(Role.DOUBLING),
        role_set(Role.COUNTERMELODY),
        role_set(Role.ACCOMPANIMENT, Role.BASS, Role.DRUMS, Role.EFFECT),
    ]
)


def loss(network: Network, examples: Sequence[Example]) -> Tensor:
    batch = Batch.of(examples, network.input_names)
    outputs, targets = forward(network, batch), _NoteTargets(examples, batch)
    total = targets.loss(outputs.final) + _FIRST_PASS * targets.loss(outputs.ensemble)
    first = 0
    for example, layout in zip(examples, batch.layouts, strict=True):
        total = total + _MAIN_PART * _main_loss(outputs.main[first:][: len(layout.parts)], example, layout)
        first += len(layout.parts)
    return total / len(examples)


def melody_chances(logits: Tensor, moment: Tensor) -> tuple[Tensor, Tensor]:
    """Each note's chance of being the melody, and each moment's of having none: `softmax_by_moment`."""
    odds = logits[:, MELODY_COLUMN].clamp(-30, 30).exp()
    none = 1 / torch.ones(int(moment.max()) + 1).index_add(0, moment, odds)
    return odds * none.index_select(0, moment), none


class _NoteTargets:
    def __init__(self, examples: Sequence[Example], batch: Batch) -> None:
        pairs = list(zip(examples, batch.layouts, strict=True))
        allowed = np.concatenate([example.allowed[layout.rows] for example, layout in pairs])
        interlude = np.concatenate([example.interlude[layout.rows] for example, layout in pairs])
        piece = np.repeat(np.arange(len(pairs)), [len(layout.rows) for layout in batch.layouts])
        moment = batch.moment
        piece_of_moment = np.zeros(moment.max() + 1, np.int64)
        piece_of_moment[moment] = piece

        def weights(piece: np.ndarray, labelled: np.ndarray, fewest: int) -> Tensor:
            return torch.from_numpy(
                labelled / np.maximum(np.bincount(piece, labelled), fewest)[piece]
            ).float()

        may_be_melody = allowed & labelled.MELODY != 0
        is_tune = may_be_melody & (allowed | labelled.MAIN_MELODY == labelled.MAIN_MELODY)
        has_melody = np.bincount(moment, is_tune) > 0
        other_roles = allowed[:, None] & _OTHER_ROLE_SETS != 0
        self.moment, self.piece = torch.from_numpy(moment), torch.from_numpy(piece)
        self.may_be_melody = torch.from_numpy(np.where(has_melody[moment], is_tune, may_be_melody))
        self.may_be_none = torch.from_numpy(~has_melody)
        is_labelled = has_melody | (np.bincount(moment, ~may_be_melody) > 0)
        self.moment_weight = weights(piece_of_moment, is_labelled, _FEWEST_MOMENTS)
        self.other_roles = torch.from_numpy(other_roles.T.copy())
        self.role_weight = weights(piece, other_roles.any(1) & ~other_roles.all(1), _FEWEST_NOTES)
        self.is_interlude = torch.from_numpy(interlude == 1).float()
        self.knows_interlude = torch.from_numpy((interlude != OPEN) & may_be_melody)
        self.is_melody = torch.from_numpy(allowed == labelled.MELODY).float()

    def loss(self, logits: Tensor) -> Tensor:
        melody, none = melody_chances(logits, self.moment)
        allowed_melody = melody * self.may_be_melody
        right_note = (none * self.may_be_none).index_add(0, self.moment, allowed_melody)
        other_role = (logits[:, OTHER_ROLE_COLUMNS].T.contiguous().softmax(0) * self.other_roles).sum(0)
        right_role = allowed_melody + (1 - allowed_melody) * other_role

        # Whether a note would be an interlude matters as far as it is the melody.
        weight = torch.maximum(melody.detach(), self.is_melody) * self.knows_interlude
        total = torch.zeros(int(self.piece[-1]) + 1).index_add(0, self.piece, weight)
        weight = weight / total.clamp(min=_FEWEST_MELODY_NOTES)[self.piece]
        interlude = binary_cross_entropy_with_logits(
            logits[:, INTERLUDE_COLUMN], self.is_interlude, reduction="none"
        )
        return (
            -((right_note + _LABEL_NOISE).log() * self.moment_weight).sum()
            - _OTHER_ROLES * ((right_role + _LABEL_NOISE).log() * self.role_weight).sum()
            + _INTERLUDE * (interlude * weight).sum()
        )


def _main_loss(logits: Tensor, example: Example, layout: Layout) -> Tensor:
    if example.main is not None:
        is_main = np.bincount(layout.part, example.main[layout.rows]) > 0
    else:
        allowed = example.allowed[layout.rows]
        tune = np.bincount(layout.part, (allowed == labelled.MELODY) & (example.interlude[layout.rows] != 1))
        if example.is_partly_labelled or not tune.any():
            return softplus(-logits.logsumexp(0))  # some part has a tune
        is_main = tune == tune.max()
    target = torch.from_numpy(is_main)
    each = binary_cross_entropy_with_logits(logits, target.float(), reduction="sum")
    return each + logits.logsumexp(0) - logits[target].logsumexp(0) if is_main.any() else each
