"""No run deletes results unless told to, or replaces a file that is not as batch wrote it."""

import os
from contextlib import closing
from pathlib import Path

import pytest

import melodicity
from melodicity import InputError, OutputError
from tests.duets import LOW_TUNE, contents_of, duet, files_in, redone, run_batch, summary, write_files

pytestmark = pytest.mark.usefixtures("no_processes")
parquet = pytest.importorskip("pyarrow.parquet")

ALL = {"melodies": True, "rest": True, "bars": True, "notes": True, "textures": True}
UNSURE = duet(upper="cc dd ee ff gg ee DD CC")
OUT = Path("out")


@pytest.fixture(autouse=True)
def songs(here):
    return write_files(here / "in", {"a.krn": duet(), "sub/b.krn": UNSURE})


def paths_in(table):
    return set(parquet.read_table(OUT / f"{table}.parquet")["path"].to_pylist())


def test_a_run_leaves_what_it_is_not_asked_for():
    run_batch("in", OUT, melodies=True, bars=True)
    before = contents_of(OUT)
    run_batch("in", OUT, notes=True)
    assert not redone(run_batch("in", OUT))
    assert contents_of(OUT) == before | {"notes.parquet": (OUT / "notes.parquet").read_bytes()}
    assert not redone(run_batch("in", OUT, melodies=True, bars=True, notes=True))


def test_what_was_left_is_called_out_of_date_until_it_is_asked_for_again(songs, caplog):
    run_batch("in", OUT, melodies=True, bars=True)
    before = contents_of(OUT)
    write_files(songs, {"a.krn": LOW_TUNE})
    assert run_batch("in", OUT)["in/a.krn"].warnings == "its melody is from an earlier analysis"
    assert "bars.parquet is out of date" in caplog.text
    assert {name for name, data in contents_of(OUT).items() if data != before[name]} == {"summary.csv"}
    results = run_batch("in", OUT, melodies=True, bars=True)
    assert (redone(results), results["in/a.krn"].warnings) == ({"in/a.krn"}, "")
    run_batch("in", "afresh", melodies=True, bars=True)
    assert contents_of(OUT) == contents_of("afresh")


def test_naming_some_of_the_files_changes_nothing():
    run_batch("in", OUT, **ALL)
    before = contents_of(OUT)
    assert not redone(run_batch("in/sub/b.krn", OUT, **ALL))
    assert contents_of(OUT) == before


def test_other_files_are_added_under_paths_that_tell_them_apart(here, monkeypatch):
    write_files(here, {"more/a.krn": LOW_TUNE})
    for folder in ("in", "more"):
        monkeypatch.chdir(here / folder)
        run_batch("a.krn", here / OUT, melodies=True)
    assert [(row["path"], row["main_part"], row["melody"]) for row in summary(here / OUT)] == [
        (str(here / "in/a.krn"), "0", "melodies/a.krn.mid"),
        ("a.krn", "1", "melodies/a.krn~2.mid"),
    ]


def test_a_file_that_has_gone_leaves_the_summary_and_keeps_its_melody_until_pruned(songs, caplog):
    run_batch("in", OUT, melodies=True, notes=True)
    Path("in/sub").rename("away")
    run_batch("in", OUT, melodies=True, notes=True)
    assert {row["path"] for row in summary(OUT)} == paths_in("notes") == {"in/a.krn"}
    assert len(files_in(OUT / "melodies")) == 2 and "--prune" in caplog.text
    Path("away").rename("in/sub")
    assert not redone(run_batch("in", OUT, melodies=True, notes=True))
    assert len(paths_in("notes")) == 2
    with pytest.raises(InputError, match="nothing is pruned"):
        run_batch(["in/a.krn", "in/typo"], OUT, prune=True)
    run_batch("in/a.krn", OUT, prune=True)
    assert [path.name for path in (OUT / "melodies").iterdir()] == ["a.krn.mid"]
    assert len(summary(OUT)) == 1


def test_a_file_that_is_struck_from_a_list_leaves_the_summary():
    for lines in ("in/a.krn\nin/sub/b.krn", "in/a.krn"):
        Path("list.txt").write_text(lines)
        run_batch("list.txt", OUT)
    assert len(summary(OUT)) == 1


def test_a_higher_threshold_hides_melodies_and_only_prune_deletes_them():
    run_batch("in", OUT, melodies=True)
    assert not redone(run_batch("in", OUT, min_probability=0.9))
    assert [row["melody"] for row in summary(OUT)] == ["melodies/a.krn.mid", ""]
    assert len(files_in(OUT / "melodies")) == 2
    run_batch("in", OUT, min_probability=0.9, prune=True)
    assert files_in(OUT / "melodies") == {"a.krn.mid"}
    assert redone(run_batch("in", OUT, melodies=True)) == {"in/sub/b.krn"}


def test_a_file_that_breaks_keeps_its_melody_and_so_does_another_format(songs):
    run_batch("in", OUT, melodies=True)
    write_files(songs, {"a.krn": b""})
    run_batch("in", OUT, format="musicxml")
    assert [row["melody"] for row in summary(OUT)] == ["", "melodies/sub/b.krn.musicxml"]
    assert files_in(OUT / "melodies") == {"a.krn.mid", "sub/b.krn.mid", "sub/b.krn.musicxml"}


@pytest.mark.parametrize("name", ["summary.csv", "notes.parquet", "melodies/a.krn.mid", "rest/a.krn.mid"])
@pytest.mark.parametrize("was_written", [True, False])
def test_a_foreign_or_edited_file_is_replaced_only_by_force(songs, name, was_written):
    if was_written:
        run_batch("in", OUT, **ALL)
    write_files(OUT, {name: b"mine"})
    write_files(songs, {"a.krn": LOW_TUNE})
    before, names = contents_of(OUT), files_in(OUT)
    with pytest.raises(OutputError, match=f"{name}.*--force"):
        run_batch("in", OUT, **ALL)
    assert (contents_of(OUT), files_in(OUT)) == (before, names)
    run_batch("in", OUT, **ALL, force=True)
    run_batch("in", "afresh", **ALL)
    assert contents_of(OUT) == contents_of("afresh")


def test_force_replaces_an_edited_table_whose_files_have_not_changed():
    run_batch("in", OUT, bars=True)
    write_files(OUT, {"bars.parquet": b"mine"})
    run_batch("in", OUT)
    run_batch("in", OUT, bars=True, force=True)
    assert len(paths_in("bars")) == 2


def test_a_file_of_the_users_among_the_melodies_is_guarded_too(songs):
    run_batch("in", OUT, melodies=True)
    write_files(OUT, {"melodies/c.krn.mid": b"mine"})
    write_files(songs, {"c.krn": LOW_TUNE})
    with pytest.raises(OutputError, match=r"c\.krn\.mid: was not written by batch"):
        run_batch("in", OUT, melodies=True)


def test_an_edited_melody_stays_while_there_is_no_cause_to_replace_it():
    run_batch("in", OUT, melodies=True)
    write_files(OUT, {"melodies/a.krn.mid": b"mine"})
    (OUT / "melodies/sub/b.krn.mid").unlink()
    run_batch("in", OUT, **ALL, force=True)
    with pytest.raises(OutputError, match="has been edited"):
        run_batch("in/sub", OUT, prune=True)
    assert (OUT / "melodies/a.krn.mid").read_bytes() == b"mine"
    assert (OUT / "melodies/sub/b.krn.mid").exists()


def test_a_summary_that_is_saved_during_a_run_is_not_replaced(caplog):
    results = melodicity.batch("in", OUT, method="skyline")
    next(results)
    write_files(OUT, {"summary.csv": b"mine"})
    list(results)
    assert (OUT / "summary.csv").read_bytes() == b"mine"
    assert "summary.new.csv" in caplog.text


def test_an_interrupted_change_of_method_keeps_every_row():
    run_batch("in", OUT)
    with closing(melodicity.batch("in", OUT, method="friberg")) as results:
        next(results)
    assert [row["method"] for row in summary(OUT)] == ["friberg", "skyline"]


@pytest.mark.parametrize("can_read", [True, False])
def test_files_that_excel_holds_open_abort_nothing(songs, monkeypatch, caplog, can_read):
    run_batch("in", OUT, **ALL)
    write_files(songs, {"a.krn": LOW_TUNE, "c.krn": duet()})

    def locked(function):
        def call(*arguments, **options):
            names = {os.path.basename(path) for path in arguments if isinstance(path, str | Path)}  # noqa: PTH119
            if names & {"summary.csv", "notes.parquet"}:
                raise PermissionError(13, "The file is being used by another process")
            return function(*arguments, **options)

        return call

    with monkeypatch.context() as excel:
        excel.setattr("melodicity.collection.batch.views._LEAST_REFRESH_SECONDS", 0)
        for method in ["replace"] if can_read else ["replace", "open"]:
            excel.setattr(Path, method, locked(getattr(Path, method)))
        assert len(run_batch("in", OUT, **ALL)) == 3
    assert "open in another program" in caplog.text and len(summary(OUT)) == 2
    stand_in = (OUT / "summary.new.csv").read_bytes()
    assert not redone(run_batch("in", OUT, **ALL))
    assert (OUT / "summary.csv").read_bytes() == stand_in
    assert len(paths_in("notes")) == 3 and not list(OUT.glob("*.new.*"))


@pytest.mark.parametrize("is_after_replacing", [True, False])
@pytest.mark.parametrize("writes", range(4))
def test_a_kill_at_any_write_needs_no_force(songs, monkeypatch, writes, is_after_replacing):
    class Killed(BaseException):
        pass

    def replace(draft, target):
        done.append(target)
        if len(done) <= writes or (is_after_replacing and len(done) == writes + 1):
            os.replace(draft, target)  # noqa: PTH105
        if len(done) > writes:
            raise Killed

    done, options = [], {"melodies": True, "notes": True}
    run_batch("in", OUT, **options)
    write_files(songs, {"a.krn": LOW_TUNE, "c.krn": duet()})
    with monkeypatch.context() as killing, pytest.raises(Killed):
        killing.setattr(Path, "replace", replace)
        run_batch("in", OUT, **options)
    run_batch("in", OUT, **options)
    run_batch("in", "afresh", **options)
    assert contents_of(OUT) == contents_of("afresh")
