"""`enhance`: the tune brought forward, and the whole played in a mood."""

from dataclasses import replace
from math import ceil

import numpy as np

from melodicity.analysis import Analysis
from melodicity.errors import UsageError
from melodicity.formats.midi.events import TEMPO
from melodicity.formats.midi.timing import Clock
from melodicity.formats.midi.writer import Messages, Performance, Played, perform
from melodicity.outputs import paths
from melodicity.outputs.enhance.copies import with_copies
from melodicity.outputs.enhance.moods import MOODS, Mood
from melodicity.outputs.enhance.rules import Tune, shape_durations, shape_tempo, shape_velocities
from melodicity.outputs.playing import as_played
from melodicity.score import Role

__all__ = ["MOODS", "Mood", "enhance", "enhanced_bytes"]

_FINE_DIVISION = 480  # ticks to a quarter note that articulation needs
_SMPTE = 0x8000  # the bit of a division that says that ticks are parts of a second


def enhance(
    analysis: Analysis,
    path: paths.Target,
    *,
    mood: str | Mood = "neutral",
    written_order: bool = False,
    force: bool = False,
) -> None:
    """Write MIDI with copies of the melody added, and tempo, level, articulation and phrasing for a mood.

    Parameters
    ----------
    analysis : Analysis
        From `analyze`.
    path : path or binary file
        The MIDI file to write.
    mood : {"neutral", "happy", "sad", "angry", "tender"} or Mood
        How to play. To make a mood of your own, change one in `MOODS`.
    written_order : bool
        Do not play the repeats and jumps of notation.
    force : bool
        Replace the file even if it holds labels, or a score in another format.

    Raises
    ------
    UsageError
        If the mood is unknown, or the name is not that of a MIDI file.
    OutputError
        If the file cannot be written, is the analysed file, or needs `force`.

    Examples
    --------
    >>> analysis = melodicity.analyze("song.mid")
    >>> melodicity.enhance(analysis, "tender.mid", mood="tender")
    >>> len(melodicity.load("tender.mid").parts) - len(analysis.score.parts)
    2
    """
    inputs = paths.input_paths(analysis)
    paths.check_midi_target(path, inputs=inputs, force=force)
    paths.write(path, enhanced_bytes(analysis, mood, written_order=written_order), inputs=inputs)


def enhanced_bytes(analysis: Analysis, mood: str | Mood = "neutral", *, written_order: bool = False) -> bytes:
    """The MIDI file that `enhance` writes."""
    if isinstance(mood, str):
        if mood not in MOODS:
            raise UsageError(f"unknown mood {mood!r}; choose from {', '.join(MOODS)}")
        mood = MOODS[mood]
    score, written = as_played(analysis.score, written_order=written_order)
    melody = (analysis.note_roles == Role.MELODY)[written]
    performance = _finely_timed(perform(score))
    messages, division = performance.messages, performance.division

    tune, played = Tune.of(score, melody), Played.of(messages)
    duration = shape_durations(score, (played.end - played.start) / division, tune, mood)
    velocity = shape_velocities(score, melody, tune, mood)
    played = replace(played, end=played.start + _ticks(duration, division), velocity=velocity)
    tempo = shape_tempo(score, tune, mood)
    settings = messages[~messages.is_note & ~messages.is_meta(TEMPO)]
    settings += Messages.tempi(_ticks(tempo.onset, division), tempo.qpm)
    if len(tune.rows):
        settings = with_copies(score, played, tune.rows, settings, performance.port, mood.copies)
    return replace(performance, messages=(played.messages() + settings).in_playing_order()).to_bytes()


def _finely_timed(performance: Performance) -> Performance:
    """In ticks that are a small, fixed part of a quarter note, and that keep every note's place exactly."""
    old, messages, tempo = performance.division, performance.messages, performance.clock.tempo
    division = 2 * _FINE_DIVISION if old & _SMPTE else old * ceil(_FINE_DIVISION / old)
    messages = replace(messages, tick=_ticks(performance.clock.quarters(messages.tick), division))
    clock = Clock(tempo, _ticks(tempo.onset, division), np.full(1, division))
    return Performance(messages, division, clock, performance.port)


def _ticks(quarters: np.ndarray, division: int) -> np.ndarray:
    return np.rint(quarters * division).astype(np.int64)
