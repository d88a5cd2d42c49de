"""What every analysis promises, whatever the music."""

import json
import multiprocessing
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from melodicity import MelodicityError, Role, analyze
from melodicity.analysis import Correction
from melodicity.analysis.facts import Facts
from melodicity.analysis.levels import bar_roles
from melodicity.methods import METHODS
from melodicity.score import SILENT
from tests.analysis.scores import any_score
from tests.midi import SONG
from tests.music import score_of


@pytest.mark.parametrize("method", METHODS)
@given(score=any_score())
def test_there_is_always_a_whole_answer(method, score):
    result = json.loads(json.dumps(analyze(score, method=method).to_dict(), allow_nan=False))
    assert (result["main_part"] is None) == (not score.notes.pitched.any())
    assert [note["role"] == "drums" for note in result["notes"]] == (~score.notes.pitched).tolist()
    assert all(0 <= row["probability"] <= 1 for row in result["notes"] + result["parts"])
    assert all(len(bar["roles"]) == len(result["parts"]) for bar in result["bars"])


@given(any_score())
def test_the_main_part_carries_most_of_the_line(score):
    analysis = analyze(score)
    if analysis.has_tune:
        notes, main = score.notes, analysis.main_part
        is_counted = (notes.duration > 0) | ~notes.duration[notes.pitched].any()
        is_tune = (analysis.note_roles == Role.MELODY) & ~analysis.interlude & is_counted
        count, time = (
            np.bincount(notes.part[is_tune], weights, len(score.parts))
            for weights in (None, notes.duration[is_tune])
        )
        assert count[main] > 0 and not ((count > count[main]) & (time > time[main])).any()
        assert analysis.parts["role"][analysis.main_part] == "melody"


@given(any_score())
def test_a_written_melody_is_one_note_at_a_time(score):
    analysis = analyze(replace(score, engraved=True))
    line = score.notes[(analysis.note_roles == Role.MELODY) & (score.notes.duration > 0)]
    assert (line.end[:-1] <= line.onset[1:] + 1e-3).all()


def test_a_bar_takes_the_role_that_fills_half_of_its_sounding_time():
    score = score_of("C5:2 D5:2 | E5:1 F5:3 | r:4 | G5:1 r:3")
    roles = np.array([Role.MELODY, Role.BASS, Role.MELODY, Role.BASS, Role.DOUBLING], np.int8)
    assert bar_roles(score, roles)[:, 0].tolist() == [Role.MELODY, Role.BASS, SILENT, Role.DOUBLING]


def test_drums_alone_have_no_main_part_and_say_so():
    score = score_of("C2 D2 C2 D2")
    analysis = analyze(replace(score, notes=replace(score.notes, pitched=np.zeros(4, bool))))
    assert analysis.main_part is None and "no pitched note" in analysis.warnings[0]
    assert analysis.bars["roles"] == [["drums"]]


def test_an_unknown_method_names_the_known_ones():
    with pytest.raises(MelodicityError, match="skyline"):
        analyze(score_of("C4"), method="best")


def test_an_analysis_is_pickled_without_its_model():
    analysis = analyze(SONG, part="Flute")
    analysis.to_dict()
    data = pickle.dumps(analysis)
    assert len(data) < 300_000
    assert pickle.loads(data).to_dict() == analysis.to_dict()
    assert pickle.loads(data).uncorrected.explain() == analyze(SONG).explain()


def test_a_pool_of_processes_can_analyse():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        (analysis,) = pool.map_async(analyze, [SONG]).get(120)
    assert analysis.to_dict() == analyze(SONG).to_dict()


def test_the_facts_of_a_piece():
    score = score_of("r:3 | Bb4:1 G4 Eb5 | D5 F5 Ab4 | G4:3", "Eb3:3 | Eb3+Bb3 | Bb2 | Eb3", metre=(3, 4))
    facts = (
        analyze(replace(score, engraved=False), method="skyline", metre="file")
        .corrected(Correction("melody", parts=[0]), Correction("bass", parts=[1]))
        .facts
    )
    assert facts == Facts(7, 0.75, 67, 77, "Eb major", "3/4", bars=4, seconds=6.0)


def test_melody_notes_alone_have_a_phrase():
    notes = analyze(SONG).to_dict()["notes"]
    assert all((note["phrase"] > 0) == (note["role"] == "melody") for note in notes)
    assert len({note["phrase"] for note in notes}) > 2
