"""The three stages of training. Each resumes from its checkpoint, and is skipped once it is done.

The first learns from labelled music, and then labels more. The second learns from both. The labelled quartets
come in only in the short third, so that a model that has never seen some of them, which is needed to score
them, does not cost a whole new run.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import torch

from melodicity.cli.common import progress_bar
from melodicity.methods import Model
from melodicity.methods.default.fitting.export import to_model, to_network
from melodicity.methods.default.fitting.loop import optimise
from melodicity.methods.default.fitting.loss import loss
from melodicity.methods.default.fitting.network import Network
from melodicity.methods.default.inputs import all_input_names
from research.corpora import work_folder
from research.corpora.quartets import masq
from research.recipes.default import styles
from research.recipes.default.calibration import UNCALIBRATED, calibrated
from research.recipes.default.material import material
from research.recipes.default.mixture import Source, draw, labelled_sources
from research.recipes.default.self_training import model_labelled_sources


class Schedule(NamedTuple):
    steps: int
    rate: float
    seed: int


FIRST, SECOND, THIRD = Schedule(6000, 3e-3, 0), Schedule(5000, 2e-3, 1), Schedule(400, 3e-4, 2)
_QUARTETS_PER_STEP = 1.2
_BACKINGS_PER_STEP = 0.6
"""More backing tracks at the end keep the second stage's instrumentals from making any line a tune."""


def first_model() -> Model:
    return _trained("first", None, lambda: labelled_sources(1), FIRST)


def second_model() -> Model:
    return _trained("second", first_model, _all_sources, SECOND)


def third_model(without: Collection[str] = ()) -> Model:
    def sources() -> list[Source]:
        pairs = zip(masq(), material("masq"), strict=True)
        quartets = [example for piece, example in pairs if piece.name not in without]
        return [
            *_all_sources(),
            Source(material("lakh"), styles.backing, _BACKINGS_PER_STEP),
            Source(quartets, styles.quartet, _QUARTETS_PER_STEP),
        ]

    return _trained("-".join(["third", *sorted(without)]), second_model, sources, THIRD)


def final_model(without: Collection[str] = ()) -> Model:
    """The shipped model, or the one that the same recipe gives `without` the named quartet movements."""
    path = work_folder("default") / "final.npz"
    if not path.exists():
        calibrated(third_model()).save(path)
    return replace(third_model(without), settings=Model.read(path).settings)


def _all_sources() -> list[Source]:
    return labelled_sources(2) + model_labelled_sources(first_model)


def _trained(
    name: str, start: Callable[[], Model] | None, sources: Callable[[], list[Source]], schedule: Schedule
) -> Model:
    path = work_folder("default") / f"{name}.npz"
    if not path.exists():
        torch.set_num_threads(1)  # the tables are too small for a second thread to pay
        torch.set_flush_denormal(True)
        torch.manual_seed(schedule.seed)
        network, mixture = to_network(start()) if start else Network(all_input_names()), sources()
        with progress_bar(name[:24]) as progress:
            optimise(
                network,
                lambda random: loss(network, draw(mixture, random)),
                steps=schedule.steps,
                rate=schedule.rate,
                seed=schedule.seed,
                checkpoint=path.with_suffix(".pt"),
                on_step=lambda step, _: progress(step, schedule.steps),
            )
        to_model(network, {}).save(path)
    model = Model.read(path)
    return replace(model, settings=model.settings | UNCALIBRATED)
