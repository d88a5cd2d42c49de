"""Bach's four-part chorales, compiled by Margaret Greentree, from music21's corpus. The soprano leads.

Bach set many hymn tunes several times, so the splits and the groups are by tune.
"""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from melodicity.formats import load
from melodicity.score import Score
from melodicity.score.labelled import MELODY, NOT_MELODY, LabelledScore
from research.corpora.same_tune import Figures, figures, tune_numbers

_SPLITS = ("valid", "test", *["train"] * 6)
_FIGURE_LENGTH = 7  # intervals; shorter figures are scales, which most hymns share
_LEAST_OVERLAP = 0.2  # of the figures; any less, and half of the chorales become one tune


def chorales(split: str) -> Iterator[LabelledScore]:
    for name, score, tune in _settings():
        if _SPLITS[tune % len(_SPLITS)] == split:
            allowed = np.where(score.notes.part == 0, MELODY, NOT_MELODY).astype(np.uint8)
            yield LabelledScore(name, score, allowed, (0,), group=f"chorale tune {tune}")


@cache
def _settings() -> list[tuple[str, Score, int]]:
    """Each chorale's name, its score and the number of its tune."""
    paths = sorted(Path(find_spec("music21").origin).parent.glob("corpus/bach/bwv*.mxl"))
    scores = {path.stem: load(path) for path in paths}
    scores = {name: s for name, s in scores.items() if s.part_names == ("Soprano", "Alto", "Tenor", "Bass")}
    tunes = tune_numbers([_soprano_figures(score) for score in scores.values()], _LEAST_OVERLAP)
    return list(zip(scores, scores.values(), tunes, strict=True))


def _soprano_figures(score: Score) -> Figures:
    """Of the notes on the beat, since the passing notes differ from one setting to the next."""
    notes = score.notes
    return figures(notes.pitch[(notes.part == 0) & (notes.onset % 1 == 0)], _FIGURE_LENGTH)
