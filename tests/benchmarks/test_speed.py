"""The speed benchmark's own parts. No speed is asserted."""

import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

import melodicity
from research.benchmarks.speed import inputs, meters
from research.benchmarks.speed.matrix import run_operation
from research.benchmarks.speed.operations import EVERYDAY, TRAINING
from research.benchmarks.speed.tables import Target, targets_table

EXAMPLES = files("melodicity") / "examples"


@pytest.mark.parametrize("name", ["song.mid", "quartet.krn", "hymn.musicxml"])
def test_a_lengthened_piece_is_the_same_music_again_and_again(tmp_path, name):
    once = melodicity.load(EXAMPLES / name).notes
    thrice = melodicity.load(inputs.repeated(EXAMPLES / name, tmp_path / "long", 3)).notes
    assert thrice.pitch.tolist() == once.pitch.tolist() * 3
    assert np.allclose(thrice.duration, np.tile(once.duration, 3))


def test_every_command_is_timed():
    from melodicity.cli import app

    timed = {operation.command.partition(" ")[0] for operation in EVERYDAY + TRAINING} - {""}
    timed |= {"serve", "search", "duplicates"}  # by the modules `page` and `search`
    assert timed == {command.callback.__name__ for command in app.registered_commands}


def test_every_everyday_operation_runs(tmp_path, monkeypatch):
    piece = inputs.piece(EXAMPLES / "song.mid", tmp_path / "piece", 1)
    monkeypatch.chdir(piece.path.parent)
    analysis = melodicity.analyze(piece.path)
    for operation in EVERYDAY:
        operation.call(analysis)
        if operation.command:
            run_operation(operation, piece.path)
    assert {path.suffix for path in piece.path.parent.glob("out.*")} == {
        ".csv",
        ".dez",
        ".html",
        ".mid",
        ".xml",
    }


def test_a_failed_command_gives_no_figure(tmp_path):
    with pytest.raises(melodicity.MelodicityError, match="no such file"):
        meters.run_command(tmp_path, "analyze", "gone.mid")


def test_the_time_of_child_processes_counts():
    spin = "import time\nwhile time.process_time() < 0.2: pass"
    assert meters.time_once(subprocess.check_call, [sys.executable, "-c", spin]) >= 0.19


def test_a_missed_target_is_marked():
    targets = [
        Target("load", 0.04321, 0.2),
        Target("memory", 1234.5, 1000, "MB"),
        Target("two", 1.7, 1.8, "", True),
    ]
    assert targets_table(targets).splitlines()[2:] == [
        "| load | ≤ 0.2 | 0.0432 | yes |",
        "| memory | ≤ 1,000 MB | 1,234 MB | **no** |",
        "| two | ≥ 1.8 | 1.70 | **no** |",
    ]
