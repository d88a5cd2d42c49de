from dataclasses import replace

import numpy as np
import pytest

from melodicity.methods.friberg.features import FEATURES, TRANSFORMED, part_features, table, transform
from tests.music import score_of
from tests.theory.test_phrases import FIGURE_10, FIGURE_11


def with_columns(score, **per_part):
    columns = {name: np.array(values)[score.notes.part] for name, values in per_part.items()}
    return replace(score, notes=replace(score.notes, **columns))


def test_each_feature_has_the_value_worked_out_by_hand():
    score = score_of("C5:1 D5:1/2 r G5:2", "C4+E4:1 r E4:1 r", "C3:4")
    features = part_features(with_columns(score, velocity=[127, 64, 32], program=[73, 0, 120]))
    expected = {
        "f0_mean": [75, 188 / 3, 48],
        "f0_mean_norm": [1, (188 / 3 - 48) / 27, 0],
        "df0_mean": [3.5, 0, 0],
        "df0_sd": [1.5, 0, 0],
        "ioi_mean": [500, 1000, 0],
        "ioi_sd": [0, 0, 0],
        "art_mean": [0.75, 0.5, 0],
        "dr_sum_norm": [3.5 / 4, 2 / 4, 1],
        "timbre": [1, 0.5, 0],
        "sl_mean_norm": [1, np.log(64 / 32) / np.log(127 / 32), 0],
        "chord_percent": [0, 0.5, 0],
    }
    for name, values in expected.items():
        assert features[name] == pytest.approx(values), name


def test_narrativity_follows_equation_1():
    riff, tune = part_features(score_of(FIGURE_10, FIGURE_11))["narrative_norm"]
    assert (riff, tune) == pytest.approx(((2 / 3 / 8 + 1 / 3) / (2 / 3 / 2 + 1 / 3), 1))


@pytest.mark.parametrize(("rest", "interval", "between"), [("3/2", 14 / 3, 750), ("7/4", 2, 500)])
def test_nothing_is_measured_across_a_rest_of_over_800_ms(rest, interval, between):
    features = part_features(score_of(f"C4:1 D4 r:{rest} C5:1 D5"))
    assert (features["df0_mean"][0], features["ioi_mean"][0]) == pytest.approx((interval, between))


def test_volume_counts_in_the_sound_level_and_a_tiny_difference_stays_tiny():
    score = score_of("C5 D5", "C4 D4")
    assert part_features(with_columns(score, gain=[-20, 0]))["sl_mean_norm"] == pytest.approx([0, 1])
    assert part_features(with_columns(score, velocity=[80, 81]))["sl_mean_norm"].min() > 0.95


@pytest.mark.parametrize(
    ("columns", "candidates"),
    [
        ({}, [True, True, False]),
        ({"pitched": [True, True, False]}, [True, False, False]),
        ({"pitched": [False, True, False]}, [False, True, False]),
        ({"program": [122, 122, 0]}, [True, True, True]),
    ],
)
def test_drums_and_the_lowest_part_are_excluded_unless_it_is_the_only_one(columns, candidates):
    score = with_columns(score_of("C5 D5", "C4 D4", "C3 D3"), **columns)
    assert part_features(score).candidates.tolist() == candidates


def test_the_transform_is_a_gaussian_on_five_features():
    result = transform(np.full((1, 12), 3.0), np.array([3, 3, 3, 1, 5]), np.full(5, 2))[0]
    assert result[TRANSFORMED] == pytest.approx([1, 1, 1, np.exp(-0.5), np.exp(-0.5)])
    assert (result[~TRANSFORMED] == 3).all()


@pytest.mark.parametrize("pitched", [[True, False], [False, False]])
def test_the_table_has_a_row_for_every_part(pitched):
    columns = table(with_columns(score_of("C5 D5", "C2 D2", names=["Flute", "Kit"]), pitched=pitched))
    assert list(columns) == ["part", "name", *FEATURES]
    assert columns["name"] == ["Flute", "Kit"]
    assert columns["f0_mean"] == [73 if pitched[0] else None, None]
