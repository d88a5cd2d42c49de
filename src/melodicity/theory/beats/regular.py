"""Bar lines for a file whose beats are right: one metre throughout, and an upbeat."""

import numpy as np

from melodicity.score import Score
from melodicity.theory.beats.grid import SIXTEENTH, may_be_default_metre
from melodicity.theory.beats.metre import Metre
from melodicity.theory.beats.network import Accents

# Agreement with the network, from 0 to 1. On validation data, these move no right bar line.
_CONVINCING = 0.4
_CLEARLY_BETTER = 0.25
_HALF_A_BAR_BETTER = 0.5  # the two halves of a bar are much alike, so that move takes more


def agreements(accents: Accents, onset: np.ndarray, metre: Metre) -> np.ndarray:
    """For a first bar line at each sixteenth of a bar, the expected F-measure of the downbeats.

    `onset` holds the time of each of the accents in quarter notes.
    """
    step = min(SIXTEENTH, 4 / metre.denominator)
    slots, slot = round(metre.length / step), np.rint(onset / step).astype(int)
    chance = (1 + np.tanh(accents.downbeat / 2)) / 2
    expected = chance.sum() + max(np.ptp(onset) / metre.length, 1)
    return 2 * np.bincount(slot % slots, chance, slots) / expected


def best_bar_line(accents: Accents, onset: np.ndarray, metre: Metre) -> float:
    """Where the first bar line falls, in quarter notes, in a metre that is known."""
    agreement = agreements(accents, onset, metre)
    return float(agreement.argmax() * metre.length / len(agreement))


def better_bar_lines(score: Score, accents: Accents, onset: np.ndarray) -> tuple[Metre, float] | None:
    """A metre and its first bar line, if they are beyond doubt better than the file's."""
    own = Metre(int(score.bars.numerator[0]), int(score.bars.denominator[0]))
    metres = [Metre(4, 4), Metre(3, 4)] if may_be_default_metre(score) else [own]
    metre = max(metres, key=lambda metre: agreements(accents, onset, metre).max())
    bar_line = best_bar_line(accents, onset, metre)
    best, present = agreements(accents, onset, metre).max(), agreements(accents, onset, own)[0]
    margin = _HALF_A_BAR_BETTER if (metre, bar_line) == (own, own.length / 2) else _CLEARLY_BETTER
    return (metre, bar_line) if best >= _CONVINCING and best - present >= margin else None
