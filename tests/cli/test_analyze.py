import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import melodicity
from melodicity.methods import Model, shipped_model_path
from tests.midi import SONG, line, midi, name


def test_json_is_what_the_library_gives(cli):
    done = cli("analyze", SONG, "--json")
    assert json.loads(done.stdout) == melodicity.analyze(SONG).to_dict()
    assert (done.returncode, done.stderr) == (0, "")


def test_the_table_names_the_main_part_its_bars_and_the_reason(cli):
    shown = cli("analyze", SONG, "--explain").stdout
    assert shown.startswith("Main part: Alto Sax\n")
    assert "mel (Alto Sax" in shown and "\nWhy: " in shown


def test_a_name_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "a.mid").write_bytes(midi(name(b"Tune\x1b[2J [red]") + line([60, 62, 64, 65])))
    shown = cli("analyze", tmp_path / "a.mid").stdout
    assert "\x1b" not in shown and "[red]" in shown


@pytest.mark.parametrize("content", [None, b"", b"%PDF-1.7 and so on", SONG.read_bytes()[:20]])
def test_bad_input_is_one_line_and_exit_1(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.mid").write_bytes(content)
    done = cli("analyze", tmp_path / "bad.mid")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "bad.mid: " in done.stderr


def test_bad_usage_is_exit_2(cli):
    assert cli("analyze", SONG, "--method", "best").returncode == 2
    assert (
        cli("analyze", SONG, "--method", "friberg", "--model", shipped_model_path("default")).returncode == 2
    )


def test_a_damaged_model_is_named(cli, tmp_path):
    model = Model.read(shipped_model_path("default"))
    Model("default", model.arrays | {"ensemble": np.zeros(9, np.uint8)}, model.settings).save(
        tmp_path / "m.npz"
    )
    done = cli("analyze", SONG, "--model", tmp_path / "m.npz")
    assert done.returncode == 1 and "m.npz: the model is damaged" in done.stderr


def test_analysis_needs_none_of_the_heavy_libraries():
    program = f"import sys, melodicity; melodicity.analyze({str(SONG)!r}).to_dict(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert not {"torch", "scipy", "sklearn", "pandas", "music21"} & set(loaded.stdout.split())


def test_a_part_and_labels_overrule_the_answer(cli, tmp_path):
    (tmp_path / "labels.csv").write_text("part,role,bars\nBass,interlude,1 to 2")
    shown = cli("analyze", SONG, "--part", "channel 4", "--labels", tmp_path / "labels.csv").stdout
    assert shown.startswith("Main part: Flute\n")
    assert re.search(r"1-2 +mel \(Bass.*\(interlude\)", shown)
    failed = cli("analyze", SONG, "--part", "Tuba")
    assert failed.returncode == 2 and "3 Alto Sax (channel 3), 4 Flute (channel 4)" in failed.stderr


def test_no_tune_is_said_first(cli, tmp_path):
    (tmp_path / "labels.csv").write_text("part,role\nall,accompaniment")
    assert cli("analyze", SONG, "--labels", tmp_path / "labels.csv").stdout.startswith("No tune: ")
    done = cli("analyze", SONG, "--labels", tmp_path / "labels.csv", "--json")
    assert "song.mid: No tune: " in done.stderr and json.loads(done.stdout)["has_tune"] is False


def test_output_that_is_redirected_on_windows(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = cli("analyze", Path(__file__).parents[1] / "faults/midi/flat-name.mid", "--part", "clarinet in bb")
    assert done.stdout.startswith("Main part: Clarinet in Bb\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_output_that_cannot_be_written_is_one_line(redirection):
    command = [
        "sh",
        "-c",
        f'"$0" -m melodicity analyze "$1" --method skyline {redirection}',
        sys.executable,
        SONG,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and re.fullmatch("melodicity: cannot write the output: .*\n", done.stderr)
