from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import melodicity
from melodicity import InputError, Role
from melodicity.methods import Model, shipped_model_path
from melodicity.score import Part
from tests.methods.test_friberg_features import with_columns
from tests.music import score_of
from tests.theory.test_phrases import FIGURE_11

BAND = {
    "tune": FIGURE_11,
    "doubling": FIGURE_11.replace("4 ", "3 ").replace("4:", "3:").replace("5:", "4:").replace("/3 ", "/4 "),
    "chords": "D5+F5+A5:4 C5+E5+G5 " * 4,
    "bass": "D2:2 A2 " * 8,
    "drums": "C2:1 D2 " * 16,
    "waves": "C6:16",
}


def band():
    score = score_of(*BAND.values(), names=BAND)
    return with_columns(score, program=[73, 71, 48, 33, 0, 122], pitched=[name != "drums" for name in BAND])


def analyze(score):
    return melodicity.analyze(score, method="friberg")


def test_each_part_of_a_band_gets_its_role():
    analysis = analyze(band())
    assert analysis.parts["role"] == ["melody", "doubling", "accompaniment", "bass", "drums", "effect"]
    chance = analysis.prediction.part_probability
    assert chance.sum() == pytest.approx(1)
    assert chance[3] == chance[4] == 0


@given(st.permutations(range(len(BAND))))
def test_the_order_and_channels_of_the_parts_do_not_matter(order):
    score = band()
    parts = tuple(Part("", index, 15 - index) for index in order)
    shuffled = replace(score, notes=replace(score.notes, part=np.array(order)[score.notes.part]), parts=parts)
    before, after = analyze(score), analyze(shuffled.in_order())
    assert after.prediction.part_probability[order] == pytest.approx(before.prediction.part_probability)
    assert after.part_roles[order].tolist() == before.part_roles.tolist()


@pytest.mark.parametrize("music", ["C2", "C4:0 D4:0", "C4+E4+G4:4"])
def test_the_only_part_is_the_melody_whatever_it_plays(music):
    analysis = analyze(score_of(music, "r"))
    assert (analysis.note_roles == Role.MELODY).all()
    assert analysis.explain().summary == "It is the only pitched part."


def test_the_explanation_names_the_feature_that_decides():
    score = score_of(FIGURE_11, FIGURE_11, BAND["bass"], names=["Soft", "Loud", "Bass"])
    explanation = analyze(with_columns(score, velocity=[50, 110, 80])).explain()
    assert explanation.summary == "It leads the runner-up, Soft, above all in sound level."
    assert len(explanation.shares) == 12
    assert explanation.shares["sound level"] == pytest.approx(1)


def test_exact_copies_share_the_probability():
    analysis = analyze(score_of(FIGURE_11, FIGURE_11))
    assert analysis.parts["role"] == ["melody", "doubling"]
    assert analysis.prediction.part_probability == pytest.approx([0.5, 0.5])
    assert analysis.explain().summary == "No feature tells it from Part 2."


@pytest.mark.parametrize(
    "damage",
    [
        {"width": np.zeros(5)},
        {"coefficients": np.ones(3)},
        {"coefficients": np.full(12, 1e308)},
        {"centre": np.full(5, np.nan)},
        {"sharpness": np.ones(2)},
    ],
)
def test_a_damaged_model_is_refused(damage):
    arrays = Model.read(shipped_model_path("friberg")).arrays | damage
    with pytest.raises(InputError, match="damaged"):
        melodicity.analyze(band(), model=Model("friberg", arrays))


def test_a_stored_model_keeps_the_chords_that_it_was_fitted_with():
    """Before `written_chords`, notation was taken as heard, and sixty-fourths at 120 made chords."""
    score = score_of("C5:1/16 D5 E5 F5 G5 A5 B5 C6 " * 8, "E4:1 F4 G4 A4", "C3:4")
    shipped = Model.read(shipped_model_path("friberg"))
    older = Model("friberg", shipped.arrays, {"pieces": 1})
    shares = [melodicity.analyze(score, model=model).explain().shares for model in (shipped, older)]
    assert shares[0]["polyphony"] == 0 != shares[1]["polyphony"]


def test_the_shipped_model_finds_most_lakh_melodies(corpora):
    from research.corpora.bands import bands

    pieces = islice(bands("lakh", "valid"), 100)
    hits = [
        melodicity.analyze(p.score, method="friberg", blind=True).main_part in p.main_parts for p in pieces
    ]
    assert np.mean(hits) >= 0.83
