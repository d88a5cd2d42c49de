"""Imitation: one part takes up another's pattern, at any pitch, after a delay.

This is Mongeau and Sankoff's alignment, simplified by keeping the delay constant: the rhythm then decides
which notes face each other, and no table has to be filled. Alignments grow both ways from three-note seeds.
"""

import numpy as np

from melodicity.theory.textures.pairs import NEAREST_PARTS, Block, Pairs
from melodicity.theory.textures.spans import merged, ranges
from melodicity.theory.textures.staff_chords import StaffChords

EXACTNESS = ("exact", "approximate")
MAX_DELAY_BARS = 4
MATCH, NEAR_MISS, EDIT = 2, -1, -2
"""A note that agrees; one that is a step out; any other wrong note, or one that is added or left out."""
MIN_SCORE = 9
"""Five exact notes; six with a near miss; seven with any one fault; and so on."""
MIN_MOVES = 2
"""A pattern must change pitch this often: repeated notes are a texture of their own."""
_GIVE_UP = 2 * EDIT
"""How far an alignment may fall below its best score and still go on."""
_REACH = 24
"""The steps taken from one seed. Longer imitations are pieced together, so the cost stays linear."""


def imitation(lines: StaffChords, block: Block) -> Pairs:
    """What the lines of the block take up from others."""
    seeds = _seeds(lines, block)
    first, before, faults_before = _extend(lines, seeds, -1)
    last, after, faults_after = _extend(lines, seeds, +1)
    moves = np.cumsum(np.diff(lines.step, prepend=0) != 0)
    found = (MATCH + before + after >= MIN_SCORE) & ((moves[last] - moves[first]).min(0) >= MIN_MOVES)
    first, last, faults = first[:, found], last[:, found], (faults_before + faults_after)[found]

    # Alignments of two lines at one delay that overlap are one imitation.
    delay = np.rint(4 * np.diff(lines.onset[seeds[:, found]], axis=0)[0]).astype(int)
    duo = lines.line[first[0]] * (lines.line.max(initial=0) + 1) + lines.line[first[1]]
    order, starts = merged(duo * (delay.max(initial=0) + 1) + delay, first[1], last[1])
    first = np.minimum.reduceat(first[:, order], starts, axis=1)
    last = np.maximum.reduceat(last[:, order], starts, axis=1)
    approximate = np.maximum.reduceat(faults[order], starts) > 0
    duo, delay = duo[order][starts], delay[order][starts]

    # A pattern that repeats itself also matches in pieces, at other delays: keep the whole.
    order = np.lexsort((delay, approximate, -last[1], first[1], duo))
    reach = (duo * len(lines) + last[1])[order]
    kept = order[reach > np.append(-1, np.maximum.accumulate(reach))[:-1]]
    kind = (2 * delay + approximate)[kept]
    return Pairs(first[:, kept], last[:, kept], kind)


def _seeds(lines: StaffChords, block: Block) -> np.ndarray:
    """(2, seeds) chords that start the same three-note figure, in the original and in the imitation.

    A figure is paired only with its next appearance in each other part, and not with a part that is
    playing it already. So parts that share an ostinato do not imitate each other.
    """
    figure = _figures(lines, block.near)
    is_new = (figure >= 0) & (figure != np.roll(figure, 1))  # a scale is seeded once, at its start
    chord = np.flatnonzero(is_new)
    chord = chord[np.argsort(figure[chord], kind="stable")]
    new_figure = np.diff(figure[chord], prepend=-1) != 0
    chord += block.near.start

    # Laying the figures end to end in time makes each chord's candidates one range.
    window, tolerance = MAX_DELAY_BARS * lines.beats_in_bar[chord], lines.tolerance[chord]
    time = lines.onset[chord] + np.cumsum(new_figure) * (lines.onset.max() + window.max(initial=0) + 1)
    own_last = np.where(np.diff(lines.line[chord], prepend=-1) == 0, np.roll(time, 1), -np.inf)
    own_last[new_figure] = -np.inf
    since, until = np.maximum(own_last + tolerance, time - window - tolerance), time - 1.5 * tolerance
    own = (chord >= block.own.start) & (chord < block.own.stop)
    order = np.argsort(time, kind="stable")
    copy, original = ranges(*np.searchsorted(time[order], [since[own], until[own]]))
    original, copy = chord[order][original], chord[own][copy]
    apart = np.abs(lines.part[original] - lines.part[copy])
    other_part = (apart > 0) & (apart <= NEAREST_PARTS)

    # Neighbouring seeds would grow into the same alignment.
    key = np.sort(((copy - original) * (len(lines) + 1) + original)[other_part])
    distance, original = np.divmod(key, len(lines) + 1)
    kept = (np.diff(key, prepend=key[:1] - 2) > 1) | (original % (_REACH // 2) == 0)
    return np.stack([original[kept], (original + distance)[kept]])


def _figures(lines: StaffChords, rows: slice) -> np.ndarray:
    """A code for the two steps and two note values that each chord starts; -1 if it starts no figure."""
    interval = np.diff(lines.step[rows], append=0).clip(-31, 31)
    value = np.rint(np.log2(np.diff(lines.onset[rows], append=0).clip(2**-7, 2**8))).astype(int)
    move = np.where(lines.goes_on[rows], (interval + 32) * 16 + value + 7, -1)  # ten bits
    usable = (move >= 0) & (np.roll(move, -1) >= 0) & ((interval != 0) | (np.roll(interval, -1) != 0))
    return np.where(usable, move * 1024 + np.roll(move, -1), -1)


def _extend(
    lines: StaffChords, seeds: np.ndarray, direction: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Walk all seeds one way at once. Gives each one's best end (2, seeds), its score and its faults."""
    ends, best, faults_at_best = seeds.copy(), *np.zeros((2, seeds.shape[1]), int)
    goes_on = lines.goes_on if direction > 0 else np.roll(lines.goes_on, 1)
    time, step = direction * lines.onset, lines.step
    one, other = seeds
    seed, score, faults = np.arange(len(one)), best.copy(), best.copy()
    delay = time[other] - time[one]
    # The transposition may shift, as in a tonal answer, at the price of one fault.
    latest = trusted = step[other] - step[one]
    for _ in range(_REACH):
        alive = np.flatnonzero(goes_on[one] & goes_on[other] & (score >= best[seed] + _GIVE_UP))
        if not len(alive):
            break
        state = seed, one, other, score, faults, delay, latest, trusted
        seed, one, other, score, faults, delay, latest, trusted = (column[alive] for column in state)
        lag = time[other + direction] - time[one + direction] - delay
        facing = np.abs(lag) <= 1.5 * lines.tolerance[one]  # the slips of four notes add up
        one, other = one + direction * (facing | (lag > 0)), other + direction * (facing | (lag < 0))
        transposition = step[other] - step[one]
        agrees = facing & ((transposition == trusted) | (transposition == latest))
        near = facing & (np.abs(transposition - trusted) == 1)
        score = score + np.where(agrees, MATCH, np.where(near, NEAR_MISS, EDIT))
        faults = faults + ~agrees
        delay = delay + facing * lag / 2  # follow a player's drift, but not each slip
        latest, trusted = np.where(facing, transposition, latest), np.where(agrees, transposition, trusted)
        better = np.flatnonzero(score > best[seed])
        won = seed[better]
        best[won], faults_at_best[won] = score[better], faults[better]
        ends[0, won], ends[1, won] = one[better], other[better]
    return ends, best, faults_at_best
