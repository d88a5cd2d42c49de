"""Plain tables for terminals and pipes."""

import sys
from collections.abc import Collection, Mapping, Sequence

from melodicity.files import printable


def print_table(rows: Sequence[Mapping[str, str]], *, right: Collection[str] = ()) -> None:
    """Print rows under their keys, with the columns named in `right` aligned to the right."""
    from rich.cells import cell_len

    if not rows:
        return
    columns = []
    for heading in rows[0]:
        cells = [heading, *(_as_printed(row[heading]) for row in rows)]
        width = max(map(cell_len, cells))
        padded = [(cell, " " * (width - cell_len(cell))) for cell in cells]
        columns.append([pad + cell if heading in right else cell + pad for cell, pad in padded])
    print("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def _as_printed(text: str) -> str:
    """A sign that the output's encoding lacks is spelt out, and takes more room."""
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, sys.stdout.errors or "strict").decode(encoding)
