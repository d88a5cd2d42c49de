"""One row and one melody for each file, however it is reached, renamed or moved."""

import itertools
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from melodicity import InputError
from tests.duets import LOW_TUNE, contents_of, duet, files_in, redone, run_batch, summary, write_files

pytestmark = pytest.mark.usefixtures("no_processes")

SONGS = {"a.krn": duet(), "sub/b.krn": LOW_TUNE, "sub/a.krn": duet()}
MELODIES = {f"{name}.mid" for name in SONGS}


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("is_absolute", [True, False])
def test_a_project_that_is_moved_or_copied_carries_on(here, monkeypatch, move, is_absolute):
    def run(project):
        monkeypatch.chdir(here / project)
        start = here / project if is_absolute else Path()
        return run_batch(start / "songs", start / "out", melodies=True)

    write_files(here / "old/songs", SONGS)
    run("old")
    move(here / "old", here / "new/deeper")
    write_files(here / "new/deeper/songs", {"a.krn": duet("changed too")})
    assert [Path(path).name for path in redone(run("new/deeper"))] == ["a.krn"]
    assert files_in("out/melodies") == MELODIES and len(summary(Path("out"))) == len(SONGS)


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_the_songs_or_the_results_may_move_alone(here, move):
    write_files(here / "songs", SONGS)
    run_batch("songs", "out", melodies=True)
    move("songs", "tunes")
    assert not redone(run_batch("tunes", "out", melodies=True))
    move("out", "far/away")
    assert not redone(run_batch("tunes", "far/away", melodies=True))
    assert files_in("far/away/melodies") == MELODIES and len(summary(here / "far/away")) == len(SONGS)


def test_a_melody_follows_its_file_to_a_new_name_and_into_an_archive(here):
    write_files(here / "in", SONGS)
    run_batch("in", "out", melodies=True)
    Path("in/a.krn").rename("in/c.krn")
    shutil.make_archive("in/packed", "zip", "in/sub")
    shutil.rmtree("in/sub")
    run_batch("in", "out", melodies=True)
    assert files_in("out/melodies") == {"c.krn.mid", "packed.zip/a.krn.mid", "packed.zip/b.krn.mid"}
    Path("in/c.krn").rename("in/C.krn")
    run_batch("in", "out", melodies=True)
    assert [path.name for path in Path("out/melodies").glob("*.mid")] == ["C.krn.mid"]


@pytest.mark.parametrize("removed", ["nothing", ".journal.sqlite", "summary.csv"])
def test_the_output_of_an_earlier_batch_is_not_music(here, removed):
    write_files(here / "in", SONGS)
    run_batch("in", "in/first", melodies=True, rest=True, index=True)
    Path("in/first", removed).unlink(missing_ok=True)
    Path("in/shortcut").symlink_to("first/melodies/sub")
    songs = {f"in/{name}" for name in SONGS}
    assert set(run_batch("in", "second")) == songs
    assert set(run_batch(sorted(Path("in").rglob("*.[km][ri][nd]")), "third")) == songs
    assert len(run_batch("in/first/melodies", "on purpose")) == len(SONGS)
    assert len(run_batch("in/first/melodies/a.krn.mid", "one on purpose")) == 1


def test_a_batch_into_its_own_input_reads_none_of_its_output(here):
    write_files(here, SONGS)
    run_batch(".", ".", melodies=True)
    assert not redone(run_batch(".", ".", melodies=True))
    assert len(run_batch(sorted(Path().glob("[!.]*")), ".", melodies=True)) == len(SONGS)
    with pytest.raises(InputError, match="an output of this batch"):
        run_batch("melodies/a.krn.mid", ".", melodies=True)


def test_a_users_own_folder_of_melodies_is_music(here):
    write_files(here, {"in/melodies/a.krn": duet(), "in/rest/b.krn": duet()})
    run_batch("in", "in")
    assert len(run_batch("in", "in")) == len(run_batch("in", "out")) == 2


def test_folders_that_all_link_to_each_other_give_one_row(here):
    for one, other in itertools.permutations(range(12), 2):
        Path(f"in/{one}").mkdir(parents=True, exist_ok=True)
        Path(f"in/{one}/to {other}").symlink_to(f"../{other}")
    write_files(here, {"in/7/song.krn": duet()})
    assert set(run_batch("in")) == {"in/7/song.krn"}


def test_links_and_other_spellings_give_way_to_the_true_name(here):
    write_files(here, {"in/song.krn": duet(), "far/b.krn": duet()})
    shutil.make_archive("in/packed", "zip", "far")
    Path("in/a soft link.krn").symlink_to("song.krn")
    Path("in/with a hard link.krn").hardlink_to("in/song.krn")
    Path("in/again.zip").symlink_to("packed.zip")
    Path("alias").symlink_to("in")
    results = run_batch(["in/a soft link.krn", "in", "alias", "./in/../in/song.krn", here / "in"])
    assert set(results) == {"in/song.krn", "in/packed.zip/b.krn"}


NAMES = st.sampled_from(["a.krn", "b.krn", "x/a.krn", "x/y/c.krn"])
STEPS = st.tuples(st.sampled_from(["write", "delete", "rename", "run", "run bare"]), NAMES, NAMES)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=4, max_size=14))
def test_any_history_ends_as_a_first_run_would(steps):
    folder = Path(tempfile.mkdtemp(dir="."))
    songs = write_files(folder / "in", {"always.krn": duet(), "a.krn": LOW_TUNE, "x/y/c.krn": duet("c")})
    for step, name, other in steps:
        if step == "write":
            write_files(
                songs, {name: duet(other, upper=f"cc dd ee ff gg ee dd {other[0] * 2}".replace("x", "g"))}
            )
        elif step == "delete":
            (songs / name).unlink(missing_ok=True)
        elif step == "rename" and (songs / name).exists():
            (songs / name).replace(songs / other)
        else:
            run_batch(songs, folder / "out", melodies=step == "run")

    def final(output):
        results = run_batch(songs, output, melodies=True, prune=True)
        files = contents_of(output)
        assert len(files) == len(results) + 1
        return {path: (result.highest, files[result.melody]) for path, result in results.items()}

    assert final(folder / "out") == final(folder / "afresh")
