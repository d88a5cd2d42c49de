"""Repeat signs, and the section labels and expansion lists that give a kern file's playing order."""

import re
from itertools import groupby

from melodicity.formats import limits
from melodicity.formats.notated.signs import Signs

_LIST = re.compile(r"\*> *\[(.*)\]")
_ENDING = re.compile(r"(.*?) *([1-9])|()([1-9])(?:st|nd|rd|th|\.)? *(?:ending)?")


def read_barline(token: str, following: int, signs: Signs) -> None:
    """Read a barline that stands before the bar in row `following`."""
    style = token.lstrip("=0123456789abcdefghijklmnopqrstuvwxyz").rstrip(";<>-")
    if style.startswith(":"):
        signs.repeat_ends[following - 1] = 2
    elif "|!" in style or token.startswith("=="):
        signs.final_barlines.add(following - 1)
    elif "||" in style:
        signs.double_barlines.add(following - 1)
    if style.endswith(":") and len(style) > 1:
        signs.repeat_starts.add(following)


class Sections:
    def __init__(self) -> None:
        self.starts: list[tuple[str, int]] = []
        """Each label, with the row of its first bar."""
        self.order: list[str] = []
        self._listed_at = -1  # each part of a piece may have a list, but of two in one place the first holds

    def read_list(self, token: str) -> None:
        """Named lists, such as *>norep[A,B], are other ways to play, and are passed over."""
        if (found := _LIST.fullmatch(token)) and self._listed_at != len(self.starts):
            self.order += [label.strip() for label in found[1].split(",")]
            self._listed_at = len(self.starts)

    def expansion(self, count: int, signs: Signs) -> list[int]:
        """The rows of `count` bars in playing order; empty if no list gives one that can be followed."""
        bars = {label: range(first, end) for label, first, end in self._spans(count)}
        if not self.order or len(bars) < len(self.starts) or not set(self.order) <= set(bars):
            return []
        # Lists that a converter wrote often forget the endings, and then the repeat signs know better.
        if signs.repeat_ends and any(bars[label] for label in set(bars) - set(self.order)):
            return []
        if sum(len(bars[label]) for label in self.order) > limits.MAX_PART_BARS:
            return []
        return [*range(min(self.starts[0][1], count)), *(bar for label in self.order for bar in bars[label])]

    def mark_endings(self, count: int, signs: Signs) -> None:
        """Endings are neighbours with such labels as A1 and A2, of which the first ends in a repeat sign."""
        spans = [(_ENDING.fullmatch(label), first, end) for label, first, end in self._spans(count)]
        for name, group in groupby(spans, key=lambda span: span[0] and (span[0][1] or "")):
            endings = list(group)
            if name is not None and len(endings) > 1 and endings[0][2] - 1 in signs.repeat_ends:
                for found, first, end in endings:
                    assert found
                    signs.open_ending(first, found[2] or found[4])
                    signs.ending_ends.add(end - 1 if end - 1 in signs.repeat_ends else first)

    def _spans(self, count: int) -> list[tuple[str, int, int]]:
        edges = [min(first, count) for _, first in self.starts] + [count]
        return [(label, edges[index], edges[index + 1]) for index, (label, _) in enumerate(self.starts)]
