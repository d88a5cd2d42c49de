"""The passages that the page marks for each texture: the groups that `melodicity textures` prints."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from melodicity.score import Score
from melodicity.theory.textures import find_textures
from melodicity.theory.textures.by_bar import BarTexture, textures_by_bar

_MOST_PARTS_TO_OPEN_MARKED = 6
_CHORD_QUARTERS = 0.1  # played notes this close start together


class TextureStyle(NamedTuple):
    name: str
    meaning: str
    margin: float
    """Staff spaces between the notes and the edge of the mark."""


TEXTURE_STYLES = {
    "repeated": TextureStyle("Repeated notes", "One pitch and length, three times or more", 0.6),
    "syncope": TextureStyle("Syncopes", "A note that starts off the beat and holds over one", 0.3),
    "homorhythm": TextureStyle("Homorhythm", "Parts that move in the same rhythm", 1.5),
    "parallel": TextureStyle("Parallel moves", "Parts that keep the same interval", 0.9),
    "imitation": TextureStyle("Imitation", "A figure that another part takes up", 1.2),
}


def texture_marks(score: Score) -> list[dict[str, Any]]:
    """For each kind, the `groups` of parts that share it, and its `marks`: a group's index, then notes."""
    found = [texture for bar in textures_by_bar(score, find_textures(score)) for texture in bar]
    place = _places_in_staves(score)
    kinds = []
    for kind, style in TEXTURE_STYLES.items():
        groups: dict[tuple[str, tuple[tuple[int, ...], ...]], list[BarTexture]] = {}
        for texture in found:
            if texture.kind == kind:
                groups.setdefault((texture.detail, texture.entries), []).append(texture)
        rows = [np.concatenate([texture.notes for texture in bars]) for bars in groups.values()]
        kinds.append({
            "kind": kind,
            "name": style.name,
            "margin": style.margin,
            # The page opens with one kind, which leaves the notes readable, and with none in a large score.
            "shown": kind == "parallel" and len(score.parts) <= _MOST_PARTS_TO_OPEN_MARKED,
            "groups": [{"detail": detail, "entries": entries} for detail, entries in groups],
            "marks": list(_marks(rows, place, score)),
        })  # fmt: skip
    return kinds


def _places_in_staves(score: Score) -> np.ndarray:
    """(notes,) counts the chords along each staff, with a gap between staves."""
    notes = score.notes
    order = np.lexsort((notes.onset, notes.staff, notes.part))
    new_staff = np.diff(notes.part[order], prepend=-1).astype(bool) | np.diff(
        notes.staff[order], prepend=-1
    ).astype(bool)
    new_chord = np.diff(notes.onset[order], prepend=0) > _CHORD_QUARTERS
    place = np.empty(len(notes), int)
    place[order] = np.cumsum(np.where(new_staff, 2, new_chord))
    return place


def _marks(rows_of_groups: list[np.ndarray], place: np.ndarray, score: Score) -> Iterator[list[int]]:
    """Each group's notes, cut into runs that follow one another on one staff without a bar's rest."""
    if not rows_of_groups:
        return
    rows = np.concatenate(rows_of_groups)
    group = np.repeat(np.arange(len(rows_of_groups)), list(map(len, rows_of_groups)))
    order = np.lexsort((rows, place[rows], group))
    rows, group = rows[order], group[order]
    bar = score.bars.at(score.notes.onset[rows])
    apart = (np.diff(group) != 0) | (np.diff(place[rows]) > 1) | (np.diff(bar) > 1)
    notes, starts = rows.tolist(), np.flatnonzero(np.append(True, apart))
    for index, start, stop in zip(group[starts].tolist(), starts.tolist(), [*starts[1:], None], strict=True):
        yield [index, *notes[start:stop]]
