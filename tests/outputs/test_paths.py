"""What an output may replace."""

import json
import os
import shutil

import pytest

import melodicity
from melodicity import OutputError
from melodicity.files import csv_bytes, write_atomically
from melodicity.outputs.paths import check_kind
from tests.midi import SONG
from tests.outputs.analyses import quartet, song

KERN = SONG.with_name("quartet.krn")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs permissions and links")


def test_corrected_labels_are_replaced_only_by_force(tmp_path):
    labels = tmp_path / "labels.csv"
    melodicity.annotate(song(), labels)
    original = labels.read_bytes()
    melodicity.annotate(song(), labels)
    labels.write_bytes(corrected := original.replace(b"bass", b"countermelody"))
    with pytest.raises(OutputError, match=r"labels\.csv: .*--force"):
        melodicity.annotate(song(), labels)
    assert labels.read_bytes() == corrected != original
    melodicity.annotate(song(), labels, force=True)
    assert labels.read_bytes() == original


def test_dezrann_labels_are_replaced_unless_a_person_changed_them(tmp_path):
    labels = tmp_path / "labels.dez"
    melodicity.annotate(song(), labels)
    melodicity.annotate(quartet(), labels)
    contents = json.loads(labels.read_text())
    contents["labels"].append({"type": "Cadence", "start": 8})
    labels.write_text(json.dumps(contents))
    with pytest.raises(OutputError, match="corrections"):
        melodicity.annotate(quartet(), labels)


def test_features_do_not_replace_a_score(cli, tmp_path):
    score = shutil.copy(KERN, tmp_path)
    refused = cli("features", SONG, "--set", "friberg", "-o", score)
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1
    assert "quartet.krn: is a kern score" in refused.stderr and "--force" in refused.stderr
    assert (tmp_path / "quartet.krn").read_bytes() == KERN.read_bytes()
    assert cli("features", SONG, "--set", "friberg", "-o", score, "--force").returncode == 0
    assert (tmp_path / "quartet.krn").read_bytes() != KERN.read_bytes()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("no extension", KERN.read_bytes()),
        ("score.xml", b"<?xml version='1.0'?><mei xmlns='http://www.music-encoding.org/ns/mei'/>"),
        ("labels.csv", "My labels\r\nFile;Part;Role\r\n".encode("utf-16")),
        ("labels.csv", b"song.mid,Alto Sax,melody\n"),
    ],
    ids=["kern", "MEI", "labels", "labels with no headings"],
)
def test_a_score_or_labels_are_known_by_their_contents(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(OutputError, match="--force"):
        check_kind(tmp_path / name, "musicxml", force=False)


def test_extract_and_enhance_do_not_replace_a_score_in_another_format(tmp_path):
    score = shutil.copy(KERN, tmp_path / "quartet")
    for write in (melodicity.extract, melodicity.enhance):
        with pytest.raises(OutputError, match="is a kern score"):
            write(song(), score)
    melodicity.extract(song(), score, force=True)
    assert melodicity.load(score).source.format == "midi"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("features.csv", csv_bytes(melodicity.feature_table(SONG, set="friberg"))),
        ("model.npz", b"PK\x03\x04"),
        ("page.html", b"<!doctype html><score-partwise>"),
        ("empty.krn", b""),
    ],
    ids=["features", "model", "page", "empty"],
)
def test_earlier_outputs_are_replaced(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    check_kind(tmp_path / name, "features", force=False)
    write_atomically(tmp_path / name, b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path, mode):
    melodicity.enhance(song(), tmp_path / "tune.mid")
    (tmp_path / "tune.mid").chmod(mode)
    (tmp_path / "link.mid").symlink_to("tune.mid")
    melodicity.extract(song(), tmp_path / "link.mid")
    assert (tmp_path / "link.mid").is_symlink() and (tmp_path / "tune.mid").stat().st_mode & 0o777 == mode
    assert len(melodicity.load(tmp_path / "tune.mid").parts) == 1


@posix_only
@pytest.mark.parametrize("write", [melodicity.extract, melodicity.annotate, melodicity.enhance])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("loop.mid", "symbolic links"),
        ("loop.mid/inside.mid", "symbolic links"),
        ("x" * 300 + ".mid", "name too long"),
        ("nul\0.mid", "no file can have this name"),
        (".", "is a folder"),
    ],
    ids=["loop", "within a loop", "long", "zero byte", "folder"],
)
def test_an_impossible_output_is_one_clear_error(tmp_path, write, name, words):
    (tmp_path / "loop.mid").symlink_to("loop.mid")
    with pytest.raises(OutputError, match=words):
        write(song(), tmp_path / name)
