from dataclasses import replace

import numpy as np
import pytest

from melodicity.score import NO_SPELLING
from melodicity.theory.spelling import diatonic
from research.benchmarks.spelling import accuracy, sample
from tests.music import score_of


def unspelled(score, key=0):
    notes = replace(score.notes, diatonic=np.full(len(score.notes), NO_SPELLING))
    return replace(score, notes=notes, bars=replace(score.bars, key=np.full(len(score.bars), key)))


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("E4 F#4 G#4 A4 B4 C#5 D#5 E5", 0),
        ("Ab3 Bb3 C4 Db4 Eb4 F4 G4 Ab4", 0),
        ("D4 E4 F4 G4 A4 Bb4 C#5 D5 A4 F4 D4", 0),
        ("C#4 E4 G#4 C#5 B#4 C#5 D#5 E5 F#4 A4", 0),
        ("C4 E4 G4 F#4 G4 C5 Bb4 A4 F4 D4 B3 C4", 0),
        ("F#4 G#4 A#4 B4 C#5 D#5 E#5 F#5", 6),
        ("Gb4 Ab4 Bb4 Cb5 Db5 Eb5 F5 Gb5", -6),
        ("C-1 G9", 0),
    ],
)
def test_the_estimate_spells_as_a_musician_would(line, key):
    score = score_of(line)
    assert diatonic(unspelled(score, key)).tolist() == score.notes.diatonic.tolist()


def test_a_files_own_spelling_is_kept():
    assert diatonic(score_of("Dbb4 B#3")).tolist() == [29, 27]


def test_the_estimate_agrees_with_haydn_and_mozart(corpora):
    assert accuracy(sample("quartets"), key_signature=False) > 0.99
