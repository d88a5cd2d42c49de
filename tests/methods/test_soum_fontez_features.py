from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import melodicity
from melodicity.methods.soum_fontez.features import FEATURES, GRID_ROWS, bar_features, voices
from melodicity.methods.soum_fontez.statistics import STATISTICS, part_statistics
from melodicity.score import Notes, Part, Score
from melodicity.score.bars import bars_from_metres
from melodicity.score.naming import NO_VOICE
from tests.music import score_of
from tests.theory.test_textures import played


def cell(score, bar, part):
    return dict(zip(FEATURES, bar_features(score)[bar, part].tolist(), strict=True))


def grid(score, bar, part):
    """The rows that hold somewhere, each as sixteen characters."""
    values = cell(score, bar, part)
    rows = {row: "".join(".x"[int(values[f"{row}_{slot}"])] for slot in range(1, 17)) for row in GRID_ROWS}
    return {row: slots for row, slots in rows.items() if "x" in slots}


def test_the_twenty_statistics_of_a_bar():
    values = cell(score_of("C4:1/2 D4:1 E4+B4:1/2 A4:1 r", "C3:4"), 0, 0)
    pitches, intervals, durations = [60, 62, 64, 71, 69], [2, 9, 2], [0.5, 1, 0.5, 0.5, 1]
    expected = [0.75, 5, 0.75, 1 / 6]
    expected += [71, 60, np.mean(pitches), np.std(pitches)]
    expected += [2, 9, 2, np.mean(intervals), np.std(intervals), 2]
    expected += [1, 0.5, np.mean(durations), np.std(durations), 1, 0]
    assert [values[name] for name in STATISTICS] == pytest.approx(expected)


def test_a_tied_note_counts_in_both_bars():
    score = score_of("r:3 C4:2 G4:1 r:2")
    assert [cell(score, bar, 0)["num_notes"] for bar in (0, 1)] == [1, 2]
    assert cell(score, 1, 0)["longest_duration"] == 1
    assert grid(score, 1, 0) == {
        "syncope": "xxxx............",
        "none": "....xxxx........",
        "rest": "........xxxxxxxx",
    }


def test_statistics_of_whole_parts():
    table = part_statistics(score_of("C4:1 C4 C4 G4:5", "r:4 C3+G3:2", "r:8"))
    values = dict(zip(STATISTICS, table.T.tolist(), strict=True))
    assert values["normalized_duration"] == values["occupation_rate"] == [1, 0.25, 0]
    assert values["polyphony_rate"] == [0, 1, 0]
    assert values["longest_duration"] == [5, 2, 0]
    assert values["num_repeated_notes"] == [3, 0, 0]


def test_the_grid_and_the_texture_ratio():
    score = score_of("E4:1/2 E4 E4 E4 G4:1 A4:1/2 r", "C4:1/2 C4 C4 C4 F3:1 r")
    assert grid(score, 0, 0) == {
        "repeated": "xxxxxxxx........",
        "homorhythm": "xxxxxxxxxxxx....",
        "parallel": "xxxxxxxx........",
        "none": "............xx..",
        "rest": "..............xx",
    }
    assert cell(score, 0, 0)["texture_ratio"] == 0.75


def test_other_metres_are_cut_into_sixteen_slots():
    assert grid(score_of("C4:3/2 r", metre=(6, 8)), 0, 0) == {
        "none": "x" * 8 + "." * 8,
        "rest": "." * 8 + "x" * 8,
    }


def test_an_upbeat_takes_the_last_slots():
    score = score_of("C4:1 D4:4")
    score = replace(
        score, bars=replace(score.bars, onset=np.array([0.0, 1.0]), duration=np.array([1.0, 4.0]))
    )
    assert grid(score, 0, 0)["none"] == "............xxxx"
    assert grid(score, 1, 0) == {"none": "x" * 16}


@pytest.mark.parametrize("seed", range(5))
def test_slips_over_a_bar_line_do_not_count(seed):
    score = played(score_of("C4:1 D4 E4 G4 | r:4 | A4:1 B4 G4 C5", "C3:4 r:4 F3:4"), seed)
    assert bar_features(score)[:, 0, FEATURES.index("num_notes")].tolist() == [4, 0, 4]
    assert cell(score, 0, 0)["polyphony_rate"] == 0
    assert grid(score, 1, 0) == {"rest": "x" * 16}


@pytest.mark.parametrize(
    ("pitches", "names", "engraved", "expected"),
    [
        ("C5 D5 C4 C3", None, True, [0, 1, 2, 3]),
        ("C3 C4 C5 D5", None, True, [3, 2, 1, 0]),
        ("C4 D5 C3 C5", None, False, [2, 0, 3, 1]),
        ("C5 C4 C3", None, True, [0, 1, 3]),
        ("C6 C5 C4 C3 C2", None, True, [NO_VOICE] * 5),
        (
            "C6 C5 C5 C4 C3",
            ["Flute", "Violino I.", "2nd Violins", "Viole", "Cello"],
            False,
            [NO_VOICE, 0, 1, 2, 3],
        ),
    ],
)
def test_voice_names(pitches, names, engraved, expected):
    assert voices(replace(score_of(*pitches.split(), names=names), engraved=engraved)).tolist() == expected


def test_the_table_has_137_features_for_every_part_bar():
    table = melodicity.feature_table(score_of("C4:8", "r:4 C3:4", names=["Flute", ""]), set="soum-fontez")
    assert list(table) == ["part", "name", "bar", *FEATURES] and len(set(FEATURES)) == 137
    assert (table["name"], table["bar"]) == (["Flute", "Part 2"] * 2, ["1", "1", "2", "2"])
    assert table["highest_pitch"].tolist() == [60, 0, 60, 48]


def test_a_score_without_notes_is_all_rests():
    assert grid(score_of("r:4"), 0, 0) == {"rest": "x" * 16}


def test_an_unknown_set_is_refused():
    with pytest.raises(melodicity.UsageError, match="choose from friberg, soum-fontez"):
        melodicity.feature_table(score_of("C4"), set="rizo")


@given(
    st.lists(st.tuples(st.integers(0, 24), st.integers(1, 24), st.integers(60, 66)), min_size=1, max_size=14)
)
def test_held_notes_count_in_each_bar_as_if_cut_there(rows):
    onset, duration, pitch = np.array(sorted({row[0]: row for row in rows}.values())).T
    notes = Notes.of(onset=onset, duration=duration, pitch=pitch)
    features = bar_features(Score(notes, (Part(),), bars_from_metres(notes.end.max())))
    for bar, found in enumerate(features[:, 0]):
        lengths = np.minimum(onset + duration, 4 * bar + 4) - np.maximum(onset, 4 * bar)
        pitches, lengths = pitch[lengths > 0], lengths[lengths > 0]
        intervals = np.abs(np.diff(pitches))
        expected = {"num_notes": len(pitches), "num_different_intervals": len(set(intervals))}
        for name, values in (("pitch", pitches), ("duration", lengths), ("interval", intervals)):
            expected[f"mean_{name}"], expected[f"std_{name}"] = (
                (values.mean(), values.std()) if len(values) else (0, 0)
            )
        assert {name: found[FEATURES.index(name)] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_twenty_thousand_notes_may_all_be_held():
    onset = np.arange(20_000)
    notes = Notes.of(onset=onset, duration=20_000 - onset, pitch=60 + onset % 2)
    last_bar = bar_features(Score(notes, (Part(),), bars_from_metres(20_000)))[-1, 0]
    assert [last_bar[FEATURES.index(name)] for name in ("num_notes", "mean_interval")] == [20_000, 1]
