"""Text files that list paths, one on each line."""

# ruff: noqa: PTH110, PTH113, PTH118, PTH120, PTH123

import json
import os
from collections.abc import Iterator
from itertools import islice

from melodicity.collection.batch.archives import is_archive
from melodicity.collection.batch.music import format_by_name
from melodicity.errors import InputError
from melodicity.files import read_bytes

_SUFFIXES = (".txt", ".lst", ".list", ".m3u", ".m3u8")
_LINES_JUDGED = 100


def is_list(path: str) -> bool:
    """Most lines must look like paths, since `songs/*` also names read-me files, lyrics and ABC tunes."""
    if not (path.lower().endswith(_SUFFIXES) and os.path.isfile(path)):
        return False
    try:
        lines = list(islice(listed(path), _LINES_JUDGED))
    except InputError:
        return False  # its row will say why it cannot be read
    paths = sum(bool(format_by_name(line) or is_archive(line) or os.path.exists(line)) for line in lines)
    return 2 * paths >= len(lines) > 0


def listed(path: str) -> Iterator[str]:
    """A relative path starts from the list's folder if it exists there, and else from the current one."""
    encoding = json.detect_encoding(read_bytes(path, at_most=4))  # PowerShell writes UTF-16
    with open(path, encoding=encoding, errors="surrogateescape" if "8" in encoding else "replace") as lines:
        for line in lines:
            exact = line.rstrip("\n")
            tidy = exact.strip().strip('"')
            starts = os.path.dirname(path), ""
            guesses = (os.path.join(start, name) for start in starts for name in (exact, tidy))
            found = next(filter(os.path.exists, guesses), None)
            if tidy and (found or not tidy.startswith("#")):
                yield found or tidy
