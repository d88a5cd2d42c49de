"""Batches that meet real trouble: signals, full disks, hangs, crashes and lost cluster workers."""

import json
import os
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from melodicity import MelodicityError
from tests.duets import Moody, duet, redone, run_batch, summary, wait_until, write_files

COUNT, BEFORE_GATE = 40, 8
ROOT = Path(__file__).parents[3]

# The real command, with a method that its options cannot name.
COMMAND = """
import resource, signal, sys
from melodicity import cli
from melodicity.collection import batch as package
from tests.duets import Moody

signal.signal(signal.SIGINT, signal.default_int_handler)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv.pop()),) * 2)
method, real = Moody(sys.argv.pop()), package.batch
package.batch = lambda *paths, **options: real(*paths, **options | {"method": method})
cli.main()
"""


@pytest.fixture
def moody(tmp_path):
    method = Moody(str(tmp_path))
    yield method
    method.open_gate()


@pytest.fixture
def songs(tmp_path):
    files = {f"{index:02}.krn": duet("wait" * (index >= BEFORE_GATE)) for index in range(COUNT)}
    return write_files(tmp_path / "songs", files)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out"


def start(songs, output, moody, largest_file=resource.RLIM_INFINITY):
    arguments = ["batch", songs, "-o", output, "--melodies", "-j", "2", moody.gate, str(largest_file)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-B", "-c", COMMAND, *arguments]
    return subprocess.Popen(command, cwd=ROOT, start_new_session=True, **pipes)


def finish(songs, output, moody, **options):
    """Run to the end, check that each file has one row and one melody, and count the files done now."""
    results = run_batch(songs, output, method=moody, melodies=True, **options)
    assert [(row["path"], row["status"]) for row in summary(output)] == [
        (str(path), "ok") for path in sorted(songs.iterdir())
    ]
    assert [path.read_bytes()[:4] for path in (output / "melodies").iterdir()] == [b"MThd"] * COUNT
    return len(redone(results))


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False).stdout
    return state.strip()[:1] in (b"", b"Z")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_carries_on(songs, output, moody, stop):
    process = start(songs, output, moody)
    workers = moody.waiting(2)
    wait_until(lambda: len(list(output.glob("melodies/*"))) == BEFORE_GATE)
    os.killpg(process.pid, stop)
    _, errors = process.communicate()
    if stop != signal.SIGKILL:
        assert process.returncode == 130
        assert "Traceback" not in errors and errors.endswith("run the same command to carry on\n")
        assert len(summary(output)) in (BEFORE_GATE - 1, BEFORE_GATE)
        assert all(map(is_gone, workers))
    moody.open_gate()
    wait_until(lambda: all(map(is_gone, workers)))
    assert COUNT - finish(songs, output, moody) in (BEFORE_GATE - 1, BEFORE_GATE)


def test_a_run_that_filled_the_disk_carries_on(songs, output, moody):
    moody.open_gate()
    process = start(songs, output, moody, largest_file=300_000)
    _, errors = process.communicate()
    assert process.returncode == 1
    assert "Traceback" not in errors and "the disk is full" in errors.splitlines()[-1]
    assert 0 < finish(songs, output, moody) < COUNT


def test_a_file_that_kills_its_worker_costs_one_row(tmp_path, moody):
    titles = ["fine", "crash", "bug", "fine"]
    folder = write_files(tmp_path / "in", {f"{index}.krn": duet(title) for index, title in enumerate(titles)})
    assert [(result.status, result.error) for result in run_batch(folder, method=moody).values()] == [
        ("ok", ""),
        ("error", "its worker crashed or ran out of memory (killed)"),
        ("error", "unexpected ZeroDivisionError: oops"),
        ("ok", ""),
    ]


def test_a_file_that_hangs_costs_one_row_and_is_tried_again_with_more_time(tmp_path, output, moody):
    folder = write_files(tmp_path / "in", {"a.krn": duet("wait"), "b.krn": duet()})
    run_batch(folder, output, method=moody, timeout=3)
    assert [row["error"] for row in summary(output)] == ["timed out after 3 s", ""]
    moody.open_gate()
    assert not redone(run_batch(folder, output, method=moody, timeout=3))
    assert redone(run_batch(folder, output, method=moody)) == {str(folder / "a.krn")}
    assert [row["status"] for row in summary(output)] == ["ok", "ok"]


def test_a_worker_killed_from_outside_costs_nothing(songs, output, moody):
    with ThreadPoolExecutor() as threads:
        run = threads.submit(finish, songs, output, moody)
        os.kill(moody.waiting(1)[0], signal.SIGKILL)
        moody.open_gate()
        assert run.result() == COUNT


@pytest.fixture
def cluster(tmp_path):
    """The address of a real scheduler on loopback, its process, and those of two workers."""
    pytest.importorskip("distributed")
    contact, processes = tmp_path / "scheduler.json", []

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", contact]
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(sys.path),
            "DASK_TEMPORARY_DIRECTORY": str(tmp_path),
        }
        processes.append(subprocess.Popen(command, env=environment, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        dask("scheduler", "--port", "0")
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        for _ in range(2):
            dask("worker", "--nthreads", "1", "--no-nanny")
        yield json.loads(contact.read_text())["address"], *processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_cluster_outlives_a_worker(cluster, songs, output, moody, stop):
    address, _, first_worker, _ = cluster
    with ThreadPoolExecutor() as threads:
        run = threads.submit(finish, songs, output, moody, jobs=None, scheduler=address)
        moody.waiting(2)
        first_worker.send_signal(stop)
        first_worker.wait()
        moody.open_gate()
        assert run.result() == COUNT
    crash = write_files(output.parent, {"crash.krn": duet("crash")}) / "crash.krn"
    (result,) = run_batch(crash, method=moody, jobs=None, scheduler=address).values()
    assert "its worker crashed" in result.error


def test_a_run_outlives_its_cluster(cluster, songs, output, moody):
    address, scheduler, *_ = cluster
    with ThreadPoolExecutor() as threads:
        run = threads.submit(finish, songs, output, moody, jobs=None, scheduler=address)
        moody.waiting(1)
        scheduler.kill()
        scheduler.wait()
        moody.open_gate()
        with pytest.raises(MelodicityError, match="lost the scheduler"):
            run.result()
    assert finish(songs, output, moody) >= COUNT - BEFORE_GATE
