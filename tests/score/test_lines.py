from dataclasses import replace

import numpy as np
import pytest

from melodicity.score.lines import find_chords
from tests.music import score_of

SCORE = score_of("C5+E5:1/16 D5 G4:1", "G5:1/8 G4:1")


@pytest.mark.parametrize(
    ("options", "pitches"),
    [
        ({}, [76, 74, 67, 79, 67]),
        ({"timing": "heard"}, [76, 79, 67]),
        ({"line_per": "score"}, [79, 74, 67]),
        ({"timing": np.full(6, 0.5)}, [76, 79]),
    ],
)
def test_the_options_decide_what_makes_a_line_and_a_chord(options, pitches):
    assert SCORE.notes.pitch[find_chords(SCORE, **options).top].tolist() == pitches


def test_midi_is_taken_as_heard():
    assert find_chords(replace(SCORE, engraved=False)).size.tolist() == [4, 1, 1]


def test_the_earlier_part_tops_a_unison():
    assert SCORE.notes.part[find_chords(SCORE, line_per="score").top[-1]] == 0


def test_a_chord_may_run_from_the_top_down():
    chords = find_chords(SCORE, top_first=True)
    assert SCORE.notes.pitch[chords.rows[:2]].tolist() == [76, 72]
    assert chords.top[0] == chords.rows[0]
