"""Training of the default model. `fit` adapts the shipped model to a user's labels."""

from collections.abc import Callable, Sequence

from melodicity.errors import require
from melodicity.methods import Model
from melodicity.score.labelled import LabelledScore


def fit(
    pieces: Sequence[LabelledScore],
    *,
    seed: int = 0,
    progress: Callable[[int, int | None], None] | None = None,
) -> Model:
    for module in ("torch", "onnx"):
        require(module, extra="train", purpose="Training the default method")
    from melodicity.methods.default.fitting.fine_tuning import fine_tune

    return fine_tune(pieces, seed=seed, progress=progress)
