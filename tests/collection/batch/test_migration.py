"""version-1.tar.gz is a project in which the first release ran this:

melodicity batch songs -o results --melodies --notes --bars
"""

import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

import melodicity
from melodicity import OutputError
from melodicity.collection.search.index import IndexWriter
from tests.duets import contents_of, duet, files_in, redone, run_batch, summary, write_files

pytestmark = pytest.mark.usefixtures("no_processes")
parquet = pytest.importorskip("pyarrow.parquet")
pytest.importorskip("lytk")

RESULTS = Path("results")
ALL = {"melodies": True, "notes": True, "bars": True}


@pytest.fixture(autouse=True)
def old(here):
    with tarfile.open(Path(__file__).with_name("version-1.tar.gz")) as archive:
        archive.extractall(here, filter="data")
    return contents_of(RESULTS)


def test_every_answer_and_table_row_is_carried_over(old):
    rows = summary(RESULTS)
    tables = {name: parquet.read_table(RESULTS / f"{name}.parquet") for name in ("notes", "bars")}
    write_files(Path(), {"new.krn": duet()})
    run_batch("new.krn", RESULTS, **ALL)
    carried = summary(RESULTS)[1:]
    assert [{name: row[name] for name in rows[0]} for row in carried] == [
        row | {"format_version": "2"} for row in rows
    ]
    for name, table in tables.items():
        now = parquet.read_table(RESULTS / f"{name}.parquet")
        assert now.select(table.column_names).to_pylist()[-len(table) :] == table.to_pylist()
    assert all(contents_of(RESULTS)[name] == data for name, data in old.items() if name.endswith(".mid"))


def test_it_gains_an_index_and_the_new_columns_and_keeps_the_rest(old):
    run_batch("songs", RESULTS, index=True)
    now = contents_of(RESULTS)
    assert {name for name in old if now[name] != old[name]} == {"summary.csv"}
    good = [row for row in summary(RESULTS) if row["status"] == "ok"]
    assert len(good) == 5 and all(row["key"] for row in good)
    assert {row["melody"] for row in good} == {"", *(name for name in old if name.endswith(".mid"))}
    with IndexWriter(RESULTS) as index:
        assert set(index.paths()) == {row["path"] for row in good}


@pytest.mark.parametrize("is_plain_copy", [False, True])
def test_the_same_command_renews_all_and_keeps_a_copy_of_the_old_melodies(old, is_plain_copy):
    for melody in (RESULTS / "melodies").iterdir() if is_plain_copy else ():
        later = (RESULTS / ".journal.sqlite").stat().st_mtime + 10
        os.utime(melody, (later, later))
    run_batch("songs", RESULTS, **ALL)
    assert not redone(run_batch("songs", RESULTS, **ALL))
    with zipfile.ZipFile(RESULTS / "melodies-version-1.zip") as archive:
        kept = {name: archive.read(name) for name in archive.namelist()}
    assert kept == {name: data for name, data in old.items() if name.endswith(".mid")}
    run_batch("songs", "afresh", **ALL)
    assert files_in(RESULTS) - files_in("afresh") == {"melodies-version-1.zip"}
    assert contents_of("afresh").items() <= contents_of(RESULTS).items()


def edit_summary(path):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))


def edit_table(path):
    parquet.write_table(parquet.read_table(path).slice(1), path)


def edit_melody(path):
    shutil.copyfile("songs/song.mid", path)
    later = (RESULTS / ".journal.sqlite").stat().st_mtime + 10  # whatever this machine's clock says
    os.utime(path, (later, later))


@pytest.mark.parametrize(
    ("name", "edit"),
    [("summary.csv", edit_summary), ("notes.parquet", edit_table), ("melodies/song.mid", edit_melody)],
)
def test_edits_from_before_the_upgrade_are_noticed(name, edit):
    edit(RESULTS / name)
    before = contents_of(RESULTS)
    for _ in range(2):
        with pytest.raises(OutputError, match=f"{name}: has been edited since batch wrote it; .*--force"):
            next(melodicity.batch("songs", RESULTS, **ALL))
    assert contents_of(RESULTS) == before
    run_batch("songs", RESULTS, **ALL, force=True)
    assert contents_of(RESULTS)[name] != before[name]
