"""The words by which a label points at parts, bars and notes: reading them, and writing them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from melodicity.errors import InputError
from melodicity.formats.labels.sheet import fold
from melodicity.score import NO_SPELLING, SEMITONES, Score

NEAR = 0.125
"""A typed time finds a note within this many quarter notes, since played notes are off the beat."""
_CHORD_SPREAD = 0.05
_LETTERS = "cdefgab"
_SHARP_NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_EVERYTHING = ("all", "*")
_DASH = r"\s*(?:[-‐‑–—−]|\.\.+|\bto\b)\s*"
_DATE = re.compile(
    r"\d+([-/.])\d+\1\d+.*|\d+/\d+|\d+:\d+.*|[34]\d{4}"  # in figures, as a time of day, or as a count of days
    r"|\d+[-./ ]+(?!to\b|end\b)[^\W\d]{3,}.*|[^\W\d]{3,}[-./ ]+\d+"  # with a month's name, in any language
)


class Places:
    """Finds places in one score. An `InputError` gives the cause, and the caller adds the row."""

    def __init__(self, score: Score) -> None:
        self.score = score
        self.note_bar = score.bars.at(score.notes.onset)
        self._shown_names = _positions(map(fold, score.part_names))
        self._names = _positions(fold(part.name) for part in score.parts)
        self._numbers = _positions(map(_plain_number, score.bars.number))

    def parts(self, text: str) -> list[int]:
        """A name, a number from 1 (`#2` where a part is called "2"), or "all"."""
        key, names = fold(text), self.score.part_names
        if found := (not re.fullmatch(r"#\d+", key) and (self._shown_names.get(key) or self._names.get(key))):
            if len(found) > 1:
                choices = ", ".join(f"#{index + 1}" for index in found)
                raise InputError(f"several parts are called {text!r}; write one of {choices}")
            return found
        if key in _EVERYTHING:
            return list(range(len(names)))
        number = re.fullmatch(r"(?:#|part ?)?(\d{1,6})(?:[.,]0+)?", key)
        if number and 1 <= int(number[1]) <= len(names):
            return [int(number[1]) - 1]
        listed = ", ".join(f"{index + 1} {name}" for index, name in enumerate(names))
        raise InputError(f"unknown part {text!r}; the parts are {listed}")

    def part_text(self, part: int) -> str:
        name = self.score.part_names[part]
        is_safe = name[0].isalpha() and self._shown_names[fold(name)] == [part] and "\ufeff" not in name
        return name if is_safe and "\u200b" not in name else f"#{part + 1}"

    def bars(self, text: str) -> np.ndarray:
        """The indices of the bars in a text such as "1-8, 12, 17 to end"; all of them if it is empty."""
        key = re.sub(r"^(bars?|measures?|mm?)\.? ?(?=\d)", "", fold(text))
        if not key or key in _EVERYTHING:
            return np.arange(len(self.score.bars))
        try:
            return np.unique(np.concatenate([self._span(span) for span in re.split("[,;&]", _no_cents(key))]))
        except InputError as error:
            if _DATE.fullmatch(key):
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
        found = self._numbers.get(_plain_number(text)) if text else None
        if not found:
            raise InputError(f"unknown bar {text!r}; the bars run from {numbers[0]} to {numbers[-1]}")
        if found[-1] - found[0] >= len(found):
            choices = " or ".join(f"#{index + 1}" for index in found[:8])
            raise InputError(f"several bars have the number {text}; write {choices}, counting from the start")
        return found

    def bar_text(self, bar: int) -> str:
        number = self.score.bars.number[bar]
        is_safe = re.fullmatch("[0-9]+[a-d]?", number) and self._numbers[_plain_number(number)] == [bar]
        return number if is_safe else f"#{bar + 1}"

    def time(self, bars: str, beat: str, onset: str) -> float:
        """In quarter notes, from an onset or else from a bar and a beat."""
        if onset:
            return _number(onset, "onset")
        if not bars or not beat:
            raise InputError("a single note needs its bar and beat, or its onset")
        found, table = self.bars(bars), self.score.bars
        if len({table.number[bar] for bar in found}) > 1:
            raise InputError(f"a single note is in one bar, not in {bars!r}")
        return float(table.downbeat[found[0]] + (_number(beat, "beat") - 1) * table.beat[found[0]])

    def beat_text(self, note: int) -> str:
        bars, bar = self.score.bars, self.note_bar[note]
        beat = 1 + (self.score.notes.onset[note] - bars.downbeat[bar]) / bars.beat[bar]
        return f"{beat:.6f}".rstrip("0").rstrip(".")

    def notes(self, part: int, time: float, pitch: str) -> np.ndarray:
        """The rows of the part's note nearest to `time`, with any in unison; with no pitch, of its chord."""
        notes = self.score.notes
        rows = np.arange(*np.searchsorted(notes.onset, [time - NEAR, time + NEAR]))
        rows = rows[notes.part[rows] == part]
        if pitch:
            rows = rows[notes.pitch[rows] == _pitch(pitch)]
        if not len(rows):
            return rows
        nearest = notes.onset[rows[np.abs(notes.onset[rows] - time).argmin()]]
        return rows[np.abs(notes.onset[rows] - nearest) < (1e-5 if pitch else _CHORD_SPREAD)]

    def pitch_text(self, note: int) -> str:
        pitch, diatonic = int(self.score.notes.pitch[note]), int(self.score.notes.diatonic[note])
        octave, step = divmod(diatonic, 7)
        sharps = pitch - 12 * (octave + 1) - SEMITONES[step]
        if diatonic == NO_SPELLING or abs(sharps) > 2:
            return f"{_SHARP_NAMES[pitch % 12]}{pitch // 12 - 1}"
        return f"{_LETTERS[step].upper()}{'#' * sharps}{'b' * -sharps}{octave}"

    @cached_property
    def notes_of_part(self) -> list[np.ndarray]:
        part = self.score.notes.part
        ends = np.cumsum(np.bincount(part, minlength=len(self.score.parts)))
        return np.split(np.argsort(part, kind="stable"), ends[:-1])


def _positions(keys: Iterable[str]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for index, key in enumerate(keys):
        found[key].append(index)
    return dict(found)


def _no_cents(text: str) -> str:
    """A cell formatted as a number saves bar 5 as 5.0 or 5,00."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def _plain_number(text: str) -> str:
    return re.sub(r"^0+(?=\d)", "", fold(text))


def _number(text: str, what: str) -> float:
    """Such as 2.5, 2,5, 5/2 or 2 1/2."""
    key = fold(re.sub("(?=[¼-¾⅐-⅞])", " ", text)).replace(",", ".").replace("⁄", "/")
    if re.fullmatch(r"\d{0,9}\.?\d{1,20}(e[-+]?\d\d?)?", key):
        return float(key)
    if fraction := re.fullmatch(r"(?:(\d{1,9})[ +])?(\d{1,9})/([1-9]\d{0,5})", key):
        return int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3])
    hint = ", but looks like a date that a spreadsheet made of one" if _DATE.fullmatch(key) else ""
    raise InputError(f"{what} {text!r} is not a number{hint}")


def _pitch(text: str) -> int:
    key = _no_cents(fold(text)).replace(" ", "").replace("♯", "#").replace("♭", "b")
    if re.fullmatch(r"\d{1,3}", key):
        return int(key)
    if name := re.fullmatch(r"([a-g])(#*|b*)(-?\d{1,2})", key):
        alter = name[2].count("#") - name[2].count("b")
        return 12 * (int(name[3]) + 1) + SEMITONES[_LETTERS.index(name[1])] + alter
    raise InputError(f"unknown pitch {text!r}; write a name such as F#4, or a MIDI number")
