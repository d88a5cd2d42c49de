"""The controllers that change which pitches a line sounds and for how long: the pitch wheel and the pedal."""

from dataclasses import replace

import numpy as np

from melodicity.formats.midi.events import BEND, CONTROL
from melodicity.formats.midi.writer.messages import Messages, Played

_SUSTAIN = 64
_WHEEL_AT_REST, _PEDAL_UP = (BEND, 0, 64), (CONTROL, _SUSTAIN, 0)

# A parameter, such as the wheel's range, is chosen with two controllers and then set with two more.
_CHOOSE_PARAMETER = (98, 99, 100, 101)
_SET_PARAMETER = (6, 38)
_REGISTERED_PARAMETER, _COARSE_TUNING = 100, 2


def wheel_of(line: Played, settings: Messages, port: np.ndarray) -> Messages:
    """What bends a line, from whichever channel has it, so that it stays in tune on another channel.

    Coarse tuning is left out, since a score's pitches include it.
    """
    main = np.bincount(port[line.track] * 16 + line.channel).argmax()
    is_control = (settings.status & 0xF0 == CONTROL) & (_outlet(settings, port) == main)
    tuning = settings[is_control & np.isin(settings.first, _CHOOSE_PARAMETER + _SET_PARAMETER)]
    tuning = tuning[np.argsort(tuning.tick, kind="stable")]
    is_choice = np.isin(tuning.first, (98, _REGISTERED_PARAMETER))
    choice = np.maximum.accumulate(np.where(is_choice, np.arange(len(tuning)), 0))
    is_coarse = (tuning.first[choice] == _REGISTERED_PARAMETER) & (tuning.second[choice] == _COARSE_TUNING)
    bends = settings[settings.status & 0xF0 == BEND]
    return tuning[~(is_coarse & np.isin(tuning.first, _SET_PARAMETER))] + _follow(
        line, bends, port, _WHEEL_AT_REST
    )


def pedal_of(line: Played, settings: Messages, port: np.ndarray) -> Messages:
    """The sustain pedal under a line, from whichever channel has the line."""
    is_pedal = (settings.status & 0xF0 == CONTROL) & (settings.first == _SUSTAIN)
    return _follow(line, settings[is_pedal], port, _PEDAL_UP)


def _outlet(messages: Messages, port: np.ndarray) -> np.ndarray:
    """Port and channel as one number, or -1 for a message that has no channel."""
    return np.where(messages.channel >= 0, port[messages.track] * 16 + messages.channel, -1)


def _follow(line: Played, moves: Messages, port: np.ndarray, at_rest: tuple[int, int, int]) -> Messages:
    """Of one controller's `moves`, those on the channel that has the line at their time."""
    lead = port[line.track] * 16 + line.channel
    moves = moves[np.isin(_outlet(moves, port), lead)]
    if not len(moves):
        return moves
    span = max(moves.tick.max(), line.start.max()) + 1
    moment = _outlet(moves, port) * span + moves.tick
    order = np.argsort(moment, kind="stable")
    moves, moment = moves[order], moment[order]
    leading = lead[np.maximum(np.searchsorted(line.start, moves.tick, side="right") - 1, 0)]
    # Where the line changes channel, the controller jumps to where that channel has it.
    handovers = np.flatnonzero(np.diff(lead)) + 1
    latest = np.searchsorted(moment, lead[handovers] * span + line.start[handovers], side="right") - 1
    known = (latest >= 0) & (moment[latest] // span == lead[handovers])
    jumps = Messages.of(0, line.start[handovers], *at_rest)
    jumps = replace(
        jumps,
        first=np.where(known, moves.first[latest], jumps.first),
        second=np.where(known, moves.second[latest], jumps.second),
    )
    return moves[moment // span == leading] + jumps
