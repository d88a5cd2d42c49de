"""The music as the detectors see it: each staff of each part is a line of chords, timed in beats."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from melodicity.score import Bars, Score
from melodicity.theory.spelling import diatonic

EXACT = 2e-3
"""The tolerance for written music, in beats: enough for a rounded tuplet."""
_PLAYED_SECONDS = 0.07
_PLAYED_BEATS = 0.15
_ARTICULATION = 0.35
"""How much of its length a played note may lose and still be the same written value."""
_MAX_SLACK = 0.9


@dataclass(frozen=True, eq=False)
class Lines:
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


def lines_of(score: Score) -> Lines:
    """Unpitched and grace notes take no part in any texture."""
    notes = score.notes
    rows = np.flatnonzero(notes.pitched & (notes.duration > 0))
    line = notes.part.astype(np.int64) * (notes.staff.max(initial=0) + 1) + notes.staff
    rows = rows[np.argsort(line[rows], kind="stable")]
    played = _is_played(score, rows)
    line, bar = line[rows], score.bars.at(notes.onset[rows])
    onset, end = in_beats(score.bars, notes.onset[rows]), in_beats(score.bars, notes.end[rows])
    tolerance = np.full(len(rows), EXACT)
    if played:
        qpm = score.tempo.qpm_at(notes.onset[rows])
        tolerance = np.minimum(_PLAYED_SECONDS * qpm / 60 / score.bars.beat[bar], _PLAYED_BEATS)

    # A spread chord differs from a quick run in that its notes are held.
    starts = np.diff(line, prepend=-1) != 0
    starts[1:] |= np.diff(onset) > np.minimum(tolerance, (end - onset) / 2)[:-1]
    order = np.argsort(np.cumsum(starts) * 128 + notes.pitch[rows], kind="stable")
    start = np.append(np.flatnonzero(starts), len(rows))
    top = order[start[1:] - 1]
    line, onset, end, bar, tolerance = (column[top] for column in (line, onset, end, bar, tolerance))
    slack = tolerance
    if played:
        step = np.abs(np.diff(onset, prepend=-1, append=-1))
        tolerance = np.minimum(
            tolerance, 0.75 * np.maximum(step[:-1], step[1:])
        )  # never a whole note of a run
        slack = np.clip(_ARTICULATION * (end - onset), 1.5 * tolerance, _MAX_SLACK)
    return Lines(score, rows[order], start, rows[top], line, onset, end, bar, tolerance, slack, played)


def in_beats(bars: Bars, time: np.ndarray) -> np.ndarray:
    """Quarter notes from the start as beats from the start, through every change of metre."""
    before = np.append(0, np.cumsum(np.diff(bars.onset) / bars.beat[:-1]))
    bar = bars.at(time)
    return before[bar] + (time - bars.onset[bar]) / bars.beat[bar]


def _is_played(score: Score, rows: np.ndarray) -> bool:
    """Whether notes start or end off the grid of written values, as they do in most MIDI files."""
    ticks = 24 * np.stack([score.notes.onset[rows], score.notes.end[rows]])
    off_grid = (np.abs(ticks - np.rint(ticks)) > 0.01).any(0).sum()
    return bool(off_grid > len(rows) * (0.5 if score.engraved else 0.02))


def starting_bar(score: Score) -> np.ndarray:
    """(notes,) the bar where each note starts; one played just ahead of a bar line starts after it."""
    return score.bars.at(score.notes.onset + np.minimum(score.notes.duration / 2, 0.1))
