"""Which beats start a bar, and in what metre: Viterbi decoding of each beat's place in its bar."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from melodicity.score.bars import positions_in_runs
from melodicity.theory.beats.metre import Metre
from melodicity.theory.beats.network import BEATS_PER_BAR, Accents
from melodicity.theory.beats.tracking import onset_at

# All are log-odds, chosen on validation data.
_SILENT_DOWNBEAT = -2.0  # that a beat with no onset starts a bar
_SUREST = 5.0  # no one onset counts for more
_ODD_BAR = (
    10.0,
    4.0,
)  # the cost of a bar that is short, or a beat too long: in a steady tempo, and a free one
_NEW_METRE = 2.0  # the cost of a change of metre, as a multiple of that
_METRE_WEIGHT = 0.2  # of the network's opinion of the metre, at each beat
_OTHER_LEVEL = (
    0.1  # at each beat, the cost of taking the tracked beats for another note value than the user's
)


class Barring(NamedTuple):
    """Beats grouped into bars. The first bar may start before the first beat."""

    downbeats: np.ndarray
    """(bars + 1,) the index of the beat that starts each bar, and of that which would start the next."""
    metres: list[Metre]


def downbeat_odds(accents: Accents, beats: np.ndarray) -> np.ndarray:
    """The log-odds that each of `beats`, in seconds, starts a bar, given that it is a beat."""
    onset, struck = onset_at(accents.time, beats)
    on_beat, on_downbeat = (
        1 / (1 + np.exp(-odds[onset].clip(-20, 20))) for odds in (accents.beat, accents.downbeat)
    )
    odds = np.log(on_downbeat / np.maximum(on_beat - on_downbeat, 0.05 * (1 - on_downbeat) + 1e-6))
    return np.where(struck, odds.clip(-_SUREST, _SUREST), _SILENT_DOWNBEAT)


def find_barring(accents: Accents, beats: np.ndarray) -> Barring:
    """Bars of two, three or four beats, with a change of metre or an odd bar where the music insists."""
    metre_odds = _METRE_WEIGHT * accents.metre[onset_at(accents.time, beats)[0]]
    downbeats, _ = _decode(downbeat_odds(accents, beats), BEATS_PER_BAR, metre_odds, accents.blend(*_ODD_BAR))
    compound = np.mean(accents.compound) > 0
    counts = np.diff(downbeats).tolist()
    return Barring(downbeats, [Metre(3 * count, 8) if compound else Metre(count, 4) for count in counts])


def fit_barring(accents: Accents, beats: np.ndarray, metre: Metre) -> Barring:
    """Bars that are all in the user's metre, whose own beat may be slower or quicker than the tracked one."""
    natural = metre.beats
    counts = {natural, 2 * natural, metre.numerator, natural // 2 if natural % 2 == 0 else natural}
    odds, options = downbeat_odds(accents, beats), []
    for count in sorted(counts | ({1} if natural == 3 else set())):
        cost = np.full((len(beats), 1), -_OTHER_LEVEL * (count != natural))
        options.append((count, *_decode(odds, (count,), cost, 2 * accents.blend(*_ODD_BAR))))
    count, downbeats, _ = max(options, key=lambda option: option[2])
    if metre.upbeat is not None:
        # All the bar lines move alike. Moving just the first would let the music pull the others back.
        first_note = np.interp(accents.time[0], beats, np.arange(len(beats)))
        wanted = round(first_note + count * metre.upbeat / metre.length)
        downbeats = downbeats + wanted - downbeats[np.abs(downbeats - wanted).argmin()]
        downbeats = np.array([downbeats[0] - count, *downbeats, downbeats[-1] + count])
    return Barring(downbeats, [metre] * (len(downbeats) - 1))


def _decode(
    odds: np.ndarray, counts: Sequence[int], count_odds: np.ndarray, odd_bar: float
) -> tuple[np.ndarray, float]:
    """`Barring.downbeats` and their score. `count_odds` is (beats, counts), for the beats in a bar."""
    option, place = np.repeat(np.arange(len(counts)), counts), positions_in_runs(np.array(counts))
    count = np.array(counts)[option]
    is_first, is_last, same = place == 0, place == count - 1, option[:, None] == option
    # From the state of each column to that of each row. A long bar repeats its last place.
    step = np.select(
        [
            same & (place[:, None] == (place + 1) % count),
            same & is_first[:, None],
            np.diag(is_last),
            is_first[:, None] & is_last,
        ],
        [0, -odd_bar, -odd_bar, -_NEW_METRE * odd_bar],
        -np.inf,
    )
    evidence = count_odds[:, option] + odds[:, None] * is_first
    score, states, came_from = evidence[0], np.arange(len(place)), np.zeros(evidence.shape, int)
    for beat in range(1, len(odds)):
        ways = step + score
        came_from[beat] = ways.argmax(1)
        score = ways[states, came_from[beat]] + evidence[beat]
    path = [int(score.argmax())]
    for before in came_from[:0:-1].tolist():
        path.append(before[path[-1]])
    first, last = path[-1], path[0]
    inner = np.flatnonzero(is_first[path[-2::-1]]) + 1
    return np.array([-place[first], *inner, len(odds) - 1 - place[last] + count[last]]), float(score.max())
