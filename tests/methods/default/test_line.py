from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melodicity.methods.default.interludes import two_state_viterbi
from melodicity.methods.default.line import PART_CHANGE_COST, THRESHOLD, Timeline, best_line, decode_line
from melodicity.methods.default.main_part import agreeing_with_line
from melodicity.score.lines import chord_ids
from tests.music import score_of


def timeline_of(score, *, played=False):
    return Timeline(score.notes, chord_ids(score.notes.onset / 2), 0.5, played)


def line_of(score, chance, *, played=False):
    return decode_line(
        timeline_of(score, played=played), np.array(chance), np.zeros(len(score.parts)), has_tune=True
    ).tolist()


def test_a_slightly_likelier_note_does_not_pay_for_two_changes_of_part():
    score = score_of("C5 D5 E5", "A4 B4 C5")
    assert line_of(score, [0.9, 0.1, 0.48, 0.52, 0.9, 0.1]) == [0, 2, 4]


def test_a_tune_whose_chance_is_split_between_octaves_is_kept():
    score = score_of("C6 D6", "C5 D5", "C4 D4")
    assert line_of(score, [0.3, 0.35, 0.3] * 2) == [1, 4]


def test_legato_overlaps_are_one_line_only_in_played_music():
    score = score_of("C5 D5 E5")
    score.notes.duration[:] = 1.2
    assert line_of(score, [0.8] * 3, played=True) == [0, 1, 2]
    assert line_of(score, [0.8] * 3) == [0, 2]


def test_a_faint_line_leads_in_a_long_silence_but_not_in_a_breath():
    score, sure, faint = score_of("C5 " * 49), [0.95] * 12, [0.15]
    chance = faint * 24 + sure + faint + sure
    line = line_of(score, chance)
    assert set(range(20)) <= set(line) and 36 not in line


def test_a_stray_faint_note_is_no_line():
    assert line_of(score_of("C5 " * 30), [0.05] + [0.001] * 28 + [0.9]) == [29]


@given(st.lists(st.floats(0, 1), min_size=9, max_size=9))
def test_no_line_scores_more(chance):
    score = score_of("C5:2 C5:1 C5", "D4:1 D4:2 D4:1", "E3:1 E3 E3:2")
    notes = score.notes

    def total(line):
        if any(notes.end[a] > notes.onset[b] for a, b in pairwise(line)):
            return -np.inf
        changes = sum(notes.part[a] != notes.part[b] for a, b in pairwise(line))
        return sum(chance[row] - THRESHOLD for row in line) - PART_CHANGE_COST * changes

    best = max(total(line) for size in range(5) for line in combinations(range(9), size))
    assert total(best_line(timeline_of(score), np.arange(9), np.array(chance) - THRESHOLD)) == pytest.approx(
        best
    )


@given(st.lists(st.floats(-4, 4), min_size=7, max_size=7), st.lists(st.floats(0, 3), min_size=6, max_size=6))
def test_no_choice_of_interludes_scores_more(evidence, costs):
    def total(states):
        return np.dot(states, evidence) - np.abs(np.diff(np.array(states, int))) @ costs

    assert total(two_state_viterbi(evidence, costs)) == pytest.approx(
        max(map(total, product((0, 1), repeat=7)))
    )


@given(st.lists(st.floats(0, 1), min_size=3, max_size=3), st.lists(st.booleans(), min_size=9, max_size=9))
def test_no_part_has_both_more_of_the_tunes_notes_and_more_of_its_time_than_the_main_part(chance, tune):
    notes, tune = score_of("C5:2 C5:1 C5", "D4:1 D4:1/2 D4:1", "E3:1 E3 E3:3").notes, np.array(tune)
    main = agreeing_with_line(np.array(chance), notes, notes.part, tune).argmax()
    count, time = (np.bincount(notes.part[tune], weights, 3) for weights in (None, notes.duration[tune]))
    assert not ((count > count[main]) & (time > time[main])).any()
