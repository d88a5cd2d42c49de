"""MIDI messages for a score that has none of its own."""

from fractions import Fraction
from itertools import count

import numpy as np

from melodicity.formats.midi.events import (
    CONTROL,
    DEFAULT_VOLUME,
    DRUM_CHANNEL,
    KEY,
    LYRIC,
    METRE,
    PORT,
    PROGRAM,
    TRACK_NAME,
    VOLUME,
)
from melodicity.formats.midi.timing import Clock
from melodicity.formats.midi.writer.messages import Messages, Performance
from melodicity.score import Bars, Score

_DIVISIONS = (480, 1440, 3360, 10080)
_MOST_TICKS = 10**7  # some readers refuse more
_GRACE_LENGTH = 1 / 12  # quarter notes
_DRUMS = 128  # in place of a program
_MELODIC_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]


def from_notation(score: Score) -> Performance:
    """Track 0 has the title, tempo, metre and key. Each part has a track for each of its instruments."""
    notes = score.notes
    division = _division(score)

    def ticks(quarters: np.ndarray) -> np.ndarray:
        return np.rint(np.multiply(quarters, division)).astype(np.int64)

    start = ticks(notes.onset)
    end = np.maximum(ticks(np.where(notes.duration > 0, notes.end, notes.onset + _GRACE_LENGTH)), start + 1)
    voice = notes.part * (_DRUMS + 1) + np.where(notes.pitched, np.maximum(notes.program, 0), _DRUMS)
    layer = _layers(voice.astype(np.int64) * 128 + notes.pitch, start, end)
    strands, strand = np.unique(layer * (voice.max(initial=0) + 1) + voice, return_inverse=True)
    part, program = np.divmod(strands % (voice.max(initial=0) + 1), _DRUMS + 1)
    port, channel = _channels(program.tolist())

    track = np.arange(1, len(strands) + 1)
    messages = _conductor(score, ticks(score.bars.onset)) + Messages.tempi(
        ticks(score.tempo.onset), score.tempo.qpm
    )
    messages += Messages.metas(track, 0, TRACK_NAME, [score.part_names[index].encode() for index in part])
    if port.any():
        messages += Messages.metas(track, 0, PORT, [bytes([number]) for number in port])
    messages += Messages.of(track, 0, PROGRAM + channel, program % _DRUMS)
    messages += Messages.of(track, 0, CONTROL + channel, VOLUME, DEFAULT_VOLUME)
    sung, syllables = _lyrics(score)
    messages += Messages.metas(track[strand[sung]], start[sung], LYRIC, syllables, sung)
    messages += Messages.notes(
        track=track[strand],
        channel=channel[strand],
        start=start,
        end=end,
        pitch=notes.pitch,
        velocity=np.clip(notes.velocity, 1, 127),
        note=np.arange(len(notes)),
    )
    clock = Clock(score.tempo, ticks(score.tempo.onset), np.full(1, division))
    return Performance(messages, division, clock, np.append(0, port))


def _division(score: Score) -> int:
    """The coarsest resolution that holds every tuplet exactly, if there is one."""
    times = np.append(score.notes.onset, score.notes.end)
    for division in _DIVISIONS:
        ticks = times * division
        if ticks.max(initial=0) < _MOST_TICKS and np.allclose(ticks, ticks.round(), rtol=0, atol=1e-3):
            return division
    return 2 * _DIVISIONS[0]


def _layers(key: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """One track cannot hold a note inside a longer one of the same key, so such notes go a layer up."""
    layer = np.zeros(len(key), np.int64)
    rows = np.lexsort((end, start, key))
    reach = np.cumsum(np.diff(key[rows], prepend=0) != 0) * (end.max(initial=0) + 1) + end[rows]
    for _ in _MELODIC_CHANNELS:
        inside = reach < np.maximum.accumulate(reach)
        rows, reach = rows[inside], reach[inside]
        layer[rows] += 1
    return layer


def _channels(programs: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The port and channel of each track. Tracks with one instrument share a channel once channels run out.

    Many players ignore ports, so only a score with more than 15 instruments gets a second one.
    """
    slot_of = {
        program: slot for slot, program in enumerate(dict.fromkeys(p for p in programs if p != _DRUMS))
    }
    spare = count(len(slot_of))
    places, seen = [], set()
    for program in programs:
        if program == _DRUMS:
            places.append((0, DRUM_CHANNEL))
            continue
        if program in seen and (slot := next(spare)) < len(_MELODIC_CHANNELS):
            slot_of[program] = slot
        seen.add(program)
        port, index = divmod(slot_of[program], len(_MELODIC_CHANNELS))
        places.append((port, _MELODIC_CHANNELS[index]))
    ports, channels = np.array(places, np.int64).reshape(-1, 2).T
    return ports, channels


def _conductor(score: Score, bar_ticks: np.ndarray) -> Messages:
    bars = score.bars
    titles = [score.title.encode(errors="replace")] if score.title else []
    metre = np.column_stack((bars.numerator, bars.denominator, bars.duration.round(6)))
    changes = np.flatnonzero(np.diff(metre, axis=0, prepend=-1).any(axis=1))
    key = np.clip(bars.key, -7, 7)
    modulations = np.flatnonzero(np.diff(key, prepend=99))
    keys = [sharps.to_bytes(signed=True) + b"\0" for sharps in key[modulations].tolist()]
    return (
        Messages.metas(0, 0, TRACK_NAME, titles)
        + Messages.metas(0, bar_ticks[changes], METRE, [_metre(bars, bar) for bar in changes.tolist()])
        + Messages.metas(0, bar_ticks[modulations], KEY, keys)
    )


def _metre(bars: Bars, bar: int) -> bytes:
    """MIDI knows no upbeats, so a bar of unusual length gets a time signature of its own."""
    beats, exponent = int(bars.numerator[bar]), min(int(bars.denominator[bar]).bit_length() - 1, 6)
    whole_notes = Fraction(bars.duration[bar] / 4).limit_denominator(1024)
    is_short_ending = bar == len(bars) - 1 and whole_notes * 2**exponent < beats
    for finer in [] if is_short_ending else range(exponent, 7):
        if (whole_notes * 2**finer).denominator == 1:
            beats, exponent = int(whole_notes * 2**finer), finer
            break
    return bytes([min(max(beats, 1), 255), exponent, 24, 8])


def _lyrics(score: Score) -> tuple[np.ndarray, list[bytes]]:
    """The first verse, each syllable with the row of the top note that carries it."""
    notes = score.notes
    rows = np.argsort(notes.duration > 0, kind="stable") if score.lyrics else np.zeros(0, int)
    places = zip(notes.part[rows].tolist(), notes.onset[rows].round(6).tolist(), strict=True)
    row_at = dict(zip(places, rows.tolist(), strict=True))
    syllables: dict[int, bytes] = {}
    for lyric in score.lyrics:
        if (row := row_at.get((lyric.part, round(lyric.onset, 6)))) is not None:
            syllables.setdefault(row, (lyric.text + " " * (not lyric.continues)).encode(errors="replace"))
    return np.array(list(syllables), int), list(syllables.values())
