"""What finding bars adds to an analysis: python -m research.benchmarks.speed.bars"""

import time
from collections.abc import Iterable
from itertools import islice

import numpy as np

from melodicity.formats import load
from melodicity.score import Score
from melodicity.theory.beats import with_found_bars
from research.benchmarks.markdown import table
from research.corpora import beats, corpus_folder
from research.corpora.bands import entries


def row(title: str, scores: Iterable[Score]) -> list[str]:
    milliseconds, notes = [], []
    for score in scores:
        start = time.process_time()
        with_found_bars(score)
        milliseconds.append(1000 * (time.process_time() - start))
        notes.append(len(score.notes))
    return [title, f"{np.median(notes):,.0f}", *(f"{ms:.2f}" for ms in np.percentile(milliseconds, [50, 90]))]


def main() -> None:
    bands = (load(corpus_folder("lakh") / entry["path"]) for entry in entries("lakh", "test")[:200])
    played = (piece.score for piece in islice(beats.performances("test"), 20))
    rows = [row("Lakh songs", bands), row("Concert performances", played)]
    print(table(["Files", "Median notes", "Median ms", "90th percentile ms"], rows))


if __name__ == "__main__":
    main()
