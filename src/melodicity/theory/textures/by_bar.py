"""Textures as they fall into bars, for the table and the report alike. A note counts where it starts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from operator import and_
from typing import NamedTuple

import numpy as np

from melodicity.score import Score
from melodicity.score.bars import sounding_time
from melodicity.theory.textures.detect import KINDS, Texture, joined_names
from melodicity.theory.textures.staff_chords import starting_bar

_OVERHANG = 0.1
"""Quarter notes by which a played note may run into a bar of rest."""


class BarTexture(NamedTuple):
    """The parts that share a texture in one bar."""

    kind: str
    detail: str
    parts: tuple[int, ...]
    entries: tuple[tuple[int, ...], ...]
    """The parts by when they come in. An imitation's first entry leads; other kinds have only one."""
    notes: np.ndarray
    """The rows of `score.notes` that start in this bar, in order."""

    def players(self, names: Sequence[str]) -> str:
        """Such as `Vln2 + Vla`, or for an imitation `Vln1 > Vln2 + Vla`."""
        return joined_names(self.entries, names, " + ", " > ")


def kinds_by_bar(score: Score, textures: Sequence[Texture]) -> np.ndarray:
    """(bars, parts, kinds) whether the part plays in a texture of each of `KINDS`."""
    played = np.zeros((len(score.bars), len(score.parts), len(KINDS)), bool)
    bar = starting_bar(score)
    for index, kind in enumerate(KINDS):
        if found := [texture.notes for texture in textures if texture.kind == kind]:
            rows = np.concatenate(found)
            played[bar[rows], score.notes.part[rows], index] = True
    return played


def textures_by_bar(score: Score, textures: Sequence[Texture]) -> list[list[BarTexture]]:
    """Each bar's textures, in the order of `KINDS`.

    A texture whose parts are all in another like it, entering in the same order, is merged into that one.
    """
    by_bar: list[list[BarTexture]] = [[] for _ in range(len(score.bars))]
    ordered = sorted(textures, key=lambda t: (KINDS.index(t.kind), t.detail, -len(t.parts)))
    bar_of_note = starting_bar(score)
    for _, alike in groupby(ordered, lambda texture: (texture.kind, texture.detail)):
        for bar, pieces in _cut_at_bar_lines(list(alike), bar_of_note).items():
            by_bar[bar] += sorted(_merged(pieces), key=lambda texture: texture.parts)
    return by_bar


def resting_by_bar(score: Score) -> list[list[int]]:
    """The parts that rest for the whole of each bar."""
    resting = sounding_time(score.notes, score.bars, len(score.parts)) < _OVERHANG
    resting[starting_bar(score), score.notes.part] = False
    return [np.flatnonzero(parts).tolist() for parts in resting]


def _cut_at_bar_lines(
    textures: list[Texture], bar_of_note: np.ndarray
) -> dict[int, list[tuple[Texture, np.ndarray]]]:
    """By bar, each texture that has notes there, and those notes."""
    rows = np.concatenate([texture.notes for texture in textures])
    texture = np.repeat(np.arange(len(textures)), [len(texture.notes) for texture in textures])
    key = bar_of_note[rows] * len(textures) + texture
    order = np.argsort(key, kind="stable")
    key, rows = key[order], rows[order]
    starts = np.flatnonzero(np.diff(key, prepend=-1))
    pieces = defaultdict(list)
    for code, start, stop in zip(key[starts].tolist(), starts.tolist(), [*starts[1:], None], strict=True):
        bar, index = divmod(code, len(textures))
        pieces[bar].append((textures[index], rows[start:stop]))
    return pieces


def _merged(pieces: list[tuple[Texture, np.ndarray]]) -> Iterator[BarTexture]:
    """`pieces` are of one kind in one bar, those with the most parts first."""
    kept: list[tuple[Texture, list[np.ndarray]]] = []
    # For each part, the kept textures that hold it, as the bits of a number: an orchestra has thousands
    # in one bar, too many to try in turn.
    holders: defaultdict[int, int] = defaultdict(int)
    for texture, rows in pieces:
        hosts = reduce(and_, map(holders.__getitem__, texture.parts))
        while hosts:
            host, notes = kept[hosts.bit_length() - 1]
            if _enters_alike(texture, host):
                notes.append(rows)
                break
            hosts ^= 1 << hosts.bit_length() - 1
        else:
            bit = 1 << len(kept)
            for part in texture.parts:
                holders[part] |= bit
            kept.append((texture, [rows]))
    for texture, notes in kept:
        rows = np.sort(np.concatenate(notes))
        rows = rows[np.append(True, rows[1:] != rows[:-1])]
        yield BarTexture(texture.kind, texture.detail, texture.parts, texture.entries, rows)


def _enters_alike(texture: Texture, host: Texture) -> bool:
    """Whether the leader of each of a texture's entries comes in after the one before in `host` too."""
    if len(texture.entries) == 1:
        return True
    turns = [
        next(turn for turn, parts in enumerate(host.entries) if entry[0] in parts)
        for entry in texture.entries
    ]
    return turns == sorted(set(turns))
