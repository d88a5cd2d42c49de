"""Friberg and Ahlbäck's Figures 4 to 6 and 9, on the Lakh training split."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from melodicity.methods.friberg.features import PartFeatures
from melodicity.score import Role
from melodicity.score.palette import ROLE_COLOURS
from research.corpora.band_table import band_table


def draw_histograms(path: Path) -> None:
    table = band_table("train")
    features = PartFeatures(table.features, table.pitched)
    has_line = features["ioi_mean"] > 0
    panels = (
        ("Figure 4: mean pitch (MIDI number)", features["f0_mean"], table.pitched, np.arange(24, 101, 2)),
        ("Figure 5: articulation (1 is legato)", features["art_mean"], has_line, np.linspace(0, 1, 26)),
        ("Figure 6: mean interval (semitones)", features["df0_mean"], has_line, np.arange(0, 10.1, 0.25)),
        (
            "Figure 9: notes per second",
            1000 / np.maximum(features["ioi_mean"], 1),
            has_line,
            np.arange(0, 10.1, 0.25),
        ),
    )
    groups = {
        "main melody": (table.is_melody, Role.MELODY),
        "other parts": (~table.is_melody, Role.ACCOMPANIMENT),
    }
    figure = Figure(figsize=(9, 5.4), layout="constrained")
    for axes, (title, values, measured, edges) in zip(figure.subplots(2, 2).flat, panels, strict=True):
        for name, (members, role) in groups.items():
            chosen, is_melody = values[members & measured], role == Role.MELODY
            share = 100 * np.histogram(chosen, edges)[0] / len(chosen)
            axes.stairs(share, edges, label=name, color=ROLE_COLOURS[role], fill=is_melody, linewidth=1.5)
        axes.set(xlabel=title, ylabel="% of parts")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False)
    figure.savefig(path, dpi=90)
