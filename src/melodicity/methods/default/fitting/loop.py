"""The optimiser's loop: seeded, and resumable from a checkpoint."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from melodicity.files import write_atomically
from melodicity.methods.default.fitting.network import Network

_CHECKPOINT_EVERY = 200
"""Steps: a minute or two."""
_WARM_UP, _DECAY = 0.05, 2 / 3
"""Shares of the steps over which the learning rate rises at the start, and falls at the end."""
_LONGEST_WARM_UP = 100


def optimise(
    network: Network,
    loss: Callable[[Generator], Tensor],
    *,
    steps: int,
    rate: float,
    seed: int = 0,
    checkpoint: Path | None = None,
    on_step: Callable[[int, float], None] | None = None,
) -> None:
    """Minimise `loss`, which draws a batch at each call. Muon moves the matrices, and AdamW the rest."""
    named = dict(network.named_parameters())
    matrices = [p for name, p in named.items() if p.ndim == 2 and min(p.shape) > 17 and "program" not in name]
    others = [p for p in named.values() if not any(p is matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.02, fused=True),
    ]
    stateful: list[Network | torch.optim.Optimizer] = [network, *optimisers]
    done = 0
    if checkpoint and checkpoint.exists():
        done, *states = torch.load(checkpoint, weights_only=True)
        for holder, state in zip(stateful, states, strict=True):
            holder.load_state_dict(state)

    # Half precision is three times as fast where the processor has it, and far slower where not.
    halved = torch.cpu._is_avx512_bf16_supported()
    warm_up = min(_WARM_UP * steps, _LONGEST_WARM_UP)
    network.train()
    for step in range(done + 1, steps + 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            error = loss(np.random.default_rng([seed, step]))
        error.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(
                step / warm_up, 1, (1 - step / steps) / _DECAY + 0.01
            )
            optimiser.step()
            optimiser.zero_grad()
        if checkpoint and (step % _CHECKPOINT_EVERY == 0 or step == steps):
            saved = io.BytesIO()
            torch.save([step, *(holder.state_dict() for holder in stateful)], saved)
            write_atomically(checkpoint, saved.getvalue())
        if on_step:
            on_step(step, error.item())
