"""What indexing costs a batch, and how long a query takes as the collection grows, as Markdown.

    python -m research.benchmarks.speed.search

The large collections are Lakh's index with made-up pieces added. Those are real lines, altered, which go
straight into the index: analysing a million files would take hours, and would change nothing that is timed.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from melodicity.collection.search import search
from melodicity.collection.search.entry import pack_entry
from melodicity.collection.search.index import INDEX_FILE, IndexReader, IndexWriter
from melodicity.collection.search.lines import Line
from melodicity.collection.search.sketches import FINGERPRINT_SLOTS
from melodicity.score.bars import bars_from_metres
from research.benchmarks.markdown import table
from research.benchmarks.search import QUERY_FORMS, as_typed, lakh_index
from research.benchmarks.speed.meters import run_command
from research.benchmarks.speed.tables import Target, figure, milliseconds, targets_table
from research.corpora import corpus_folder, work_folder
from research.corpora import search as corpus

_BATCH_FILES = 300
_MELODY_NOTES = 48
"""Of each of the million: as long as a folk tune, or a section of a song."""
_WRONG_SHARE = 0.15
_PIECES_PER_COMMIT = 20_000


def _indexing(folder: Path) -> tuple[str, list[Target]]:
    paths = [corpus_folder("lakh").absolute() / path for path in corpus.lakh_songs()]
    sample = paths[:: len(paths) // _BATCH_FILES][:_BATCH_FILES]
    (folder / "files.txt").write_text("\n".join(map(str, sample)), encoding="utf-8")
    seconds, sizes = [], []
    for name, options in (("plain", []), ("indexed", ["--index"])):
        seconds.append(run_command(folder, "batch", "files.txt", "-o", name, "--jobs", 1, *options).cpu)
        sizes.append(sum(file.stat().st_size for file in (folder / name).iterdir()) / 1000)
    plain, indexed = map(figure, seconds)
    text = f"A batch of {len(sample)} files takes {plain} CPU seconds, and {indexed} with `--index`."
    return text, [
        Target("`--index`: time added to a batch", 100 * (seconds[1] / seconds[0] - 1), 25, "%"),
        Target("`--index`: room added for each file", (sizes[1] - sizes[0]) / len(sample), 10, "KB"),
    ]


def _altered(line: Line, rng: np.random.Generator) -> Line:
    """Backwards, upside down or both, with some notes moved: like real music, but no copy of its source."""
    way = rng.integers(1, 4)
    tick, pitch = (line.tick[-1] - line.tick[::-1], line.pitch[::-1]) if way & 1 else (line.tick, line.pitch)
    moved = (rng.random(len(line)) < _WRONG_SHARE) * rng.integers(-2, 3, len(line))
    return Line(tick - tick[0], ((127 - pitch if way & 2 else pitch) + moved).clip(0, 127))


def _whole_pieces(real: list[list[Line]], rng: np.random.Generator) -> Iterator[list[Line]]:
    while True:
        yield [_altered(line, rng) for line in real[rng.integers(len(real))]]


def _melodies(real: list[list[Line]], rng: np.random.Generator) -> Iterator[list[Line]]:
    while True:
        tune = real[rng.integers(len(real))][0]
        start = rng.integers(len(tune) - _MELODY_NOTES)
        yield [_altered(tune[start : start + _MELODY_NOTES], rng)]


def _grown(lakh: Path, size: int, make: Callable[..., Iterator[list[Line]]]) -> Path:
    """A copy of Lakh's index, filled up to `size` pieces. It is kept until Lakh's index changes."""
    folder = lakh.with_name(f"grown-{size}")
    if folder.exists() and (folder / INDEX_FILE).stat().st_mtime > (lakh / INDEX_FILE).stat().st_mtime:
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    with IndexReader(lakh) as index:
        real = [index.entry(piece).lines() for piece in index.paths()]
    made = make([lines for lines in real if len(lines[0]) > _MELODY_NOTES], np.random.default_rng(0))
    bars, no_sketches = bars_from_metres(4), np.zeros((2, FINGERPRINT_SLOTS))
    draft = folder.with_suffix(".draft")
    draft.mkdir(exist_ok=True)
    shutil.copy(lakh / INDEX_FILE, draft)
    with IndexWriter(draft) as writer:
        for number, lines in enumerate(islice(made, size - len(real)), 1):
            writer.add(f"altered/{number:07}", pack_entry(bars, no_sketches, lines))
            if number % _PIECES_PER_COMMIT == 0:
                writer.commit()
        writer.commit()
    return draft.rename(folder)


def _queries(folder: Path, title: str, limit: float) -> tuple[list[list[str]], Target]:
    queries = corpus.sections(held_out=False) + corpus.sections(held_out=True)
    asked = {
        name: [(form(query.line), query) for query in queries[::2]] for name, form in QUERY_FORMS.items()
    }
    asked["A whole MIDI file, with its analysis"] = [
        (corpus_folder("lakh") / source, replace(queries[0], answers=answers, source=source))
        for source, answers in corpus.arrangements(held_out=True)[:20]
    ]
    rows, slowest = [], []
    for name, pairs in asked.items():
        search(folder, pairs[0][0])  # loads the model
        seconds, right = [], []
        for given, query in pairs:
            start = time.process_time()
            hits = search(folder, given)
            seconds.append(time.process_time() - start)
            names = [corpus.name_of(hit.path) for hit in hits]
            right.append(next(name for name in names if name != query.source) in query.answers)
        rows.append(
            [title, name, *map(milliseconds, np.percentile(seconds, [50, 95])), f"{np.mean(right):.0%}"]
        )
        slowest.append(np.median(seconds))
    command = min(
        run_command(folder, "search", ".", as_typed(queries[0].opening().line)).cpu for _ in range(3)
    )
    rows.append([title, "The whole command, typed notes", milliseconds(command), "", ""])
    return rows, Target(f"`search` in {title}: the slowest kind of query", max(slowest), limit, "s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--melodies", type=int, default=1_000_000, help="in the largest collection; 0 for none"
    )
    parser.add_argument("--folder", type=Path, default=work_folder("search"), help="for the indexes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        text, targets = _indexing(Path(scratch))
    print(text, end="\n\n", flush=True)
    lakh = lakh_index(options.folder)
    headings = ["Collection", "Query", "Median CPU ms", "95th percentile", "First hit right"]
    sizes = (20_000, "files", _whole_pieces, 0.2), (options.melodies, "melodies", _melodies, 1.0)
    for size, unit, make, limit in sizes:
        if size:
            rows, target = _queries(_grown(lakh, size, make), f"{size:,} {unit}", limit)
            print(table(headings, rows), end="\n\n", flush=True)
            targets.append(target)
    print(targets_table(targets))


if __name__ == "__main__":
    main()
