"""The two earlier ways of naming a MIDI file's melody part that both papers cite, as `Method`s."""

from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from melodicity.evaluation.baselines import OnePart
from melodicity.methods import Explanation, Prediction
from melodicity.methods.soum_fontez.statistics import part_statistics
from melodicity.score import Score
from melodicity.theory.phrases import TopLines
from research.corpora.band_table import band_table

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestClassifier

_WINDOW = 6.0  # seconds over which entropy is measured


@dataclass(eq=False)
class RizoForest:
    """Rizo et al. (2006): a random forest on 20 statistics of each whole part."""

    forest: "RandomForestClassifier"
    name: str = "forest (Rizo et al.)"

    def predict(self, score: Score) -> Prediction:
        chance = self.forest.predict_proba(part_statistics(score))[:, 1] * score.has_pitch
        best = _best_pitched(score, chance)
        chance[best] = np.nextafter(chance[best], 2)  # keeps the tie that it won
        return replace(OnePart(self.name, lambda _: best).predict(score), part_probability=chance)

    def explain(self, score: Score, prediction: Prediction, part: int) -> Explanation:
        return Explanation(f"{prediction.part_probability[part]:.0%} of the trees vote for it.")


@cache
def rizo_forest() -> RizoForest:
    """Fitted on Lakh's `train`."""
    from sklearn.ensemble import RandomForestClassifier

    table = band_table("train")
    forest = RandomForestClassifier(100, random_state=0)
    return RizoForest(forest.fit(table.statistics[table.pitched], table.is_melody[table.pitched]))


def entropies(score: Score) -> np.ndarray:
    """(windows, parts) the mean entropy in bits of a top line's pitch classes, intervals and rhythm."""
    lines, parts = TopLines.of(score), len(score.parts)
    if not len(lines.part):
        return np.zeros((1, parts))
    window = np.unique((lines.start - lines.start.min()) // _WINDOW, return_inverse=True)[1]
    cell, cells = window * parts + lines.part, (window.max() + 1) * parts
    total = np.zeros(cells)
    for event in (lines.pitch % 12, lines.step, np.rint(2 * np.log2(lines.span)).astype(int)):
        key, count = np.unique(cell * 256 + event % 256, return_counts=True)
        share = count / np.bincount(cell)[key // 256]
        total -= np.bincount(key // 256, share * np.log2(share), cells)
    return total.reshape(-1, parts) / 3


def _most_complex(score: Score) -> int:
    entropy = entropies(score).round(9)
    return _best_pitched(score, ((entropy == entropy.max(1, keepdims=True)) & (entropy > 0)).sum(0))


def _best_pitched(score: Score, merit: np.ndarray) -> int:
    """A tie goes to the higher part, so that the order of the tracks decides nothing."""
    part, pitch = score.notes.part[score.notes.pitched], score.notes.pitch[score.notes.pitched]
    count = np.bincount(part, minlength=len(merit))
    return int(
        np.lexsort((np.bincount(part, pitch, len(merit)) / np.maximum(count, 1), merit, count > 0))[-1]
    )


HIGHEST_ENTROPY = OnePart("entropy (Madsen and Widmer)", _most_complex)
"""After Madsen and Widmer (2007): the part that has the highest entropy in the most windows."""
