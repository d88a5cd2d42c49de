"""Messages that move a channel by semitones, so that its keys are not the pitches that sound."""

import re
from collections import defaultdict

import numpy as np

from melodicity.formats.midi.channels import GS_CHANNELS, ChannelState
from melodicity.formats.midi.events import RESET_CONTROLLERS, SYSEX, Events

_DATA_ENTRY, _NRPN_LOW, _NRPN_HIGH, _RPN_LOW, _RPN_HIGH = 6, 98, 99, 100, 101
_COARSE_TUNING = 2
_UNMOVED = 64
_WIDEST = 24  # semitones: what GS and XG instruments obey
_PART_SHIFT = re.compile(
    rb"\x41.\x42\x12\x40([\x10-\x1f])\x16(.)|\x43[\x10-\x1f]\x4c\x08([\0-\x0f])\x08(.)", re.DOTALL
)
_MASTER_SHIFT = re.compile(  # in GS, XG and General MIDI 2
    rb"(?:\x41.\x42\x12\x40\0\x05|\x43[\x10-\x1f]\x4c\0\0\x06|\x7f.\x04\x04.)(.)", re.DOTALL
)

Change = tuple[int, int, int]
"""A row, a channel, and the value that it is given."""


def semitones_moved(events: Events, state: ChannelState) -> np.ndarray | int:
    """For each of the rows of `state`: the sum of coarse tuning, the part's key shift and the master's."""
    of_part: list[Change] = []
    of_all: list[Change] = []
    for row in np.flatnonzero(events.status == SYSEX).tolist():
        if shift := _PART_SHIFT.match(events.payloads[row]):
            channel = GS_CHANNELS[shift[1][0] & 15] if shift[1] else shift[3][0]
            of_part.append((row, channel, (shift[2] or shift[4])[0]))
        elif shift := _MASTER_SHIFT.match(events.payloads[row]):
            of_all += [(row, channel, shift[1][0]) for channel in range(16)]
    moved: np.ndarray | int = 0
    for changes in (_coarse_tunings(events, state.controls), of_part, of_all):
        if any(value != _UNMOVED for _, _, value in changes):
            rows, channel, value = np.array(changes).T
            obeyed = np.abs(value - _UNMOVED) <= _WIDEST
            moved = moved + state.latest(rows[obeyed], value[obeyed] - _UNMOVED, 0, channel[obeyed])
    return moved


def _coarse_tunings(events: Events, controls: np.ndarray) -> list[Change]:
    """Data entries count for the parameter that their channel chose last."""
    number = events.first[controls]
    if not (events.second[controls[number == _RPN_LOW]] == _COARSE_TUNING).any():
        return []
    rows = controls[
        np.isin(number, (_DATA_ENTRY, _NRPN_LOW, _NRPN_HIGH, _RPN_LOW, _RPN_HIGH, RESET_CONTROLLERS))
    ]
    rows = rows[np.argsort(events.tick[rows], kind="stable")]
    columns = (
        rows,
        events.port[events.track[rows]],
        events.channel[rows],
        events.first[rows],
        events.second[rows],
    )
    chosen: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    changes = []
    for row, port, channel, controller, value in zip(*(column.tolist() for column in columns), strict=True):
        parameter = chosen[port, channel]
        if controller in (_RPN_LOW, _RPN_HIGH):
            parameter[controller] = value
        elif controller != _DATA_ENTRY:
            parameter.clear()
        elif parameter == {_RPN_HIGH: 0, _RPN_LOW: _COARSE_TUNING}:
            changes.append((row, channel, value))
    return changes
