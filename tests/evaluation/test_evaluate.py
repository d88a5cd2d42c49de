import json
from importlib.resources import files
from pathlib import Path

import pytest

import melodicity
from melodicity import InputError, UsageError
from melodicity.methods.friberg import fitting as friberg
from tests.duets import duet, write_files


@pytest.fixture
def labels(tmp_path):
    """Six copies of the example song, in which the labels insist that an accompanying part is the tune."""
    song = (files("melodicity") / "examples/song.mid").read_bytes()
    write_files(tmp_path, {f"{index}.mid": song for index in range(6)})
    part = melodicity.analyze(tmp_path / "0.mid", method="friberg").ranking[2] + 1
    rows = [f"{index}.mid,{part},melody,g{index // 2},{'test' * (index > 3)}" for index in range(6)]
    (tmp_path / "labels.csv").write_text("\n".join(["file,part,role,group,split", *rows]))
    return tmp_path / "labels.csv"


@pytest.fixture
def trainings(monkeypatch):
    """The pieces of each training, as a string of their file names."""
    seen, fit = [], friberg.fit

    def spy(pieces, **options):
        seen.append("".join(Path(piece.name).stem for piece in pieces))
        return fit(pieces, **options)

    monkeypatch.setattr(friberg, "fit", spy)
    return seen


def test_a_model_trained_by_the_command_learns_the_labels(labels, cli):
    model = labels.with_name("mine.npz")
    assert "on 4 of 6 pieces" in cli("train", labels, "-o", model, "--method", "friberg").stdout
    assert melodicity.evaluate(labels, method="friberg").figure("part").value == 0
    found = json.loads(cli("evaluate", labels, "--model", model, "--json").stdout)
    assert (found["method"], found["pieces"]) == ("friberg", 2)
    assert found["results"][0]["figures"] == {
        "accuracy": {"value": 1, "low": None, "high": None, "pieces": 2}
    }
    before = labels.read_bytes()
    assert cli("train", labels, "-o", labels, "--method", "friberg").returncode == 1
    other = labels.with_name("other.csv")
    other.write_bytes(before)
    assert "--force" in cli("train", labels, "-o", other, "--method", "friberg").stderr
    assert labels.read_bytes() == other.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "expected", "pieces"),
    [
        ({"split": True}, ["0123"], 2),
        ({"folds": 3}, ["0123", "0145", "2345"], 6),
        ({"leave_one_out": True}, ["0123", "0145", "2345"], 6),
    ],
)
def test_no_piece_is_scored_by_a_model_that_saw_its_group(labels, trainings, options, expected, pieces):
    steps = []
    found = melodicity.evaluate(
        labels, method="friberg", progress=lambda *step: steps.append(step), **options
    )
    assert (sorted(trainings), found.pieces, found.figure("part").value) == (expected, pieces, 1)
    assert steps == sorted(steps) and steps[-1][0] == steps[-1][1]


def test_baselines_stand_beside_each_level(tmp_path, cli):
    rows = b"a.krn,Flute,melody\nb.krn,Cello,melody\nb.krn,Flute,doubling,1"
    write_files(tmp_path, {"a.krn": duet(), "b.krn": duet(), "labels.csv": rows})
    found = melodicity.evaluate(tmp_path / "labels.csv", method="friberg")
    assert [result.level for result in found.results] == ["part"] * 4 + ["bar"] * 5 + ["note"] * 5
    first = found.figure("note", "f1", method="first part")
    assert (first.value, first.low, first.high) == (0.5, 0, 1)
    assert len(found.table["value"]) == 49
    json.dumps(found.to_dict(), allow_nan=False)
    lines = cli("evaluate", tmp_path / "labels.csv", "--method", "skyline").stdout.splitlines()
    assert "Bar level: melody (part-bars: 8)" in lines
    assert "baseline: highest part 50.0% (0.0%–100.0%)" in [" ".join(line.split()) for line in lines]


def test_the_melodic_layer_counts_doublings_and_takes_unlisted_parts_as_accompaniment(tmp_path):
    rows = b"a.krn,Flute,melody\nb.krn,Cello,melody\nb.krn,Flute,doubling,1"
    write_files(tmp_path, {"a.krn": duet(), "b.krn": duet(), "labels.csv": rows})
    found = melodicity.evaluate(tmp_path / "labels.csv", method="skyline", melodic_layer=True)
    assert [found.figure(level).value for level in ("bar", "note")] == [5 / 8, 5 / 8]


def test_requests_that_make_no_sense(labels):
    with pytest.raises(UsageError, match="does not learn"):
        melodicity.train(labels, method="skyline")
    for options in ({"folds": 2, "split": True}, {"folds": 2, "model": "mine.npz"}, {"folds": 4}):
        with pytest.raises(UsageError):
            melodicity.evaluate(labels, method="friberg", **options)
    labels.write_text("0.mid,1,bass")
    with pytest.raises(InputError, match="labelled melody"):
        melodicity.train(labels, method="friberg")


def test_the_commands_show_progress_and_a_mistake_is_one_line(labels, cli):
    assert "Evaluating" in cli("evaluate", labels, "--method", "friberg", "--split").stderr
    labels.write_text("0.mid,Tuba,melody")
    failed = cli("train", labels, "-o", labels.with_name("mine.npz"), "--method", "friberg")
    (line,) = failed.stderr.splitlines()
    assert failed.returncode == 1 and "row 1: 0.mid: unknown part 'Tuba'" in line


def test_bars_are_scored_as_the_labels_count_them(labels):
    found = melodicity.analyze(labels.with_name("0.mid"), method="skyline", metre="3/4")
    labels.write_bytes(found.label_bytes(labels))
    assert melodicity.evaluate(labels, method="skyline").figure("note", "f1").value == 1
    assert len(melodicity.read_labels(labels).pieces[0].score.bars) == len(found.score.bars) > 19
