"""Bars for MIDI that does not follow its own grid."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import melodicity
from melodicity.score import Notes, Part, Score, Tempo
from melodicity.score.bars import bars_from_metres
from melodicity.theory.beats import FoundBars, on_written_beats, with_found_bars
from tests.midi import SONG
from tests.music import score_of

FAULTS = Path(__file__).parents[1] / "faults" / "parts"
WALTZ = (
    "G4:1 | E5:2 D5:1/2 C5 | G5:2 E5:1 | F5:3/2 E5:1/2 D5:1 | B4:2 G4:1 "
    "| D5:2 C5:1/2 B4 | F5:2 D5:1 | E5:3/2 D5:1/2 B4:1 | C5:2 " * 2,
    "r:1 " + "C3:1 E4+G4 E4+G4 C3 E4+G4 E4+G4 G2 B3+F4 B3+F4 G2 B3+F4 B3+F4 "
    "D3 B3+F4 B3+F4 G2 B3+F4 B3+F4 G2 B3+F4 B3+F4 C3 E4+G4 r " * 2,
)
"""Sixteen bars after an upbeat of one quarter note."""


def sequenced(*lines, metre=(4, 4), qpm=120.0):
    return replace(score_of(*lines, metre=metre), engraved=False, tempo=Tempo(np.zeros(1), np.full(1, qpm)))


def performed(lines, qpm, *, rubato=0.0, silence=0.0, seed=0):
    """In a file that says 120 in 4/4. Also gives the file's quarter notes for written ones."""

    def clock(time):
        return silence + 120 / qpm * (time + rubato * 2 * np.sin(time / 2))

    score = sequenced(*lines)
    onset = clock(score.notes.onset) + np.random.default_rng(seed).uniform(0, 0.03, len(score.notes))
    notes = replace(score.notes, onset=onset, duration=0.9 * (clock(score.notes.end) - onset))
    return replace(score, notes=notes, bars=bars_from_metres(notes.end.max())).in_order(), clock


def metres(bars):
    return set(zip(bars.numerator.tolist(), bars.denominator.tolist(), strict=True))


@pytest.mark.parametrize(("qpm", "rubato", "silence"), [(103, 0, 0), (137, 0.12, 0.6), (112, 0.08, 9.3)])
def test_a_waltz_played_without_a_click_gets_its_bars(qpm, rubato, silence):
    score, clock = performed(WALTZ, qpm, rubato=rubato, silence=silence)
    found = with_found_bars(score)
    assert metres(found.bars) == {(3, 4)}
    assert found.bars.number[:2] == ("0", "1")
    assert found.bars.onset == pytest.approx([0, *clock(np.arange(1, 49, 3))], abs=0.05)
    assert found.notes is score.notes
    assert "3/4 with an upbeat" in found.warnings[0]
    assert with_found_bars(found) is found


def test_on_written_beats_the_notes_have_their_values_and_sound_as_before():
    score, _ = performed(WALTZ, 137, rubato=0.12)
    written = on_written_beats(with_found_bars(score))
    assert written.notes.onset == pytest.approx(sequenced(*WALTZ).notes.onset, abs=0.06)
    assert np.diff(written.seconds[0]) == pytest.approx(np.diff(score.seconds[0]), abs=1e-6)
    assert written.bars.duration.tolist() == [1] + [3] * 16


def test_textures_and_features_count_the_found_beats():
    score, _ = performed(WALTZ, 103)
    assert not [texture for texture in melodicity.textures(score) if texture.kind == "syncope"]
    assert [texture for texture in melodicity.textures(score, metre="file") if texture.kind == "syncope"]
    table = melodicity.feature_table(score, set="soum-fontez")
    assert (len(table["bar"]), table["num_notes"][2:4].tolist()) == (34, [3, 5])


def test_a_tune_at_92_in_a_file_that_says_120(tmp_path):
    analysis = melodicity.analyze(FAULTS / "nogrid_92_as_120.mid", method="skyline")
    assert analysis.bars["onset"][1:] == pytest.approx(0.7 + np.arange(1, 16) * 4 * 120 / 92, abs=0.02)
    melodicity.extract(analysis, tmp_path / "part.musicxml")
    part = etree.parse(tmp_path / "part.musicxml")
    assert (len(part.findall(".//measure")), len(part.findall(".//tie"))) == (16, 0)


def test_an_upbeat_at_the_first_tick():
    analysis = melodicity.analyze(FAULTS / "pickup_partial.mid", method="skyline")
    assert analysis.bars["onset"].tolist() == [0, 1, 4, 7, 10, 13, 16, 19]
    assert "were moved" in analysis.warnings[0]
    assert pickle.loads(pickle.dumps(analysis)).bars["number"][0] == "0"


@pytest.mark.parametrize("metre", [(3, 4), (4, 4), (1, 4)])
def test_right_beats_are_kept_while_the_bar_lines_move(metre):
    bars = with_found_bars(sequenced(*WALTZ, metre=metre, qpm=132)).bars
    assert (metres(bars), bars.onset.round(6).tolist()) == ({(3, 4)}, [0, *range(1, 49, 3)])


def test_a_tune_at_80_is_not_taken_for_dotted_notes_at_120():
    score = sequenced(*WALTZ)
    notes = replace(score.notes, onset=1.5 * score.notes.onset, duration=1.5 * score.notes.duration)
    bars = with_found_bars(replace(score, notes=notes, bars=bars_from_metres(notes.end.max()))).bars
    assert bars.onset[1:] == pytest.approx(1.5 * np.arange(1, 49, 3))


def test_a_file_whose_grid_fits_keeps_it():
    padded = [f"r:2 {line}" for line in WALTZ]
    loose = replace(performed(padded, 120)[0], bars=bars_from_metres(51, [(0, 3, 4)]))
    for score in (melodicity.load(SONG), sequenced(*padded, metre=(3, 4)), loose, score_of(*WALTZ)):
        assert with_found_bars(score) is score


@pytest.mark.parametrize(
    ("metre", "first"),
    [("3/4", [0, 1, 4]), ("3/4:2", [0, 2, 5]), ("2/2:0", [0, 4, 8]), (" 6/8 : 0.5", [0, 0.5, 3.5])],
)
def test_the_user_gives_the_metre_of_a_sequenced_file(metre, first):
    found = with_found_bars(sequenced(*WALTZ), metre)
    assert (found.bars.onset[:3].tolist(), found.warnings) == (first, ())


@pytest.mark.parametrize(("metre", "first"), [("3/4", 1), ("3/8", 1), ("3/4:2", 2), ("3/4:0", 3)])
def test_the_user_gives_the_metre_of_a_performance(metre, first):
    score, clock = performed(WALTZ, 103)
    bars = with_found_bars(with_found_bars(score), metre).bars
    assert metres(bars) == {(3, int(metre[2]))}
    assert bars.onset[1:15] == pytest.approx(clock(first + 3 * np.arange(14)), abs=0.05)


def test_the_user_may_keep_the_files_bars():
    score, _ = performed(WALTZ, 103)
    kept = with_found_bars(with_found_bars(score), "file")
    assert (kept.bars.onset.tolist(), kept.warnings) == (score.bars.onset.tolist(), ())
    assert with_found_bars(kept) is kept


def test_notation_keeps_its_bars_and_says_so():
    found = with_found_bars(score_of(*WALTZ), "3/4")
    assert metres(found.bars) == {(4, 4)} and "ignored" in found.warnings[0]


@pytest.mark.parametrize("metre", ["", "3", "3/5", "0/4", "3/4:3", "3/4:-1", "waltz"])
def test_what_is_no_metre_is_refused(metre):
    with pytest.raises(melodicity.UsageError):
        with_found_bars(sequenced("C4"), metre)


def test_the_command_takes_a_metre(cli):
    result = cli("textures", FAULTS / "pickup_partial.mid", "--metre", "file")
    assert (result.stderr, "syncope" in result.stdout) == ("", True)


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0.01, 0.13, 0.41, 0.77, 2.9, 40]), st.floats(0, 30)),
        min_size=1,
        max_size=60,
    ),
    st.sampled_from([None, None, "3/4", "6/8:0.5", "5/4:0", "1/4", "2/2:3"]),
    st.booleans(),
)
def test_found_bars_cover_any_notes(rows, metre, pitched):
    wait, duration = np.array(rows).T
    notes = Notes.of(
        onset=wait.cumsum(), duration=duration, pitch=40 + np.arange(len(rows)) * 7 % 40, pitched=pitched
    )
    found = with_found_bars(Score(notes, (Part(),), bars_from_metres(notes.end.max()), engraved=False), metre)
    for score in (found, on_written_beats(found)):
        bars = score.bars
        assert bars.onset[0] == 0 and (bars.duration > 0).all() and bars.end >= score.notes.end.max() - 1e-5
        assert bars.onset[1:] == pytest.approx(bars.edges[:-2] + bars.duration[:-1])
        assert np.isfinite(score.tempo.qpm).all() and (score.tempo.qpm > 0).all() and (bars.beat > 0).all()
    assert metre is None or isinstance(found.bars, FoundBars)
