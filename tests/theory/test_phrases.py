from dataclasses import replace

import numpy as np
import pytest

from melodicity.score import Notes, Tempo
from melodicity.score.bars import bars_from_metres
from melodicity.theory.phrases import TopLines, find_phrases, phrase_numbers, phrase_ratio
from tests.music import score_of

# As in the paper's Figure 10: one bar eight times, some with a note changed, split or left out.
RIFF = "E4:1/2 G4 A4 G4 B4 A4 G4:1 | "
FIGURE_10 = (
    RIFF * 2
    + "E4:1/2 G4 A4 G4 C5 A4 G4:1 | "
    + RIFF
    + "E4:1/2 G4:1/4 G4 A4:1/2 G4 B4 A4 G4:1 | "
    + "E4:1/2 G4 A4 G4 B4:1/2 G4:3/2 | "
    + RIFF
    + "E4:1/2 G4 A4 G4 B4 A4 E4:1"
)
# As in Figure 11: A1 A2 B1 B2. The repeats differ a little, and A and B open with the same bar.
OPENING = "D4:1/2 F4 A4 G4 F4 G4 A4:1 | "
FIGURE_11 = (
    f"{OPENING} Bb4:1/2 A4 G4 F4 E4:2 | {OPENING} Bb4:1/2 A4 G4 F4 D4:2 | "
    f"{OPENING} D5:3/4 E5:1/4 F5:1 C5:2 | {OPENING} D5:3/4 E5:1/4 F5:1 D5:2"
)


def ratio(score):
    return phrase_ratio(TopLines.of(score), len(score.parts))


def test_figure_10_has_one_unique_bar_in_eight():
    score = score_of(FIGURE_10)
    assert find_phrases(TopLines.of(score)).onset.tolist() == list(range(0, 32, 4))
    assert ratio(score) == pytest.approx([1 / 8])


def test_figure_11_has_two_unique_phrases_in_four():
    score = score_of(FIGURE_11)
    phrases = find_phrases(TopLines.of(score))
    assert phrases.onset.tolist() == [0, 8, 16, 24]
    first, second, third, fourth = phrases.group
    assert first == second != third == fourth
    assert ratio(score) == pytest.approx([1 / 2])


def test_a_figure_in_even_notes_is_cut_where_it_starts_again():
    assert ratio(score_of("C3:1/2 G3 C4 E4 G4 E4 C4 G3 " * 8)) == pytest.approx([1 / 8])


def test_a_figure_that_follows_the_chords_is_nothing_new():
    walking = "C3:1/2 E3 G3 A3 Bb3 A3 G3:1 | F3:1/2 A3 C4 D4 Eb4 D4 C4:1 | "
    assert ratio(score_of(walking * 2)) == pytest.approx([1 / 4])


def test_the_same_notes_in_another_order_are_new():
    assert ratio(score_of("C4:1/2 D4 E4 F4 G4 A4 E4:3 | A4:1/2 F4 G4 C4 E4 D4 E4:3")) == pytest.approx([1])


def test_each_part_is_analysed_on_its_own():
    assert ratio(score_of(FIGURE_11, RIFF, "r", FIGURE_10)) == pytest.approx([1 / 2, 1, 0, 1 / 8])


@pytest.mark.parametrize(("music", "expected"), [(FIGURE_10, 1 / 8), (FIGURE_11, 1 / 2)])
def test_bar_lines_tempo_and_played_timing_seldom_matter(music, expected):
    """In about one playing of forty, Figure 10 keeps one more phrase as unique."""
    score, ratios = score_of(music), []
    for seed in range(100):
        notes, random = score.notes, np.random.default_rng(seed)
        played = Notes.of(
            onset=notes.onset + random.uniform(0, 5) + random.uniform(0, 0.04, len(notes)),
            duration=notes.duration * random.uniform(0.85, 1, len(notes)),
            pitch=notes.pitch,
        )
        tempo = Tempo(np.zeros(1), random.uniform(60, 180, 1))
        ratios += [*ratio(replace(score, notes=played, bars=bars_from_metres(40, [(0, 5, 8)]), tempo=tempo))]
    assert np.isclose(ratios, expected, atol=0.02).mean() >= 0.93


def test_a_melody_has_its_phrases_numbered_whichever_part_plays_it():
    score = score_of("C4:1 D4 E4 G4:3 r:10", "r:8 F4:0 E4:1 D4 B3 C4:3", "C3:8 C3")
    numbers = phrase_numbers(score, score.notes.part < 2)
    assert [numbers[score.notes.part == part].tolist() for part in range(3)] == [[1] * 4, [2] * 5, [0, 0]]
    assert not phrase_numbers(score, score.notes.part > 2).any()


def test_a_written_run_is_no_chord():
    assert len(TopLines.of(score_of("C5:1/16 D5 E5 F5 G5 A5 B5 C6")).pitch) == 8
