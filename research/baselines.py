"""The two earlier ways of naming a MIDI file's melody part that both papers cite, as `Method`s."""

from functools import cache

import numpy as np

from melodicity.evaluation.baselines import OnePart
from melodicity.methods.soum_fontez.statistics import part_statistics
from melodicity.score import Score
from melodicity.theory.phrases import Lines
from research.corpora.band_table import band_table

_WINDOW = 6.0  # seconds


@cache
def rizo_forest() -> OnePart:
    """Rizo et al. (2006): a random forest on 20 statistics of each whole part, fitted on Lakh's `train`."""
    from sklearn.ensemble import RandomForestClassifier

    table = band_table("train")
    forest = RandomForestClassifier(100, random_state=0)
    forest.fit(table.statistics[table.pitched], table.is_melody[table.pitched])

    def likeliest(score: Score) -> int:
        return _best_pitched(score, forest.predict_proba(part_statistics(score))[:, 1])

    return OnePart("forest (Rizo et al.)", likeliest)


def entropies(score: Score) -> np.ndarray:
    """(windows, parts) the mean entropy in bits of a top line's pitch classes, intervals and rhythm."""
    lines, parts = Lines.of(score), len(score.parts)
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
