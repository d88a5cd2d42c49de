"""How often estimated spelling agrees with the composer's: `python -m research.benchmarks.spelling`."""

import random
from dataclasses import replace

import numpy as np

from melodicity.formats import load
from melodicity.score import NO_SPELLING, Score
from melodicity.theory.spelling import diatonic
from research.corpora import corpus_folder

CORPORA = {"quartets": ("*.krn", 40), "lieder": ("*.mxl", 80), "hauptstimme": ("*.mxl", 6)}


def sample(corpus: str, *, tuning: bool = False) -> list[Score]:
    """The estimate's constants were chosen on one sample, and are measured on another."""
    pattern, size = CORPORA[corpus]
    paths = random.Random(0).sample(sorted(corpus_folder(corpus).rglob(pattern)), 2 * size)
    return [load(path) for path in (paths[:size] if tuning else paths[size:])]


def accuracy(scores: list[Score], *, key_signature: bool) -> float:
    right = []
    for score in scores:
        notes, bars = score.notes, score.bars
        unspelled = replace(
            score,
            notes=replace(notes, diatonic=np.full(len(notes), NO_SPELLING)),
            bars=replace(bars, key=bars.key * key_signature),
        )
        right.append((diatonic(unspelled) == notes.diatonic)[notes.pitched])
    return float(np.concatenate(right).mean())


if __name__ == "__main__":
    print(f"{'corpus':12} {'notes':>8} {'with key':>9} {'without':>8}")
    for corpus in CORPORA:
        scores = sample(corpus)
        given, hidden = (accuracy(scores, key_signature=shown) for shown in (True, False))
        print(f"{corpus:12} {sum(len(score.notes) for score in scores):8,} {given:9.1%} {hidden:8.1%}")
