"""Phrases, and which of them say something new: the basis of Friberg and Ahlbäck's narrativity.

A line is cut into motifs at its locally longest notes. Neighbouring motifs join into a phrase when a
clearly longer note closes them, unless one repeats the other. Phrases that differ negligibly form a
group, which its longest member stands for. Bar lines play no part, and all parts are analysed at once.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melodicity.score import Score
from melodicity.score.bars import positions_in_runs
from melodicity.score.lines import Timing, find_chords

BREAK = 0.8
"""A rest of more than this many seconds breaks a line."""

_MOTIF_REACH = 3  # notes on either side that the last note of a motif outlasts
_PHRASE_REACH = 4.2  # quarter notes within which a clearly longer note takes over the ending
_CLEARLY_LONGER = 1.3  # a ratio of lengths: more than a player's unevenness, and less than a dot
_SAME_VALUE, _SAME_LENGTH = 0.35, 0.1  # how far two notes, or two motifs, may differ in log2 of their length
_NEGLIGIBLE = 0.3  # the share of a phrase's time that may differ in a mere repetition
_FEWEST_NOTES = 3  # a player does not breathe after a mere note or two
_CHORD_SPREAD = 0.2  # quarter notes
_COMPARED = 32  # distinct phrases of the nearest lengths that each is compared with, to stay linear


@dataclass(frozen=True, eq=False)
class TopLines:
    """The top notes of every part, by part and then by time."""

    part: np.ndarray
    onset: np.ndarray
    pitch: np.ndarray
    start: np.ndarray
    """In seconds, as is `stop`."""
    stop: np.ndarray
    span: np.ndarray
    """Quarter notes until the next onset; before a break, the note's own length."""
    goes_on: np.ndarray
    """Whether the next row continues the line, with no break and in the same part."""
    chord_size: np.ndarray
    rows: np.ndarray
    """In `Score.notes`."""

    @classmethod
    def of(cls, score: Score, timing: Timing | None = None) -> "TopLines":
        chords = find_chords(score, timing=timing)
        notes, rows = score.notes, chords.top
        part, onset = notes.part[rows], notes.onset[rows]
        start, stop = (times[rows] for times in score.seconds)
        goes_on = (np.diff(part, append=-1) == 0) & (np.roll(start, -1) - stop <= BREAK)
        span = np.where(goes_on, np.roll(onset, -1) - onset, notes.duration[rows])
        span = np.maximum(span, 1e-3)
        return cls(part, onset, notes.pitch[rows], start, stop, span, goes_on, chords.size, rows)

    @cached_property
    def step(self) -> np.ndarray:
        """Semitones to the next note, where the line goes on."""
        return np.where(self.goes_on, np.roll(self.pitch, -1) - self.pitch, 0)


@dataclass(frozen=True, eq=False)
class Phrases:
    """One row per phrase, by part and then by time."""

    part: np.ndarray
    onset: np.ndarray
    duration: np.ndarray
    group: np.ndarray
    """The row of the longest phrase that this one repeats or is contained in, or else its own."""

    @property
    def unique(self) -> np.ndarray:
        return self.group == np.arange(len(self.group))


def find_phrases(lines: TopLines) -> Phrases:
    if not len(lines.part):
        return Phrases(lines.part, lines.onset, lines.span, lines.part)
    motifs = _Segments(lines, _motif_ends(lines))
    # Cuts between equal notes are the weakest, so they give way before whole motifs are compared.
    motifs = _join(motifs, ~_outlasts_next(lines)[motifs.last])
    phrases = _join(motifs, np.ones(len(motifs.last), bool))
    return Phrases(phrases.part, lines.onset[phrases.first], phrases.duration, _groups(phrases))


def phrase_ends(line: TopLines) -> np.ndarray:
    """Where a player of one line would breathe: at each break, and after each phrase of a few notes."""
    phrase = np.searchsorted(find_phrases(line).onset, line.onset, side="right")
    is_last = np.diff(phrase, append=-1) != 0
    return ~line.goes_on | (is_last & (np.bincount(phrase)[phrase] >= _FEWEST_NOTES))


def phrase_numbers(score: Score, melody: np.ndarray) -> np.ndarray:
    """(notes,) the phrase of each note in the mask `melody`, counted from 1 through the piece; else 0.

    The melody is one line, whichever parts play it. A grace note is in the phrase that it leads to.
    """
    notes = score.notes[melody]
    line = TopLines.of(replace(score, notes=replace(notes, part=np.zeros_like(notes.part)), source=None))
    # The lower notes of a played chord may come just before its top note.
    cuts = np.flatnonzero(phrase_ends(line)[:-1])
    starts = line.onset[cuts + 1] - np.minimum(np.diff(line.onset)[cuts] / 2, _CHORD_SPREAD)
    numbers = np.zeros(len(score.notes), np.int32)
    numbers[melody] = np.searchsorted(starts, notes.onset, side="right") + 1
    return numbers


def phrase_ratio(lines: TopLines, parts: int) -> np.ndarray:
    """(parts,) the share of each part's length, from its first note to its last, that unique phrases fill."""
    phrases = find_phrases(lines)
    start, end = np.full(parts, np.inf), np.zeros(parts)
    np.minimum.at(start, phrases.part, phrases.onset)
    np.maximum.at(end, phrases.part, phrases.onset + phrases.duration)
    return np.bincount(phrases.part, phrases.duration * phrases.unique, parts) / np.maximum(end - start, 1e-3)


class _Segments:
    """Lines cut after each note marked in `ends`."""

    def __init__(self, lines: TopLines, ends: np.ndarray) -> None:
        self.lines, self.ends = lines, ends
        self.last = np.flatnonzero(ends)
        self.first = np.append(0, self.last[:-1] + 1)
        self.size = self.last - self.first + 1
        self.part = lines.part[self.first]
        self.duration = np.add.reduceat(lines.span, self.first)
        self.rhythm = np.log2(lines.span).astype(np.float32)

    def repeats(self, segment: np.ndarray, model: np.ndarray) -> np.ndarray:
        """Whether each `segment` differs negligibly from its `model`, or from how that opens or closes.

        The notes are paired both from the start and from the end, which bridges added notes. Two agree
        when they have the same rhythm, and the same pitch or that of a transposition within the key.
        """
        size, pitch = self.size[segment], self.lines.pitch
        position = positions_in_runs(size)
        note = np.repeat(self.first[segment], size) + position
        first, last = np.repeat(self.first[model], size), np.repeat(self.last[model], size)
        from_start = np.minimum(first + position, last)
        from_end = np.maximum(last + 1 + position - np.repeat(size, size), first)
        shift = np.repeat(pitch[self.first[segment]] - pitch[self.first[model]], size)
        agrees = np.zeros(len(note), bool)
        for other in (from_start, from_end):
            same_rhythm = (np.abs(self.rhythm[note] - self.rhythm[other]) < _SAME_VALUE) | self.ends[note]
            apart = pitch[note] - pitch[other]
            agrees |= same_rhythm & ((apart == 0) | ((shift != 0) & (np.abs(apart - shift) <= 1)))
        differing = np.add.reduceat(self.lines.span[note] * ~agrees, np.cumsum(size) - size)
        return differing <= _NEGLIGIBLE * self.duration[segment]


def _length_class(span: np.ndarray) -> np.ndarray:
    """Note values numbered so that played timing falls on the written value."""
    return np.rint(2 * np.log2(span)).astype(np.int64)


def _outlasts_next(lines: TopLines) -> np.ndarray:
    return lines.span > _CLEARLY_LONGER * np.roll(lines.span, -1)


def _motif_ends(lines: TopLines) -> np.ndarray:
    """Breaks, and notes that no neighbour outlasts. Among equal notes, a motif starts from the lowest."""
    strength = _length_class(lines.span) * 128 - (lines.pitch + lines.step)
    stretch = np.cumsum(~lines.goes_on) - ~lines.goes_on
    # A note just after a break has too few neighbours to stand out by anything but its length.
    ends = (positions_in_runs(np.bincount(stretch)) >= _MOTIF_REACH) | _outlasts_next(lines)
    for distance in range(1, _MOTIF_REACH + 1):
        apart = stretch[distance:] != stretch[:-distance]
        ends[distance:] &= apart | (strength[distance:] >= strength[:-distance])
        ends[:-distance] &= apart | (strength[:-distance] >= strength[distance:])
    return ends | ~lines.goes_on


def _join(motifs: _Segments, may_join: np.ndarray) -> _Segments:
    """Join a motif to the next where a clearly longer ending is near, unless it repeats a neighbour."""
    lines, duration = motifs.lines, motifs.duration
    closing, goes_on = lines.span[motifs.last], lines.goes_on[motifs.last]
    outlasted = _CLEARLY_LONGER * closing
    by_next = (np.roll(closing, -1) > outlasted) & (np.roll(duration, -1) <= _PHRASE_REACH)
    by_previous = (np.roll(closing, 1) > outlasted) & (duration <= _PHRASE_REACH) & np.roll(goes_on, 1)
    weak = np.flatnonzero(may_join & goes_on & (by_next | by_previous))
    repeated = np.zeros(len(weak), bool)
    for other in (weak - 1, weak + 1):
        as_long = np.abs(np.log2(duration[weak] / duration[other])) < _SAME_LENGTH
        repeated |= (
            as_long & (other >= 0) & (motifs.part[other] == motifs.part[weak]) & motifs.repeats(weak, other)
        )
    ends = motifs.ends.copy()
    ends[motifs.last[weak[~repeated]]] = False
    return _Segments(lines, ends)


def _groups(phrases: _Segments) -> np.ndarray:
    # Most phrases are exact copies, which a hash of their notes settles at once.
    order = np.lexsort((phrases.size, -phrases.duration.round(6), phrases.part))
    _, kept, copy_of = np.unique(_fingerprints(phrases)[order], return_index=True, return_inverse=True)
    group = np.empty_like(order)
    group[order] = order[kept][copy_of]

    distinct = order[np.sort(kept)]
    part = phrases.part[distinct]
    longer = np.minimum(np.arange(len(part)) - np.searchsorted(part, part), _COMPARED)
    for batch in np.array_split(np.arange(len(part)), len(part) // 2000 + 1):  # bounds the memory
        rank = np.repeat(batch, longer[batch])
        segment, model = distinct[rank], distinct[rank - 1 - positions_in_runs(longer[batch])]
        repeats = phrases.repeats(segment, model)
        group[segment[repeats]] = model[repeats]
    while (group[group] != group).any():
        group = group[group]
    return group


def _fingerprints(phrases: _Segments) -> np.ndarray:
    """A number shared by the phrases of one part that have the same steps in the same rhythm."""
    lines = phrases.lines
    event = np.where(phrases.ends, 0, _length_class(lines.span) * 256 + lines.step + 2**16)
    code = (event + (positions_in_runs(phrases.size) << 20) + (lines.part.astype(np.int64) << 44)).astype(
        "u8"
    )
    for _ in range(2):
        code = (code ^ (code >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return np.add.reduceat(code, phrases.first)
