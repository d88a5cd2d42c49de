"""All the detectors at once."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from melodicity.files import StrPath
from melodicity.formats import load
from melodicity.score import Score
from melodicity.theory.textures.homorhythm import homorhythm, together
from melodicity.theory.textures.imitation import imitation
from melodicity.theory.textures.parallel import parallel
from melodicity.theory.textures.repeated import repeated
from melodicity.theory.textures.spans import Spans, ranges
from melodicity.theory.textures.staff_chords import StaffChords, staff_chords
from melodicity.theory.textures.syncope import syncope

KINDS = ("repeated", "syncope", "homorhythm", "parallel", "imitation")
"""Their initials are the paper's tags: r, s, h, p, i."""


@dataclass(frozen=True, eq=False)
class Texture:
    kind: str
    """One of `KINDS`."""
    parts: tuple[int, ...]
    """In score order; for an imitation, in order of entry."""
    onset: float
    duration: float
    """In quarter notes. An imitation lasts from the start of the original to the end of the copy."""
    detail: str
    """A parallel move's interval, such as unison, octave, third or sixth; exact or approximate; or empty."""
    notes: np.ndarray = field(repr=False)
    """Rows of `score.notes`."""

    def to_dict(self) -> dict[str, Any]:
        """One entry of what `melodicity textures --json` prints."""
        times = {"onset": self.onset, "duration": self.duration}
        return {"kind": self.kind, "parts": list(self.parts), **times, "detail": self.detail}


def textures(music: StrPath | Score) -> list[Texture]:
    """The textures of a file or a `Score`, in order of onset (Soum-Fontez et al. 2021, section 2.3)."""
    return find_textures(music if isinstance(music, Score) else load(music))


def find_textures(score: Score) -> list[Texture]:
    """In order of onset. Parts that share a texture over the same stretch are in one entry."""
    lines = staff_chords(score)
    found = [texture for kind, spans in detect(lines).items() for texture in _entries(lines, kind, spans)]
    return sorted(found, key=lambda texture: texture.onset)


def detect(lines: StaffChords) -> dict[str, Spans]:
    pairs = together(lines)
    found = repeated(lines), syncope(lines), homorhythm(pairs), parallel(lines, pairs), imitation(lines)
    return dict(zip(KINDS, found, strict=True))


def _entries(lines: StaffChords, kind: str, spans: Spans) -> list[Texture]:
    if not len(spans.first):
        return []
    entry = np.rint(4 * lines.onset[spans.first]) if kind == "imitation" else np.zeros(len(spans.first))
    order = np.lexsort((spans.first, entry, spans.texture))
    first, last = spans.first[order], spans.last[order]
    span, position = ranges(lines.start[first], lines.start[last + 1])
    rows, notes = lines.rows[position], lines.score.notes
    span_edges = np.searchsorted(spans.texture, np.arange(spans.texture[-1] + 2))
    row_edges = np.searchsorted(span, span_edges)
    onset = np.minimum.reduceat(notes.onset[rows], row_edges[:-1])
    duration = np.maximum.reduceat(notes.end[lines.top[last]], span_edges[:-1]) - onset
    parts = lines.part[first].tolist()
    edges = span_edges[:-1], span_edges[1:], row_edges[:-1], row_edges[1:]
    columns = *edges, onset, duration, spans.detail[span_edges[:-1]]
    return [
        Texture(kind, tuple(dict.fromkeys(parts[a:b])), start, length, spans.details[detail], rows[c:d])
        for a, b, c, d, start, length, detail in zip(*(column.tolist() for column in columns), strict=True)
    ]
