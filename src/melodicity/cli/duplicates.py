"""`melodicity duplicates`."""

import sys
from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated

import typer

from melodicity.cli.common import progress_bar
from melodicity.cli.search import IndexFolder
from melodicity.files import check_output, csv_rows, printable, write_atomically


def duplicates(
    folder: IndexFolder,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.csv", help="Write the CSV here, and not to the screen."),
    ] = None,
    include_unique: Annotated[
        bool, typer.Option("--all", help="List the files that have no duplicate too.")
    ] = False,
) -> None:
    """Group the files of a collection that are the same piece, as CSV."""
    from melodicity.collection.duplicates import Duplicate, duplicates
    from melodicity.collection.search.index import INDEX_FILE

    inputs = [folder / INDEX_FILE, folder / "summary.csv"]
    if output:
        check_output(output, inputs=inputs)
    with progress_bar("Comparing", after=1) as progress:
        files = duplicates(folder, include_unique=include_unique, progress=progress)
    rows = [astuple(file) for file in files]
    if not output and sys.stdout.isatty():
        rows = [(printable(path), *rest) for path, *rest in rows]
    data = csv_rows([[field.name for field in fields(Duplicate)], *rows])
    if output:
        write_atomically(output, data, inputs=inputs)
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    shared = [file for file in files if file.kind != "unique"]
    copies = sum(file.kind == "near-identical" for file in shared)
    pieces = len({file.group for file in shared})
    tally = f"{pieces:,} ({len(shared):,} files, {copies:,} of them near-identical)"
    print(f"Pieces with several files: {tally}", file=sys.stderr)
