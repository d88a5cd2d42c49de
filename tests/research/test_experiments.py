import numpy as np
import pytest

import melodicity
from melodicity.evaluation.metrics import Counts
from melodicity.methods.soum_fontez.fitting import examples_of
from research.baselines import HIGHEST_ENTROPY, entropies
from research.checkpoints import checkpointed
from research.corpora.orchestration import Layer, Movement
from research.experiments import soum_fontez_table, textures
from tests.music import score_of
from tests.theory.test_phrases import FIGURE_11
from tests.training.test_soum_fontez import quartet


@pytest.fixture(autouse=True)
def work_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MELODICITY_WORK", str(tmp_path))


def test_a_checkpoint_holds_until_its_inputs_change():
    def result(value, seen):
        return checkpointed("step", lambda: {"value": np.array(value)}, np.array(seen))["value"]

    assert [result(1, 0), result(2, 0), result(3, 1)] == [1, 1, 3]


def test_table_2_never_scores_a_piece_with_a_model_that_saw_it(monkeypatch):
    pytest.importorskip("torch")
    pytest.importorskip("sklearn")
    monkeypatch.setattr(soum_fontez_table, "FEATURE_SETS", ["Voice name"])
    # Each piece teaches the wrong voice for the other, so a model must get just two parts in four right.
    rows = soum_fontez_table.table_2(examples_of([quartet(0, tune=0), quartet(1, tune=2)]))
    assert [[cell.split(" (")[0] for cell in row.values()] for row in rows] == [
        ["Majority", "75.0", "50.0", "75.0", "50.0"],
        ["First violin", "75.0", "0.0", "75.0", "0.0"],
        ["Voice name", "50.0", "0.0", "50.0", "0.0"],
    ]


def test_textures_are_judged_by_pairs_of_parts():
    score = score_of("C5 D5 E5 F5", "C4 D4 E4 F4", "G3 G3 G3 G3", "C3:4")
    layers = [Layer(0, (0, 1), "mel", "u"), Layer(0, (2, 3), "repeat_note", "h")]
    counts = textures.compare(Movement("piece", score, layers))
    assert counts["homorhythm"] == Counts(1, 2, 1, 2)
    assert counts["parallel moves"] == Counts(1, 0, 0, 5)
    assert counts["repeated notes"] == Counts(1, 0, 1, 2)


def test_the_most_varied_part_has_the_highest_entropy():
    score = score_of("C6:1/2 G6 " * 32, FIGURE_11, "C3:4 " * 8)
    assert melodicity.analyze(score, method=HIGHEST_ENTROPY).main_part == 1
    assert entropies(score)[0, [0, 2]] == pytest.approx([2 / 3, 0])


def test_fribergs_hit_is_the_part_with_the_highest_value():
    pytest.importorskip("statsmodels")
    from research.experiments.friberg_models import Parts

    is_melody, piece, unused = np.array([0, 1, 1, 0, 0], bool), np.array([0, 0, 1, 1, 1]), np.zeros(5)
    parts = Parts(unused, unused, is_melody, piece, unused, unused)
    assert [counts.hits for counts in parts.hits(np.array([1, 2, 5, 3, 6]))] == [1, 0]
