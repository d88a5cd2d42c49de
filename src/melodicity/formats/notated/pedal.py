"""From pedal marks to the spans for which the pedal is down."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from melodicity.score import Bars, Pedal


class PedalMark(NamedTuple):
    part: int
    onset: float
    down: bool


def pedal_spans(marks: Sequence[PedalMark], bars: Bars) -> Pedal:
    """A pedal that no mark lifts is changed at the next press, or else lifted at the end of its bar."""
    if not marks:
        return Pedal()
    part, onset, down = np.array(sorted(set(marks)), float).T
    followed = np.append(part[1:] == part[:-1], False)
    following, bar = np.append(onset[1:], 0), bars.at(onset)
    lifted = np.append(down[1:] == 0, False) | (bars.at(following) <= bar + 1)
    end = np.where(followed & lifted, following, bars.edges[bar + 1])
    pressed = (down > 0) & (end > onset)
    return Pedal(part[pressed].astype(np.int32), onset[pressed], end[pressed])
