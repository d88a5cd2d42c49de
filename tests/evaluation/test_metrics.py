from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from melodicity import Role, UsageError, analyze
from melodicity.evaluation import metrics, splits
from melodicity.evaluation.comparison import without_unlabelled_interludes
from melodicity.evaluation.metrics import Counts
from melodicity.score.labelled import MELODIC, MELODY, NOT_MELODY, UNKNOWN, LabelledScore, role_set
from tests.music import score_of

DUET = score_of("C5:1 D5 E5 F5 | G5:4 | r", "C3:4 | C3:2 D3 | E3:4")
SKYLINE = analyze(DUET, method="skyline")


def labelled(upper, lower):
    allowed = np.zeros(len(DUET.notes), np.uint8)
    allowed[DUET.notes.part == 0], allowed[DUET.notes.part == 1] = upper, lower
    return LabelledScore("duet", DUET, allowed)


def test_counts_tell_the_four_outcomes_apart():
    reference, estimate = [1] * 1 + [0] * 2 + [1] * 3 + [0] * 4, [1] * 3 + [0] * 7
    counts = Counts.of(reference, estimate)
    assert counts == Counts(true_positives=1, false_positives=2, false_negatives=3, true_negatives=4)
    figures = [figure([counts]).value for figure in (metrics.accuracy, metrics.precision, metrics.recall)]
    assert figures == pytest.approx([5 / 10, 1 / 3, 1 / 4])
    assert metrics.f1([counts]).value == pytest.approx(2 / 7)


def test_a_bar_is_melody_when_half_of_its_sounding_time_is():
    piece = labelled(
        [MELODY, NOT_MELODY, NOT_MELODY, UNKNOWN, UNKNOWN], [NOT_MELODY, MELODY, UNKNOWN, MELODY]
    )
    labels = metrics.bar_labels(piece)
    assert labels.known.tolist() == [[False, True], [False, True], [False, True]]
    assert labels.positive[:, 1].tolist() == [False, True, True]
    assert metrics.bar_counts(piece, SKYLINE) == Counts(1, 0, 1, 1)
    assert np.argwhere(metrics.wrong_bars(piece, SKYLINE)).tolist() == [[1, 1]]


def test_labels_of_bars_win_over_those_of_notes_and_silent_bars_do_not_count():
    piece = replace(labelled(MELODY, MELODY), bar_allowed=np.full((3, 2), NOT_MELODY, np.uint8))
    assert metrics.bar_counts(piece, SKYLINE) == Counts(false_positives=3, true_negatives=2)


def test_a_countermelody_is_melodic_and_not_the_melody():
    piece = labelled(MELODY, role_set(Role.COUNTERMELODY))
    assert metrics.note_counts(piece, SKYLINE) == Counts(5, 1, 0, 3)
    assert metrics.note_counts(piece, SKYLINE, positive=MELODIC) == Counts(6, 0, 3, 0)


def test_only_pieces_with_a_main_part_count_at_part_level():
    piece = labelled(UNKNOWN, UNKNOWN)
    counts = [metrics.part_counts(replace(piece, main_parts=main), SKYLINE) for main in [(), (0, 1), (1,)]]
    assert (metrics.accuracy(counts).value, metrics.accuracy(counts).pieces) == (0.5, 2)


def test_the_interval_is_the_binomial_one_for_single_answers_and_wider_for_whole_pieces():
    answers = [Counts.of_answer(index < 320) for index in range(400)]
    estimate = metrics.accuracy(answers)
    assert (estimate.low, estimate.high) == pytest.approx((0.761, 0.839), abs=0.006)
    assert estimate == metrics.accuracy(answers)
    assert metrics.accuracy([Counts(80)] * 4 + [Counts(0, 80)]).low < 0.5


def test_there_is_no_interval_for_one_piece_and_no_figure_for_none():
    assert f"{metrics.accuracy([Counts(3, 1)]):.0%}" == "75%"
    assert f"{metrics.f1([Counts(true_negatives=3)]):.0%}" == f"{metrics.f1([]):.0%}" == "–"


@given(st.lists(st.sampled_from("abcdefg"), max_size=30), st.integers(2, 7), st.integers(0, 9))
def test_folds_test_each_piece_once_and_keep_groups_whole(groups, count, seed):
    groups += "abcdefg"
    for folds in (splits.grouped_folds(groups, count, seed=seed), splits.leave_one_out(groups)):
        assert sorted(piece for fold in folds for piece in fold.test) == list(range(len(groups)))
        for train, test in folds:
            assert test and len(train) + len(test) == len(groups)
            assert not {groups[piece] for piece in train} & {groups[piece] for piece in test}


def test_splits_that_cannot_be_made_are_refused():
    assert splits.fixed_split(["train", "test", ""]) == [([0, 2], [1])]
    with pytest.raises(UsageError, match="marked"):
        splits.fixed_split(["train", ""])
    with pytest.raises(UsageError, match="the labels have 2"):
        splits.grouped_folds("aab", 3)


def test_a_whole_bar_is_right_only_when_all_of_its_parts_are():
    piece = labelled(MELODY, [NOT_MELODY, MELODY, MELODY, UNKNOWN])
    assert metrics.accuracy([metrics.bar_counts(piece, SKYLINE)]).value == 3 / 4
    assert metrics.accuracy([metrics.whole_bar_counts(piece, SKYLINE)]).value == 1 / 2


def test_the_movements_of_a_work_are_resampled_together():
    answers = [Counts.of_answer(index < 20) for index in range(40)]
    works = [replace(counts, group=str(index // 20)) for index, counts in enumerate(answers)]
    assert metrics.accuracy(answers).low > 0.3
    assert metrics.accuracy(works) == metrics.Estimate(0.5, 0, 1, pieces=40)
    assert metrics.note_counts(replace(labelled(MELODY, MELODY), group="op. 1"), SKYLINE).group == "op. 1"


def test_labels_of_a_singer_say_nothing_against_an_interlude():
    found = analyze(DUET, method="skyline").with_labels(b"part,role,bars\n2,interlude,3")

    def false_positives(piece):
        return metrics.note_counts(piece, without_unlabelled_interludes(piece, found)).false_positives

    assert false_positives(labelled(MELODY, NOT_MELODY)) == 0
    assert false_positives(labelled(MELODY, role_set(Role.BASS))) == 1
    assert false_positives(replace(labelled(MELODY, NOT_MELODY), interlude=np.zeros(9, bool))) == 1
