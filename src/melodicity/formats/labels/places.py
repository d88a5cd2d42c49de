"""The words by which a label points at parts, staves and bars: reading them, and writing them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np

from melodicity.errors import InputError
from melodicity.formats.labels.cells import looks_like_date, whole_number
from melodicity.formats.labels.sheet import fold
from melodicity.score import Score
from melodicity.score.hands import staves
from melodicity.score.naming import short_names, shown_names

_EVERYTHING = ("all", "*")
_DASH = r"\s*(?:[-‐‑–—−]|\.\.+|\bto\b)\s*"
_STAFF_WORDS = dict.fromkeys(("right", "rh", "upper"), 0) | dict.fromkeys(("left", "lh", "lower"), 1)


class Places:
    """Finds places in one score. An `InputError` gives the cause, and the caller adds the row."""

    def __init__(self, score: Score) -> None:
        self.score = score
        self.note_bar = score.bars.at(score.notes.onset)
        self.staves = cache(lambda part: staves(score, part))
        self._names = [
            _positions(map(_plain_name, names))
            for names in (score.part_names, (part.name for part in score.parts), short_names(score))
        ]
        self._bar_numbers = _positions(map(_plain_number, score.bars.number))

    @cached_property
    def notes_of_part(self) -> list[np.ndarray]:
        part = self.score.notes.part
        ends = np.cumsum(np.bincount(part, minlength=len(self.score.parts)))
        return np.split(np.argsort(part, kind="stable"), ends[:-1])

    def parts(self, text: str) -> list[int]:
        """A name, a number from 1 (`#2` where a part is called "2"), "channel 4", "track 2" or "all"."""
        key, parts = _plain_name(text), self.score.parts
        named = next((names[key] for names in self._names if key and key in names), None)
        if named and not re.fullmatch(r"#\d+", key):
            if len(named) > 1:
                choices = ", ".join(f"#{index + 1}" for index in named)
                raise InputError(f"several parts are called {text!r}; write one of {choices}")
            return named
        if key in _EVERYTHING:
            return list(range(len(parts)))
        found = []
        if number := re.fullmatch(r"(?:#|part ?)?(\d{1,6})", whole_number(key)):
            found = [index for index in range(len(parts)) if index + 1 == int(number[1])]
        elif channel := re.fullmatch(r"ch(?:annel|\.)?[ :=]?(\d{1,6})", key):
            found = [index for index, part in enumerate(parts) if part.channel == int(channel[1]) - 1]
        elif track := re.fullmatch(r"track[ :=]?(\d{1,6})", key):
            found = [index for index, part in enumerate(parts) if part.track == int(track[1])]
        if not found:
            raise InputError(f"unknown part {text!r}; the parts are {self._listed_parts()}")
        return found

    def _listed_parts(self) -> str:
        channels = ["" if p.channel is None else f" (channel {p.channel + 1})" for p in self.score.parts]
        names = zip(shown_names(self.score), channels, strict=True)
        return ", ".join(f"{number} {name}{channel}" for number, (name, channel) in enumerate(names, 1))

    def part_text(self, part: int) -> str:
        """The part's name if a spreadsheet leaves it alone and it means this part, or else its number."""
        name = shown_names(self.score)[part]
        is_plain = name[0].isalpha() and not re.search("[\ufeff\u200b]", name)
        meant = next(names[_plain_name(name)] for names in self._names if _plain_name(name) in names)
        return name if is_plain and meant == [part] else f"#{part + 1}"

    def staff(self, text: str, parts: list[int]) -> int | None:
        """From 0, for a number from 1 or a hand; None for an empty cell."""
        key = whole_number(fold(text)).removesuffix(" hand").removesuffix(" staff")
        if not key or key in (*_EVERYTHING, "both"):
            return None
        staff = int(key) - 1 if re.fullmatch("[1-9]", key) else _STAFF_WORDS.get(key)
        if staff is None:
            raise InputError(f"unknown staff {text!r}; write right, left, or a number from 1 at the top")
        count = max(self.staves(part).max(initial=0) for part in parts) + 1
        if staff >= count:
            raise InputError(f"no staff {text!r}: the part has {'one staff' if count == 1 else count}")
        return staff

    def bars(self, text: str) -> np.ndarray | None:
        """The indices of the bars in a text such as "1-8, 12, 17 to end"; None for the whole piece."""
        key = whole_number(fold(text))
        if not key or key in _EVERYTHING:
            return None
        try:
            return np.unique(np.concatenate([self._span(span) for span in re.split("[,;&]", key)]))
        except InputError as error:
            if looks_like_date(key):
                cause = f"bars {text!r} look like a date, which a spreadsheet makes of 1-8; write 1 to 8"
                raise InputError(cause) from error
            raise

    def _span(self, text: str) -> np.ndarray:
        first, *rest = re.split(_DASH, text.strip(), maxsplit=1)
        start = self._bar(first)
        if not rest:
            return np.array(start)
        last = len(self.score.bars) - 1 if rest[0] in ("", "end") else self._bar(rest[0])[-1]
        if last < start[0]:
            raise InputError(f"bars {text.strip()!r} run backwards")
        return np.arange(start[0], last + 1)

    def _bar(self, text: str) -> list[int]:
        """One bar; or several in a row with one number, such as the halves of a bar round a repeat sign."""
        numbers = self.score.bars.number
        if re.fullmatch(r"#\d{1,9}", text) and 1 <= int(text[1:]) <= len(numbers):
            return [int(text[1:]) - 1]
        found = self._bar_numbers.get(_plain_number(text)) if text else None
        if not found:
            raise InputError(f"unknown bar {text!r}; the bars run from {numbers[0]} to {numbers[-1]}")
        if found[-1] - found[0] >= len(found):
            choices = " or ".join(f"#{index + 1}" for index in found[:8])
            raise InputError(f"several bars have the number {text}; write {choices}, counting from the start")
        return found

    def bars_text(self, bars: Iterable[int]) -> str:
        """Such as "1 to 8, 12". A spreadsheet would turn 1-8 into a date."""
        indices = np.array(sorted(bars))
        runs = np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1)
        return ", ".join(" to ".join(map(self._bar_text, sorted({run[0], run[-1]}))) for run in runs)

    def _bar_text(self, bar: int) -> str:
        number = self.score.bars.number[bar]
        is_safe = re.fullmatch("[0-9]+[a-d]?", number) and self._bar_numbers[_plain_number(number)] == [bar]
        return number if is_safe else f"#{bar + 1}"


def _positions(keys: Iterable[str]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for index, key in enumerate(keys):
        found[key].append(index)
    return dict(found)


def _plain_name(text: str) -> str:
    """A keyboard has no ♭."""
    return fold(text).replace("♭", "b").replace("♯", "#")


def _plain_number(text: str) -> str:
    return re.sub(r"^0+(?=\d)", "", fold(text))
