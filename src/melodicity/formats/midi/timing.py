"""From ticks to quarter notes, tempo and bars."""

from dataclasses import dataclass

import numpy as np

from melodicity.formats.limits import MAX_BARS, MAX_QUARTERS, check_limit
from melodicity.formats.midi.damage import Damage
from melodicity.formats.midi.events import KEY, META, METRE, TEMPO, Events, is_possible
from melodicity.score import Bars, Tempo
from melodicity.score.bars import bars_from_metres

_DEFAULT_MICROSECONDS = 500_000


@dataclass(frozen=True, eq=False)
class Clock:
    tempo: Tempo
    change_tick: np.ndarray
    ticks_per_quarter: np.ndarray
    """From each tempo change on. It varies only in SMPTE time, where a tick is a fixed part of a second."""

    def quarters(self, tick: np.ndarray) -> np.ndarray:
        if len(self.ticks_per_quarter) == 1:
            return tick / self.ticks_per_quarter[0]
        span = np.searchsorted(self.change_tick, tick, side="right") - 1
        return self.tempo.onset[span] + (tick - self.change_tick[span]) / self.ticks_per_quarter[span]


def read_clock(events: Events, warnings: list[Damage | str]) -> Clock:
    rows, payloads = events.metas(TEMPO)
    changes = {0: _DEFAULT_MICROSECONDS}
    impossible = []
    for tick, payload in zip(events.tick[rows].tolist(), payloads, strict=True):
        if is_possible(META, TEMPO, payload):
            changes[tick] = int.from_bytes(payload[:3])
        else:
            impossible.append(tick)
    ticks, seconds = np.array(list(changes)), np.array(list(changes.values())) / 1e6
    if events.division < 0x8000:
        resolution = np.full(1, float(events.division))
        onset = ticks / events.division
    else:
        frames = 256 - (events.division >> 8)
        resolution = seconds * (30_000 / 1001 if frames == 29 else frames) * (events.division & 255)
        onset = np.append(0, np.cumsum(np.diff(ticks) / resolution[:-1]))
    clock = Clock(Tempo(onset, 60 / seconds), ticks, resolution)
    _report_impossible("tempo", impossible, warnings)
    return clock


def read_bars(events: Events, clock: Clock, end: float, warnings: list[Damage | str]) -> Bars:
    check_limit("quarter notes from start to end", end, MAX_QUARTERS)
    metres, keys, bad_metres, bad_keys = [], [], [], []
    rows, payloads = events.metas(METRE)
    for row, onset, payload in zip(rows, clock.quarters(events.tick[rows]).tolist(), payloads, strict=True):
        if is_possible(META, METRE, payload):
            metres.append((onset, payload[0], 2 ** payload[1]))
        else:
            bad_metres.append(events.tick[row])
    rows, payloads = events.metas(KEY)
    for row, onset, payload in zip(rows, clock.quarters(events.tick[rows]).tolist(), payloads, strict=True):
        if is_possible(META, KEY, payload):
            keys.append((onset, int.from_bytes(payload[:1], signed=True)))
        else:
            bad_keys.append(events.tick[row])
    _report_impossible("time signature", bad_metres, warnings)
    _report_impossible("key signature", bad_keys, warnings)
    start, beats, unit = np.array([(0, 4, 4), *metres]).T
    check_limit("bars", np.diff(np.minimum(start, end), append=end) @ (unit / beats / 4), MAX_BARS)
    return bars_from_metres(end, metres, keys)


def _report_impossible(what: str, ticks: list[int], warnings: list[Damage | str]) -> None:
    if ticks:
        warnings.append(Damage(f"ignored an impossible {what}", ticks))
