"""Fine-tuning that learns a lesson and keeps the rest, with no corpus at hand."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from melodicity.methods import Model, shipped_model
from melodicity.methods.default.fitting.augmentation import augmented
from melodicity.methods.default.fitting.examples import OPEN, Example, excerpt
from melodicity.methods.default.fitting.export import to_model, to_network
from melodicity.methods.default.fitting.loop import optimise
from melodicity.methods.default.fitting.loss import loss
from melodicity.methods.default.fitting.network import Network
from melodicity.methods.default.fitting.rehearsal import Rehearsal
from melodicity.methods.default.fitting.targets import as_one_line, rests_of
from melodicity.score.labelled import MAIN_MELODY, MELODY, LabelledScore

_EXCERPT = 3000
"""Notes."""
_PASSES = 20
_FEWEST_STEPS, _MOST_STEPS = 80, 4000
"""Fewer do not teach a line that the model does not hear at all. More take over a quarter of an hour."""
_RATE = 1e-3
_REHEARSAL = 8.0
"""The weight of the old answers against one piece. It falls as more pieces speak for a general change."""
_SHARES = (0.6, 0.7, 0.8, 0.9, 1)
"""Of the way from the shipped weights to the tuned ones."""
_GIVEN_UP, _SAMPLE = 0.03, 8
"""The share of what was learnt that may be given up again, judged on this many pieces."""


def fine_tune(
    pieces: Sequence[LabelledScore], *, seed: int, progress: Callable[[int, int | None], None] | None
) -> Model:
    examples = [example for example in map(_example, pieces) if len(example.notes)]
    excerpts = np.array([1 + len(example.notes) // _EXCERPT for example in examples])
    per_step = min(excerpts.sum(), 2)
    steps = int(np.clip(_PASSES * excerpts.sum() / per_step, _FEWEST_STEPS, _MOST_STEPS))
    shipped = shipped_model("default")
    network = to_network(shipped)
    rehearsal = Rehearsal(network, np.random.default_rng(seed))

    def total_loss(random: np.random.Generator) -> Tensor:
        drawn = random.choice(len(examples), per_step, p=excerpts / excerpts.sum())
        lesson = [excerpt(examples[index], random, _EXCERPT) for index in drawn]
        # Augmentation would make a rule of a single piece, and so spread it to other music.
        if random.random() > 1 / len(examples):
            lesson[-1] = augmented(lesson[-1], random)
        return loss(network, lesson) + _REHEARSAL / len(examples) * rehearsal.loss(random)

    on_step = (lambda step, _: progress(step, steps)) if progress else None
    optimise(network, total_loss, steps=steps, rate=_RATE, seed=seed, on_step=on_step)
    random = np.random.default_rng(seed)
    sample = [
        excerpt(examples[index], random, _EXCERPT) for index in random.permutation(len(examples))[:_SAMPLE]
    ]
    _step_back(network, to_network(shipped), sample)
    return to_model(network, shipped.settings)


@torch.no_grad()
def _step_back(network: Network, shipped: Network, lesson: Sequence[Example]) -> None:
    """Interpolate towards the shipped weights as far as the lesson allows, which wins back other music."""
    old, new = (parameters_to_vector(one.parameters()) for one in (shipped, network))

    def loss_at(share: float) -> float:
        vector_to_parameters(old.lerp(new, share), network.parameters())
        return loss(network, lesson).item()

    before, after = loss_at(0), loss_at(1)
    for share in _SHARES:
        if loss_at(share) <= after + _GIVEN_UP * (before - after):
            break


def _example(piece: LabelledScore) -> Example:
    if piece.interlude is not None:
        return as_one_line(Example.of(piece, piece.interlude))
    # Labels that mark only a singer say nothing against what leads while the singer rests.
    example = as_one_line(Example.of(piece))
    resting = rests_of(example, np.flatnonzero(np.isin(example.allowed, (MELODY, MAIN_MELODY)))) > 0
    is_unlisted = resting & (np.bitwise_count(example.allowed) > 1)
    allowed = np.where(is_unlisted, example.allowed | MELODY, example.allowed)
    return replace(example, allowed=allowed, interlude=np.where(resting, OPEN, example.interlude))
