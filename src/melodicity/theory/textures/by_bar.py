"""Textures as they fall into bars. A note counts in the bar where it starts."""

from collections.abc import Iterator, Sequence

import numpy as np

from melodicity.score import Score
from melodicity.score.bars import sounding_time
from melodicity.theory.textures.detect import KINDS, Texture
from melodicity.theory.textures.staff_chords import starting_bar

_OVERHANG = 0.1
"""Quarter notes by which a played note may run into a bar of rest."""


def kinds_by_bar(score: Score, textures: Sequence[Texture]) -> np.ndarray:
    """(bars, parts, kinds) whether the part plays in a texture of each of `KINDS`."""
    played = np.zeros((len(score.bars), len(score.parts), len(KINDS)), bool)
    bar = starting_bar(score)
    for texture in textures:
        played[bar[texture.notes], score.notes.part[texture.notes], KINDS.index(texture.kind)] = True
    return played


def textures_by_bar(score: Score, textures: Sequence[Texture]) -> Iterator[list[Texture]]:
    """Each bar's textures, in the order of `KINDS`. Those within a larger one like them are left out."""
    bar = starting_bar(score)
    in_bar: list[list[Texture]] = [[] for _ in range(len(score.bars))]
    for texture in sorted(textures, key=lambda texture: -len(texture.parts)):
        for index in set(bar[texture.notes].tolist()):
            in_bar[index].append(texture)
    for candidates in in_bar:
        kept: list[Texture] = []
        for texture in candidates:
            alike = (other for other in kept if (other.kind, other.detail) == (texture.kind, texture.detail))
            if not any(set(texture.parts) <= set(other.parts) for other in alike):
                kept.append(texture)
        yield sorted(kept, key=lambda texture: (KINDS.index(texture.kind), texture.detail, texture.parts))


def resting_by_bar(score: Score) -> list[list[int]]:
    """The parts that rest for the whole of each bar."""
    resting = sounding_time(score.notes, score.bars, len(score.parts)) < _OVERHANG
    resting[starting_bar(score), score.notes.part] = False
    return [np.flatnonzero(parts).tolist() for parts in resting]
