"""Friberg and Ahlbäck's experiments on Lakh, blind: python -m research.experiments.friberg

Prints their Tables 2 to 6, the other models and the baselines, and draws their Figures 4 to 6 and 9.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy.stats import pearsonr

import melodicity
from melodicity.cli.table import print_table
from melodicity.evaluation.baselines import HIGHEST_PART
from melodicity.evaluation.metrics import accuracy, part_counts
from melodicity.methods import get_method
from melodicity.methods.friberg.features import FEATURES, TRANSFORMED
from research.baselines import HIGHEST_ENTROPY, rizo_forest
from research.corpora.bands import bands
from research.experiments import friberg_models as models
from research.experiments.friberg_figures import draw_histograms
from research.experiments.friberg_models import Parts

SYMBOLS = [name + "_tr" * bool(transformed) for name, transformed in zip(FEATURES, TRANSFORMED, strict=True)]
FIGURE = Path(__file__).parents[2] / "docs" / "images" / "friberg-histograms.png"


def show(title: str, rows: Sequence[dict[str, str]]) -> None:
    print(f"\n{title}\n")
    print_table(rows, right=list(rows[0])[1:])


def stars(p_value: float) -> str:
    return "*" * sum(p_value < level for level in (0.05, 0.01, 0.001))


def correlation(first: np.ndarray, second: np.ndarray) -> str:
    result = pearsonr(first, second.astype(float))
    return f"{result.statistic:.2f}{stars(result.pvalue)}"


def print_correlations(train: Parts) -> None:
    columns = {"main_mel": train.is_melody} | dict(
        zip(map(str, range(1, 13)), train.transformed.T, strict=True)
    )
    rows = [
        {"Feature": f"{row + 1} {symbol}"}
        | {
            name: correlation(train.transformed[:, row], column) if index <= row else ""
            for index, (name, column) in enumerate(islice(columns.items(), 12))
        }
        for row, symbol in enumerate(SYMBOLS)
    ]
    show(f"Table 2: correlations over {len(train.piece):,} training parts", rows)
    rows = [
        {"Feature": name, "main_mel": correlation(train.raw[:, index], train.is_melody)}
        for index, name in enumerate(FEATURES)
        if TRANSFORMED[index]
    ]
    show("Table 3: correlations before the transform", rows)


def print_hit_rates(train: Parts, valid: Parts, test: Parts) -> None:
    rows = []
    for name, fit in models.MODELS.items():
        value, note = fit(train)
        rates = {
            split: f"{accuracy(parts.hits(value(parts))):.1%}"
            for split, parts in (("train", train), ("valid", valid), ("test", test))
        }
        rows.append({"Model": name, **rates, "Settings": note})
    show(f"Table 4: hit rates on {train.pieces}, {valid.pieces} and {test.pieces} files", rows)


def print_coefficients(train: Parts) -> None:
    table = np.column_stack([train.transformed, train.is_melody])
    standard = (table - table.mean(0)) / table.std(0)
    fit = sm.OLS(standard[:, -1], sm.add_constant(standard[:, :-1])).fit()
    semipartial = fit.tvalues * np.sqrt((1 - fit.rsquared) / fit.df_resid)
    rows = [
        {
            "Feature": symbol,
            "beta": f"{beta:.3f}",
            "sr": f"{abs(sr):.3f}",
            "sr²": f"{sr**2:.4f}",
            "p": f"{p:.3f}{stars(p)}",
        }
        for symbol, beta, sr, p in zip(SYMBOLS, fit.params[1:], semipartial[1:], fit.pvalues[1:], strict=True)
    ]
    show(f"Table 5: standardised coefficients and semipartial correlations; R² = {fit.rsquared:.3f}", rows)


def print_leaving_out(whole: Parts) -> None:
    def hits(columns: np.ndarray) -> int:
        rows = sm.add_constant(whole.transformed[:, columns])
        return sum(piece.hits for piece in whole.hits(sm.OLS(whole.is_melody * 1.0, rows).fit().fittedvalues))

    with_all = hits(np.arange(12))
    changes = [hits(np.arange(12) != index) - with_all for index in range(12)]
    rows = [
        {"Without": symbol, "Files": f"{change:+}", "Points": f"{100 * change / whole.pieces:+.1f}"}
        for symbol, change in zip(SYMBOLS, changes, strict=True)
    ]
    show(f"Table 6: leaving a feature out; with all, {with_all} hits in all {whole.pieces} files", rows)


def print_methods() -> None:
    """Through `analyze`, as a user would run them."""
    methods = get_method("friberg"), rizo_forest(), HIGHEST_ENTROPY, HIGHEST_PART
    counts, answers = defaultdict(list), []
    for piece in bands("lakh", "test"):
        analyses = {m.name: melodicity.analyze(piece.score, method=m, blind=True) for m in methods}
        for name, analysis in analyses.items():
            counts[name].append(part_counts(piece, analysis))
        answers.append((analyses["friberg"].prediction.part_probability.max(), counts["friberg"][-1].hits))
    rows = [{"Method": name, "test": f"{accuracy(found):.1%}"} for name, found in counts.items()]
    show("Hit rates of the shipped model and the baselines", rows)

    chance, hit = np.array(answers).T
    rows = []
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1)):
        within = (chance > low) & (chance <= high)
        means = {"Mean": f"{chance[within].mean():.0%}", "Right": f"{hit[within].mean():.0%}"}
        rows.append({"Probability": f"{low:.0%} to {high:.0%}", "Files": str(within.sum()), **means})
    show("Calibration of the main part's probability on Lakh", rows)


def main() -> None:
    train, valid, test, whole = models.lakh_parts()
    print_correlations(train)
    print_hit_rates(train, valid, test)
    print_coefficients(train)
    print_leaving_out(whole)
    print_methods()
    draw_histograms(FIGURE)


if __name__ == "__main__":
    main()
