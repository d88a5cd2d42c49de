from dataclasses import replace

import pytest

import melodicity
from melodicity import Role
from tests.music import score_of


def tune(score):
    return score.notes.pitch[melodicity.analyze(score, method="skyline").note_roles == Role.MELODY].tolist()


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["C4+E4+G4 D4+F4"], [67, 65]),
        (["C5:2 r", "C4:1 D4 E4 F4"], [72, 64, 65]),
        (["C4:4", "r:1 G4"], [60, 67]),
        (["C6:0 C5:1"], [72]),
        (["C5", "C5"], [72]),
        (["G5:1/16 F5 E5 D5 C5", "C3:1"], [79, 77, 76, 74, 72]),
    ],
    ids=["chords", "under a held note", "over a held note", "grace note", "unison", "sixty-fourths"],
)
def test_the_skyline(lines, expected):
    assert tune(score_of(*lines)) == expected


def test_drums_are_never_on_top():
    score = score_of("C6 C6", "C3 D3")
    assert tune(replace(score, notes=replace(score.notes, pitched=score.notes.part == 1))) == [48, 50]
