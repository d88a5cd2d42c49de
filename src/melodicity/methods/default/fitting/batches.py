"""Several examples as one set of flat tables, and the network's loss on them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from melodicity.methods.default.features.layout import Layout, lay_out
from melodicity.methods.default.fitting.examples import Example
from melodicity.methods.default.fitting.network import FOLD, Network
from melodicity.methods.default.inputs import ROLES, Inputs, ensemble_inputs, voice_inputs
from melodicity.score import Role
from melodicity.score.labelled import MELODY, role_set

_MAIN_WEIGHT, _VOICES_WEIGHT = 0.15, 1.5
_CLASSES = np.array(
    [*map(role_set, ROLES[:-1]), role_set(Role.ACCOMPANIMENT, Role.BASS, Role.DRUMS, Role.EFFECT)]
)


def loss(network: Network, examples: Sequence[Example]) -> Tensor:
    layouts = [lay_out(example.score, np.arange(len(example.notes))) for example in examples]
    tables = _joined([ensemble_inputs(layout) for layout in layouts])
    logits, state, main = network.ensemble(**tables)

    allowed = [
        e.allowed[layout.rows, None] & _CLASSES != 0 for e, layout in zip(examples, layouts, strict=True)
    ]
    # Each piece counts once, however many notes it has.
    weights = [np.full(len(a), 1 / max((~a.all(1)).sum(), 400), np.float32) for a in allowed]
    is_allowed, weight = (torch.from_numpy(np.concatenate(column)) for column in (allowed, weights))
    total = _role_loss(logits[: len(weight)], is_allowed, weight)

    first_note = first_part = 0
    looked_at: list[np.ndarray] = []
    voices: list[Inputs] = []
    melody = logits.detach().softmax(1)[:, 0].numpy()
    for example, layout in zip(examples, layouts, strict=True):
        total = total + _MAIN_WEIGHT * _main_loss(main[first_part:][: len(layout.parts)], example, layout)
        if second_look := voice_inputs(layout, melody[first_note:][: len(layout.rows)]):
            rows, inputs = second_look
            voices.append(inputs | {"twins": inputs["twins"] + sum(map(len, looked_at))})
            looked_at.append(rows + first_note)
        first_note, first_part = first_note + len(layout.rows), first_part + len(layout.parts)
    if voices:
        chosen, padded = torch.from_numpy(np.concatenate(looked_at)), _padded(looked_at, 2 * FOLD)
        extra = {name: _padded([inputs[name] for inputs in voices], 2 * FOLD) for name in voices[0]}
        refined = network.voices(tables["notes"][padded], state.float().index_select(0, padded), **extra)
        total = total + _VOICES_WEIGHT * _role_loss(
            refined[: len(chosen)], is_allowed[chosen], weight[chosen]
        )
    return total / len(examples)


def _role_loss(logits: Tensor, allowed: Tensor, weight: Tensor) -> Tensor:
    """Any of the roles that a note's labels allow is right."""
    chances = logits.T.contiguous().softmax(0)
    return -(((chances * allowed.T).sum(0) + 1e-4).log() * weight).sum()


def _main_loss(logits: Tensor, example: Example, layout: Layout) -> Tensor | float:
    if example.main is not None:
        is_main = np.bincount(layout.part, example.main[layout.rows]) > 0
    else:
        tune = np.bincount(layout.part, example.allowed[layout.rows] == MELODY)
        if not tune.any():
            return 0.0
        is_main = tune == tune.max()
    target = torch.from_numpy(is_main)
    each = binary_cross_entropy_with_logits(logits, target.float(), reduction="sum")
    return each + logits.logsumexp(0) - logits[target].logsumexp(0) if is_main.any() else each


def _joined(pieces: list[Inputs]) -> dict[str, Tensor]:
    """Lay the pieces end to end. Padding makes shapes recur, and belongs to a spare piece of its own."""
    points_into = {
        "note_cell": [len(piece["cells"]) for piece in pieces],
        "cell_part": [len(piece["parts"]) for piece in pieces],
    }
    for name in ("note_figure", "note_unison", "cell_column", "part_piece"):
        points_into[name] = [piece[name].max() + 1 for piece in pieces]
    tables = {}
    for name in pieces[0]:
        multiple = {"n": 4 * FOLD, "c": FOLD, "p": 32}[name[0]]
        first = np.cumsum([0, *points_into.get(name, [0] * len(pieces))]).tolist()
        columns = [
            piece[name] + offset if offset else piece[name]
            for piece, offset in zip(pieces, first, strict=False)
        ]
        tables[name] = _padded(columns, multiple, first[-1])
    return tables


def _padded(arrays: list[np.ndarray], multiple: int, fill: int = 0) -> Tensor:
    size = sum(map(len, arrays))
    table = np.empty((size + multiple - size % multiple, *arrays[0].shape[1:]), arrays[0].dtype)
    np.concatenate(arrays, out=table[:size])
    table[size:] = fill
    return torch.from_numpy(table)
