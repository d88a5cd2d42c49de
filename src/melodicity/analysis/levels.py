"""The roles of bars and parts, which follow from the roles of their notes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from melodicity.score import MELODIC_LAYER, SILENT, Role, Score
from melodicity.score.bars import sounding_time
from melodicity.score.hands import is_keyboard, staves
from melodicity.score.naming import shown_names

_HANDS = ("RH", "LH", "staff 3")


def bar_roles(score: Score, note_roles: np.ndarray) -> np.ndarray:
    """(bars, parts) roles.

    A part is melodic in a bar when its melodic notes fill at least half of the time it sounds there.
    It then takes the melodic role that it holds longest, and otherwise the longest of the others.
    """
    notes, parts, roles = score.notes, len(score.parts), len(Role)
    split = replace(notes, part=notes.part * roles + note_roles)
    time = sounding_time(split, score.bars, parts * roles).reshape(len(score.bars), parts, roles)
    total = sounding_time(notes, score.bars, parts)
    # Drum hits and grace notes may have no length, and still their part is not silent.
    short = np.flatnonzero(notes.duration == 0)
    time[score.bars.at(notes.onset[short]), notes.part[short], note_roles[short]] += 1e-9
    melodic, other = time[..., : len(MELODIC_LAYER)], time[..., len(MELODIC_LAYER) :]
    is_melodic = (2 * melodic.sum(-1) >= total) & melodic.any(-1)
    role = np.where(is_melodic, melodic.argmax(-1), other.argmax(-1) + len(MELODIC_LAYER))
    role[(2 * time[..., Role.MELODY] >= total) & (time[..., Role.MELODY] > 0)] = Role.MELODY
    return np.where(time.any(-1), role, SILENT).astype(np.int8)


def split_by_hand(score: Score, parts: Iterable[int]) -> tuple[Score, list[tuple[int, str]]]:
    """The score with a part for each hand of the keyboards among `parts`.

    With it comes, for each new part, the part that it came from and "RH", "LH", "staff 3" or "".
    """
    notes, staff = score.notes, np.zeros(len(score.notes), np.int32)
    counts = np.ones(len(score.parts), int)
    for part in parts:
        own = notes.part == part
        if is_keyboard(notes[own]):
            staff[own] = np.minimum(staves(score, part), len(_HANDS) - 1)
            counts[part] = staff[own].max(initial=0) + 1
    origins = [(part, hand * (n > 1)) for part, n in enumerate(counts.tolist()) for hand in _HANDS[:n]]
    by_hand = replace(notes, part=(np.cumsum(counts) - counts)[notes.part] + staff)
    return replace(score, notes=by_hand, parts=tuple(score.parts[part] for part, _ in origins)), origins


def hand_roles(score: Score, note_roles: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Names and (bars, rows) roles, with a row for each part, or for each hand of a solo keyboard."""
    split, origins = split_by_hand(score, _soloist(score))
    names = shown_names(score)
    return [f"{names[part]} {hand}".rstrip() for part, hand in origins], bar_roles(split, note_roles)


def hand_rows(score: Score) -> list[tuple[int, int | None]]:
    """The part and the staff, if it is a hand, of each row of `hand_roles`."""
    _, origins = split_by_hand(score, _soloist(score))
    return [(part, _HANDS.index(hand) if hand else None) for part, hand in origins]


def _soloist(score: Score) -> list[int]:
    return [0] if len(score.parts) == 1 else []


def part_roles(score: Score, note_roles: np.ndarray, main_part: int | None) -> np.ndarray:
    """(parts,) the commonest role of each part's notes; the main part's is melody if it has any."""
    counts = np.bincount(score.notes.part * len(Role) + note_roles, minlength=len(score.parts) * len(Role))
    counts = counts.reshape(-1, len(Role))
    roles = np.where(counts.any(1), counts.argmax(1), Role.ACCOMPANIMENT).astype(np.int8)
    if main_part is not None and counts[main_part, Role.MELODY]:
        roles[main_part] = Role.MELODY
    return roles
