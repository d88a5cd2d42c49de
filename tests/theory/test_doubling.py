import pytest

from melodicity.theory.doubling import doubling_parts
from melodicity.theory.phrases import TopLines
from tests.music import score_of

TUNE = "E5:1 F5 G5 A5 | G5 F5 E5 D5 | C5 E5 D5:2"


@pytest.mark.parametrize(
    ("other", "doubles"),
    [
        pytest.param(TUNE, True, id="unison"),
        pytest.param(TUNE.replace("5", "3"), True, id="two octaves below"),
        pytest.param("C5:1 D5 E5 F5 | E5 D5 C5 B4 | A4 C5 B4:2", True, id="thirds"),
        pytest.param(f"r:1/2 {TUNE}", True, id="echo"),
        pytest.param("r:4 | G4:1 F4 E4 D4 | C4 E4 D4:2 | " + "A4:1 C4 " * 8, True, id="joins, then plays on"),
        pytest.param(f"r:4 {TUNE}", False, id="canon"),
        pytest.param("C4:1 B3 A3 F3 | G3 A3 C4 G4 | E4 C4 G4:2", False, id="same rhythm"),
        pytest.param("G4+C5+E5:4 | B4+D5+G5 | E4+G4+C5", False, id="chords that hold the tune's notes"),
        pytest.param("E5:1 F5", False, id="two notes"),
        pytest.param("r:12", False, id="silent"),
    ],
)
def test_what_doubles_a_tune(other, doubles):
    assert doubling_parts(TopLines.of(score_of(TUNE, other)), 0, 2).tolist() == [False, doubles]
