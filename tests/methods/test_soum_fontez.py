import pickle
from dataclasses import replace

import numpy as np
import pytest

import melodicity
from melodicity import InputError, Role
from melodicity.methods import Model, shipped_model_path
from melodicity.methods.soum_fontez.features import FEATURES
from melodicity.methods.soum_fontez.model import Network
from tests.music import score_of
from tests.theory.test_phrases import FIGURE_11

NAMES = ["Violin I", "Violin II", "Viola", "Cello"]


def busier_than(notes):
    """A network that hears a bar as melody when it has more than this many notes."""
    first = np.zeros((len(FEATURES), 1))
    first[FEATURES.index("num_notes")] = 1
    biases = [np.zeros(1), np.zeros(1), np.array([-notes - 0.5])]
    return Network([first, np.ones((1, 1)), np.ones((1, 1))], biases).to_model()


def test_each_bar_has_its_own_melodic_layer():
    score = score_of("C5:1 D5 E5 F5 G5:4 G5", "E4:4 E4:1 F4 G4 A4 E4:4", "C4:4 C4:1 D4 E4 F4 r:4", "C3:12")
    analysis = melodicity.analyze(
        replace(score, parts=score_of(*"rrrr", names=NAMES).parts), model=busier_than(2)
    )
    assert analysis.layers == ["mel (Vln1) / acc", "mel (Vln2, Vla) / acc", "acc"]
    assert analysis.prediction.probability.max() == pytest.approx(1 / (1 + np.exp(-1.5)))
    assert analysis.explain().shares["num notes"] == 1


def test_the_likeliest_part_is_the_melody_when_no_bar_is():
    analysis = melodicity.analyze(score_of("C5:4", "C4:1 D4 E4 F4"), model=busier_than(9))
    assert (analysis.main_part, analysis.parts["role"]) == (1, ["accompaniment", "melody"])


def test_a_part_with_only_drums_beside_it_is_all_melody():
    score = score_of("C4:1 D4 E4 F4 G4:4", "C2:1 C2 C2 C2")
    score = replace(score, notes=replace(score.notes, pitched=score.notes.part == 0))
    analysis = melodicity.analyze(score, model=busier_than(2))
    assert analysis.note_roles.tolist() == np.where(score.notes.pitched, Role.MELODY, Role.DRUMS).tolist()


def test_a_damaged_model_is_refused():
    arrays = Model.read(shipped_model_path("soum-fontez")).arrays
    for damage in (
        {"weight0": np.ones((3, 64))},
        {"bias2": np.array([np.nan])},
        {"bias0": np.full(64, -np.inf)},
        {"bias1": np.zeros(1)},
        {"weight1": np.full((64, 32), 1e38)},
        {"weight2": np.ones((32, 2)), "bias2": np.zeros(2)},
        {"weight2": np.full((32, 1), "1")},
    ):
        with pytest.raises(InputError, match="damaged"):
            melodicity.analyze(score_of("C4"), model=Model("soum-fontez", arrays | damage))


@pytest.mark.parametrize("method", ["friberg", "soum-fontez", "skyline"])
def test_an_analysis_can_be_pickled(method):
    analysis = melodicity.analyze(score_of(FIGURE_11, "C3:32"), method=method)
    copy = pickle.loads(pickle.dumps(analysis))
    assert (copy.to_dict(), copy.explain()) == (analysis.to_dict(), analysis.explain())


def test_the_shipped_network_hears_a_tune_over_repeated_notes():
    tune = FIGURE_11.replace("5:", "6:").replace("4:", "5:").replace("4 ", "5 ").replace("/5 ", "/4 ")
    score = score_of(tune, "F4:1/2 " * 64, "A3:1/2 " * 64, "D3:4 " * 8, names=NAMES)
    assert set(melodicity.analyze(score, method="soum-fontez").layers) == {"mel (Vln1) / acc"}


def test_the_first_violin_baseline_on_masq(corpora):
    from melodicity.evaluation.baselines import FIRST_PART
    from melodicity.evaluation.metrics import accuracy, bar_counts
    from research.corpora.quartets import masq

    counts = [bar_counts(piece, melodicity.analyze(piece.score, method=FIRST_PART)) for piece in masq()]
    assert accuracy(counts).value == pytest.approx(0.916, abs=0.003)
