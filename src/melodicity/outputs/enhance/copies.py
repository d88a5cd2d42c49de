"""Copies of the melody on other instruments and in other octaves."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from melodicity.formats.midi.events import (
    BANK,
    BEND,
    CONTROL,
    DRUM_CHANNEL,
    EXPRESSION,
    PROGRAM,
    TRACK_NAME,
    VOLUME,
)
from melodicity.formats.midi.writer import Messages
from melodicity.outputs.enhance.moods import Copy
from melodicity.outputs.enhance.rules import scaled_velocity
from melodicity.score import Score
from melodicity.score.instruments import PROGRAM_NAMES

_PLAYABLE = (28, 103)
_TUNING_CONTROLLERS = (
    6,
    38,
    98,
    99,
    100,
    101,
)  # they set the range of the pitch wheel, and any transposition


@dataclass(frozen=True, eq=False)
class Played:
    """The notes of a score as they will be written, row for row."""

    track: np.ndarray
    channel: np.ndarray
    start: np.ndarray
    end: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray

    def __getitem__(self, rows: Any) -> "Played":
        return Played(*(getattr(self, column.name)[rows] for column in fields(self)))

    def messages(self) -> Messages:
        return Messages.notes(**vars(self))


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
    wheel = _pitch_wheel(line, settings, port)
    for track, copy in enumerate(copies, len(port)):
        program = PROGRAM_NAMES.index(copy.instrument)
        pitch = line.pitch + 12 * (copy.octaves or -int(program == own_program))
        pitch = np.where((pitch >= _PLAYABLE[0]) & (pitch <= _PLAYABLE[1]), pitch, line.pitch)
        if free:
            channel = free.pop()
            notes = Messages.notes(
                track=track,
                channel=channel,
                start=line.start,
                end=line.end,
                pitch=pitch,
                velocity=scaled_velocity(line.velocity, gain + copy.level),
            )
            settings = settings[settings.channel != channel] + _new_track(
                track, channel, program, line.start[0]
            )
            settings += replace(wheel, status=wheel.status & 0xF0 | channel).on_track(track) + notes
        elif copy.octaves:
            added = replace(line, pitch=pitch, velocity=scaled_velocity(line.velocity, copy.level))
            settings += added[~_clashes(added, played)].messages()
    return settings


def _new_track(track: int, channel: int, program: int, first_note: int) -> Messages:
    """Set up at the first note, since a reset early in the file would undo it."""
    return (
        Messages.metas(track, 0, TRACK_NAME, [f"Melody copy ({PROGRAM_NAMES[program]})".encode()])
        + Messages.of(track, first_note, CONTROL + channel, [BANK, VOLUME, EXPRESSION], [0, 127, 127])
        + Messages.of(track, first_note, PROGRAM + channel, program)
    )


def _pitch_wheel(line: Played, settings: Messages, port: np.ndarray) -> Messages:
    """What bends the melody, from whichever channel has it, so that a copy stays in tune."""
    lead = port[line.track] * 16 + line.channel
    place = np.where(settings.channel >= 0, port[settings.track] * 16 + settings.channel, -1)
    is_tuning = (settings.status & 0xF0 == CONTROL) & np.isin(settings.first, _TUNING_CONTROLLERS)
    tuning = settings[is_tuning & (place == np.bincount(lead).argmax())]
    is_bend = (settings.status & 0xF0 == BEND) & np.isin(place, lead)
    if not is_bend.any():
        return tuning
    span = max(settings.tick.max(), line.start.max()) + 1
    moment = place[is_bend] * span + settings.tick[is_bend]
    order = np.argsort(moment, kind="stable")
    bends, moment = settings[is_bend][order], moment[order]
    leading = lead[np.maximum(np.searchsorted(line.start, bends.tick, side="right") - 1, 0)]
    # Where the melody changes channel, the wheel jumps to where that channel has it.
    moves = np.flatnonzero(np.diff(lead)) + 1
    latest = np.searchsorted(moment, lead[moves] * span + line.start[moves], side="right") - 1
    known = (latest >= 0) & (moment[latest] // span == lead[moves])
    jumps = Messages.of(
        0, line.start[moves], BEND, bends.first[latest] * known, np.where(known, bends.second[latest], 64)
    )
    return tuning + bends[moment // span == leading] + jumps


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
