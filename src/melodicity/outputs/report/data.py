"""The tables that the page's scripts read."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from melodicity.analysis import Analysis, display
from melodicity.files import printable
from melodicity.score import MELODIC_LAYER, Role, Score
from melodicity.theory.quartet import short_names
from melodicity.theory.textures import Texture, find_textures

_MOST_PARTS_TO_OPEN_MARKED = 6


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


def page_data(analysis: Analysis) -> dict[str, Any]:
    score = analysis.score
    notes, bars = score.notes, score.bars
    knots = np.append(score.tempo.onset[score.tempo.onset < bars.end], bars.end)
    return {
        "parts": display.part_names(score),
        "roles": [str(role) for role in Role],
        "notes": {
            "part": notes.part.tolist(),
            "onset": rounded(notes.onset),
            "end": rounded(notes.end),
            "pitch": notes.pitch.tolist(),
            "pitched": notes.pitched.astype(int).tolist(),
            "program": notes.program.tolist(),
            "level": notes.level.clip(-99).astype(int).tolist(),
            "role": analysis.note_roles.tolist(),
            "probability": np.rint(100 * analysis.prediction.probability).astype(int).tolist(),
        },
        "bars": {
            "number": list(map(printable, bars.number)),
            "edges": rounded(bars.edges),
            "layers": analysis.layers,
            "briefLayers": _brief_layers(analysis),
        },
        "tempo": {"time": rounded(knots), "seconds": score.tempo.seconds(knots).tolist()},
        "lyrics": _lyrics(score),
        "textures": _textures(score),
    }


def rounded(times: np.ndarray) -> list[float]:
    return times.round(4).tolist()


def _brief_layers(analysis: Analysis) -> list[str]:
    """For bars too narrow for all the names: only the part that leads each melodic layer."""
    names = short_names(analysis.score)

    def brief(roles: list[int]) -> str:
        melody, doubling, counter = (
            [name for name, its in zip(names, roles, strict=True) if its == role] for role in MELODIC_LAYER
        )
        found = [f"mel ({lead[0]}{', …' * (len(lead) > 1)})" for lead in (melody + doubling, counter) if lead]
        return " / ".join(found + ["acc"] * any(role >= len(MELODIC_LAYER) for role in roles))

    return list(map(brief, analysis.bar_roles.tolist()))


def _lyrics(score: Score) -> list[tuple[float, str]]:
    """The piano roll has one line for words: those of the part that has the most."""
    singers = Counter(lyric.part for lyric in score.lyrics).most_common(1)
    sung = [lyric for lyric in score.lyrics if lyric.part == singers[0][0]]
    return [(round(lyric.onset, 4), printable(lyric.text) + "-" * lyric.continues) for lyric in sung]


def _textures(score: Score) -> list[dict[str, Any]]:
    found, names = find_textures(score), short_names(score)
    kinds = []
    for kind, style in TEXTURE_STYLES.items():
        mark_of, marks = np.full(len(score.notes), -1), _marks(score, [t for t in found if t.kind == kind])
        for index, mark in enumerate(marks):
            mark_of[np.concatenate(mark.notes)] = index
        # The page opens with one kind, which leaves the notes readable, and with none in a large score.
        shown = kind == "parallel" and len(score.parts) <= _MOST_PARTS_TO_OPEN_MARKED
        kinds.append({
            "kind": kind,
            "margin": style.margin,
            "shown": shown,
            "markOf": mark_of.tolist(),
            "marks": [mark.words(style.name, names) for mark in marks],
        })  # fmt: skip
    return kinds


@dataclass
class _Mark:
    """A passage of one part in which one kind of texture goes on."""

    last_row: int
    notes: list[np.ndarray] = field(default_factory=list)
    partners: set[int] = field(default_factory=set)
    details: set[str] = field(default_factory=set)

    def words(self, name: str, part_names: list[str]) -> dict[str, str]:
        partners = ", ".join(part_names[part] for part in sorted(self.partners))
        details = ", ".join(sorted(self.details - {""}))
        description = name + f" ({details})" * bool(details) + f" with {partners}" * bool(partners)
        return {"partners": partners, "description": description}


def _marks(score: Score, textures: list[Texture]) -> list[_Mark]:
    """Each part's share of each texture, joined where shares overlap."""
    shares = defaultdict(list)
    for texture in textures:
        part_of = score.notes.part[texture.notes]
        for part in texture.parts:
            shares[part].append((np.sort(texture.notes[part_of == part]), texture))
    marks: list[_Mark] = []
    for part, found in shares.items():
        mark = _Mark(-1)
        for rows, texture in sorted(found, key=lambda share: share[0][0]):
            if rows[0] > mark.last_row:
                marks.append(mark := _Mark(-1))
            mark.last_row = max(mark.last_row, rows[-1])
            mark.notes.append(rows)
            mark.partners |= set(texture.parts) - {part}
            mark.details.add(texture.detail)
    return marks
