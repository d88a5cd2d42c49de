"""The network of Soum-Fontez et al. (2021), section 3.1.

One such network is too small to keep a processor busy. So any number are trained at once, as a stack in
which each has its own weights, batches and stopping point, and none affects another.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch.nn import functional

from melodicity.methods.soum_fontez.model import Network

HIDDEN = (64, 32)
INPUT_DROPOUT = 0.5
BATCH = 32
LEARNING_RATE = 1e-3
PATIENCE = 50
"""Epochs without a lower loss on the held-out pieces."""
_LEAST_STEPS = 10  # in an epoch; with fewer, a few labelled bars would stop before anything is learnt
_NORM_EPSILON, _NORM_MOMENTUM = 1e-3, 0.01  # Keras's, which the paper used


@dataclass(frozen=True, eq=False)
class Task:
    """The rows that one network learns from, and those that tell it when to stop."""

    train: np.ndarray
    valid: np.ndarray


def train_networks(
    inputs: np.ndarray,
    targets: np.ndarray,
    tasks: Sequence[Task],
    *,
    standardize: np.ndarray,
    max_epochs: int,
    seed: int = 0,
    progress: Callable[[int, int | None], None] | None = None,
) -> list[Network]:
    """Each task's network at its best epoch, taking raw `inputs`.

    The columns in the mask `standardize` are brought to 0 ± 1 over the task's training rows. An epoch is one
    pass over the largest training set; smaller ones are topped up with rows drawn again.
    """
    random = np.random.default_rng(seed)
    centre = np.stack([inputs[task.train].mean(0) * standardize for task in tasks])
    spread = np.stack([inputs[task.train].std(0) for task in tasks])
    gain = 1 / np.where(standardize & (spread > 1e-6), spread, 1)
    stack = _Stack(len(tasks), inputs.shape[1], random)
    optimizer = torch.optim.Adam(stack.parameters(), LEARNING_RATE, fused=True)
    steps = max(-(-max(len(task.train) for task in tasks) // BATCH), _LEAST_STEPS)

    best = stack.networks(centre, gain)
    lowest, best_epoch = np.full(len(tasks), np.inf), np.zeros(len(tasks), int)
    active = np.arange(len(tasks))
    for epoch in range(max_epochs):
        running = {index: tasks[index] for index in active.tolist()}
        order = np.stack([np.resize(random.permutation(t.train), steps * BATCH) for t in running.values()])
        kept_gain = (gain / (1 - INPUT_DROPOUT)).astype(np.float32)[:, None]
        for rows in np.split(order, steps, axis=1):
            batch = (inputs[rows] - centre[:, None]) * kept_gain
            batch *= random.integers(256, size=batch.shape, dtype=np.uint8) >= 256 * INPUT_DROPOUT
            loss = _cross_entropy(stack(torch.from_numpy(batch)), targets[rows]) * len(active)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        for (index, task), network in zip(running.items(), stack.networks(centre, gain), strict=True):
            logits = torch.from_numpy(network.logits(inputs[task.valid]))
            if (held_out_loss := _cross_entropy(logits, targets[task.valid]).item()) < lowest[index]:
                best[index], lowest[index], best_epoch[index] = network, held_out_loss, epoch
        goes_on = epoch - best_epoch[active] < PATIENCE
        if progress:
            progress(epoch + 1 if goes_on.any() else max_epochs, max_epochs)
        if not goes_on.any():
            break
        if not goes_on.all():
            active, centre, gain = active[goes_on], centre[goes_on], gain[goes_on]
            optimizer = stack.keep(goes_on, optimizer)
    return best


def _cross_entropy(logits: torch.Tensor, targets: np.ndarray) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(logits, torch.from_numpy(targets).float())


class _Stack(torch.nn.Module):
    """Linear, ReLU and batch normalisation, twice, and one output, for each of `count` networks."""

    def __init__(self, count: int, features: int, random: np.random.Generator) -> None:
        super().__init__()
        shapes = list(pairwise((features, *HIDDEN, 1)))
        uniform = [random.uniform(-1, 1, (count, *shape)) * (6 / sum(shape)) ** 0.5 for shape in shapes]
        self.weights = torch.nn.ParameterList(torch.from_numpy(weight).float() for weight in uniform)
        self.biases = torch.nn.ParameterList(torch.zeros(count, 1, outputs) for _, outputs in shapes)
        self.norms = torch.nn.ModuleList(
            torch.nn.BatchNorm1d(count * width, _NORM_EPSILON, _NORM_MOMENTUM) for width in HIDDEN
        )

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        """(count, rows, features) to (count, rows) logits."""
        count, rows, _ = batch.shape
        for weight, bias, norm in zip(self.weights, self.biases, self.norms, strict=False):
            side_by_side = torch.baddbmm(bias, batch, weight).relu().transpose(0, 1).reshape(rows, -1)
            batch = norm(side_by_side).view(rows, count, -1).transpose(0, 1)
        return torch.baddbmm(self.biases[-1], batch, self.weights[-1])[..., 0]

    def keep(self, kept: np.ndarray, optimizer: torch.optim.Adam) -> torch.optim.Adam:
        """Drop the networks outside the mask, and give an optimizer that carries on with the others."""

        def cut(tensor: torch.Tensor) -> torch.Tensor:
            if not tensor.dim():  # a count of steps
                return tensor
            return tensor.detach().view(len(kept), -1)[torch.from_numpy(kept)].view(-1, *tensor.shape[1:])

        saved = optimizer.state_dict()
        for state in saved["state"].values():
            state.update({name: cut(tensor) for name, tensor in state.items()})
        for module in self.modules():
            for name, parameter in list(module.named_parameters(recurse=False)):
                setattr(module, name, torch.nn.Parameter(cut(parameter)))
            for name, buffer in list(module.named_buffers(recurse=False)):
                setattr(module, name, cut(buffer))
        optimizer = torch.optim.Adam(self.parameters())
        optimizer.load_state_dict(saved)
        return optimizer

    def networks(self, centre: np.ndarray, gain: np.ndarray) -> list[Network]:
        """The networks for use, with each normalisation folded into the layer that follows it."""
        state = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        count, scalings = len(gain), [(gain, -centre * gain)]
        for layer in range(len(HIDDEN)):
            scale = state[f"norms.{layer}.weight"] / np.sqrt(
                state[f"norms.{layer}.running_var"] + _NORM_EPSILON
            )
            shift = state[f"norms.{layer}.bias"] - state[f"norms.{layer}.running_mean"] * scale
            scalings.append((scale.reshape(count, -1), shift.reshape(count, -1)))
        weights, biases = [], []
        for layer, (scale, shift) in enumerate(scalings):
            weights.append(scale[..., None] * state[f"weights.{layer}"])
            biases.append((shift[:, None] @ state[f"weights.{layer}"] + state[f"biases.{layer}"])[:, 0])
        return [Network([w[index] for w in weights], [b[index] for b in biases]) for index in range(count)]
