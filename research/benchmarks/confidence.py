"""Whether the default method's probabilities mean what they say."""

from itertools import pairwise

import numpy as np

from melodicity.analysis import Analysis, analyze
from melodicity.score import Score
from melodicity.score.labelled import MELODY, LabelledScore
from melodicity.theory.doubling import doubling_parts
from melodicity.theory.phrases import TopLines
from research.benchmarks.tasks import Results

_BANDS = (0, 0.5, 0.7, 0.9, 0.97, 1.001)


def _chance(analysis: Analysis) -> float:
    return float(analysis.prediction.part_probability.max(initial=0))


def without_tune(song: LabelledScore) -> Score:
    """The song without its labelled parts and those that double them."""
    score, lines = song.score, TopLines.of(song.score)
    removed = np.isin(np.arange(len(score.parts)), song.main_parts)
    for part in song.main_parts:
        removed |= doubling_parts(lines, part, len(score.parts))
    return score.select(~removed[score.notes.part])


def filtering(results: Results) -> list[dict[str, str]]:
    """Songs by the probability of their main part, and where they land once the tune is taken out."""
    chance = np.array([_chance(found) for _, found in results])
    is_right = np.array([found.main_part in song.main_parts for song, found in results])
    backings = [analyze(without_tune(song), method=found.method, blind=True) for song, found in results]
    backing = np.array(list(map(_chance, backings)))
    rows = []
    for low, high in pairwise(_BANDS):
        inside = (chance >= low) & (chance < high)
        rows.append(
            {
                "Probability": f"{low:g}–{min(high, 1):g}",
                "Songs": f"{inside.mean():.1%}",
                "Their mean probability": f"{chance[inside].mean():.1%}",
                "Right": f"{is_right[inside].mean():.1%}",
                "Songs without their tune": f"{np.mean((backing >= low) & (backing < high)):.1%}",
            }
        )
    no_tune = [np.mean([not one.has_tune for one in some]) for some in ([f for _, f in results], backings)]
    last = ("Called no tune", f"{no_tune[0]:.1%}", "", "", f"{no_tune[1]:.1%}")
    return [*rows, dict(zip(rows[0], last, strict=True))]


def note_calibration(tasks: dict[str, Results]) -> list[dict[str, str]]:
    """Notes by their probability, and the share of them that are labelled as melody."""
    edges = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.001])
    rows = []
    for name, results in tasks.items():
        known = [piece.is_known(MELODY) & (piece.score.notes.duration > 0) for piece, _ in results]
        counted = np.concatenate(known)
        chance = np.concatenate([found.prediction.probability for _, found in results])[counted]
        is_melody = np.concatenate([piece.is_in(MELODY) for piece, _ in results])[counted]
        band = np.searchsorted(edges, chance, side="right") - 1
        row = {"Notes of": name}
        for index, (low, high) in enumerate(pairwise(edges)):
            row[f"{low:g}–{min(high, 1):g}"] = f"{is_melody[band == index].mean():.0%}"
        row["Expected error"] = f"{np.abs(np.bincount(band, chance - is_melody)).sum() / len(band):.3f}"
        rows.append(row)
    return rows
