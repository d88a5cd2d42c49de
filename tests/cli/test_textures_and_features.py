"""`melodicity textures`, `melodicity features` and the texture tags of `melodicity analyze`."""

import csv
import json

import pytest

from tests.duets import duet, write_files

TENTHS = "e g b g e b b e"
"""With the duet's cello: parallel tenths throughout."""


@pytest.fixture
def piece(tmp_path):
    return write_files(tmp_path, {"duet.krn": duet(upper=TENTHS, names=("Cello", "=Flute"))}) / "duet.krn"


def test_textures_as_json(piece, cli):
    whole = {"parts": [0, 1], "onset": 0, "duration": 8}
    assert json.loads(cli("textures", piece, "--json").stdout) == [
        {"kind": "homorhythm", **whole, "detail": ""},
        {"kind": "parallel", **whole, "detail": "third"},
    ]


def test_textures_as_a_table_with_imitations_and_rests(tmp_path, cli):
    subject = ["4c", "4g", "4e", "4a", "4d", "4b", "2g"]
    lines = zip([*["4r"] * 4, *subject], [*subject[:-1], "4g", "4r", "4r", "4r", "2r"], strict=True)
    beats = ["\t".join(line) for line in lines]
    bars = ["=1\t=1", *beats[:4], "=2\t=2", *beats[4:8], "=3\t=3", *beats[8:]]
    (tmp_path / "canon.krn").write_text("\n".join(["**kern\t**kern", "*M4/4\t*M4/4", *bars, "*-\t*-"]))
    rows = [" ".join(line.split()) for line in cli("textures", tmp_path / "canon.krn").stdout.splitlines()]
    assert rows[:3] == ["Bar Texture Parts", "1 imitation (exact) Part 1 > Part 2", "rest Part 2"]
    assert rows[-2:] == ["3 imitation (exact) Part 1 > Part 2", "rest Part 1"]


def test_analyze_tags_the_layers_when_asked(piece, cli):
    result = json.loads(cli("analyze", piece, "--method", "skyline", "--textures", "--json").stdout)
    assert result["bars"][0]["layers"] == "mel (=Flute) [h p] / acc [h p]"


@pytest.mark.parametrize(
    ("name", "shape", "column", "first"),
    [("friberg", (2, 2 + 12), "ioi_mean", 500), ("soum-fontez", (4, 3 + 137), "parallel_16", 1)],
)
def test_features_are_written_as_csv(piece, cli, name, shape, column, first):
    output = piece.with_suffix(".csv")
    assert cli("features", piece, "--set", name, "-o", output).returncode == 0
    rows = list(csv.DictReader(output.read_text(encoding="utf-8").splitlines()))
    assert (len(rows), len(rows[0])) == shape
    assert (rows[0]["name"], float(rows[0][column])) == ("'=Flute", first)


def test_features_are_never_written_over_the_score(piece, cli):
    before = piece.read_bytes()
    assert cli("features", piece, "--set", "friberg", "-o", piece).returncode == 1
    assert piece.read_bytes() == before
