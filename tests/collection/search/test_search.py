import json
from dataclasses import replace

import numpy as np
import pytest

from melodicity import InputError, Role, UsageError, analyze, batch
from melodicity.collection.search import candidates, search
from tests.library import ODE_WHOLE, lowered, piece, tune, write_index
from tests.midi import line, midi
from tests.music import score_of

ONSET, PITCH = tune(7, 200)
PART = slice(80, 110)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    scores = {f"{seed}.mid": piece(tune(seed, 200), lowered(tune(100 + seed, 200))) for seed in range(30)}
    scores["ode.mid"] = score_of(f"r:8 {ODE_WHOLE}", "C3:8 G2 C3 G2 C3 G2 C3")
    return write_index(tmp_path_factory.mktemp("library"), scores)


def test_a_hit_says_where_and_in_which_key(library):
    hit, runner_up = search(library, piece((ONSET[PART], PITCH[PART] + 3)), top=2)
    assert (hit.path, hit.transposition, hit.in_melody) == ("7.mid", -3, True)
    assert (hit.onset, hit.end, hit.bar) == (ONSET[80], ONSET[109], str(int(ONSET[80] // 4) + 1))
    assert hit.score > 0.99 > 0.5 > runner_up.score


@pytest.mark.parametrize("text", ["E4 E4 F4 G4 G4 F4 E4 D4", "ti ti do re re do ti la so so la ti ti la la"])
def test_typed_notes_find_the_first_time_that_a_tune_comes(library, text):
    hit = search(library, text)[0]
    assert (hit.path, hit.bar, hit.onset) == ("ode.mid", "3", 8)


def _with_ornaments(onset, pitch):
    at = np.arange(3, len(onset), 5)
    return np.insert(onset, at, onset[at] - 0.125), np.insert(pitch, at, pitch[at] + 2)


CHANGES = {
    "tempo": lambda onset, pitch: (onset * 1.37, pitch),
    "octaves": lambda onset, pitch: (onset, pitch + 12 * (np.arange(len(pitch)) // 4 % 2)),
    "wrong notes": lambda onset, pitch: (onset, pitch + (np.arange(len(pitch)) % 8 == 3)),
    "missing notes": lambda onset, pitch: (np.delete(onset, [4, 13, 22]), np.delete(pitch, [4, 13, 22])),
    "ornaments": _with_ornaments,
    "even rhythm": lambda onset, pitch: (np.arange(len(pitch)), pitch),
    "another rhythm": lambda onset, pitch: (tune(99, len(pitch))[0], pitch),
    "played timing": lambda onset, pitch: (onset + 0.05 * np.sin(np.arange(len(pitch)) ** 2), pitch),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_match_survives(library, change):
    hit = search(library, piece(CHANGES[change](ONSET[PART], PITCH[PART])))[0]
    assert hit.path == "7.mid"
    assert hit.score > 0.9
    assert abs(hit.onset - ONSET[80]) <= 4


@pytest.mark.parametrize("count", [8, 16, 40, 300])
def test_a_tune_that_is_not_there_finds_nothing_sure(library, count):
    scores = [search(library, piece(tune(seed, count)))[0].score for seed in range(500, 504)]
    assert max(scores) < 0.5


@pytest.mark.parametrize("text", ["C D C D " * 10, "C E G E " * 10, "C C C D " * 40])
def test_a_stock_figure_finds_nothing_sure(library, text):
    assert all(hit.score < 0.5 for hit in search(library, text))


def test_a_line_below_the_melody_is_found(library):
    onset, pitch = tune(107, 200)
    hit = search(library, piece((onset[20:40], pitch[20:40])))[0]
    assert (hit.path, hit.in_melody, hit.onset) == ("7.mid", False, onset[20])
    assert hit.score > 0.9


def test_fills_between_the_phrases_do_not_hide_a_tune(tmp_path):
    analysis = analyze(piece(tune(1, 80), lowered(tune(2, 80), 36)), method="skyline")
    melody = np.flatnonzero(analysis.note_roles == Role.MELODY)
    is_fill = np.isin(np.arange(len(analysis.note_roles)), melody[np.arange(len(melody)) % 10 > 4])
    marked = replace(analysis, prediction=replace(analysis.prediction, interlude=is_fill))
    write_index(tmp_path, {"song": marked})
    notes = analysis.score.notes
    for rows, in_melody in ((melody[~is_fill[melody]], True), (melody, False)):
        (hit,) = search(tmp_path, piece((notes.onset[rows], notes.pitch[rows])))
        assert hit.score > 0.99
        assert hit.in_melody == in_melody


def test_a_long_query_is_found_whatever_the_order_of_its_sections(library):
    order = np.r_[100:200, 0:100]
    onset = np.cumsum(np.diff(ONSET, prepend=0)[order])
    hit = search(library, piece((onset, PITCH[order])))[0]
    assert hit.path == "7.mid"
    assert hit.score > 0.99


@pytest.mark.parametrize("bars", ["9-14", "9 to 14", range(8, 14)])
def test_chosen_bars(library, bars):
    hit = search(library, analyze(piece((ONSET, PITCH)), method="skyline"), bars=bars)[0]
    assert (hit.path, hit.bar) == ("7.mid", "9")


def test_a_large_index_is_searched_by_the_rarest_ngrams(library, monkeypatch):
    monkeypatch.setattr(candidates, "_SAMPLED_PIECES", 10)
    monkeypatch.setattr(candidates, "_MOST_POSTINGS", 100)
    assert search(library, piece((ONSET[PART], PITCH[PART])))[0].path == "7.mid"


def test_top(library):
    hits = search(library, "C D E F G A B C", top=1000)
    assert len({hit.path for hit in hits}) == len(hits) == 31
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@pytest.mark.parametrize(
    ("query", "options", "error", "cause"),
    [
        ("C D E", {}, UsageError, "too short: it has 3 notes"),
        ("", {}, UsageError, "too short: it has 0 notes"),
        ("C C C C C C C", {}, UsageError, "one pitch"),
        ("C D E F G A", {"bars": "1-2"}, UsageError, "no bars"),
        ("C D E F G A", {"top": 0}, UsageError, "at least 1"),
        ("absent.mid", {}, InputError, "absent.mid: no such file"),
        (score_of("C4 D4"), {}, InputError, "too short"),
        (score_of(ODE_WHOLE), {"bars": "40-50"}, UsageError, "from 1 to 12"),
        (score_of(ODE_WHOLE), {"bars": "1"}, UsageError, "those bars is too short"),
    ],
)
def test_a_query_that_cannot_serve_gets_the_reason(library, query, options, error, cause):
    with pytest.raises(error, match=cause):
        search(library, query, **options)


def test_pieces_without_a_tune_and_an_empty_index_find_nothing(tmp_path):
    assert search(write_index(tmp_path, {}), "C D E F G A") == []
    silent = score_of("C4 D4").select(np.zeros(2, bool))
    assert search(write_index(tmp_path, {"silent": silent, "one": score_of("C4")}), "C D E F G A") == []


def test_the_command_after_a_batch(cli, tmp_path):
    (tmp_path / "music").mkdir()
    for seed in range(3):
        (tmp_path / "music" / f"{seed}.mid").write_bytes(midi(line(tune(seed)[1].tolist())))
    list(batch(tmp_path / "music", tmp_path / "out", index=True, method="skyline", jobs=1))
    wanted = tmp_path / "music" / "1.mid"

    by_file = cli("search", tmp_path / "out", wanted, "--bars", "3-8", "--method", "skyline", "--json")
    hit = json.loads(by_file.stdout)[0]
    assert (hit["path"], hit["bar"], hit["onset"]) == (str(wanted), "3", 8)

    typed = cli("search", tmp_path / "out", *tune(1)[1][4:30], "--top", 1)
    assert typed.stdout.splitlines()[1].split() == ["1.00", "2", "melody", str(wanted)]
    assert "No likely match" in cli("search", tmp_path / "out", "C F# B F A# E").stderr
    refused = cli("search", tmp_path / "out", "C D E F G A", "--part", 1)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
