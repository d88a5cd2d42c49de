from dataclasses import replace

import numpy as np
import pytest

from melodicity.theory.keys import find_key
from tests.music import score_of


@pytest.mark.parametrize(
    ("line", "signature", "engraved", "key"),
    [
        ("C4 E4 G4 F4 D4 B3 C4:2", 0, True, "C major"),
        ("A3 C4 E4 D4 B3 G#3 A3:2", 0, True, "A minor"),
        ("D4 F4 A4 B4 A4 G4 E4 C4 D4:2", 0, True, "D minor"),
        ("Gb4 Bb4 Db5 Cb5 Ab4 F4 Gb4:2", -6, True, "Gb major"),
        ("Gb4 Bb4 Db5 Cb5 Ab4 F4 Gb4:2", 6, True, "F# major"),
        ("Eb4 G4 Bb4 Ab4 F4 D4 Eb4:2", 3, False, "Eb major"),
    ],
)
def test_the_key_follows_the_notes_and_is_spelt_as_the_signature(line, signature, engraved, key):
    score = score_of(line)
    bars = replace(score.bars, key=np.full(len(score.bars), signature))
    assert find_key(replace(score, bars=bars, engraved=engraved)) == key
