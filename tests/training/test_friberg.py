import numpy as np
import pytest

import melodicity
from melodicity import InputError
from melodicity.methods.friberg.fitting import example, fit
from melodicity.score.labelled import MELODIC, MELODY, NOT_MELODY, UNKNOWN, LabelledScore
from tests.music import score_of
from tests.theory.test_phrases import FIGURE_11

SCORE = score_of(FIGURE_11, "D3+F3+A3:4 C3+E3+G3 " * 4, "D2:2 A2 " * 8)


def labelled(is_melody, role=MELODY, **rest):
    return LabelledScore("piece", SCORE, np.where(is_melody, role, UNKNOWN).astype(np.uint8), **rest)


def main_part(piece):
    return melodicity.analyze(SCORE, model=fit([piece])).main_part


@pytest.mark.parametrize("part", [0, 1])
def test_one_piece_teaches_its_own_label_at_any_level(part):
    notes = SCORE.notes
    bars = np.full((8, 3), NOT_MELODY, np.uint8)
    bars[:, part] = MELODY
    assert main_part(labelled(notes.part == part, main_parts=(part,))) == part
    assert main_part(labelled(notes.onset < 0, bar_allowed=bars)) == part
    assert main_part(labelled((notes.part == part) & (notes.onset < 8))) == part
    assert main_part(labelled(notes.part == part, MELODIC)) == part


def test_only_the_labelled_bars_are_measured():
    features, is_melody = example(labelled((SCORE.notes.part == 1) & (SCORE.notes.onset < 4)))
    assert is_melody.tolist() == [False, True, False]
    assert features["f0_mean"][1] == pytest.approx((50 + 53 + 57) / 3)


def test_a_few_labelled_notes_are_enough():
    assert example(labelled((SCORE.notes.part == 0) & (SCORE.notes.onset == 0))).is_melody.tolist() == [
        1,
        0,
        0,
    ]


def test_a_saved_model_gives_the_same_answer(tmp_path):
    steps = []
    model = fit([labelled(SCORE.notes.part == 1)] * 2, progress=lambda *step: steps.append(step))
    model.save(tmp_path / "model.npz")
    first, second = (melodicity.analyze(SCORE, model=m).to_dict() for m in (model, tmp_path / "model.npz"))
    assert first == second
    assert steps == [(1, 2), (2, 2)]


@pytest.mark.parametrize("part", [2, None])
def test_labels_with_nothing_to_compare_are_refused(part):
    with pytest.raises(InputError, match="learns by comparing parts"):
        fit([labelled(SCORE.notes.part == part)])
