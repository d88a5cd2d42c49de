"""Whether a piece has a principal tune, and which part has most of it."""

import numpy as np

from melodicity.methods.default.inference import sigmoid
from melodicity.score import Notes

_LEAST_PART_CHANCE, _LEAST_TUNE_SHARE = 0.5, 0.25
"""Most backing tracks fall under both, and about one song in a hundred."""
_PRIOR_NOTES = 20
"""Added to the melody's notes, so that a handful of them are no large share."""
_FEWEST_BACKING_NOTES = 16
"""A shorter piece is a fragment, and its own tune."""
_TOSS_UP, _RUNNER_UP, _LEAST_CHANCE = 0.5, 0.95, 1e-3
"""The most that a part gets for playing the line against the network's choice, the share of that which the
network's choice then keeps, and a floor that keeps the two apart."""


def has_tune(part_chance: np.ndarray, melody: np.ndarray, interlude_logits: np.ndarray) -> bool:
    """False for a backing track: no part is likely to be the main one, and little leads but interludes."""
    if len(melody) < _FEWEST_BACKING_NOTES:
        return True
    tune_share = melody @ sigmoid(-interlude_logits) / (melody.sum() + _PRIOR_NOTES)
    return bool(part_chance.sum() >= _LEAST_PART_CHANCE or tune_share >= _LEAST_TUNE_SHARE)


def agreeing_with_line(
    chance: np.ndarray, notes: Notes, instrument: np.ndarray, tune: np.ndarray
) -> np.ndarray:
    """Each part's chance of being the main one, such that no part has more of the `tune` in notes and time.

    `chance` is the network's, for each instrument. `instrument` gives each note's, where `notes.part` may
    divide it among channels.
    """
    parts = len(chance)
    count, time = (np.bincount(notes.part[tune], weights, parts) for weights in (None, notes.duration[tune]))
    owner = np.arange(parts)
    owner[notes.part] = instrument
    most = np.zeros(parts)
    np.maximum.at(most, owner, count)
    chance = chance[owner] * (count + 1) / (most[owner] + 1)
    if not tune.any():
        return chance
    playing = np.flatnonzero(count)
    is_outplayed = ((count[:, None] < count[playing]) & (time[:, None] < time[playing])).any(1)
    main = np.where(is_outplayed, -1, chance).argmax()
    # Where the line and the network's view of whole parts disagree, neither part is sure.
    chance[main] = max(chance[main], min(chance.max(), _TOSS_UP), _LEAST_CHANCE)
    return np.where(is_outplayed, np.minimum(chance, _RUNNER_UP * chance[main]), chance)
