import io
import stat
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import melodicity
from melodicity import InputError
from melodicity.collection.batch.archives import members
from tests.duets import LOW_TUNE, duet, files_in, redone, run_batch


def write_tar(path, contents):
    with tarfile.open(path, "w" if path.endswith(".tar") else "w:gz") as archive:
        for name, data in contents:
            entry = tarfile.TarInfo(name)
            if isinstance(data, str):
                entry.type, entry.linkname, data = tarfile.LNKTYPE, data, b""
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


def write_zip(path, contents, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in contents:
            archive.writestr(name, data)


pytestmark = pytest.mark.usefixtures("no_processes")


def test_archives_are_read_in_place_and_no_melody_leaves_the_folder_or_collides(here):
    Path("in").mkdir()
    names = [
        "x.krn",
        "X.KRN",
        "../x.krn",
        f"{here}/root.krn",
        "..\\..\\win.krn",
        "x.krn.mid/y.krn",
        "n" * 300,
    ]
    with zipfile.ZipFile("in/a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, duet())
        archive.writestr("folder/", b"")
        archive.writestr("inner.zip", b"")
    write_tar("in/b.tar.gz", [("./x.krn", duet()), ("./x.krn", LOW_TUNE), ("link.krn", "./x.krn")])
    Path("in/cut.zip").write_bytes(Path("in/a.zip").read_bytes()[:300])
    before = files_in(here)
    results = run_batch("in", "out", melodies=True)
    assert [results[f"in/b.tar.gz/{name}"].main_part for name in ("x.krn", "x.krn (2)")] == [0, 1]
    assert "damaged" in results.pop("in/cut.zip").error
    assert "archive inside an archive" in results.pop("in/a.zip/inner.zip").error
    melodies = {result.melody for result in results.values()}
    assert len({name.lower() for name in melodies}) == len(names) + 2
    assert files_in(here) - before == {
        f"out/{name}" for name in (*melodies, "summary.csv", ".journal.sqlite")
    }
    melody = melodicity.load(Path("out", results["in/a.zip/x.krn"].melody))
    assert melody.notes.pitch.tolist() == [72, 74, 76, 77, 79, 76, 74, 72]
    assert not redone(run_batch("in", "out", melodies=True)) - {"in/cut.zip", "in/a.zip/inner.zip"}


def test_a_damaged_member_costs_one_row_and_a_changed_one_is_done_again():
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("bad.krn", duet("first"))
        archive.writestr("good.krn", duet())
    Path("a.zip").write_bytes(Path("a.zip").read_bytes().replace(b"first", b"worse"))
    write_tar("b.tgz", [("same.krn", duet()), ("other.krn", duet())])
    results = run_batch(["a.zip", "b.tgz"], "out")
    assert "damaged" in results["a.zip/bad.krn"].error
    assert results["a.zip/good.krn"].status == "ok"
    write_tar("b.tgz", [("other.krn", LOW_TUNE), ("same.krn", duet())])
    results = run_batch("b.tgz", "out")
    assert (redone(results), results["b.tgz/other.krn"].main_part) == ({"b.tgz/other.krn"}, 1)


def test_a_link_in_an_archive_gives_no_second_row():
    write_tar("a.tar", [("in/a.krn", LOW_TUNE), ("in/b.krn", duet()), ("hard.krn", "in/a.krn")])
    with tarfile.open("a.tar", "a") as archive:
        for name, target in {"by/soft.krn": "../in/a.krn", "outside.krn": "../outside.krn"}.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
    link = zipfile.ZipInfo("soft.krn")
    link.external_attr = stat.S_IFLNK << 16
    write_zip("b.zip", [(link, "a.krn"), ("a.krn", duet())])
    Path("outside.krn").write_bytes(duet())
    results = run_batch(["a.tar", "a.tar", "b.zip"], "out")
    assert results.pop("b.zip/a.krn").status == "ok"
    assert "a link to ../outside.krn" in results.pop("a.tar/outside.krn").error
    found = {path.removeprefix("a.tar/"): result.main_part for path, result in results.items()}
    assert found == {"in/a.krn": 1, "in/b.krn": 0}


def test_a_damaged_tar_header_is_reported_and_hides_no_later_member():
    write_tar("a.tar", [("first.krn", duet()), ("second.krn", duet()), ("third.krn", duet())])
    write_tar("b.tar", [("joined.krn", duet())])
    Path("a.tar").write_bytes(
        Path("a.tar").read_bytes().replace(b"second", b"wrong!") + Path("b.tar").read_bytes()
    )
    results = run_batch("a.tar")
    assert "damaged" in results.pop("a.tar").error
    assert {path: result.status for path, result in results.items()} == {
        f"a.tar/{name}.krn": "ok" for name in ("first", "third", "joined")
    }


def test_zip_names_that_do_not_state_their_encoding():
    write_zip("a.zip", [("cafXX.mid", b""), ("cafY.mid", b"")])
    data = Path("a.zip").read_bytes()
    Path("a.zip").write_bytes(data.replace(b"XX", "é".encode()).replace(b"fY", "fü".encode("cp437")))
    assert [member.name for member in members("a.zip")] == ["café.mid", "cafü.mid"]


def test_memory_does_not_grow_with_a_tar():
    def peak(count):
        write_tar("a.tar", [(f"{index}.mid", b"") for index in range(count)])
        tracemalloc.start()
        try:
            assert sum(1 for _ in members("a.tar")) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(4200) < 1.2 * peak(2100) + 50_000


@pytest.mark.parametrize(("name", "write"), [("a.zip", write_zip), ("a.tar", write_tar)])
def test_a_damaged_archive_gives_sound_members_or_an_input_error(name, write):
    write(name, [("a.krn", duet()), ("b.krn", duet())])
    sound = Path(name).read_bytes()[:2048]

    @given(st.integers(0, len(sound) - 1), st.binary(min_size=1, max_size=4), st.booleans())
    def check(place, junk, is_cut):
        Path(name).write_bytes(sound[:place] + (b"" if is_cut else junk + sound[place + len(junk) :]))
        try:
            found = [member.read() for member in members(name)]
        except InputError as error:
            assert "archive" in str(error) or "too large" in str(error)
        else:  # only zip has a checksum of the contents
            assert all(
                data in (duet(), b"") if name == "a.zip" else len(data) == len(duet()) for data in found
            )

    check()
