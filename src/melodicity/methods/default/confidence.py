"""The expected F1 of a melody: a logistic regression on a few signs of doubt."""

from collections.abc import Mapping

import numpy as np

from melodicity.methods.default.inference import sigmoid
from melodicity.methods.default.line import Timeline

_STRETCH = 4.0
"""Seconds: about a phrase."""
_SURE, _POSSIBLE = 0.7, 0.02
"""The mean chance of a phrase that is not in doubt, and the least chance of a note that rivals the line."""


def signs(timeline: Timeline, chance: np.ndarray, line: np.ndarray) -> dict[str, float]:
    """What the regression reads, by name, given each note's `chance` of being melody and the rows chosen.

    Shares are taken as logarithms, each with a floor under which a smaller share says no more.
    """
    count, right = max(len(line), 1), timeline.with_doublings(chance)[line]
    own_f1 = 2 * right.sum() / (count + chance.sum())
    rivals = np.count_nonzero((chance > _POSSIBLE) & ~np.isin(timeline.unison, timeline.unison[line]))
    stretch = ((timeline.start - timeline.start[0]) / _STRETCH).astype(int)
    total, notes = (np.bincount(stretch[line], weights, stretch[-1] + 1) for weights in (right, None))
    is_doubtful = (total <= _SURE * notes)[np.bincount(stretch) > 0]
    return {
        "constant": 1.0,
        "own_f1": float(np.log((own_f1 + 0.01) / (1.01 - min(own_f1, 1)))),
        "rivals": float(np.log(rivals / count + 0.01)),
        "doubtful_phrases": float(np.log(is_doubtful.mean() + 0.02)),
        "notes_a_second": float(np.log(count / (timeline.end.max() - timeline.start[0] + 1)).clip(-2, 1.5)),
    }


def expected_f1(found: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return float(sigmoid(np.array(sum(weight * found[name] for name, weight in weights.items()))))
