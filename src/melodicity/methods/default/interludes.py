"""Which notes of the melody lie outside the principal tune: intros, solos and fills."""

import numpy as np

from melodicity.methods.default.inference import sigmoid
from melodicity.methods.default.line import Timeline

_SWITCH_COST, _SWITCH_COST_AT_BREAK = 2.0, 1.0
"""Logits that it takes to turn from tune to interlude or back: within a line, and at a rest or a new part."""
_BREAK = 0.5
"""Seconds of rest."""
_MOST_EVIDENCE = 4.0
"""Logits that one note can count for."""
_SURE, _FEWEST_SURE_NOTES = 2.0, 8
"""A logit, and a number of notes. Only a piece with so many sure interlude notes has interludes at all."""


def interludes(
    timeline: Timeline, line: np.ndarray, chance: np.ndarray, logits: np.ndarray, hints: np.ndarray
) -> np.ndarray:
    """For the rows `line` of a piece that has a tune, whether each is an interlude.

    Parameters
    ----------
    chance, logits
        For every note: its chance of being melody, and the logit of its then being an interlude.
    hints
        (parts,) logits that say, from names and lyrics, who sings.
    """
    part, singer = timeline.notes.part[line], np.maximum(hints, 0)
    # Where a part is marked as the singer's, it is the tune and the others are not.
    logits = logits[line] + singer.max() - 2 * singer[part]
    if np.count_nonzero(logits > _SURE) < _FEWEST_SURE_NOTES:
        return np.zeros(len(line), bool)
    # A song's tune is seldom in doubt, so what barely leads is more likely to be played around it.
    is_tune = (timeline.with_doublings(chance)[line] * sigmoid(-logits)).clip(1e-6, 1 - 1e-6)
    evidence = np.log((1 - is_tune) / is_tune)
    breaks = (timeline.start[line[1:]] - timeline.end[line[:-1]] > _BREAK) | (np.diff(part) != 0)
    costs = np.where(breaks, _SWITCH_COST_AT_BREAK, _SWITCH_COST)
    found = two_state_viterbi(evidence.clip(-_MOST_EVIDENCE, _MOST_EVIDENCE).tolist(), costs.tolist())
    return found & ~found.all()


def two_state_viterbi(evidence: list[float], costs: list[float]) -> np.ndarray:
    """The best path through two states. `lead` is by how much the best that ends in an interlude is ahead."""
    leads = [evidence[0]]
    for value, cost in zip(evidence[1:], costs, strict=True):
        leads.append(value + min(max(leads[-1], -cost), cost))
    states = [leads[-1] > 0]
    for lead, cost in zip(leads[-2::-1], costs[::-1], strict=True):
        states.append(lead > -cost if states[-1] else lead > cost)
    return np.array(states[::-1])
