"""Each bar's layers in the notation of Soum-Fontez et al., such as `mel (Vln2, Vla) / acc`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from melodicity.score import Role, Score
from melodicity.theory.quartet import short_names

if TYPE_CHECKING:
    from melodicity.theory.textures import Texture

_LAYER_OF_ROLE = np.full(len(Role) + 1, 2, np.int8)
_LAYER_OF_ROLE[[Role.MELODY, Role.DOUBLING, Role.COUNTERMELODY, -1]] = 0, 0, 1, -1  # the last is for SILENT
_ACCOMPANIMENT = 2


def layers(score: Score, bar_roles: np.ndarray, textures: "Sequence[Texture] | None" = None) -> list[str]:
    """One line for each row of the (bars, parts) roles; empty for a silent bar.

    A countermelody is a second `mel` layer. With `textures`, each layer is followed by the initials of
    those that its parts play in: `mel (Vln2, Vla) [h p] / acc [r]`.
    """
    names, layer = short_names(score), _LAYER_OF_ROLE[bar_roles]
    tags = [("", "", "")] * len(layer) if textures is None else _tags(score, layer, textures)
    keys = [(row.tobytes(), tag) for row, tag in zip(layer, tags, strict=True)]
    bar_of_key = {key: bar for bar, key in enumerate(keys)}
    lines = {key: _line(names, layer[bar].tolist(), tags[bar]) for key, bar in bar_of_key.items()}
    return [lines[key] for key in keys]


def _line(names: Sequence[str], layer_of_part: list[int], tags: Sequence[str]) -> str:
    found = []
    for layer in range(_ACCOMPANIMENT):
        if layer in layer_of_part:
            members = [name for name, its in zip(names, layer_of_part, strict=True) if its == layer]
            found.append(f"mel ({', '.join(members)}){tags[layer]}")
    if _ACCOMPANIMENT in layer_of_part:
        found.append(f"acc{tags[_ACCOMPANIMENT]}")
    return " / ".join(found)


def _tags(score: Score, layer: np.ndarray, textures: "Sequence[Texture]") -> list[tuple[str, ...]]:
    """For each bar, the tags of its three layers."""
    from melodicity.theory.textures.by_bar import kinds_by_bar
    from melodicity.theory.textures.detect import KINDS

    played = kinds_by_bar(score, textures)
    in_layer = np.stack([(played & (layer == index)[..., None]).any(1) for index in range(3)], axis=1)
    initials = [
        " ".join(kind[0] for bit, kind in enumerate(KINDS) if bits >> bit & 1)
        for bits in range(1 << len(KINDS))
    ]
    text = np.array([f" [{letters}]" if letters else "" for letters in initials])
    return list(map(tuple, text[in_layer @ (1 << np.arange(len(KINDS)))].tolist()))
