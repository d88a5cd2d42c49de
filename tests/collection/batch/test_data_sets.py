"""What a batch makes of each file: melodies, backings, columns, tables and the index."""

import shutil
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pytest

import melodicity
from melodicity import InputError, UsageError
from melodicity.collection.batch.contents import read_piece
from melodicity.collection.search.index import INDEX_FILE, IndexWriter
from melodicity.methods.skyline import Skyline
from tests.duets import LOW_TUNE, duet, files_in, redone, run_batch, summary, write_files
from tests.midi import SONG

pytestmark = pytest.mark.usefixtures("no_processes")

OUT = Path("out")


def book(*tunes):
    pytest.importorskip("lytk")
    return b"L:1/4\n\n" + b"".join(b"X:%d\nM:4/4\nK:C\n%s|\n\n" % tune for tune in tunes)


def pitches(name):
    return melodicity.load(OUT / name).notes.pitch.tolist()


def indexed():
    """What each piece's entry was made from, by its path."""
    with IndexWriter(OUT) as index:
        return index.paths()


@dataclass
class Titled(Skyline):
    """Is as confident as the title says, and takes "backing" for a piece of interludes alone."""

    def predict(self, score):
        found = super().predict(score)
        if score.title == "backing":
            return replace(found, interlude=found.roles == melodicity.Role.MELODY)
        return replace(found, confidence=float(score.title))


@pytest.mark.parametrize(
    "options",
    [
        {"with_doublings": True, "transpose": -3, "written_order": True},
        {"karaoke": True, "guide": True, "range": "C3-C4", "single_line": True},
    ],
)
def test_melodies_and_backings_are_what_extract_writes(options):
    run_batch(SONG, OUT, rest=True, melodies=True)
    (result,) = run_batch(SONG, OUT, rest=True, **options).values()
    assert (result.reused, result.melody, result.rest) == (False, "melodies/song.mid", "rest/song.mid")
    melodicity.extract(melodicity.analyze(SONG, method="skyline"), "a.mid", rest="b.mid", **options)
    assert (OUT / result.melody).read_bytes() == Path("a.mid").read_bytes()
    assert (OUT / result.rest).read_bytes() == Path("b.mid").read_bytes()


def test_the_rest_is_musicxml_where_its_source_is():
    results = run_batch([SONG, SONG.with_name("hymn.musicxml")], OUT, rest=True, format="musicxml")
    assert {(result.melody, result.rest) for result in results.values()} == {
        ("melodies/song.mid.musicxml", "rest/song.mid"),
        ("melodies/hymn.musicxml", "rest/hymn.musicxml"),
    }


def test_the_summary_has_what_people_filter_on(here):
    write_files(here, {"a.krn": duet("0.75")})
    run_batch("a.krn", OUT, method=Titled())
    expected = {"confidence": "0.75", "has_tune": "True", "melody_notes": "8", "melody_share": "1.0"}
    expected |= {"lowest": "72", "highest": "79", "key": "C major", "metre": "4/4", "bars": "2"}
    assert expected.items() <= summary(OUT)[0].items()


def test_a_minimum_confidence_chooses_melodies_and_backings(here):
    write_files(here / "in", {"sure.krn": duet("0.9"), "unsure.krn": duet("0.6")})
    run_batch("in", OUT, method=Titled(), rest=True, min_confidence=0.9)
    assert files_in(OUT / "melodies") == files_in(OUT / "rest") == {"sure.krn.mid"}
    assert redone(run_batch("in", OUT, method=Titled(), min_confidence=0.5)) == {"in/unsure.krn"}
    with pytest.raises(UsageError, match="skyline gives no confidence"):
        run_batch("in", OUT, min_confidence=0.5)


def test_a_file_with_no_tune_is_called_so_and_gives_no_empty_melody(here):
    write_files(here, {"a.krn": duet("backing")})
    for is_reused in (False, True):
        (result,) = run_batch("a.krn", OUT, method=Titled(), karaoke=True, rest=True).values()
        assert (result.status, result.has_tune, result.melody, result.reused) == ("ok", False, "", is_reused)
    assert result.warnings.lower().count("no tune") == 1
    assert len(pitches(result.rest)) == 16


def test_tables_hold_what_analyze_gives(here):
    parquet = pytest.importorskip("pyarrow.parquet")
    write_files(here, {"a.krn": duet(), "b.krn": LOW_TUNE, "bad.mid": b""})
    quartet = shutil.copy(SONG.with_name("quartet.krn"), "a quartet.krn")
    run_batch(".", OUT, bars=True, notes=True, textures=True)
    notes, bars, textures = (
        parquet.read_table(f"out/{name}.parquet") for name in ("notes", "bars", "textures")
    )
    expected = melodicity.analyze("b.krn", method="skyline")
    assert notes.to_pylist()[-16:] == [
        {"path": "./b.krn", "phrase": phrase} | {name: note[name] for name in notes.column_names[1:-1]}
        for note, phrase in zip(expected.to_dict()["notes"], expected.phrase.tolist(), strict=True)
    ]
    last = {
        "path": "./b.krn",
        "bar": 1,
        "number": "2",
        "onset": 4,
        "duration": 4,
        "part": 1,
        "role": "melody",
    }
    assert bars.to_pylist()[-1] == last
    assert [(row["kind"], row["onset"]) for row in textures.to_pylist() if "quartet" in row["path"]] == [
        (texture.kind, texture.onset) for texture in melodicity.textures(quartet)
    ]
    assert notes.schema.metadata[b"melodicity_format_version"] == b"2"
    run_batch("bad.mid", "empty", notes=True)
    assert parquet.read_table("empty/notes.parquet").schema == notes.schema


def test_labels_overrule_the_files_that_they_name_and_only_those_are_done_again(here, caplog):
    write_files(here / "in", dict.fromkeys(["a.krn", "b.krn", "c.krn"], duet()))
    shutil.make_archive("packed", "zip", "in")
    run_batch(["in", "packed.zip"], OUT, melodies=True)
    rows = ["in/a.krn,Cello", "in/b.krn,Tuba", "packed.zip/c.krn,Cello", "in/mistyped.krn,Cello"]
    Path("labels.csv").write_text("file,part,role\n" + "".join(f"{row},melody\n" for row in rows))
    results = run_batch(["in", "packed.zip"], OUT, melodies=True, labels="labels.csv")
    assert redone(results) == {"in/a.krn", "in/b.krn", "packed.zip/c.krn"}
    assert (
        pitches("melodies/in/a.krn.mid")[:3] == pitches("melodies/packed.zip/c.krn.mid")[:3] == [48, 52, 55]
    )
    assert "Tuba" in results["in/b.krn"].error and "Flute" in results["in/b.krn"].error
    assert "mistyped.krn" in caplog.text
    assert not redone(run_batch(["in", "packed.zip"], OUT, melodies=True, labels="labels.csv"))


def test_labels_name_a_tune_by_its_number_and_the_first_by_its_book(here):
    write_files(here, {"b.abc": book((5, b"CDEF"), (6, b"GFED"), (7, b"CEGc"))})
    Path("labels.csv").write_text("file,part,role\nb.abc,1,bass\nb.abc#7,1,bass\n")
    results = run_batch("b.abc", labels="labels.csv")
    assert [result.has_tune for result in results.values()] == [False, True, False]


def test_a_metre_holds_for_every_file():
    (result,) = run_batch(SONG, OUT, metre="3/4").values()
    assert result.metre == "3/4"
    with pytest.raises(UsageError):
        melodicity.batch(SONG, metre="waltz")


def test_each_tune_of_a_book_gets_a_row(here):
    up, down = (3, b"CDEF"), (7, b"GFED")
    write_files(here / "in", {"one.abc": book(up), "two.abc": book(up, down), "twins.txt": book(up, up)})
    write_files(here, {"far/b.abc": book(down, (8, b""))})
    shutil.make_archive("in/packed", "gztar", "far")
    results = run_batch("in", OUT, melodies=True)
    assert results.pop("in/packed.tar.gz/b.abc#8").status == "error"
    assert {path: (pitches(result.melody)[0], result.warnings) for path, result in results.items()} == {
        **dict.fromkeys(["in/one.abc", "in/two.abc#3", "in/twins.txt#1", "in/twins.txt#2"], (60, "")),
        **dict.fromkeys(["in/two.abc#7", "in/packed.tar.gz/b.abc#7"], (67, "")),
    }
    write_files(here / "in", {"two.abc": book((1, b"cBAG"), up)})
    assert redone(run_batch("in", OUT, melodies=True)) == {"in/two.abc#1"}
    assert "in/two.abc#7" not in [row["path"] for row in summary(OUT)]
    assert set(run_batch(["in/two.abc#3"], "chosen")) == {"in/two.abc#3"}
    run_batch("in/two.abc#1", "chosen")
    assert len(summary(Path("chosen"))) == 2


def test_the_index_follows_a_collection_that_grows_shrinks_and_changes(here):
    write_files(here / "in", {"a.krn": duet(), "b.krn": duet("b"), "c.krn": duet("c"), "bad.mid": b""})
    run_batch("in", OUT)
    run_batch("in", OUT, index=True)
    before = indexed()
    assert set(before) == {"in/a.krn", "in/b.krn", "in/c.krn"}
    write_files(here / "in", {"a.krn": duet(upper="gg ff ee dd cc ee gg cc"), "d.krn": duet("d")})
    Path("in/b.krn").unlink()
    Path("in/c.krn").rename("in/e.krn")
    assert redone(run_batch("in", OUT)) == {"in/a.krn", "in/d.krn"}
    after = indexed()
    assert set(after) == {"in/a.krn", "in/d.krn", "in/e.krn"} and after["in/a.krn"] != before["in/a.krn"]
    assert melodicity.search(OUT, "G5 F5 E5 D5 C5 E5 G5 C5")[0].path == "in/a.krn"
    (OUT / INDEX_FILE).unlink()
    assert not redone(run_batch("in", OUT, index=True))
    assert indexed() == after


def test_an_interrupted_run_leaves_an_index_of_what_it_did(here):
    write_files(here / "in", {"a.krn": duet(), "b.krn": LOW_TUNE})
    with closing(melodicity.batch("in", OUT, method="skyline", index=True)) as results:
        first = next(results)
    assert set(indexed()) == {first.path}
    run_batch("in", OUT)
    assert len(indexed()) == 2


def test_a_piece_is_read_back_by_its_path_from_anywhere(here, monkeypatch):
    write_files(here / "project/in", {"a.krn": duet(), "b.abc": book((1, b"CDEF"), (2, b"GFED"))})
    shutil.make_archive("project/packed", "zip", "project/in")
    monkeypatch.chdir("project")
    run_batch(["in", "packed.zip"], OUT)
    monkeypatch.chdir(here)
    Path("project").rename("moved")
    assert read_piece("moved/out", "in/a.krn") == duet()
    assert melodicity.load(read_piece("moved/out", "packed.zip/b.abc#2")).notes.pitch[0] == 67
    write_files(here, {"moved/in/a.krn": LOW_TUNE})
    with pytest.raises(InputError, match="has changed"):
        read_piece("moved/out", "in/a.krn")


def test_the_command_passes_on_every_option(here, cli):
    pytest.importorskip("pyarrow")
    Path("labels.csv").write_text(f"file,part,role\n{SONG},Flute,melody\n")
    switches = [
        "rest",
        "notes",
        "bars",
        "textures",
        "index",
        "karaoke",
        "guide",
        "single_line",
        "written_order",
    ]
    values = {"transpose": -2, "range": "C4-C5", "labels": "labels.csv", "metre": "2/4", "method": "skyline"}
    arguments = [f"--{name.replace('_', '-')}" for name in switches]
    done = cli("batch", SONG, "-o", OUT, *arguments, *(f"--{name}={value}" for name, value in values.items()))
    assert "Backings: 1" in done.stdout
    (result,) = run_batch(SONG, OUT, **dict.fromkeys(switches, True), **values).values()
    assert {"reused": True, "main_part_name": "Flute"}.items() <= asdict(result).items()
