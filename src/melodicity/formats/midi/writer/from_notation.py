"""MIDI messages for a score that has none of its own."""

from fractions import Fraction

import numpy as np

from melodicity.formats.midi.events import (
    CONTROL,
    DEFAULT_VOLUME,
    DRUM_CHANNEL,
    KEY,
    LYRIC,
    METRE,
    PROGRAM,
    TRACK_NAME,
    VOLUME,
)
from melodicity.formats.midi.timing import Clock
from melodicity.formats.midi.writer.messages import NO_NOTE, Messages, Played
from melodicity.formats.midi.writer.performance import Performance
from melodicity.formats.midi.writer.sounding import with_own_programs
from melodicity.score import Bars, Score

_DIVISIONS = (480, 1440, 3360, 10080)  # ticks per quarter note, for ever rarer tuplets
_MOST_TICKS = 10**7  # some readers refuse more
_GRACE_LENGTH = 1 / 12  # quarter notes
_DRUMS = 128  # in place of a program
_MELODIC_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]


def from_notation(score: Score, chosen: np.ndarray, all_lyrics: bool) -> Performance:
    """Track 0 has the title, tempo, metre and key. Each part has a track for each of its instruments."""
    division = _division(score)

    def ticks(quarters: np.ndarray) -> np.ndarray:
        return np.rint(np.multiply(quarters, division)).astype(np.int64)

    rows, notes = np.flatnonzero(chosen), score.notes[chosen]
    start = ticks(notes.onset)
    end = np.maximum(ticks(np.where(notes.duration > 0, notes.end, notes.onset + _GRACE_LENGTH)), start + 1)
    # A player is one part on one instrument. It has a track for each of its layers.
    program_of_note = np.where(score.notes.pitched, np.maximum(score.notes.program, 0), _DRUMS)
    player = score.notes.part.astype(np.int64) * (_DRUMS + 1) + program_of_note
    players = player.max(initial=0) + 1
    layered = _layers(player[rows] * 128 + notes.pitch, start, end) * players + player[rows]
    # Where there is room, silent players keep their channels, so that any two files can be played together.
    silent = np.unique(player)
    lanes = np.union1d(layered, silent[:0] if len(silent) > len(_MELODIC_CHANNELS) else silent)
    part, program = np.divmod(lanes % players, _DRUMS + 1)
    channel = _channels(program.tolist())
    lane = np.searchsorted(lanes, layered)
    used = np.unique(lane)

    messages = _conductor(score, ticks(score.bars.onset))
    messages += Messages.tempi(ticks(score.tempo.onset), score.tempo.qpm)
    messages += Messages.metas(used + 1, 0, TRACK_NAME, [score.part_names[p].encode() for p in part[used]])
    messages += Messages.of(used + 1, 0, PROGRAM + channel[used], program[used] % _DRUMS)
    messages += Messages.of(used + 1, 0, CONTROL + channel[used], VOLUME, DEFAULT_VOLUME)
    track_of_note = np.zeros(len(score.notes), np.int64)
    track_of_note[rows] = lane + 1
    sung, syllables = _lyrics(score)
    sung_by = np.where(chosen[sung], sung, NO_NOTE)
    lyrics = Messages.metas(track_of_note[sung], ticks(score.notes.onset[sung]), LYRIC, syllables, sung_by)
    messages += lyrics[chosen[sung] | all_lyrics]
    velocity = np.clip(notes.velocity, 1, 127)
    messages += Played(lane + 1, channel[lane], start, end, notes.pitch, velocity, rows).messages()

    sounds = np.unique(channel[used] * (_DRUMS + 1) + program[used])
    shared = np.flatnonzero(np.bincount(sounds // (_DRUMS + 1)) > 1)
    clock = Clock(score.tempo, ticks(score.tempo.onset), np.full(1, division))
    port = np.zeros(len(lanes) + 1, np.int64)
    return Performance(with_own_programs(messages, score.notes.program, shared), division, clock, port)


def _division(score: Score) -> int:
    """The coarsest resolution that holds every tuplet exactly, if there is one."""
    times = np.append(score.notes.onset, score.notes.end)
    for division in _DIVISIONS:
        ticks = times * division
        if ticks.max(initial=0) < _MOST_TICKS and np.allclose(ticks, ticks.round(), rtol=0, atol=1e-3):
            return division
    return 2 * _DIVISIONS[0]


def _layers(key: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """A channel plays one note of a key at a time, so a note that starts during another goes a layer up.

    Two voices in exact unison can stay together.
    """
    layer = np.zeros(len(key), np.int64)
    offset = key * (end.max(initial=0) + 1)
    rows = np.lexsort((-end, start, key))
    for _ in _MELODIC_CHANNELS:
        first, last = (offset + start)[rows], (offset + end)[rows]
        is_new = (np.diff(first, prepend=-1) != 0) | (np.diff(last, prepend=-1) != 0)
        sounding_until = np.maximum.accumulate(np.append(0, last))[:-1]
        rows = rows[(first < sounding_until)[is_new][np.cumsum(is_new) - 1]]
        layer[rows] += 1
    return layer


def _channels(programs: list[int]) -> np.ndarray:
    """The channel of each track. When channels run out, it shares one with the most similar instrument.

    A second port would give 16 more, but many players ignore ports.
    """
    instruments = list(dict.fromkeys(program for program in programs if program != _DRUMS))
    channel_of = dict(zip(instruments, _MELODIC_CHANNELS, strict=False))
    spare = _MELODIC_CHANNELS[len(instruments) :]
    channels, seen = [], set()
    for program in programs:
        if program == _DRUMS:
            channels.append(DRUM_CHANNEL)
            continue
        if program in seen and spare:
            channel_of[program] = spare.pop(0)
        seen.add(program)
        channels.append(channel_of[min(channel_of, key=lambda other: abs(other - program))])
    return np.array(channels, np.int64)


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
    clocks_per_click, thirty_seconds_per_quarter = 24, 8
    return bytes([min(max(beats, 1), 255), exponent, clocks_per_click, thirty_seconds_per_quarter])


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
