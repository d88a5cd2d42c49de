"""`melodicity batch`."""

import logging
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from melodicity.cli.common import BlindOption, MethodOption, MetreOption, ModelOption, progress_bar, warn
from melodicity.cli.extract_options import (
    GuideOption,
    KaraokeOption,
    RangeOption,
    SingleLineOption,
    TransposeOption,
    WithDoublingsOption,
    WrittenOrderOption,
)
from melodicity.files import printable

if TYPE_CHECKING:
    from melodicity.collection.batch import BatchResult

_PATHS_HELP = (
    "Files, folders, zip or tar archives, or .txt lists of paths; - reads a list from standard input."
)
_PRUNE_HELP = "Delete the results of files that are not named now, and melodies below the thresholds."


class Format(StrEnum):
    MID = "mid"
    MUSICXML = "musicxml"
    MXL = "mxl"


def batch(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help=_PATHS_HELP)],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")
    ],
    melodies: Annotated[bool, typer.Option("--melodies", help="Write each melody.")] = False,
    rest: Annotated[bool, typer.Option("--rest", help="Write each backing: all but the melody.")] = False,
    bars: Annotated[bool, typer.Option("--bars", help="Write bars.parquet.")] = False,
    notes: Annotated[bool, typer.Option("--notes", help="Write notes.parquet.")] = False,
    textures: Annotated[bool, typer.Option("--textures", help="Write textures.parquet.")] = False,
    index: Annotated[
        bool, typer.Option("--index", help="Build the index for `search` and `duplicates`.")
    ] = False,
    min_confidence: Annotated[
        float | None,
        typer.Option("--min-confidence", help="Write only the melodies whose expected F1 is at least this."),
    ] = None,
    min_probability: Annotated[
        float | None,
        typer.Option(
            "--min-probability", help="Write only the melodies whose main part is at least this sure."
        ),
    ] = None,
    format: Annotated[Format, typer.Option("--format", help="The melodies' format.")] = Format.MID,
    with_doublings: WithDoublingsOption = False,
    karaoke: KaraokeOption = False,
    guide: GuideOption = False,
    transpose: TransposeOption = 0,
    range: RangeOption = None,
    single_line: SingleLineOption = False,
    written_order: WrittenOrderOption = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that batch did not write, or that were edited.")
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help=_PRUNE_HELP)] = False,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", help="Worker processes; by default one for each core.")
    ] = None,
    timeout: Annotated[float, typer.Option("--timeout", help="Seconds before a file is given up.")] = 120,
    scheduler: Annotated[
        str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    method: MethodOption = None,
    model: ModelOption = None,
    blind: BlindOption = False,
    labels: Annotated[
        Path | None,
        typer.Option("--labels", metavar="FILE.csv", help="Overrule the answer for the files that it names."),
    ] = None,
    metre: MetreOption = None,
) -> None:
    """Analyse a whole collection. Run it again to carry on where it stopped."""
    from melodicity.collection.batch import batch

    start = time.monotonic()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # how a job queue says that time is up
    try:
        with _showing_remarks(), progress_bar("Analysing") as progress:
            results = batch(
                _with_standard_input(paths),
                output,
                method=method and method.value,
                model=model,
                blind=blind,
                labels=labels,
                metre=metre,
                melodies=melodies or min_probability is not None or min_confidence is not None,
                rest=rest,
                bars=bars,
                notes=notes,
                textures=textures,
                index=index,
                min_probability=min_probability or 0,
                min_confidence=min_confidence or 0,
                format=format.value,
                with_doublings=with_doublings,
                karaoke=karaoke,
                guide=guide,
                transpose=transpose,
                range=range,
                single_line=single_line,
                written_order=written_order,
                force=force,
                prune=prune,
                jobs=jobs,
                timeout=timeout,
                scheduler=scheduler,
                progress=progress,
            )
            with closing(results):
                tally = _tally(results)
    except KeyboardInterrupt:
        print("melodicity: stopped; run the same command to carry on", file=sys.stderr)
        raise typer.Exit(130) from None
    _print_tally(tally, time.monotonic() - start, output)


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            warn([record.getMessage()])
        else:
            print(printable(record.getMessage()), file=sys.stderr)


@contextmanager
def _showing_remarks() -> Iterator[None]:
    logger, handler = logging.getLogger("melodicity"), _Remarks()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def _with_standard_input(paths: list[str]) -> Iterator[str]:
    for path in paths:
        if path == "-":
            yield from filter(None, (os.fsdecode(line.rstrip(b"\r\n")) for line in sys.stdin.buffer))
        else:
            yield path


def _tally(results: Iterable["BatchResult"]) -> Counter[str]:
    tally = Counter[str]()
    for result in results:
        tally.update(["files", result.status])
        tally.update(
            reused=result.reused,
            no_tune=result.has_tune is False,
            warned=bool(result.warnings),
            melodies=bool(result.melody),
            rest=bool(result.rest),
        )
    return tally


def _print_tally(tally: Counter[str], seconds: float, output: Path) -> None:
    kinds = {
        "ok": "analysed",
        "warned": "of them with warnings",
        "no_tune": "with no tune",
        "error": "failed",
        "skipped": "not music",
    }
    found = ", ".join(
        f"{tally[kind]:,} {words}" for kind, words in kinds.items() if tally[kind] or kind == "ok"
    )
    fresh = tally["files"] - tally["reused"]
    kept = f"; {tally['reused']:,} kept from an earlier run" if tally["reused"] else ""
    print(f"Files: {tally['files']:,} ({found})")
    print(f"Done now: {fresh:,} in {seconds:,.1f} s ({fresh / seconds:,.1f} a second){kept}")
    for title, tree in ("Melodies", "melodies"), ("Backings", "rest"):
        if tally[tree]:
            print(printable(f"{title}: {tally[tree]:,} in {output / tree}"))
    print(printable(f"Summary: {output / 'summary.csv'}"))
