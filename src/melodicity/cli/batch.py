"""`melodicity batch`."""

import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from melodicity.cli.common import BlindOption, MethodOption, ModelOption, progress_bar
from melodicity.files import printable

_PATHS_HELP = (
    "Files, folders, zip or tar archives, or .txt lists of paths; - reads a list from standard input."
)


def batch(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help=_PATHS_HELP)],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")
    ],
    bars: Annotated[bool, typer.Option("--bars", help="Write bars.parquet.")] = False,
    notes: Annotated[bool, typer.Option("--notes", help="Write notes.parquet.")] = False,
    melodies: Annotated[bool, typer.Option("--melodies", help="Write each melody as MIDI.")] = False,
    min_probability: Annotated[
        float | None, typer.Option("--min-probability", help="Write only the melodies at least this sure.")
    ] = None,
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
) -> None:
    """Analyse a whole collection. Run it again to carry on where it stopped."""
    from melodicity.collection.batch import batch

    start, tally = time.monotonic(), Counter[str]()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # how a job queue says that time is up
    try:
        with progress_bar("Analysing") as progress:
            results = batch(
                _with_standard_input(paths),
                output,
                method=method and method.value,
                model=model,
                blind=blind,
                bars=bars,
                notes=notes,
                melodies=melodies or min_probability is not None,
                min_probability=min_probability or 0,
                jobs=jobs,
                timeout=timeout,
                scheduler=scheduler,
                progress=progress,
            )
            with closing(results):
                for result in results:
                    tally.update(["files", result.status])
                    tally.update(
                        reused=result.reused, warned=bool(result.warnings), melodies=bool(result.melody)
                    )
    except KeyboardInterrupt:
        print("melodicity: stopped; run the same command to carry on", file=sys.stderr)
        raise typer.Exit(130) from None
    _print_tally(tally, time.monotonic() - start, output)


def _with_standard_input(paths: list[str]) -> Iterator[str]:
    for path in paths:
        if path == "-":
            yield from filter(None, (os.fsdecode(line.rstrip(b"\r\n")) for line in sys.stdin.buffer))
        else:
            yield path


def _print_tally(tally: Counter[str], seconds: float, output: Path) -> None:
    kinds = {"ok": "analysed", "warned": "of them with warnings", "error": "failed", "skipped": "not music"}
    found = ", ".join(
        f"{tally[kind]:,} {words}" for kind, words in kinds.items() if tally[kind] or kind == "ok"
    )
    fresh = tally["files"] - tally["reused"]
    kept = f"; {tally['reused']:,} kept from an earlier run" * bool(tally["reused"])
    print(f"Files: {tally['files']:,} ({found})")
    print(f"Done now: {fresh:,} in {seconds:,.1f} s ({fresh / seconds:,.1f} a second){kept}")
    if tally["melodies"]:
        print(printable(f"Melodies: {tally['melodies']:,} in {output / 'melodies'}"))
    print(printable(f"Summary: {output / 'summary.csv'}"))
