"""From the lengths in one measure to note values that show the beat: dots, ties, tuplets and beams."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, pairwise
from math import gcd
from typing import NamedTuple

from melodicity.formats.musicxml.writer.measures import FINEST, QUARTER, Metre

_NAMES = (
    "breve",
    "whole",
    "half",
    "quarter",
    "eighth",
    "16th",
    "32nd",
    "64th",
    "128th",
    "256th",
    "512th",
    "1024th",
)
TYPES = {8 * QUARTER >> halvings: name for halvings, name in enumerate(_NAMES)}
_VALUES = sorted(
    [(plain, plain, False) for plain in TYPES]
    + [(plain * 3 // 2, plain, True) for plain in TYPES if plain > FINEST],
    reverse=True,
)
_BEAMS = {(False, True): "begin", (True, True): "continue", (True, False): "end"}


class Span(NamedTuple):
    """Ticks from the downbeat. A tuplet fits `actual` notes into the time of `normal`."""

    start: int
    end: int
    actual: int = 1
    normal: int = 1


@dataclass
class Symbol:
    """One written note or rest."""

    note: int | None
    """The position in the line, or None for a rest."""
    start: int
    end: int
    value: int
    """A key of `TYPES`."""
    dotted: bool
    span: Span
    beams: list[str] = field(default_factory=list)

    @property
    def flags(self) -> int:
        return max((QUARTER // self.value).bit_length() - 1, 0)


def symbols(events: list[tuple[int | None, int, int]], metre: Metre) -> list[Symbol]:
    """Write (note, start, end) events, which fill a measure and count from its downbeat."""
    points = [start for _, start, _ in events]
    first, last = points[0], events[-1][2]
    tuplets = [
        span
        for start in range(0, last, metre.length)
        for span in _tuplets(points, start, 0, metre, first, last)
    ]
    cuts = sorted({*points, last, *(edge for span in tuplets for edge in span[:2])})
    plain, written = Span(first, last), []
    for start, end in pairwise(cuts):
        note = events[bisect_right(points, start) - 1][0]
        span = next((span for span in tuplets if span.start <= start < span.end), plain)
        while start < end:
            length, value, dotted = _longest_value(start, end, span, note is None, metre)
            written.append(Symbol(note, start, start + length, value, dotted, span))
            start += length
    _beam(written, metre)
    return written


def _tuplets(
    points: list[int], start: int, level: int, metre: Metre, first: int, last: int
) -> Iterator[Span]:
    """The tuplets within one unit of a metrical level, in a measure that runs from `first` to `last`."""
    length = metre.levels[level]
    inside = points[bisect_right(points, start) : bisect_left(points, start + length)]
    odd = [point for point in inside if point % FINEST]
    if not odd:
        return
    child = metre.levels[level + 1]
    children = range(start, start + length, child)
    parts = length // gcd(length, *(point - start for point in inside))
    if start < first or start + length > last:
        whole = False
    elif length > max(metre.beat, QUARTER) or length > QUARTER * 3 // 2:
        whole = (
            parts in (3, 5, 7) and parts % len(children) > 0 and len({point // child for point in odd}) > 1
        )
    else:
        whole = parts % len(children) > 0 or (parts == 6 and len(children) == 2 and children[1] not in inside)
    if not whole:
        for part in children:
            yield from _tuplets(points, part, level + 1, metre, first, last)
        return
    fitting = [value for value in TYPES if length % value == 0]
    unit = min((value for value in fitting if value * parts >= length), default=fitting[0])
    common = gcd(parts, length // unit)
    yield Span(start, start + length, parts // common, length // unit // common)


@lru_cache(maxsize=4096)
def _longest_value(start: int, end: int, span: Span, is_rest: bool, metre: Metre) -> tuple[int, int, bool]:
    """The first symbol from `start` to `end`: its length in ticks, its value, and whether it is dotted."""
    for written, value, dotted in _VALUES:
        length, remainder = divmod(written * span.normal, span.actual)
        if remainder or length > end - start:
            continue
        if span.actual > 1 or _shows_the_beat(start, start + length, dotted, is_rest, metre):
            return length, value, dotted
    return end - start, min(TYPES), False


def _shows_the_beat(start: int, end: int, dotted: bool, is_rest: bool, metre: Metre) -> bool:
    crossed = next((level for level in metre.levels if start // level != (end - 1) // level), 1)
    if metre.compound and crossed >= metre.beat:
        return start % metre.beat == end % metre.beat == 0
    if is_rest:
        return start % (end - start) == 0 and (not dotted or (metre.compound and end - start == metre.beat))
    # A syncopation may straddle a division if it starts and ends halfway between two.
    return start % crossed == 0 or 2 * start % crossed == 2 * end % crossed == 0


def _beam(written: list[Symbol], metre: Metre) -> None:
    unit = metre.beat if metre.compound and metre.denominator >= 8 else QUARTER
    # In 4/4 and 2/2, four plain eighths share a beam.
    eighths = Counter(
        symbol.start // (2 * QUARTER)
        for symbol in written
        if symbol.note is not None
        and symbol.end - symbol.start == QUARTER // 2
        and metre.length == 4 * QUARTER
    )

    def group(symbol: Symbol) -> object:
        span, half = symbol.span, symbol.start // (2 * QUARTER)
        if symbol.note is None or not symbol.flags:
            return None
        if span.actual > 1 and span.end - span.start > unit:
            return span
        if eighths[half] == 4:
            return "half", half
        # In 5/8 and 7/8, the odd eighth joins the last pair.
        bar, time = divmod(symbol.start, metre.length)
        return bar, min(time // unit, metre.length // unit - 1)

    for key, members in groupby(written, group):
        run = list(members)
        if key is not None and len(run) > 1:
            flags = [0, *(symbol.flags for symbol in run), 0]
            for symbol, before, after in zip(run, flags, flags[2:], strict=False):
                backward = not after or (before and symbol.start % (2 * symbol.value))
                hook = "backward hook" if backward else "forward hook"
                beams = range(1, symbol.flags + 1)
                symbol.beams = [_BEAMS.get((before >= beam, after >= beam), hook) for beam in beams]
