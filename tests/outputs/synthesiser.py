"""A MIDI file as a synthesiser plays it: message by message, knowing neither tracks nor ports."""

import io
from collections import defaultdict, deque
from dataclasses import dataclass

import mido


@dataclass
class Sound:
    """One note of a file. Times are quarter notes."""

    channel: int
    pitch: int
    program: int
    onset: float
    end: float = float("inf")
    """When its own track releases it."""
    damped: float = float("inf")
    """When any track does."""

    @property
    def is_cut(self):
        return self.damped < self.end

    @property
    def is_silent(self):
        return self.damped == self.onset < self.end


def play(data, *, last_track_first=False):
    """Every note, in the order in which they are struck. Players differ in how they merge the tracks."""
    file, timeline = mido.MidiFile(file=io.BytesIO(data)), []
    for track, messages in enumerate(file.tracks):
        tick = 0
        for message in messages:
            tick += message.time
            timeline.append((tick, -track if last_track_first else track, message))
    sounds, programs, sounding, held = [], defaultdict(int), defaultdict(list), defaultdict(deque)
    for tick, track, message in sorted(timeline, key=lambda entry: entry[:2]):
        now = tick / file.ticks_per_beat
        if message.type == "program_change":
            programs[message.channel] = message.program
        elif message.type == "note_on" and message.velocity:
            sounds.append(sound := Sound(message.channel, message.note, programs[message.channel], now))
            sounding[message.channel, message.note].append(sound)
            held[track, message.channel, message.note].append(sound)
        elif message.type in ("note_on", "note_off"):
            for sound in sounding.pop((message.channel, message.note), ()):
                sound.damped = now
            if waiting := held[track, message.channel, message.note]:
                waiting.popleft().end = now
    return sounds
