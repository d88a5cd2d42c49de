"""The music as the detectors see it: each staff of each part is a line of chords, timed in beats."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melodicity.score import Bars, Score
from melodicity.score.lines import find_chords
from melodicity.theory.spelling import diatonic

EXACT = 2e-3
"""The tolerance for written music, in beats: enough for a rounded tuplet."""
_PLAYED_SECONDS, _PLAYED_BEATS = 0.07, 0.15
"""Played onsets are together within both of these: a loose ensemble's spread, but less than a sextuplet."""
_ARTICULATION = 0.35
"""How much of its length a played note may lose and still be the same written value."""
_MAX_SLACK = 0.9
"""Beats, so that notes a whole beat apart in length are never alike."""
_AHEAD = 0.1
"""Quarter notes by which a player may anticipate a bar line."""
_STRAY_SHARE = 0.02
"""The share of notes that tuplets and ornaments put off the grid in MIDI made from a score."""


@dataclass(frozen=True, eq=False)
class StaffChords:
    """One row per chord (a single note is a chord too), by line and then by time."""

    score: Score
    rows: np.ndarray
    """The rows of `score.notes` in all the chords, each chord from its lowest note up."""
    start: np.ndarray
    """(chords + 1,) where each chord starts in `rows`."""
    top: np.ndarray
    """The row of the chord's highest note, which gives the chord its pitch and its times."""
    line: np.ndarray
    onset: np.ndarray
    end: np.ndarray
    bar: np.ndarray
    tolerance: np.ndarray
    """How far apart two onsets can be and still be together."""
    slack: np.ndarray
    """The same for two ends or two lengths."""
    played: bool

    def __len__(self) -> int:
        return len(self.top)

    @cached_property
    def part(self) -> np.ndarray:
        return self.score.notes.part[self.top]

    @cached_property
    def pitch(self) -> np.ndarray:
        return self.score.notes.pitch[self.top]

    @cached_property
    def step(self) -> np.ndarray:
        """The top note's place on the staff."""
        return diatonic(self.score)[self.top]

    @cached_property
    def chord(self) -> np.ndarray:
        """The chord of each of `rows`."""
        return np.repeat(np.arange(len(self)), np.diff(self.start))

    @cached_property
    def beats_in_bar(self) -> np.ndarray:
        bars = self.score.bars
        return (4 * bars.numerator / bars.denominator / bars.beat)[self.bar]

    @cached_property
    def rest_after(self) -> np.ndarray:
        """The silence before the line's next chord; infinite after its last."""
        rest = np.full(len(self), np.inf)
        rest[:-1] = np.where(np.diff(self.line) == 0, self.onset[1:] - self.end[:-1], np.inf)
        return rest

    @cached_property
    def goes_on(self) -> np.ndarray:
        """Whether the line has another chord before it has rested for a whole bar."""
        return self.rest_after < self.beats_in_bar - self.tolerance


def staff_chords(score: Score) -> StaffChords:
    """Unpitched and grace notes take no part in any texture."""
    notes, bars = score.notes, score.bars
    rows = np.flatnonzero(notes.pitched & (notes.duration > 0))
    played, bar = _is_played(score, rows), bars.at(notes.onset)
    tolerance = np.full(len(notes), EXACT)
    if played:
        qpm = score.tempo.qpm_at(notes.onset)
        tolerance = np.minimum(_PLAYED_SECONDS * qpm / 60 / bars.beat[bar], _PLAYED_BEATS)

    # A spread chord differs from a quick run in that its notes are held.
    reach = np.minimum(tolerance * bars.beat[bar], notes.duration / 2)
    chords = find_chords(score, rows, line_per="staff", timing=reach)
    top, start = chords.top, np.append(0, np.cumsum(chords.size))
    line = notes.part[top].astype(np.int64) * (notes.staff.max(initial=0) + 1) + notes.staff[top]
    onset, end = in_beats(bars, notes.onset[top]), in_beats(bars, notes.end[top])
    bar, tolerance = bar[top], tolerance[top]
    slack = tolerance
    if played:
        step = np.abs(np.diff(onset, prepend=-1, append=-1))
        tolerance = np.minimum(
            tolerance, 0.75 * np.maximum(step[:-1], step[1:])
        )  # never a whole note of a run
        slack = np.clip(_ARTICULATION * (end - onset), 1.5 * tolerance, _MAX_SLACK)
    return StaffChords(score, chords.rows, start, top, line, onset, end, bar, tolerance, slack, played)


def in_beats(bars: Bars, time: np.ndarray) -> np.ndarray:
    """Quarter notes from the start as beats from the start, through every change of metre."""
    before = np.append(0, np.cumsum(np.diff(bars.onset) / bars.beat[:-1]))
    bar = bars.at(time)
    return before[bar] + (time - bars.onset[bar]) / bars.beat[bar]


def _is_played(score: Score, rows: np.ndarray) -> bool:
    """Whether notes start or end off the grid of written values, as they do in most MIDI files."""
    ticks = 24 * np.stack([score.notes.onset[rows], score.notes.end[rows]])
    off_grid = (np.abs(ticks - np.rint(ticks)) > 0.01).any(0).sum()
    return not score.engraved and bool(off_grid > len(rows) * _STRAY_SHARE)


def starting_bar(score: Score) -> np.ndarray:
    """(notes,) the bar where each note starts; one played just ahead of a bar line starts after it."""
    return score.bars.at(score.notes.onset + np.minimum(score.notes.duration / 2, _AHEAD))
