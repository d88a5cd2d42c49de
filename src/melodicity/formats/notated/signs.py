"""Repeat signs, endings and jumps as a reader meets them, and the `BarSigns` that they make."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from melodicity.score import BarSigns

_SEGNO, _CODA = "𝄋\ue047", "𝄌\ue048"  # in Unicode and in music fonts
_ANY_SIGN = re.compile(rf"d\.? ?[cs]|capo|segno|fin|coda|trio|[{_SEGNO}{_CODA}]")
_DA_CAPO = re.compile(r"\bd\. ?c\b|^dc\b|\bda ?capo")
_DAL_SEGNO = re.compile(rf"\bd\. ?s\b|^ds\b|\bdal ?(?:segno|[{_SEGNO}])|^al segno")
_NOT_NOW = re.compile(
    r"\b(?:senza|no|ohne|without|on|after|nel|beim|la seconda)\W+(?:d\.? ?[cs]|da ?capo|dal)"
)
_FINE = re.compile(r"\W*(?:il )?(?:fine|fin)\W*")
_TO_CODA = re.compile(rf"\W*(?:to|al|alla|da) ?(?:coda|[{_CODA}])\W*")
_TRIO = re.compile(r"\W*trio\b")
_PASSES = re.compile(r"([0-9]{1,2})(?: *[-–] *([0-9]{1,2}))?")
_FURTHEST_WORDS = 2  # bars by which a long "Menuetto da capo" may start before the barline that it means


def passes_in(label: str) -> tuple[int, ...]:
    """Those that an ending's label names, such as "1.", "1, 2" or "1-3"."""
    spans = _PASSES.findall(label[:100])
    return tuple(sorted({n for low, high in spans for n in range(int(low), int(high or low) + 1)} - {0}))


class _Ending(NamedTuple):
    first: int
    last: int
    passes: tuple[int, ...]


@dataclass
class Signs:
    """Each holds rows of bars. A sign that every part repeats counts once."""

    repeat_starts: set[int] = field(default_factory=set)
    repeat_ends: dict[int, int] = field(default_factory=dict)
    """With how often the passage is played."""
    ending_starts: dict[int, tuple[int, ...]] = field(default_factory=dict)
    ending_ends: set[int] = field(default_factory=set)
    double_barlines: set[int] = field(default_factory=set)
    final_barlines: set[int] = field(default_factory=set)
    movements: set[int] = field(default_factory=set)
    segnos: set[int] = field(default_factory=set)
    codas: set[int] = field(default_factory=set)
    to_codas: set[int] = field(default_factory=set)
    coda_signs: dict[int, bool] = field(default_factory=dict)
    """The same sign marks the leap and its goal. With whether it stands at the start of its bar."""
    fines: set[int] = field(default_factory=set)
    trios: set[int] = field(default_factory=set)
    jumps: dict[int, str] = field(default_factory=dict)
    until: dict[int, str] = field(default_factory=dict)
    worded_jumps: set[int] = field(default_factory=set)

    def open_ending(self, bar: int, label: str) -> None:
        """Start a bracket, unless its label names no pass."""
        if passes := passes_in(label):
            self.ending_starts.setdefault(bar, passes)

    def closes_section(self, bar: int) -> bool:
        return any(bar in ends for ends in (self.double_barlines, self.final_barlines, self.repeat_ends))

    def read_words(self, bar: int, text: str, *, at_start: bool) -> None:
        """Record what words such as "D.C. al Fine" ask for, if anything."""
        words = " ".join(text[:200].casefold().split())
        if not _ANY_SIGN.search(words):
            return
        jump = "da capo" if _DA_CAPO.search(words) else "dal segno" if _DAL_SEGNO.search(words) else ""
        if jump and not _NOT_NOW.search(words):
            self.jumps.setdefault(bar, jump)
            self.worded_jumps.add(bar)
            if "coda" in words or any(sign in words for sign in _CODA):
                self.until[bar] = "coda"
            elif "fine" in words and "senza fine" not in words:
                self.until[bar] = "fine"
        elif _FINE.fullmatch(words):
            self.fines.add(bar)
        elif _TO_CODA.fullmatch(words):
            self.to_codas.add(bar)
        elif words.strip(" .:" + _CODA) == "coda" or (words and words in _CODA):
            self.coda_signs.setdefault(bar, at_start)
        elif _TRIO.match(words):
            self.trios.add(bar)
        elif words == "segno" or (words and words in _SEGNO):
            self.segnos.add(bar)

    def by_bar(self, numbers: Sequence[str]) -> dict[int, BarSigns]:
        """The signs of each bar that has any, given the printed numbers of all bars."""
        jumps = self._jumps(len(numbers))
        to_codas, codas = self._codas(sorted(jumps))
        if jumps and not self.fines and not to_codas:  # a minuet ends where its trio starts
            self.fines = {bar - 1 for bar in self.trios if bar}
        found: dict[int, dict[str, Any]] = defaultdict(dict)
        flags = {
            "repeat_start": self.repeat_starts,
            "segno": self.segnos,
            "coda": codas,
            "to_coda": to_codas,
            "fine": self.fines,
            "double_barline": self.double_barlines - self.repeat_ends.keys(),
            "movement_start": self._movements(numbers, jumps),
        }
        for name, bars in flags.items():
            for bar in bars:
                found[bar][name] = True
        for bar, times in self.repeat_ends.items():
            found[bar]["repeat_times"] = times
        for bar, (jump, until) in jumps.items():
            found[bar] |= {"jump": jump, "until": until}
        for group in self._endings(len(numbers), max(jumps, default=-1)):
            for ending in group:
                found[ending.first]["ending_starts"] = True
                for bar in range(ending.first, ending.last + 1):
                    found[bar]["ending"] = ending.passes
                if ending is not group[-1] and not jumps:  # nothing else could lead to the next ending
                    found[ending.last].setdefault("repeat_times", 2)
        return {bar: BarSigns(**found[bar]) for bar in sorted(found) if 0 <= bar < len(numbers)}

    def _jumps(self, count: int) -> dict[int, tuple[str, str]]:
        closing = {count - 1, *(bar - 1 for bar in (*self.codas, *self.coda_signs))}
        first_segno = min(self.segnos, default=count)
        jumps: dict[int, tuple[str, str]] = {}
        for written, jump in sorted(self.jumps.items()):
            near = range(written, written + 1 + _FURTHEST_WORDS * (written in self.worded_jumps))
            bar = next((bar for bar in near if bar in closing or self.closes_section(bar)), written)
            bar = min(bar, count - 1)
            if written in self.segnos and first_segno < written:  # the sign is printed with the words
                self.segnos.discard(written)
                jump = "dal segno" if written in self.worded_jumps else jump
            if jump == "da capo" or first_segno <= bar:
                jumps.setdefault(bar, (jump, self.until.get(written, "")))
        return jumps

    def _codas(self, jumps: list[int]) -> tuple[set[int], set[int]]:
        """Where to leap from, and where to. A sign before the jump is the first, and after it the second."""
        to_codas, codas = set(self.to_codas), set(self.codas)
        for bar, at_start in sorted(self.coda_signs.items()):
            if bar in self.to_codas or bar in self.codas:
                continue
            passed = bisect_left(jumps, bar)
            if not jumps or passed == len(jumps) or (passed and jumps[passed - 1] == bar - 1):
                codas.add(bar)
            elif jumps[passed] != bar or not to_codas:
                to_codas.add(bar - at_start)
        return to_codas, codas

    def _movements(self, numbers: Sequence[str], jumps: dict[int, tuple[str, str]]) -> set[int]:
        """A movement starts where the bars are counted anew, unless it is a trio between Fine and D.C."""
        starts = self.movements | {
            bar
            for bar, (before, number) in enumerate(pairwise(numbers), 1)
            if number in ("0", "1") and before.isdecimal() and before not in ("0", "1")
        }
        fines, previous = sorted(self.fines), -1
        for jump in sorted(jumps):
            if (index := bisect_left(fines, jump)) and fines[index - 1] > previous:
                starts.difference_update(range(fines[index - 1] + 1, jump + 1))
            previous = jump
        return starts - {0}

    def _endings(self, count: int, last_jump: int) -> list[list[_Ending]]:
        """Each set of endings, made whole: files draw a bracket over its first bar only, or misnumber it."""
        starts = sorted(bar for bar in self.ending_starts if 0 <= bar < count)
        groups: list[list[_Ending]] = []
        for first, following in pairwise([*starts, count]):
            passes = self.ending_starts[first]
            before = groups[-1][-1] if groups and groups[-1][-1].last == first - 1 else None
            continued = before is not None and before.passes == passes and before.last not in self.repeat_ends
            further = before is not None and 1 not in passes
            last = self._last_bar(first, following, is_first=not further)
            if before and continued:
                groups[-1][-1] = before._replace(last=last)
            elif further:
                groups[-1].append(_Ending(first, last, passes))
            else:
                groups.append([_Ending(first, last, passes)])
        return [
            _renumbered(group)
            for group in groups
            if len(group) > 1 or group[0].last in self.repeat_ends or group[0].last == last_jump
        ]

    def _last_bar(self, first: int, following: int, *, is_first: bool) -> int:
        """Of the ending that starts at `first`, where `following` starts the next one."""
        leads_on = 1 not in self.ending_starts.get(following, (1,))
        drawn = None
        for bar in range(first, following):
            if bar > first and bar in self.repeat_starts:
                break
            if bar in self.repeat_ends and (is_first or leads_on or drawn is None):
                return bar
            if drawn is None and (bar in self.ending_ends or self.closes_section(bar)):
                drawn = bar
        else:
            if leads_on:
                return following - 1
        return first if drawn is None else drawn


def _renumbered(group: list[_Ending]) -> list[_Ending]:
    used = sorted({number for ending in group for number in ending.passes})
    return [ending._replace(passes=tuple(used.index(n) + 1 for n in ending.passes)) for ending in group]
