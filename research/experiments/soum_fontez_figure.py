"""Figure 3 of Soum-Fontez et al.: how features are distributed over melody and accompaniment bars."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from melodicity.methods.soum_fontez.features import FEATURES, SLOTS
from melodicity.methods.soum_fontez.fitting import Examples
from melodicity.theory.textures import KINDS

_BINS = {
    "highest_pitch": np.arange(35.5, 98, 3),
    "mean_pitch": np.arange(35.5, 98, 3),
    "num_notes": np.arange(0.5, 20),
    "num_different_intervals": np.arange(-0.5, 9),
    "mean_interval": np.arange(-0.5, 13),
    "occupation_rate": np.linspace(0, 1.001, 9),
}
_CLASSES = {"melody": (True, "#D55E00"), "accompaniment": (False, "#0072B2")}


def draw(corpora: Mapping[str, Examples], path: Path) -> None:
    figure = Figure(figsize=(13, 4.3 * len(corpora)), layout="constrained")
    for panel, (name, examples) in zip(figure.subfigures(len(corpora)), corpora.items(), strict=True):
        panel.suptitle(f"{name}: {len(examples.piece):,} part-bars", fontweight="bold")
        top, bottom = panel.subplots(2, len(_BINS))
        for label, (answer, colour) in _CLASSES.items():
            rows = examples.features[examples.is_melody == answer]
            for axes, (feature, bins) in zip(top, _BINS.items(), strict=True):
                share = np.histogram(rows[:, FEATURES.index(feature)], bins)[0] / len(rows)
                _steps(axes, feature.replace("_", " "), share, bins, label, colour)
            for axes, texture in zip(bottom, (*KINDS, "rest"), strict=True):
                share = rows[:, FEATURES.index(f"{texture}_1") :][:, :SLOTS].mean(0)
                _steps(axes, texture, share, np.arange(SLOTS + 1) + 0.5, label, colour)
                axes.set(xticks=[1, 5, 9, 13], xlabel="slot in the bar")
        top[0].set_ylabel("share of bars")
        bottom[0].set_ylabel("share of bars with it")
    figure.legend(*top[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=90)


def _steps(axes: Axes, title: str, share: np.ndarray, edges: np.ndarray, label: str, colour: str) -> None:
    axes.stairs(
        share, edges, fill=True, facecolor=(colour, 0.25), edgecolor=colour, linewidth=1.3, label=label
    )
    axes.set_title(title, fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
