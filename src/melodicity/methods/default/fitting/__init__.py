"""Training of the default model. Everything here but `examples` and `teaching` needs PyTorch."""

from collections.abc import Callable, Sequence

import numpy as np

from melodicity.errors import require
from melodicity.methods import Model, shipped_model_path
from melodicity.methods.default.fitting.examples import Example, excerpt, varied
from melodicity.methods.default.fitting.teaching import as_one_line
from melodicity.score.labelled import LabelledScore

_PIECES_PER_STEP = 3
_EXCERPT = 3000  # notes
_RATE = 5e-4


def fit(
    pieces: Sequence[LabelledScore],
    *,
    seed: int = 0,
    progress: Callable[[int, int | None], None] | None = None,
) -> Model:
    """Fine-tune the shipped model, for about twenty passes over the pieces."""
    for module in ("torch", "onnx"):
        require(module, extra="train", purpose="Training the default method")
    from melodicity.methods.default.fitting.export import to_model, to_network
    from melodicity.methods.default.fitting.loop import optimise

    examples = [as_one_line(example) for example in map(Example.of, pieces) if len(example.notes)]
    excerpts = np.array([1 + len(example.notes) // _EXCERPT for example in examples])
    steps = int(np.clip(20 * excerpts.sum() / _PIECES_PER_STEP, 80, 4000))

    def draw(random: np.random.Generator) -> list[Example]:
        drawn = random.choice(len(examples), _PIECES_PER_STEP, p=excerpts / excerpts.sum())
        first, *others = (excerpt(examples[index], random, _EXCERPT) for index in drawn)
        return [first, *(varied(example, random) for example in others)]

    shipped = Model.read(shipped_model_path("default"))
    network = to_network(shipped)
    on_step = (lambda step, _: progress(step, steps)) if progress else None
    optimise(network, draw, steps=steps, rate=_RATE, seed=seed, on_step=on_step)
    return to_model(network, shipped.settings)
