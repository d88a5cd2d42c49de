"""`enhance`: the tune brought forward, and the whole played in a mood."""

from dataclasses import replace

import numpy as np

from melodicity.analysis import Analysis
from melodicity.errors import UsageError
from melodicity.files import StrPath, write_atomically
from melodicity.formats.midi.events import TEMPO
from melodicity.formats.midi.writer import Messages, perform
from melodicity.outputs.enhance.copies import Played, with_copies
from melodicity.outputs.enhance.moods import MOODS, Mood
from melodicity.outputs.enhance.rules import Tune, shape_durations, shape_tempo, shape_velocities
from melodicity.outputs.extract import check_midi_target, melody_mask
from melodicity.outputs.paths import input_paths

__all__ = ["MOODS", "Mood", "enhance", "enhanced_bytes"]

_FINE_DIVISION = 480  # ticks to a quarter note that articulation needs


def enhance(analysis: Analysis, path: StrPath, *, mood: str | Mood = "neutral") -> None:
    """Write MIDI with copies of the melody added, and tempo, level, articulation and phrasing for `mood`.

    `mood` is "happy", "sad", "angry", "tender" or "neutral", or a `Mood` of your own.
    """
    inputs = input_paths(analysis)
    check_midi_target(path, inputs=inputs)
    write_atomically(path, enhanced_bytes(analysis, mood), inputs=inputs)


def enhanced_bytes(analysis: Analysis, mood: str | Mood = "neutral") -> bytes:
    """The MIDI file that `enhance` writes."""
    if isinstance(mood, str):
        if mood not in MOODS:
            raise UsageError(f"unknown mood {mood!r}; choose from {', '.join(MOODS)}")
        mood = MOODS[mood]
    score, melody = analysis.score, melody_mask(analysis)
    performance = perform(score)
    is_smpte = performance.division >= 0x8000
    division = (
        2 * _FINE_DIVISION if is_smpte else performance.division * -(-_FINE_DIVISION // performance.division)
    )

    def ticks(quarters: np.ndarray) -> np.ndarray:
        return np.rint(quarters * division).astype(np.int64)

    messages = performance.messages
    messages = replace(messages, tick=ticks(performance.clock.quarters(messages.tick)))
    ons, offs = (messages[rows] for rows in (messages.is_note_on, messages.is_note & ~messages.is_note_on))
    ons, offs = ons[np.argsort(ons.note)], offs[np.argsort(offs.note)]

    tune = Tune.of(score, melody)
    duration = shape_durations(score, (offs.tick - ons.tick) / division, tune, mood)
    velocity = shape_velocities(score, melody, tune, mood)
    played = Played(ons.track, ons.channel, ons.tick, ons.tick + ticks(duration), ons.first, velocity)
    tempo = shape_tempo(score, tune, mood)
    settings = messages[~messages.is_note & ~messages.is_meta(TEMPO)] + Messages.tempi(
        ticks(tempo.onset), tempo.qpm
    )
    if len(tune.rows):
        settings = with_copies(score, played, tune.rows, settings, performance.port, mood.copies)
    everything = (played.messages() + settings).in_playing_order()
    return replace(performance, messages=everything, division=division).to_bytes()
