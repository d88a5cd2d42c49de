"""Copies of the melody on other instruments and in other octaves."""

from dataclasses import replace

import numpy as np

from melodicity.formats.midi.events import (
    BANK,
    CONTROL,
    DRUM_CHANNEL,
    EXPRESSION,
    PROGRAM,
    TRACK_NAME,
    VOLUME,
)
from melodicity.formats.midi.writer import Messages, Played
from melodicity.formats.midi.writer.controllers import pedal_of, wheel_of
from melodicity.outputs.enhance.moods import Copy
from melodicity.outputs.enhance.rules import scaled_velocity
from melodicity.score import Score
from melodicity.score.instruments import PROGRAM_NAMES

_PLAYABLE = (28, 103)  # E1 to G7; a copy that would leave this range stays in the melody's octave


def with_copies(
    score: Score,
    played: Played,
    tune: np.ndarray,
    settings: Messages,
    port: np.ndarray,
    copies: tuple[Copy, ...],
) -> Messages:
    """`settings`, and copies of the rows `tune`, each on a channel of its own while there are any.

    With no channel left, a copy in another octave plays on the melody's own instrument.
    """
    free = sorted(set(range(16)) - {DRUM_CHANNEL, *np.unique(played.channel).tolist()}, reverse=True)
    line = played[tune]
    line = replace(line, end=np.minimum(line.end, np.append(line.start[1:], line.end[-1])))
    # A melody that the source mixes too low is copied at the level of the whole.
    level = score.notes.level
    gain = score.notes.gain[tune] + max(np.median(level) - np.median(level[tune]), 0)
    own_program = np.bincount(np.maximum(score.notes.program[tune], 0)).argmax()
    controllers = wheel_of(line, settings, port) + pedal_of(line, settings, port)
    for number, copy in enumerate(copies):
        program = PROGRAM_NAMES.index(copy.instrument)
        shift = 12 * (copy.octaves or -int(program == own_program))
        pitch = score.notes.pitch[tune]
        shifts = shift * ((pitch + shift >= _PLAYABLE[0]) & (pitch + shift <= _PLAYABLE[1]))
        added = replace(line, note=line.note + (number + 1) * len(score.notes))
        if free:
            track, channel = len(port) + number, free.pop()
            velocity = scaled_velocity(line.velocity, gain + copy.level)
            added = replace(added, pitch=pitch + shifts, velocity=velocity)
            settings = settings[settings.channel != channel] + _new_track(
                track, channel, program, line.start[0]
            )
            settings += (controllers + added.messages()).on_track(track).on_channel(channel)
        elif copy.octaves:
            velocity = scaled_velocity(line.velocity, copy.level)
            added = replace(added, pitch=np.clip(line.pitch + shifts, 0, 127), velocity=velocity)
            settings += added[~_clashes(added, played)].messages()
    return settings


def _new_track(track: int, channel: int, program: int, first_note: int) -> Messages:
    """Set up at the first note, since a reset early in the file would undo it."""
    return (
        Messages.metas(track, 0, TRACK_NAME, [f"Melody copy ({PROGRAM_NAMES[program]})".encode()])
        + Messages.of(track, first_note, CONTROL + channel, [BANK, VOLUME, EXPRESSION], [0, 127, 127])
        + Messages.of(track, first_note, PROGRAM + channel, program)
    )


def _clashes(added: Played, played: Played) -> np.ndarray:
    """Which added notes would cut short a note of the same key and channel."""
    span = max(added.end.max(), played.end.max()) + 2
    base, wanted = ((notes.channel * 128 + notes.pitch) * span for notes in (played, added))
    order = np.argsort(base + played.start)
    reach = np.maximum.accumulate((base + np.maximum(played.end, played.start + 1))[order])
    before = (
        np.searchsorted((base + played.start)[order], wanted + np.maximum(added.end, added.start + 1)) - 1
    )
    return (before >= 0) & (reach[before] > wanted + added.start)
