"""The bar-by-bar melody channels of the CMU songs (Jiang and Dannenberg). File labels are in `bands`."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from melodicity.score.labelled import MELODY, NOT_MELODY, UNKNOWN, LabelledScore
from research.corpora import corpus_folder
from research.corpora.bands import bands


def cmu_bars() -> Iterator[LabelledScore]:
    """`bar_allowed` marks the parts on each bar's melody channel; a bar with none is unlabelled."""
    for piece in bands("cmu", "test"):
        path = corpus_folder("cmu") / piece.name.replace(".mid", "_melody.txt")
        if not path.exists():
            continue
        score = piece.score
        channels = np.array([part.channel for part in score.parts])
        allowed = np.full((len(score.bars), len(score.parts)), UNKNOWN, np.uint8)
        for bar, channel in re.findall(r"Measure (\d+)\s+Chan (\d+)", path.read_text(encoding="latin-1")):
            if int(bar) < len(allowed):
                allowed[int(bar)] = np.where(channels == int(channel), MELODY, NOT_MELODY)
        yield replace(piece, bar_allowed=allowed)
