"""Each bar's layers in the notation of Soum-Fontez et al., such as `mel (Vln2, Vla) / acc`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from melodicity.analysis import levels
from melodicity.score import MELODIC_LAYER, Role, Score
from melodicity.score.bars import sounding_time
from melodicity.score.naming import short_names

if TYPE_CHECKING:
    from melodicity.theory.textures import Texture

_LAYER_NAMES = ("mel", "mel", "acc")
_MELODY, _COUNTERMELODY, _ACCOMPANIMENT = range(len(_LAYER_NAMES))
_LAYER_OF_ROLE = np.full(len(Role) + 1, _ACCOMPANIMENT, np.int8)
_LAYER_OF_ROLE[[Role.MELODY, Role.DOUBLING, Role.COUNTERMELODY]] = _MELODY, _MELODY, _COUNTERMELODY
_LAYER_OF_ROLE[-1] = -1  # for SILENT


class _Players(NamedTuple):
    """Parts, or the hands of parts."""

    names: list[str]
    part: list[int]
    in_layer: np.ndarray
    """(bars, layers, players) booleans."""


def layers(
    score: Score,
    bar_roles: np.ndarray,
    textures: "Sequence[Texture] | None" = None,
    *,
    note_roles: np.ndarray | None = None,
) -> list[str]:
    """One line for each row of the (bars, parts) roles; empty for a silent bar.

    A countermelody is a second `mel` layer. With `note_roles`, a keyboard's hands are told apart, and a
    part may also accompany itself: `mel (RH) / acc (RH, LH)`. With `textures`, each layer is followed by
    the initials of those that its parts play in: `mel (Vln2, Vla) [h p] / acc [r]`.
    """
    players = _Players(short_names(score), list(range(len(score.parts))), _membership(bar_roles))
    if note_roles is not None:
        players = _by_hand(score, players, note_roles)
    tags = (
        [("",) * len(_LAYER_NAMES)] * len(bar_roles) if textures is None else _tags(score, players, textures)
    )
    is_solo_keyboard = len(score.parts) == 1 and len(players.names) > 1
    keys = [(members.tobytes(), tag) for members, tag in zip(players.in_layer, tags, strict=True)]
    lines = {
        key: _line(players.names, players.in_layer[bar], tags[bar], name_all=is_solo_keyboard)
        for key, bar in {key: bar for bar, key in enumerate(keys)}.items()
    }
    return [lines[key] for key in keys]


def _membership(roles: np.ndarray) -> np.ndarray:
    return _LAYER_OF_ROLE[roles][:, None] == np.arange(len(_LAYER_NAMES))[:, None]


def _by_hand(score: Score, parts: _Players, note_roles: np.ndarray) -> _Players:
    """Split the keyboards that are ever melodic. In a larger ensemble, the others are just `acc`."""
    is_melodic = note_roles < len(MELODIC_LAYER)
    melodic_parts = np.flatnonzero(np.bincount(score.notes.part[is_melodic])).tolist()
    split, origins = levels.split_by_hand(score, [0] if len(score.parts) == 1 else melodic_parts)
    part = [index for index, _ in origins]
    is_hand = np.array([bool(hand) for _, hand in origins], bool)

    def time(rows: np.ndarray | slice) -> np.ndarray:
        return sounding_time(split.notes[rows], score.bars, len(part))

    in_layer = parts.in_layer[..., part]
    if is_hand.any():
        in_layer[..., is_hand] = _membership(levels.bar_roles(split, note_roles))[..., is_hand]
        # The melody may be too brief to fill half of a hand's bar, and still be its part's role there.
        melody_time = time(note_roles == Role.MELODY)
        for index in {index for index, hand in origins if hand}:
            hands = np.flatnonzero(np.equal(part, index))
            bars = np.flatnonzero(parts.in_layer[:, _MELODY, index] & ~in_layer[:, _MELODY, hands].any(1))
            in_layer[bars, _MELODY, hands[melody_time[bars][:, hands].argmax(1)]] = True
    in_layer[:, _ACCOMPANIMENT] |= 2 * time(~is_melodic) > time(slice(None))
    prefixes = [""] if len(score.parts) == 1 and is_hand.any() else parts.names
    return _Players([f"{prefixes[index]} {hand}".strip() for index, hand in origins], part, in_layer)


def _line(names: Sequence[str], in_layer: np.ndarray, tags: Sequence[str], *, name_all: bool) -> str:
    found = []
    for layer, members in enumerate(in_layer):
        if members.any():
            listed = f" ({', '.join(names[player] for player in np.flatnonzero(members).tolist())})"
            found.append(_LAYER_NAMES[layer] + listed * (name_all or layer != _ACCOMPANIMENT) + tags[layer])
    return " / ".join(found)


def _tags(score: Score, players: _Players, textures: "Sequence[Texture]") -> list[tuple[str, ...]]:
    """For each bar, the tags of its three layers."""
    from melodicity.theory.textures.by_bar import kinds_by_bar
    from melodicity.theory.textures.detect import KINDS

    played = kinds_by_bar(score, textures)[:, players.part]  # (bars, players, kinds)
    in_layer = (players.in_layer[..., None] & played[:, None]).any(2)
    initials = [
        " ".join(kind[0] for bit, kind in enumerate(KINDS) if bits >> bit & 1)
        for bits in range(1 << len(KINDS))
    ]
    text = np.array([f" [{letters}]" if letters else "" for letters in initials])
    return list(map(tuple, text[in_layer @ (1 << np.arange(len(KINDS)))].tolist()))
