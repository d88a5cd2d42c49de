"""The experiments of Soum-Fontez et al. (2021), on the labels that are public.

    python -m research.experiments.soum_fontez [masq] [strings] [figure] [table1]

With no argument, all of them run. Table 2 keeps checkpoints, so a stopped run carries on.
"""

import sys
from pathlib import Path

import numpy as np

from melodicity import analyze
from melodicity.cli.table import print_table
from melodicity.methods.soum_fontez.fitting import examples_of
from melodicity.score import SILENT, Role
from melodicity.score.labelled import LabelledScore
from research.corpora.orchestration import orchestration, string_quartet
from research.corpora.quartets import masq, quartet
from research.experiments.soum_fontez_table import table_2

FIGURE = Path(__file__).parents[2] / "docs" / "images" / "soum-fontez-figure-3.png"
TABLE_1 = {
    "op17n1-01": (29.1, 97.1),
    "op17n2-01": (30.9, 81.6),
    "op17n3-04": (34.1, 73.1),
    "op33n1-01": (31.2, 72.6),
    "op33n2-01": (34.9, 93.5),
    "op33n3-01": (32.2, 100.0),
    "op33n4-01": (35.7, 98.3),
    "op50n1-01": (31.4, 76.2),
    "k155-01": (37.0, 96.5),
    "k157-01": (45.6, 80.8),
    "k159-01": (53.2, 98.2),
    "k387-01": (29.5, 86.7),
}
"""The paper's percentages of bars labelled melody: of all four parts, and of the first violin."""


def strings() -> list[LabelledScore]:
    return [string_quartet(piece) for piece in orchestration()]


def print_table_2(pieces: list[LabelledScore]) -> None:
    examples = examples_of(pieces)
    difficult = ((examples.features[:, 0] == 1) != examples.is_melody).sum()
    print(f"{len(pieces)} movements, {len(examples.piece)} part-bars, {difficult} of them difficult")
    print_table(list(table_2(examples)))


def draw_figure_3() -> None:
    from research.experiments.soum_fontez_figure import draw

    draw({"MASQ": examples_of(masq()), "Orchestral strings": examples_of(strings())}, FIGURE)
    print(f"Figure 3 is in {FIGURE}")


def print_table_1() -> None:
    """The shipped network's shares of melody among sounding bars."""
    rows, shares = [], []
    for name, paper in TABLE_1.items():
        roles = analyze(quartet(name), method="soum-fontez").bar_roles
        ours = [100 * (cells[cells != SILENT] == Role.MELODY).mean() for cells in (roles, roles[:, 0])]
        shares.append((paper[1], ours[1], paper[0], ours[0]))
        headings = "Vln1, paper", "Vln1, ours", "All, paper", "All, ours"
        rows.append(
            {"Movement": name} | {h: f"{share:.1f}" for h, share in zip(headings, shares[-1], strict=True)}
        )
    print_table(rows)
    correlation = np.corrcoef(np.transpose(shares))
    print(
        f"Correlation with the paper: first violin {correlation[0, 1]:.2f}, all parts {correlation[2, 3]:.2f}"
    )


EXPERIMENTS = {
    "masq": lambda: print_table_2(masq()),
    "strings": lambda: print_table_2(strings()),
    "figure": draw_figure_3,
    "table1": print_table_1,
}

if __name__ == "__main__":
    if set(sys.argv[1:]) - set(EXPERIMENTS):
        sys.exit(__doc__)
    for experiment in sys.argv[1:] or EXPERIMENTS:
        print(f"\n# {experiment}")
        EXPERIMENTS[experiment]()
