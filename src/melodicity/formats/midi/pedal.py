"""When the sustain pedal is down."""

from collections.abc import Sequence

import numpy as np

from melodicity.formats.limits import MAX_MARKS, check_limit
from melodicity.formats.midi.events import RESET_CONTROLLERS, SUSTAIN, Events
from melodicity.formats.midi.timing import Clock
from melodicity.score import Pedal
from melodicity.score.bars import positions_in_runs

_HALF_WAY = 64  # from this value on, the pedal is down


def read_pedal(
    events: Events, controls: np.ndarray, clock: Clock, parts: Sequence[tuple[int, int]], end: float
) -> Pedal:
    """A channel's pedal holds for each part on it, from whatever track, until `end` at the latest."""
    number = events.first[controls]
    if not parts or not (number == SUSTAIN).any():
        return Pedal()
    rows = controls[(number == SUSTAIN) | (number == RESET_CONTROLLERS)]
    lane = events.port[events.track[rows]] * 16 + events.channel[rows]
    order = np.lexsort((events.tick[rows], lane))
    rows, lane = rows[order], lane[order]
    down = (events.first[rows] == SUSTAIN) & (events.second[rows] >= _HALF_WAY)
    moves = down != np.append(False, down[:-1] & (lane[1:] == lane[:-1]))
    lane, down, time = lane[moves], down[moves], np.minimum(clock.quarters(events.tick[rows[moves]]), end)
    lifted = np.append(np.where(lane[1:] == lane[:-1], time[1:], end), end)[: len(time)]
    held = down & (lifted > time)
    lane, onset, lifted = lane[held], time[held], lifted[held]

    track, channel = np.array(parts).T
    wanted = events.port[track] * 16 + channel
    first = np.searchsorted(lane, wanted)
    counts = np.searchsorted(lane, wanted, "right") - first
    check_limit("pedal changes in all parts together", counts.sum(), MAX_MARKS)
    spans = np.repeat(first, counts) + positions_in_runs(counts)
    return Pedal(np.repeat(np.arange(len(parts), dtype=np.int32), counts), onset[spans], lifted[spans])
