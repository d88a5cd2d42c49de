import gc
import os
import sqlite3
import tracemalloc
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest

import melodicity
from melodicity import InputError, OutputError, UsageError
from tests.duets import LOW_TUNE, duet, files_in, redone, run_batch, summary, write_files
from tests.midi import SONG

pytestmark = pytest.mark.usefixtures("no_processes")


def test_the_command_gives_each_file_one_row_whatever_its_quality(here, cli):
    files = {
        "a/x.krn": duet(),
        "b/x.krn": LOW_TUNE,
        "no suffix": duet(),
        "empty.mid": b"",
        "notes.doc": b"hi",
    }
    write_files(here / "in", files | {".git/x.krn": duet(), "a/._x.krn": b"\0\5"})
    write_files(here, {"=1+1.krn": duet(names=("Cello", "=cmd()"))})
    os.mkfifo("in/pipe.mid")
    Path("in/a/loop").symlink_to(here / "in")
    done = cli("batch", "in", "in/a/x.krn", "=1+1.krn", "gone.mid", "-o", "in/out", "--method", "skyline")
    assert done.returncode == 0
    assert "Files: 8 (4 analysed, 3 failed, 1 not music)" in done.stdout
    rows = summary(here / "in/out")
    assert [(row["path"], row["status"], row["main_part"], row["error"]) for row in rows] == [
        ("'=1+1.krn", "ok", "0", ""),
        ("gone.mid", "error", "", "no such file or directory"),
        ("in/a/x.krn", "ok", "0", ""),
        ("in/b/x.krn", "ok", "1", ""),
        ("in/empty.mid", "error", "", "the file is empty"),
        ("in/no suffix", "ok", "0", ""),
        ("in/notes.doc", "skipped", "", "not a music file"),
        ("in/pipe.mid", "error", "", "a pipe or device, not a file"),
    ]
    assert (rows[0]["main_part_name"], rows[0]["probability"], rows[0]["format_version"]) == (
        "'=cmd()",
        "1.0",
        "2",
    )


def test_lists_of_paths_and_names_in_no_known_encoding(here):
    write_files(here, {"lists/near.krn": duet(), "far.krn": duet(), os.fsdecode(b"odd/caf\xe9.krn"): duet()})
    Path("lists/all.txt").write_bytes(
        b'\xef\xbb\xbfnear.krn\r\n\r\n# a remark\r\n "far.krn" \r\nodd\r\ngone.mid'
    )
    results = run_batch("lists/all.txt", "out", melodies=True)
    assert {row["path"]: row["status"] for row in summary(here / "out")} == {
        "lists/near.krn": "ok",
        "far.krn": "ok",
        "odd/caf\\xe9.krn": "ok",
        "gone.mid": "error",
    }
    assert results["lists/near.krn"].melody == "melodies/lists/near.krn.mid"


def test_a_list_may_be_utf_16_and_other_text_is_no_list(here):
    write_files(here, {"é.krn": duet(), "readme.txt": b"My songs\nStart with\na.krn\n", "tune.txt": duet()})
    Path("list.txt").write_text("é.krn\n", encoding="utf-16")
    results = run_batch(["list.txt", "readme.txt", "tune.txt"])
    statuses = {path: result.status for path, result in results.items()}
    assert statuses == {"é.krn": "ok", "readme.txt": "skipped", "tune.txt": "ok"}


def test_dotted_and_linked_folders_are_read_and_mirrored(here):
    write_files(here, dict.fromkeys(["in/.38 Special/a.krn", "in/...And More/.b", "far/c.krn"], duet()))
    Path("in/near").symlink_to(here / "far")
    run_batch("in", "out", melodies=True)
    assert files_in("out/melodies") == {".38 Special/a.krn.mid", "...And More/.b.mid", "near/c.krn.mid"}


def test_huge_files_are_judged_by_their_start(here):
    for name in ("concert.wav", "endless.mid"):
        with Path(name).open("wb") as file:
            file.truncate(2**32)
    results = run_batch(".")
    assert results["./concert.wav"].status == "skipped"
    assert results["./endless.mid"].error.startswith("too large")


def test_the_default_method_gives_what_analyze_gives():
    (result,) = melodicity.batch(SONG, jobs=1)
    expected = melodicity.analyze(SONG).to_dict()
    assert (result.method, result.main_part) == ("default", expected["main_part"])
    assert result.probability == pytest.approx(expected["parts"][result.main_part]["probability"], abs=1e-3)


def test_only_what_has_changed_is_analysed_again(here):
    write_files(here / "in", dict.fromkeys(["a.krn", "b.krn", "c.krn"], duet()))
    assert len(redone(run_batch("in", "out"))) == 3
    assert not redone(run_batch(here / "in", "out"))
    times = Path("in/a.krn").stat()
    write_files(here / "in", {"a.krn": LOW_TUNE, "d.krn": duet("new")})
    os.utime("in/a.krn", ns=(times.st_atime_ns, times.st_mtime_ns))
    Path("in/b.krn").unlink()
    assert redone(run_batch("in", "out")) == {"in/a.krn", "in/d.krn"}
    rows = [(row["path"], row["main_part"]) for row in summary(here / "out")]
    assert rows == [("in/a.krn", "1"), ("in/c.krn", "0"), ("in/d.krn", "0")]
    assert len(redone(run_batch("in", "out", method="friberg"))) == 3
    assert {row["method"] for row in summary(here / "out")} == {"friberg"}
    assert len(redone(run_batch("in", "out", method="friberg", blind=True))) == 3


def test_another_model_in_the_same_file_is_another_method(here):
    from melodicity.methods import Model, shipped_model_path

    write_files(here, {"a.krn": duet()})
    model = Model.read(shipped_model_path("friberg"))
    counts = []
    for factor in (1, 1, 2):
        model.arrays["coefficients"] *= factor
        model.save("mine.npz")
        counts.append(len(redone(run_batch("a.krn", "out", method=None, model="mine.npz"))))
    assert counts == [1, 0, 1]


def test_the_iterator_needs_no_folder(here):
    write_files(here, {"a.krn": duet()})
    assert run_batch(iter([Path("a.krn")]))["a.krn"].main_part_name == "Flute"
    assert files_in(here) == {"a.krn"}


def test_memory_does_not_grow_with_the_collection(monkeypatch):
    monkeypatch.setattr("melodicity.collection.batch.journal._PAGE", 50)

    def held_near_the_end(count):
        paths = (f"gone/{index}.mid" if index else "." for index in range(count))
        tracemalloc.start()
        try:
            with closing(melodicity.batch(paths, method="skyline")) as results:
                assert sum(1 for _ in islice(results, count - 2)) == count - 2
                gc.collect()  # which also empties Python's stock of spare tuples
                return tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()

    held_near_the_end(10)  # imports
    # One path kept for each file would cost more.
    assert held_near_the_end(3000) - held_near_the_end(1500) < 1500 * 50


def test_slips_are_refused_and_lose_nothing(here):
    write_files(here, {"a.krn": duet(), "mine/melodies/a.krn.mid": b"mine"})
    with closing(melodicity.batch("a.krn", "out", method="skyline")) as first:
        next(first)
        with pytest.raises(OutputError, match="another batch is running"):
            run_batch("a.krn", "out")
    with pytest.raises(InputError, match="typo: no such file"):
        run_batch("typo", "out")
    assert len(summary(here / "out")) == 1
    with pytest.raises(OutputError, match="no batch wrote"):
        run_batch("a.krn", "mine", melodies=True)
    with pytest.raises(OutputError, match="is a file"):
        run_batch("a.krn", "a.krn")
    with closing(sqlite3.connect("out/.journal.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(OutputError, match="newer melodicity"):
        run_batch("a.krn", "out")
    for options in ({"jobs": 0}, {"min_probability": 90}, {"notes": True}, {"method": "guess"}):
        with pytest.raises(UsageError):
            melodicity.batch("a.krn", **options)
