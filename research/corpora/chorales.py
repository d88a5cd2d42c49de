"""Bach's four-part chorales, compiled by Margaret Greentree, from music21's corpus. The soprano leads."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from melodicity.formats import load
from melodicity.score.labelled import MELODY, NOT_MELODY, LabelledScore

_SPLITS = ("valid", "test", *["train"] * 6)


def chorales(split: str) -> Iterator[LabelledScore]:
    paths = sorted(Path(find_spec("music21").origin).parent.glob("corpus/bach/bwv*.mxl"))
    for index, path in enumerate(paths):
        if _SPLITS[index % len(_SPLITS)] == split:
            score = load(path)
            if score.part_names == ("Soprano", "Alto", "Tenor", "Bass"):
                allowed = np.where(score.notes.part == 0, MELODY, NOT_MELODY).astype(np.uint8)
                yield LabelledScore(path.stem, score, allowed, (0,))
