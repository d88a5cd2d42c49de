"""The state of a note's channel when it starts: program, level, and whether it plays drums."""

import re

import numpy as np

from melodicity.formats.midi.events import (
    BANK,
    BEND,
    CONTROL,
    DEFAULT_VOLUME,
    DRUM_CHANNEL,
    EXPRESSION,
    MODULATION,
    PAN,
    PROGRAM,
    RESET_CONTROLLERS,
    SYSEX,
    VOLUME,
    Events,
)

_CENTRE = 64
_DECIBELS = 40 * np.log10(np.maximum(np.arange(128), 1) / 127)

_GS_PART_MODE = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
GS_CHANNELS = (9, *range(9), *range(10, 16))
_XG_PART_MODE = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)
_GS_MESSAGE = re.compile(rb"\x41.\x42", re.DOTALL)
_XG_MESSAGE = re.compile(rb"\x43[\x10-\x1f]\x4c")
_GM2_DRUM_BANK, _GM2_MELODY_BANK, _FIRST_XG_DRUM_BANK = 120, 121, 126
_XG_KITS = (0, 1, 8, 16, 24, 25, 32, 40, 48)


class ChannelState:
    """Looks up, for each of some rows, the latest setting of its channel in any track."""

    def __init__(self, events: Events, rows: np.ndarray) -> None:
        self._events, self._rows = events, rows
        self._span = events.tick.max() + 1
        self._moment = self._moments(rows, events.channel[rows])
        self.controls = np.flatnonzero(events.kind == CONTROL)
        self._controllers = events.first[self.controls]
        self._programs = np.flatnonzero(events.kind == PROGRAM)

    def program(self) -> np.ndarray:
        return self.latest(self._programs, self._events.first[self._programs], -1)

    def gain(self) -> np.ndarray:
        events = self._events
        volumes, expressions = self._setting(VOLUME), self._setting(EXPRESSION, RESET_CONTROLLERS)
        expression = np.where(events.first[expressions] == EXPRESSION, events.second[expressions], 127)
        return (
            _DECIBELS[self.latest(volumes, events.second[volumes], DEFAULT_VOLUME)]
            + _DECIBELS[self.latest(expressions, expression, 127)]
        )

    def pan(self) -> np.ndarray:
        pans = self._setting(PAN)
        return np.maximum((self.latest(pans, self._events.second[pans], _CENTRE) - _CENTRE) / 63, -1)

    def bent(self, end: np.ndarray) -> np.ndarray:
        """Whether a wheel moves, other than back to rest, between each row and the tick in `end`."""
        events = self._events
        bends, wheel = np.flatnonzero(events.kind == BEND), self._setting(MODULATION)
        moves = np.append(bends[events.second[bends] != _CENTRE], wheel[events.second[wheel] > 0])
        moments = np.sort(self._moments(moves, events.channel[moves]))
        following = np.append(moments, np.iinfo(np.int64).max)[np.searchsorted(moments, self._moment)]
        return following - self._moment < end - events.tick[self._rows]

    def drums(self) -> np.ndarray:
        """Channel 10 plays drums, unless GS, XG or General MIDI 2 messages arrange things otherwise."""
        events = self._events
        changes, is_xg, is_gs = [], False, False
        for row in np.flatnonzero(events.status == SYSEX).tolist():
            message = events.payloads[row]
            is_xg = is_xg or bool(_XG_MESSAGE.match(message))
            is_gs = is_gs or bool(_GS_MESSAGE.match(message))
            if mode := _GS_PART_MODE.match(message):
                changes.append((row, GS_CHANNELS[mode[1][0] & 15], mode[2] != b"\0"))
            elif mode := _XG_PART_MODE.match(message):
                changes.append((row, mode[1][0], mode[2] != b"\0"))
        rows, channel, is_kit = np.array(changes, np.int64).reshape(-1, 3).T
        drums = self.latest(rows, is_kit, events.channel[self._rows] == DRUM_CHANNEL, channel) > 0

        banks = self._setting(BANK)
        if (events.second[banks] >= _GM2_DRUM_BANK).any():
            # A bank counts from the next program change. In GS, banks 126 and 127 hold instruments.
            chosen = ChannelState(events, self._programs).latest(banks, events.second[banks], 0)
            bank = self.latest(self._programs, chosen, 0)
            drums &= bank != _GM2_MELODY_BANK
            could_be_kit = is_xg or (not is_gs and np.isin(self.program(), _XG_KITS))
            drums |= (bank == _GM2_DRUM_BANK) | (could_be_kit & (bank >= _FIRST_XG_DRUM_BANK))
        return drums

    def latest(
        self,
        setters: np.ndarray,
        values: np.ndarray,
        default: int | np.ndarray,
        channel: np.ndarray | None = None,
    ) -> np.ndarray:
        """The value that the last of the rows `setters` gave to each row's channel, at or before its tick."""
        if not len(setters):
            return np.full(len(self._rows), default)
        events = self._events
        moments = self._moments(setters, events.channel[setters] if channel is None else channel)
        order = np.argsort(moments, kind="stable")
        moments, values, track = moments[order], values[order].astype(np.int64), events.track[setters[order]]
        found = np.searchsorted(moments, self._moment, side="right") - 1
        applies = (found >= 0) & (moments[found] >= self._moment - events.tick[self._rows])
        if ((moments[1:] == moments[:-1]) & (track[1:] != track[:-1])).any():
            # Where tracks disagree at one tick, a note follows its own, so their order does not matter.
            rank = np.searchsorted(moments, moments) * len(events.port)
            wanted = rank[found] + events.track[self._rows]
            own = np.searchsorted(rank + track, wanted, side="right") - 1
            found = np.where((rank + track)[own] == wanted, own, found)
        return np.where(applies, values[found], default)

    def _setting(self, controller: int, other: int | None = None) -> np.ndarray:
        number = self._controllers
        return self.controls[(number == controller) | (number == (other or controller))]

    def _moments(self, rows: np.ndarray, channel: np.ndarray) -> np.ndarray:
        """Port, channel and tick as one number that sorts by them in turn."""
        events = self._events
        return (events.port[events.track[rows]] * 16 + channel) * self._span + events.tick[rows]
