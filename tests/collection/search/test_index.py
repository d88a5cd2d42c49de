import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from melodicity import InputError, OutputError, analyze
from melodicity.collection.duplicates import duplicates
from melodicity.collection.search import search
from melodicity.collection.search.entry import entry_of
from melodicity.collection.search.index import INDEX_FILE, INDEX_VERSION, IndexWriter
from tests.library import ODE_WHOLE, piece, tune, write_index
from tests.music import score_of

STORED = Path(__file__).with_name("index-version-1.sqlite")
"""Holds `ODE_WHOLE` as "ode" and as "copy", and `tune(1)` as "other"."""


def sure_paths(folder, seed):
    return [hit.path for hit in search(folder, piece(tune(seed))) if hit.score > 0.9]


def execute(folder, statement):
    with closing(sqlite3.connect(folder / INDEX_FILE)) as database:
        database.execute("CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, ngrams, instance)")
        return database.execute(statement).fetchall()


def test_the_index_follows_its_collection(tmp_path):
    write_index(tmp_path, {"a": piece(tune(1)), "b": piece(tune(2))})
    write_index(tmp_path, {"a": piece(tune(3))})
    assert [sure_paths(tmp_path, seed) for seed in (1, 2, 3)] == [[], ["b"], ["a"]]
    with IndexWriter(tmp_path) as index:
        for path in ("a", "b", "never there"):
            index.remove(path)
        index.commit()
    assert execute(tmp_path, "SELECT * FROM terms") == []


def test_changes_last_only_once_committed(tmp_path):
    entry = entry_of(analyze(piece(tune(1)), method="skyline"))
    with IndexWriter(tmp_path) as index:
        index.add("kept", entry, "stamp")
        index.commit()
        index.add("dropped", entry)
    with IndexWriter(tmp_path) as index:
        assert index.paths() == {"kept": "stamp"}


def test_a_folder_may_have_any_name(tmp_path):
    folder = tmp_path / "100% é?#"
    folder.mkdir()
    assert sure_paths(write_index(folder, {"a": piece(tune(1))}), 1) == ["a"]


def test_an_index_of_version_1_is_searched_and_kept_up(tmp_path):
    shutil.copy(STORED, tmp_path / INDEX_FILE)
    assert [hit.path for hit in search(tmp_path, score_of(ODE_WHOLE), top=2)] == ["copy", "ode"]
    write_index(tmp_path, {"new": score_of(ODE_WHOLE)})
    assert [(file.path, file.kind) for file in duplicates(tmp_path)] == [
        (path, "near-identical") for path in ("copy", "new", "ode")
    ]
    # Removal works out a line's n-grams afresh, so this fails if they change without a new version.
    with IndexWriter(tmp_path) as index:
        for path in index.paths():
            index.remove(path)
        index.commit()
    assert execute(tmp_path, "SELECT * FROM terms") == []


def test_a_missing_index_is_explained(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        search(tmp_path / "absent", "C D E F G A")
    with pytest.raises(InputError, match="--index"):
        search(tmp_path, "C D E F G A")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (f"PRAGMA user_version = {INDEX_VERSION + 1}", "newer"),
        ("PRAGMA application_id = 0", "not a search index"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_left_alone(tmp_path, statement, cause):
    execute(write_index(tmp_path, {"a": piece(tune(1))}), statement)
    before = (tmp_path / INDEX_FILE).read_bytes()
    with pytest.raises(InputError, match=cause):
        sure_paths(tmp_path, 1)
    with pytest.raises(OutputError, match=cause):
        IndexWriter(tmp_path)
    assert (tmp_path / INDEX_FILE).read_bytes() == before


def test_damage_is_explained(tmp_path):
    file = write_index(tmp_path, {"a": piece(tune(1))}) / INDEX_FILE
    sound, entry = file.read_bytes(), execute(tmp_path, "SELECT entry FROM entries")[0][0]
    for damaged in (b"no database" * 100, sound[:5000], sound.replace(entry, entry[:-20] + bytes(20))):
        file.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            sure_paths(tmp_path, 1)
