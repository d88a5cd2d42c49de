"""`batch`: two workers against one, all of Lakh, a book of tunes, and memory as a collection grows.

python -m research.benchmarks.speed.collection prints the book of tunes alone.
"""

import csv
import random
import tempfile
import time
import zipfile
from contextlib import closing
from itertools import islice
from pathlib import Path

import melodicity
from research.benchmarks.markdown import table
from research.benchmarks.speed.inputs import FORMATS, ORCHESTRAL, sample
from research.benchmarks.speed.meters import Cost, children_cost, in_new_process, own_cost, run_command
from research.benchmarks.speed.tables import Section, Target, figure, targets_table

_HEADINGS = ["Run", "Files", "Seconds", "Files a second", "CPU ms a file", "Peak MB of a worker"]
_SCALING_FILES = 800
_BOOK_TUNES = 200
_TINY_TUNE = "**kern\n4c\n4d\n*-\n"


def measure(folder: Path, most_files: int | None) -> Section:
    corpus = FORMATS["MIDI"].by_size()
    paths = sample(corpus, most_files or len(corpus))
    some = paths[:_SCALING_FILES]
    (folder / "some.txt").write_text("\n".join(str(path) for path in some), encoding="utf-8")
    rows, clocks = [], []
    for jobs in (1, 2):
        cost = run_command(folder, "batch", "some.txt", "-o", f"out{jobs}", "--jobs", jobs)
        rows.append(_row(f"Lakh sample, `--jobs {jobs}`", len(some), cost))
        clocks.append(cost.clock)
    analysed, parent, workers = in_new_process(_run, paths, folder / "all")
    title = "All of Lakh" if len(paths) == len(corpus) else "Lakh sample"
    rows.append(_row(f"{title}, two workers", len(paths), workers._replace(cpu=workers.cpu + parent.cpu)))
    book_row, book_target = _book(folder)
    note = (
        f"In the last run {analysed:,} files are analysed without error. The parent process takes "
        f"{parent.cpu / (parent.cpu + workers.cpu):.1%} of the CPU time and {parent.megabytes:.0f} MB."
    )
    targets = [
        Target("`batch`: throughput of two workers ÷ one", clocks[0] / clocks[1], 1.8, is_floor=True),
        Target("`batch`: peak memory of a worker on Lakh", workers.megabytes, 300, "MB"),
        book_target,
    ]
    return Section(f"### Collections\n\n{table(_HEADINGS, [*rows, book_row])}\n\n{note}", targets)


def _book(folder: Path) -> tuple[list[str], Target]:
    (folder / "book.abc").write_text("".join(map(_reel, range(1, _BOOK_TUNES + 1))), encoding="utf-8")
    cost = run_command(folder, "batch", "book.abc", "-o", "book")
    with (folder / "book/summary.csv").open(encoding="utf-8", newline="") as summary:
        if [row["status"] for row in csv.DictReader(summary)] != ["ok"] * _BOOK_TUNES:
            raise melodicity.MelodicityError("some tunes of the book have no answer")
    title = f"a book of {_BOOK_TUNES} ABC tunes"
    return _row(title.replace("a", "A", 1), _BOOK_TUNES, cost), Target(
        f"`batch`: {title}", cost.clock, 5, "s"
    )


def _reel(number: int) -> str:
    """Two repeated strains of eight bars, in eighth notes that wander over the scale."""
    scale, chance, degree, bars = "DEFGABcdefgab", random.Random(number), 6, []
    for _ in range(16):
        notes = ""
        for _ in range(8):
            degree = min(max(degree + chance.choice((-2, -1, -1, 1, 1, 2)), 0), len(scale) - 1)
            notes += scale[degree]
        bars.append(f"{notes[:4]} {notes[4:]}")
    strains = "".join(f"|:{'|'.join(bars[start : start + 8])}:|\n" for start in (0, 8))
    return f"X:{number}\nT:Reel {number}\nM:4/4\nL:1/8\nK:D\n{strains}\n"


def _row(title: str, files: int, cost: Cost) -> list[str]:
    figures = cost.clock, files / cost.clock, 1000 * cost.cpu / files
    return [title, f"{files:,}", *map(figure, figures), f"{cost.megabytes:,.0f}"]


def _run(paths: list[Path], output: Path) -> tuple[int, Cost, Cost]:
    start = time.monotonic()
    analysed = sum(result.status == "ok" for result in melodicity.batch(paths, output, jobs=2))
    return analysed, own_cost(), children_cost()._replace(clock=time.monotonic() - start)


def measure_memory(folder: Path) -> Section:
    rows = []
    for count in (1000, 100_000):
        archive = folder / f"{count}.zip"
        in_new_process(_write_archive, archive, count)
        cost = in_new_process(_start, archive)
        rows.append([f"{count:,}", figure(cost.cpu), f"{cost.megabytes:,.0f}"])
    headings = ["Files in a zip", "CPU seconds of the parent, up to result 500", "Peak MB of the parent"]
    largest = ORCHESTRAL.by_size()[-1]
    peak = run_command(folder, "batch", largest, "-o", "largest").megabytes
    target = Target(
        f"`batch`: peak memory of a worker on the largest score, `{largest.name}`", peak, 300, "MB"
    )
    return Section(f"### Memory as a collection grows\n\n{table(headings, rows)}", [target])


def _write_archive(path: Path, count: int) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for index in range(count):
            archive.writestr(f"{index}.krn", _TINY_TUNE)


def _start(archive: Path) -> Cost:
    with closing(melodicity.batch(archive, archive.with_suffix(""), method="skyline", jobs=1)) as results:
        list(islice(results, 500))
    return own_cost()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        book_row, book_target = _book(Path(temporary))
    print(table(_HEADINGS, [book_row]), targets_table([book_target]), sep="\n\n")
