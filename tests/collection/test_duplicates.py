import csv
import io

import numpy as np

from melodicity.collection.duplicates import duplicates
from melodicity.collection.duplicates.pairs import alike_pairs, rare_overlaps
from tests.library import lowered, piece, tune, write_index
from tests.music import score_of


def backing(seed):
    return [lowered(tune(1000 * part + seed, 300), 12 * part + 12) for part in (1, 2, 3)]


def song(seed, *, arranged=None, varied=0):
    onset, pitch = tune(seed, 300)
    changed = np.random.default_rng(arranged).random(300) < varied
    return piece((onset, pitch + changed), *backing(seed if arranged is None else arranged))


def rows(folder, **options):
    return {file.path: (file.group, file.arrangement, file.kind) for file in duplicates(folder, **options)}


def test_copies_are_told_from_arrangements(tmp_path):
    lines = [tune(1, 300), *backing(1)]
    original = piece(*lines)
    rng = np.random.default_rng(0)
    scores = {
        "a": original,
        "a in another key, parts reordered": piece(*((onset + 4, pitch + 3) for onset, pitch in lines[::-1])),
        "a played": piece(*((onset + rng.normal(0, 0.01, 300), pitch) for onset, pitch in lines)),
        "a with notes lost": original.select(rng.random(1200) > 0.03),
        "a without its bass": piece(*lines[:3]),
        "b, another backing": song(1, arranged=50),
        "c, freely sung": song(1, arranged=51, varied=0.2),
        **{f"other {seed}": song(seed) for seed in range(2, 8)},
    }
    found = rows(write_index(tmp_path, scores))
    assert found == {
        **dict.fromkeys(list(scores)[:5], (1, 1, "near-identical")),
        "b, another backing": (1, 2, "arrangement"),
        "c, freely sung": (1, 3, "arrangement"),
    }
    assert rows(tmp_path, include_unique=True)["other 7"] == (7, 1, "unique")


def test_a_medley_does_not_link_its_songs(tmp_path):
    lengths = np.concatenate([np.diff(tune(seed, 300)[0][:61]) for seed in range(1, 6)])
    pitch = np.concatenate([tune(seed, 300)[1][:60] for seed in range(1, 6)])
    scores = {
        "medley": piece((np.cumsum(lengths) - lengths, pitch)),
        **{f"{n}": song(n) for n in range(1, 6)},
    }
    found = rows(write_index(tmp_path, scores), include_unique=True)
    assert len({found[f"{n}"][0] for n in range(1, 6)}) == 5


def test_a_much_copied_tune_still_meets_its_variant(tmp_path):
    scores = {f"copy {number}": piece(tune(1, 50)) for number in range(40)}
    onset, pitch = tune(1, 50)
    scores["variant"] = piece((onset * 1.5, pitch + (np.arange(50) % 17 == 8)))
    found = rows(write_index(tmp_path, scores))
    assert len(found) == 41
    assert {group for group, _, _ in found.values()} == {1}


def test_files_with_next_to_no_notes_are_not_one_piece(tmp_path):
    assert rows(write_index(tmp_path, {})) == {}
    silent = score_of("C4 D4").select(np.zeros(2, bool))
    scores = {"a": silent, "b": silent, "c": score_of("C4 D4 E4"), "d": score_of("C4 G4 E4")}
    assert rows(write_index(tmp_path, scores)) == {}


def test_the_pairs_grow_in_step_with_the_collection():
    sketches = np.zeros((2000, 48), np.uint16)
    assert len(list(alike_pairs(sketches, 0.5, 24))) < 2 * len(sketches)
    assert not len(rare_overlaps(sketches, 12)[0])


def test_the_command_writes_csv(cli, tmp_path):
    write_index(tmp_path, {"=a, 1": song(1), "b": song(1), "c": song(2)})
    printed = cli("duplicates", tmp_path)
    assert list(csv.reader(io.StringIO(printed.stdout))) == [
        ["path", "group", "arrangement", "kind"],
        ["'=a, 1", "1", "1", "near-identical"],
        ["b", "1", "1", "near-identical"],
    ]
    assert not cli("duplicates", tmp_path, "--all", "-o", tmp_path / "all.csv").stdout
    assert (tmp_path / "all.csv").read_text("utf-8").splitlines()[-1] == "c,2,1,unique"
    assert "is an input" in cli("duplicates", tmp_path, "-o", tmp_path / "index.sqlite").stderr
