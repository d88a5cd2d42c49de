"""Fit the shipped beat network, in about six minutes on one core.

python -m research.recipes.beats [STEPS]
"""

import pickle
import sys
import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from melodicity.theory.beats.network import DILATIONS, OUTPUTS, PERIODS, WEIGHTS
from research.corpora import work_folder
from research.recipes.beats.examples import UNKNOWN, Example, examples

STEPS = 10_000
CHANNELS = 48
BATCH, EXCERPT = 16, 256  # excerpts in a step, and onsets in an excerpt
LEARNING_RATE = 4e-3
FEATURE_DROPOUT = 0.08  # of a feature through a whole excerpt, so that no one is relied on
_LOSS_WEIGHTS = {"beat": 1.0, "downbeat": 2.0, "compound": 0.15, "rubato": 0.1, "period": 0.25, "metre": 0.15}


class BeatNetwork(nn.Module):
    """What `melodicity.theory.beats.network.run_network` computes, on batches."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.input = nn.Linear(features, CHANNELS)
        self.convolve = nn.ModuleList(nn.Linear(3 * CHANNELS, CHANNELS) for _ in DILATIONS)
        self.mix = nn.ModuleList(nn.Linear(CHANNELS, CHANNELS) for _ in DILATIONS)
        self.output = nn.Linear(CHANNELS, sum(OUTPUTS.values()))

    def forward(self, features: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        """`present` is 0 where an excerpt is padded."""
        state = self.input(features) * present
        for convolve, mix, dilation in zip(self.convolve, self.mix, DILATIONS, strict=True):
            padded = functional.pad(state, (0, 0, dilation, dilation))
            three = torch.cat([padded[:, : -2 * dilation], state, padded[:, 2 * dilation :]], dim=2)
            state = (state + mix(convolve(three).relu())) * present
        return self.output(state)


def losses(outputs: torch.Tensor, targets: torch.Tensor) -> dict[str, torch.Tensor]:
    found = {}
    for name, logits, target in zip(
        OUTPUTS, outputs.split(list(OUTPUTS.values()), 2), targets.unbind(2), strict=True
    ):
        if name == "period":  # neighbouring periods share the credit
            wanted = (-((torch.arange(len(PERIODS)) - target[..., None]) ** 2)).clamp(min=-30).softmax(2)
            loss = -(wanted * logits.log_softmax(2)).sum(2)
        elif name == "metre":
            loss = -logits.log_softmax(2).gather(2, target.long().clamp(min=0)[..., None])[..., 0]
        else:
            loss = functional.binary_cross_entropy_with_logits(logits[..., 0], target, reduction="none")
        found[name] = (loss * (target != UNKNOWN)).mean()
    return found


def batch_of(pieces: list[Example], rng: np.random.Generator) -> list[torch.Tensor]:
    features = np.zeros((len(pieces), EXCERPT, pieces[0].features.shape[1]), np.float16)
    targets = np.full((len(pieces), EXCERPT, len(OUTPUTS)), UNKNOWN, np.float32)
    present = np.zeros((len(pieces), EXCERPT, 1), np.float32)
    for row, piece in enumerate(pieces):
        size = min(len(piece.targets), EXCERPT)
        # Openings and endings get more than their share, since a short piece has little else.
        start = np.clip(
            rng.integers(-size // 2, len(piece.targets) - size * 3 // 4), 0, len(piece.targets) - size
        )
        features[row, :size], targets[row, :size] = (table[start : start + size] for table in piece)
        present[row, :size] = 1
    return [torch.from_numpy(array).float() for array in (features, targets, present)]


def fit(pieces: list[Example], steps: int) -> BeatNetwork:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng, network = np.random.default_rng(0), BeatNetwork(pieces[0].features.shape[1])
    optimizer = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=steps, pct_start=0.08
    )
    share = np.sqrt([len(piece.targets) for piece in pieces])
    recent = []
    for step, chosen in enumerate(rng.choice(len(pieces), (steps, BATCH), p=share / share.sum()), 1):
        features, targets, present = batch_of([pieces[index] for index in chosen], rng)
        features = functional.dropout1d(features.mT, FEATURE_DROPOUT).mT
        with torch.autocast("cpu", torch.bfloat16):  # twice as fast where the processor has it
            outputs = network(features, present.bfloat16())
        loss = losses(outputs.float(), targets)
        optimizer.zero_grad()
        sum(_LOSS_WEIGHTS[name] * value for name, value in loss.items()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimizer.step()
        schedule.step()
        recent.append([value.item() for value in loss.values()])
        if step % (steps // 10) == 0:
            print(f"step {step}, {time.process_time():.0f} s:", np.mean(recent, axis=0).round(3), flush=True)
            recent.clear()
    return network


def main(steps: int = STEPS) -> None:
    cache = work_folder("beats") / "examples.pickle"
    if not cache.exists():
        cache.write_bytes(pickle.dumps(list(examples())))
    pieces = pickle.loads(cache.read_bytes())
    print(f"{len(pieces)} examples, {sum(len(piece.targets) for piece in pieces)} onsets", flush=True)
    weights = fit(pieces, steps).state_dict()
    np.savez(WEIGHTS, **{name: tensor.numpy().astype(np.float16) for name, tensor in weights.items()})


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
