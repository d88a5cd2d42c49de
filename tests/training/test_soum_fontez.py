import numpy as np
import pytest

import melodicity
from melodicity import InputError
from melodicity.methods.soum_fontez.features import FEATURES
from melodicity.methods.soum_fontez.fitting import Examples, examples_of, fit, fit_forest, fit_networks
from melodicity.score.labelled import MELODIC, MELODY, NOT_MELODY, UNKNOWN, LabelledScore
from tests.music import score_of


def quartet(seed, tune=2):
    """Twelve random bars for four parts, of which the labels call one the melody."""
    random = np.random.default_rng(seed)
    lines = [
        " ".join(f"{letter}{octave}" for letter in random.choice(list("CDEFGAB"), 48))
        for octave in (5, 4, 3, 2)
    ]
    score = score_of(*lines)
    return LabelledScore(
        str(seed), score, np.where(score.notes.part == tune, MELODY, NOT_MELODY).astype("u1")
    )


def test_examples_are_the_labelled_bars_that_sound_and_any_melodic_role_is_a_yes():
    score = score_of("C5:4 r D5", "E4:4 F4 G4", "C3:4 D3 E3")
    allowed = np.array([MELODIC, NOT_MELODY, UNKNOWN], np.uint8)[score.notes.part]
    examples = examples_of([LabelledScore("piece", score, allowed)])
    pitch = examples.features[:, FEATURES.index("mean_pitch")]
    assert dict(zip(pitch, examples.is_melody, strict=True)) == {72: 1, 74: 1, 64: 0, 65: 0, 67: 0}


@pytest.mark.parametrize("pieces", [1, 4])
def test_the_network_learns_that_the_viola_has_the_tune(pieces, tmp_path):
    pytest.importorskip("torch")
    steps = []
    model = fit([quartet(seed) for seed in range(pieces)], progress=lambda *step: steps.append(step))
    model.save(tmp_path / "viola.npz")
    analysis = melodicity.analyze(quartet(99).score, model=tmp_path / "viola.npz")
    assert (analysis.method.name, analysis.main_part) == ("soum-fontez", 2)
    assert (analysis.bar_roles[:, 2] == melodicity.Role.MELODY).mean() > 0.9
    assert [model.arrays[f"weight{layer}"].shape for layer in range(3)] == [(137, 64), (64, 32), (32, 1)]
    assert steps[-1][0] == steps[-1][1]


def test_networks_trained_side_by_side_each_learn_only_their_own_rows():
    pytest.importorskip("torch")
    examples = examples_of([quartet(seed, tune=seed // 4) for seed in range(8)])
    halves = [np.flatnonzero(examples.piece // 4 == half) for half in (0, 1)]
    networks = fit_networks(examples, halves, max_epochs=60)
    for tune, network in enumerate(networks):
        assert network.logits(examples.features[:48]).reshape(12, 4).mean(0).argmax() == tune


def test_training_stops_when_the_held_out_pieces_stop_gaining():
    pytest.importorskip("torch")
    random, steps = np.random.default_rng(0), []
    noise = Examples(
        random.random((100, 137), "f4"), random.random(100) < 0.5, np.arange(100) // 20, [*"abcde"]
    )
    fit_networks(
        noise, [np.arange(100), np.arange(60)], max_epochs=10_000, progress=lambda *step: steps.append(step)
    )
    assert 50 < len(steps) < 500


def test_the_forest_has_200_trees_and_weighs_the_rare_class_up():
    pytest.importorskip("sklearn")
    forest = fit_forest(np.zeros((100, 1)), np.arange(100) < 10)
    assert len(forest.estimators_) == 200
    assert forest.predict_proba([[0]])[0, 1] == pytest.approx(0.5, abs=0.05)


def test_labels_with_one_answer_are_refused():
    with pytest.raises(InputError, match="some bars labelled as melody and some as something else"):
        fit([quartet(0, tune=9)])
