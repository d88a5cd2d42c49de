"""What the index keeps of one piece, as bytes that a worker can send: docs/search.md gives the layout."""

import json
import struct
import zlib
from typing import TYPE_CHECKING

import numpy as np

from melodicity.collection.search.lines import Line, searched_lines, ticks
from melodicity.collection.search.sketches import fingerprints
from melodicity.score import Bars

if TYPE_CHECKING:
    from melodicity.analysis import Analysis

ENTRY_VERSION = 1
_BARS, _FINGERPRINTS, _FIRST_LINE = range(3)


def entry_of(analysis: "Analysis") -> bytes:
    """The piece's bars, its fingerprints, and the lines in which tunes are looked for."""
    return pack_entry(analysis.score.bars, fingerprints(analysis.score.notes), searched_lines(analysis))


def pack_entry(bars: Bars, sketches: np.ndarray, lines: list[Line]) -> bytes:
    is_counted = bars.number == tuple(map(str, range(1, len(bars) + 1)))
    gaps = np.diff(ticks(bars.onset), prepend=0).tolist()
    bar_table = {"gaps": gaps, "numbers": None if is_counted else bars.number}
    sections = [
        zlib.compress(json.dumps(bar_table).encode()),
        sketches.astype("<u2").tobytes(),
        *map(_pack_line, lines),
    ]
    return struct.pack(f"<B{len(sections)}I", len(sections), *map(len, sections)) + b"".join(sections)


def _pack_line(line: Line) -> bytes:
    gaps = np.diff(line.tick, prepend=0).astype("<u4")
    return zlib.compress(gaps.tobytes() + line.pitch.astype(np.uint8).tobytes())


class Entry:
    """Reads the bytes of `entry_of`, unpacking only what is asked for."""

    def __init__(self, data: bytes) -> None:
        count = data[0]
        start, self._sections = 1 + 4 * count, []
        for size in struct.unpack_from(f"<{count}I", data, 1):
            self._sections.append(data[start : start + size])
            start += size

    def line(self, number: int) -> Line:
        """Line 0 is the melody."""
        data = zlib.decompress(self._sections[_FIRST_LINE + number])
        notes = len(data) // 5
        gaps, pitch = np.frombuffer(data, "<u4", notes), np.frombuffer(data, np.uint8, notes, 4 * notes)
        return Line(gaps.cumsum(dtype=np.int64), pitch.astype(np.int64))

    def lines(self) -> list[Line]:
        return [self.line(number) for number in range(len(self._sections) - _FIRST_LINE)]

    def fingerprints(self) -> np.ndarray:
        return np.frombuffer(self._sections[_FINGERPRINTS], "<u2").reshape(2, -1)

    def bar_at(self, tick: int) -> str:
        """The printed number of the bar that holds `tick`."""
        bars = json.loads(zlib.decompress(self._sections[_BARS]))
        index = max(int(np.searchsorted(np.cumsum(bars["gaps"]), tick, side="right")) - 1, 0)
        return bars["numbers"][index] if bars["numbers"] else str(index + 1)
