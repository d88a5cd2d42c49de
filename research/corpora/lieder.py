"""Songs from the OpenScore Lieder corpus, in which the voice is the melody while it sings."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from melodicity.formats import load
from melodicity.score.labelled import MELODY, UNKNOWN, LabelledScore
from research.corpora import corpus_folder


def lieder() -> Iterator[LabelledScore]:
    """The songs for one voice. The piano has no label."""
    for path in sorted(corpus_folder("lieder").rglob("*.mxl")):
        score = load(path)
        singers = [
            part for part, count in Counter(lyric.part for lyric in score.lyrics).items() if count > 10
        ]
        if len(singers) != 1 or len(score.parts) < 2:
            continue
        allowed = np.where(score.notes.part == singers[0], MELODY, UNKNOWN).astype(np.uint8)
        yield LabelledScore(path.stem, score.blind(), allowed, (singers[0],), group=path.parent.name)
