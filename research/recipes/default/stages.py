"""The two stages of training. Each resumes from its checkpoint, and is skipped once it is done.

The labelled quartets come in only in the short second stage, so that a model that has never seen some of
them, which is needed to score them, does not cost a whole new run.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import torch

from melodicity.cli.common import progress_bar
from melodicity.methods import Model
from melodicity.methods.default.fitting.examples import Example
from melodicity.methods.default.fitting.export import to_model, to_network
from melodicity.methods.default.fitting.loop import optimise
from melodicity.methods.default.fitting.network import Network
from research.corpora import work_folder
from research.corpora.quartets import masq
from research.recipes.default.calibration import calibration
from research.recipes.default.material import material
from research.recipes.default.mixture import draw

SEED = 0
BASE_STEPS, BASE_RATE = 16_000, 3e-3
FINAL_STEPS, FINAL_RATE = 1500, 8e-4


def base_model() -> Model:
    path = work_folder("default") / "base.npz"
    if not path.exists():
        torch.manual_seed(SEED)
        model = _train("base", Network(), (), BASE_STEPS, BASE_RATE)
        replace(model, settings=calibration(model)).save(path)
    return Model.read(path)


def final_model(without: Collection[str] = ()) -> Model:
    """The shipped model, or the one that the same recipe gives `without` the named quartet movements."""
    name = "-".join(["final", *sorted(without)])
    path = work_folder("default") / f"{name}.npz"
    if not path.exists():
        pairs = zip(masq(), material("masq"), strict=True)
        quartets = [example for piece, example in pairs if piece.name not in without]
        base = base_model()
        model = _train(name, to_network(base), quartets, FINAL_STEPS, FINAL_RATE)
        replace(model, settings=base.settings if without else calibration(model)).save(path)
    return Model.read(path)


def _train(name: str, network: Network, quartets: Sequence[Example], steps: int, rate: float) -> Model:
    torch.set_num_threads(1)  # the tables are too small for a second thread to pay
    with progress_bar(name[:24]) as progress:
        optimise(
            network,
            partial(draw, quartets=quartets),
            steps=steps,
            rate=rate,
            seed=SEED + bool(quartets),
            checkpoint=work_folder("default") / f"{name}.pt",
            on_step=lambda step, _: progress(step, steps),
        )
    return to_model(network, {})
