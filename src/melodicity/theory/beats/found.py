"""Bars that were found in the notes, and the music as it would be written in them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melodicity.score import Bars, Score, Tempo


@dataclass(frozen=True, eq=False)
class FoundBars(Bars):
    """Bars in the file's own quarter notes, so each is as long as the player made it."""

    beats: np.ndarray
    """When each beat, or part of a beat, is played, from before the start to after the end."""
    written_beats: np.ndarray
    """The same moments in the quarter notes of `written`."""
    written: Bars
    """The same bars with the lengths that their metre gives them."""

    def to_written(self, time: np.ndarray) -> np.ndarray:
        """The file's quarter notes as written ones."""
        return np.interp(time, self.beats, self.written_beats)

    @cached_property
    def beat(self) -> np.ndarray:
        """The mean length of each bar's beats."""
        return self.written.beat * self.duration / self.written.duration

    @cached_property
    def downbeat(self) -> np.ndarray:
        """Where each bar's first beat falls: before its onset, for an upbeat."""
        missing = self.written.onset - self.written.downbeat
        return self.onset - missing * self.duration / self.written.duration


def on_written_beats(score: Score) -> Score:
    """The score with the player's rubato moved from the notes into the tempo, if its bars were found.

    Bars then have their written lengths, and notes lie near written positions. Every note and bar keeps its
    row, and sounds at the same second. A score with its file's own bars is returned as it is.
    """
    bars, notes = score.bars, score.notes
    if not isinstance(bars, FoundBars):
        return score
    onset = bars.to_written(notes.onset)
    changes = np.append(0, bars.beats[bars.beats > 1e-6])
    written = bars.to_written(changes)
    return replace(
        score,
        notes=replace(notes, onset=onset, duration=bars.to_written(notes.end) - onset),
        bars=bars.written,
        tempo=Tempo(written[:-1], 60 * np.diff(written) / np.diff(score.tempo.seconds(changes))),
        lyrics=tuple(lyric._replace(onset=float(bars.to_written(lyric.onset))) for lyric in score.lyrics),
    )
