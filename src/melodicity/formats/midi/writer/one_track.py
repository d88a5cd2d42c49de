"""A line of notes as a MIDI file of one track and one channel, in which no two notes overlap."""

from dataclasses import replace

import numpy as np

from melodicity.formats.midi.events import KEY, LYRIC, METRE, PROGRAM, TEMPO, TEXT, TRACK_NAME
from melodicity.formats.midi.timing import Clock
from melodicity.formats.midi.writer.controllers import wheel_of
from melodicity.formats.midi.writer.messages import Messages, Played
from melodicity.formats.midi.writer.performance import Performance
from melodicity.score import Score

_GRACE_LENGTH = 1 / 12  # quarter notes


def on_one_track(performance: Performance, score: Score, line: np.ndarray) -> Performance:
    """`line` holds rows of `Score.notes` in playing order, and `performance` plays just those.

    The notes take their pitches and lengths from `score`, and the commonest of their instruments. There
    is no pedal, under which they would overlap.
    """
    messages = performance.messages
    written = Messages.metas(0, 0, TRACK_NAME, [(score.title or "Melody").encode(errors="replace")])
    written += messages[messages.is_meta(TEMPO, METRE, KEY, LYRIC, TEXT)].on_track(0)
    if len(line):
        position = np.searchsorted(np.sort(line), line)
        played = Played.of(messages)[position]
        grace_ticks = max(round(_GRACE_LENGTH * performance.clock.ticks_per_quarter[0]), 1)
        start = _spread(played.start, grace_ticks)
        end = np.maximum(np.maximum(_ticks(performance.clock, score.notes.end[line]), played.end), start + 1)
        end[:-1] = np.minimum(end[:-1], start[1:])
        program = np.bincount(np.maximum(score.notes.program[line], 0)).argmax()
        written += Messages.of(0, 0, PROGRAM, program)
        written += wheel_of(played, messages, performance.port).on_channel(0).on_track(0)
        notes = replace(played, start=start, end=end, pitch=score.notes.pitch[line])
        written += notes.messages().on_channel(0).on_track(0)
    return replace(performance, messages=written.in_playing_order())


def _ticks(clock: Clock, quarters: np.ndarray) -> np.ndarray:
    """The inverse of `Clock.quarters`."""
    span = np.searchsorted(clock.tempo.onset, quarters, side="right") - 1
    pace = np.broadcast_to(clock.ticks_per_quarter, clock.change_tick.shape)[span]
    return np.rint(clock.change_tick[span] + (quarters - clock.tempo.onset[span]) * pace).astype(np.int64)


def _spread(start: np.ndarray, grace_ticks: int) -> np.ndarray:
    """Onsets that all differ. Grace notes share their main note's, so they move before it."""
    first, last = np.searchsorted(start, start), np.searchsorted(start, start, side="right") - 1
    room = start - np.append(0, start)[first]
    step = np.clip(room // (2 * np.maximum(last - first, 1)), 1, grace_ticks)
    index = np.arange(len(start))
    # At the very start there is no room before the main note, which then comes late.
    spread = np.where(start > 0, start - (last - index) * step, index * grace_ticks)
    return np.maximum.accumulate(np.maximum(spread, 0) - index) + index
