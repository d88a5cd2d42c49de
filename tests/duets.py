"""Small collections of files, and a method that misbehaves on request, for tests of batches and training."""

import csv
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import melodicity
from melodicity.methods.skyline import Skyline


def duet(title="", *, upper="cc dd ee ff gg ee dd cc", names=("Cello", "Flute")):
    """Two bars of kern. The upper line is part 0."""
    beats = [f"4{low}\t4{high}" for low, high in zip("CEGECGGC", upper.split(), strict=True)]
    head = [f"!!!OTL: {title}", "**kern\t**kern", "\t".join(f'*I"{name}' for name in names), "*M4/4\t*M4/4"]
    return "\n".join([*head, "=1\t=1", *beats[:4], "=2\t=2", *beats[4:], "==\t==", "*-\t*-", ""]).encode()


LOW_TUNE = duet(upper="CC DD EE FF GG EE DD CC")


def write_files(folder, contents):
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def summary(folder):
    with (folder / "summary.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def run_batch(paths, output=None, **options):
    """The results by path."""
    results = list(melodicity.batch(paths, output, **{"method": "skyline", "jobs": 1} | options))
    assert len({result.path for result in results}) == len(results)
    return {result.path: result for result in results}


def redone(results):
    return {path for path, result in results.items() if not result.reused}


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}


def contents_of(folder):
    """The bytes of each file that a user would look at."""
    return {name: Path(folder, name).read_bytes() for name in files_in(folder) if not name.startswith(".")}


def wait_until(is_ready):
    deadline = time.monotonic() + 180
    while not is_ready():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@dataclass
class Moody(Skyline):
    """Does what a score's title says. "wait" holds a worker at a known point, however busy the machine."""

    gate: str

    def predict(self, score):
        if score.title == "wait":
            Path(self.gate, f"waiting-{os.getpid()}").touch()
            wait_until(Path(self.gate, "open").exists)
        if score.title == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if score.title == "bug":
            raise ZeroDivisionError("oops")
        print("libraries do print")
        return super().predict(score)

    def waiting(self, count):
        """The process numbers of the first `count` workers to reach the gate."""
        wait_until(lambda: len(list(Path(self.gate).glob("waiting-*"))) >= count)
        return [int(path.name.removeprefix("waiting-")) for path in Path(self.gate).glob("waiting-*")]

    def open_gate(self):
        Path(self.gate, "open").touch()
