"""ABC's own rules for the playing order: where a repeat starts, and the parts that P: fields name."""

import re
from bisect import bisect_right
from collections import defaultdict

from melodicity.formats.notated.signs import Signs
from melodicity.score import Score, playing_order

_ORDER = re.compile(r"[A-Z0-9(). ]+")
_ITEM = re.compile(r"([A-Z()])([0-9]*)")
_MOST_PARTS_PLAYED = 1000


def add_repeat_starts(signs: Signs, part_starts: list[int]) -> None:
    """A repeat with no opening sign goes back to the last double barline, or to the start of its part."""
    sections = sorted({*part_starts, *(bar + 1 for bar in signs.double_barlines | signs.final_barlines)})
    opened = sorted(signs.repeat_starts)
    firsts = [bar for bar, passes in signs.ending_starts.items() if 1 in passes]
    previous = -1
    for bar in sorted({*signs.repeat_ends, *firsts}):
        is_open = bisect_right(opened, bar) > bisect_right(opened, previous)
        latest = bisect_right(sections, bar - (bar in signs.ending_starts))
        if not is_open and latest and sections[latest - 1] > previous + 1:
            signs.repeat_starts.add(sections[latest - 1])
        previous = bar


def expansion(score: Score, order: str, part_starts: dict[int, str]) -> tuple[int, ...]:
    """The bars as an order such as "A2(BC)3" plays them, each part with its own repeats; or else empty."""
    labels = _written_out(order.replace(".", "").replace(" ", "")) if _ORDER.fullmatch(order) else ""
    if not labels or not set(labels) <= set(part_starts.values()):
        return ()
    starts = sorted(part_starts)
    names = ["", *(part_starts[bar] for bar in starts)]
    bars: dict[str, list[int]] = defaultdict(list)
    for bar in playing_order(score).tolist():
        bars[names[bisect_right(starts, bar)]].append(bar)
    return tuple(bar for label in ("", *labels) for bar in bars[label])


def _written_out(order: str) -> str:
    """Such as "AABCBC" for "A2(BC)2"; empty if it is absurdly long."""
    groups = [""]
    for item, count in _ITEM.findall(order[:_MOST_PARTS_PLAYED]):
        if item == "(":
            groups.append("")
        elif item != ")" or len(groups) > 1:
            played = groups.pop() if item == ")" else item
            groups[-1] += played * int(count[:4] or 1)
            if len(groups[-1]) > _MOST_PARTS_PLAYED:
                return ""
    return "".join(groups)
