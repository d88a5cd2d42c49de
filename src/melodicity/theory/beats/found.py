"""Bars that were found in the notes, and the music as it would be written in them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melodicity.score import Bars, Score, Tempo


class KeptBars(Bars):
    """A file's own bars, which the user has asked to keep."""


@dataclass(frozen=True, eq=False)
class FoundBars(Bars):
    """Bars in the file's own quarter notes, so each is as long as the player made it."""

    beats: np.ndarray
    """When each beat is played, up to the end of the last bar; just both ends, if the tempo is the file's."""
    written_beats: np.ndarray
    """The same moments in the quarter notes of `written`."""
    written: Bars
    """The same bars with the lengths that their metre gives them."""
    replaced: Bars
    """The file's own."""

    def to_written(self, time: np.ndarray) -> np.ndarray:
        """The file's quarter notes as written ones."""
        return np.interp(time, self.beats, self.written_beats)

    @cached_property
    def beat(self) -> np.ndarray:
        """The mean length of each bar's beats."""
        return self.written.beat * self._stretch

    @cached_property
    def downbeat(self) -> np.ndarray:
        """Where each bar's first beat falls: before its onset for an upbeat, after it for a late start."""
        return self._start - (self.written.onset - self.written.downbeat) * self._stretch

    @cached_property
    def _start(self) -> np.ndarray:
        """The onsets, leaving out the silence before the first beat."""
        return np.maximum(self.onset, self.beats[0])

    @cached_property
    def _stretch(self) -> np.ndarray:
        return (self.edges[1:] - self._start) / self.written.duration


def on_written_beats(score: Score) -> Score:
    """The score with the player's rubato moved from the notes into the tempo, if its bars were found.

    Bars then have their written lengths, and notes lie near written positions. Every note and bar keeps its
    row. The music sounds the same, less any silence before its first beat. A score with its file's own bars
    is returned as it is.
    """
    bars, notes, pedal = score.bars, score.notes, score.pedal
    if not isinstance(bars, FoundBars):
        return score

    def moved(time: float) -> float:
        return float(np.interp(time, bars.beats, bars.written_beats))

    onset = bars.to_written(notes.onset)
    changes = np.union1d(bars.beats, score.tempo.onset.clip(*bars.beats[[0, -1]]))
    changes = changes[np.diff(changes, append=np.inf) > 1e-6]
    written = np.append(0, bars.to_written(changes[1:]))
    return replace(
        score,
        notes=replace(notes, onset=onset, duration=bars.to_written(notes.end) - onset),
        bars=bars.written,
        tempo=Tempo(written[:-1], 60 * np.diff(written) / np.diff(score.tempo.seconds(changes))),
        lyrics=tuple(lyric._replace(onset=moved(lyric.onset)) for lyric in score.lyrics),
        chords=tuple(chord._replace(onset=moved(chord.onset)) for chord in score.chords),
        pedal=replace(pedal, onset=bars.to_written(pedal.onset), end=bars.to_written(pedal.end)),
    )
