"""Bars, metres, keys, tempos and repeats, which take effect at the next line of notes."""

import re
from typing import NamedTuple

from melodicity.formats import limits
from melodicity.formats.kern.sections import Sections, read_barline
from melodicity.formats.kern.spines import Spine, Track
from melodicity.formats.kern.tokens import ROUNDING_TICKS, TICKS
from melodicity.formats.notated import NO_METRE, Bar, Draft, Overfull

_METRE = re.compile(r"\*M([0-9]{1,3}(?:\+[0-9]{1,3}){0,9})/([0-9]{1,3})(?:%([1-9]))?")
_TEMPO = re.compile(r"\*MM([0-9]{1,4}(?:\.[0-9]+)?)")
_BAR_NUMBER = re.compile(r"=+([0-9]{1,9}[a-z]?)")
_PRINTED_TEXT = re.compile(r"!!?LO:(?:TX|RH)(?::[^:]*)*?:t=([^:]*)")
_HEADING = re.compile(r"^\W*(?:coda|trio|segno)", re.IGNORECASE)
_LONGEST_REMARK = 40  # characters: a longer comment is an editor's note, not words from the page


class _Start(NamedTuple):
    number: str
    tick: int
    metre: tuple[int, int] | None
    key: int


class Timeline:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.now = self.end = 0
        """In ticks."""
        self.metre: tuple[int, int] | None = None
        self.key = 0
        self.tempo: float | None = None
        self.next_bar: str | None = ""
        """The number of the bar that the next notes open ("" if it has none), or None within a bar."""
        self.starts: list[_Start] = []
        self.sections = Sections()
        self._takes_time = True
        """Whether the last bar holds more than grace notes."""

    @property
    def bar(self) -> int:
        """The row of the bar in which the next notes stand."""
        return len(self.starts) - (self.next_bar is None or not self._takes_time)

    def interpret(self, token: str, track: Track) -> None:
        if token.startswith("*k["):
            self.key = token.count("#") - token.count("-") + 7 * track.semitones - 12 * track.steps
        elif found := _TEMPO.match(token):
            self.tempo = float(found[1])
        elif token == "*MX":
            self.metre = NO_METRE
        elif found := _METRE.fullmatch(token):
            beats, unit = sum(map(int, found[1].split("+"))) * int(found[3] or 1), int(found[2])
            if beats:
                self.metre = (beats, unit) if unit else (beats << len(found[2]), 1)

    def section(self, token: str) -> None:
        """Read a label such as *>A, or a list of them."""
        if token.endswith("]"):
            self.sections.read_list(token)
            return
        if self.next_bar is None and self.sections.order:
            self.next_bar = ""  # a section may start within a bar, whose halves are then played apart
        self.sections.starts.append((token[2:].strip()[:100], self.bar))

    def comment(self, text: str) -> None:
        """Words such as "Fine" and "D.C." are comments, which may say how they are printed."""
        at_start = self.next_bar is not None
        if found := _PRINTED_TEXT.match(text[:300]):
            self.draft.signs.read_words(self.bar, found[1].replace("\\n", " "), at_start=at_start)
        elif self.starts and len(text) <= _LONGEST_REMARK and "LO:" not in text:
            closed = at_start and self.draft.signs.closes_section(self.bar - 1) and not _HEADING.search(text)
            self.draft.signs.read_words(self.bar - closed, text.lstrip("!"), at_start=at_start and not closed)

    def barline(self, token: str, spines: list[Spine]) -> None:
        if self.next_bar is None:
            length = max([spine.end for spine in spines]) - self.starts[-1].tick
            self._takes_time = length > 0
            beats, unit = self.starts[-1].metre or NO_METRE
            if beats and length > (full := 4 * TICKS * beats // unit) + ROUNDING_TICKS:
                self._note_overfull(spines, self.starts[-1].tick + full)
        found = _BAR_NUMBER.match(token)
        self.next_bar = found[1] if found else self.next_bar or ""
        if not found or found.end() < len(token) or token[1] == "=":
            read_barline(token, self.bar, self.draft.signs)

    def _note_overfull(self, spines: list[Spine], barline: int) -> None:
        late = (spine.track for spine in spines if spine.end > barline + ROUNDING_TICKS)
        parts = frozenset(track.index for track in late if track and track.kind == "**kern")
        if fitting := sum(abs(spine.end - barline) <= ROUNDING_TICKS for spine in spines):
            self.draft.overfull.append(Overfull(len(self.starts) - 1, parts, fitting))

    def advance(self, now: int) -> None:
        self.now = now
        if self.tempo is not None:
            self.draft.add_tempo(now / TICKS, self.tempo)
            self.tempo = None
        if self.next_bar is not None:
            if self.starts and self.starts[-1].tick == now:  # only grace notes since the last barline
                self.starts.pop()
            self.starts.append(_Start(self.next_bar, now, self.metre, self.key))
            self.next_bar, self._takes_time = None, True
            limits.check_limit("bars", len(self.starts), limits.MAX_BARS)

    def close(self) -> None:
        """Give the draft its bars and its playing order."""
        draft = self.draft
        if self.starts and self.starts[-1].tick >= self.end:
            self.starts.pop()
        edges = [start.tick for start in self.starts] + [self.end]
        for index, (number, tick, metre, key) in enumerate(self.starts):
            duration, (numerator, denominator) = (edges[index + 1] - tick) / TICKS, metre or (4, 4)
            number = number or self._missing_number(index, duration, 4 * numerator / denominator)
            draft.bars.append(Bar(number, tick / TICKS, duration, numerator, denominator, key))
        draft.overfull = [fault for fault in draft.overfull if fault.bar < len(draft.bars)]
        draft.expansion = self.sections.expansion(len(draft.bars), draft.signs)
        self.sections.mark_endings(len(draft.bars), draft.signs)

    def _missing_number(self, index: int, duration: float, full: float) -> str:
        if index == 0:
            following = self.starts[1].number if len(self.starts) > 1 else ""
            if following.isdigit():
                return str(max(int(following) - 1, 0))
            return "0" if duration < full and len(self.starts) > 1 else "1"
        previous = self.draft.bars[-1]
        if previous.duration + duration < full + 1e-6:  # a repeat sign in the middle of a bar
            return previous.number
        return str(int(previous.number.rstrip("abcdefghijklmnopqrstuvwxyz")) + 1)
