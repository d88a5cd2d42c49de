"""All the detectors at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from melodicity.files import Table
from melodicity.formats import Music, as_score
from melodicity.score import Score
from melodicity.theory.beats import on_written_beats, with_found_bars
from melodicity.theory.textures.homorhythm import homorhythm, together
from melodicity.theory.textures.imitation import EXACTNESS, imitation
from melodicity.theory.textures.pairs import blocks, joined
from melodicity.theory.textures.parallel import INTERVALS, parallel
from melodicity.theory.textures.repeated import repeated
from melodicity.theory.textures.spans import Spans, ranges
from melodicity.theory.textures.staff_chords import StaffChords, staff_chords, starting_bar
from melodicity.theory.textures.syncope import syncope

KINDS = ("repeated", "syncope", "homorhythm", "parallel", "imitation")
"""Their initials are the paper's tags: r, s, h, p, i."""
_ENTRIES_PER_BEAT = 4
"""Parts that start within one such division of a beat enter together."""


@dataclass(frozen=True, eq=False)
class Texture:
    """A stretch of music in which one or more parts play in one texture.

    Attributes
    ----------
    kind : str
        "repeated", "syncope", "homorhythm", "parallel" or "imitation".
    parts : tuple of int
        Indices from 0, in score order; for an imitation, in order of entry.
    onset, duration : float
        In quarter notes. An imitation lasts from the start of the original to the end of the copy.
    detail : str
        A parallel move's interval, such as "third"; "exact" or "approximate" for an imitation; else empty.
    notes : numpy.ndarray
        Rows of `score.notes`.
    entries : tuple of tuple of int
        The parts by when they come in. An imitation's first entry leads; other kinds have only one.

    Examples
    --------
    >>> melodicity.textures("quartet.krn")[0].to_dict().keys()
    dict_keys(['kind', 'parts', 'onset', 'duration', 'detail'])
    """

    kind: str
    parts: tuple[int, ...]
    onset: float
    duration: float
    detail: str
    notes: np.ndarray = field(repr=False)
    entries: tuple[tuple[int, ...], ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """One entry of what `melodicity textures --json` prints."""
        times = {"onset": self.onset, "duration": self.duration}
        return {"kind": self.kind, "parts": list(self.parts), **times, "detail": self.detail}


def textures(music: Music, *, tune: int | str | None = None, metre: str | None = None) -> list[Texture]:
    """Find the textures of Soum-Fontez et al. (2021), section 2.3.

    Parameters
    ----------
    music
        Anything that `load` takes, or a `Score`.
    tune
        Which tune of an ABC file, as for `load`.
    metre
        The metre of a MIDI file, as for `analyze`. By default, bars are found if the file's own do not fit.

    Returns
    -------
    list of Texture
        In order of onset. Parts that share a texture over the same stretch are in one entry.

    Raises
    ------
    InputError
        If the music cannot be read, or is beyond a limit.
    UsageError
        If `tune` or `metre` makes no sense.

    Examples
    --------
    >>> found = melodicity.textures("quartet.krn")
    >>> next((texture.parts, texture.detail) for texture in found if texture.kind == "parallel")
    ((1, 2), 'third')
    """
    return find_textures(with_found_bars(as_score(music, tune=tune), metre))


def find_textures(score: Score) -> list[Texture]:
    """The textures of a score in the bars that it has, in order of onset."""
    lines = staff_chords(on_written_beats(score))
    found = (_textures_of(score, lines, kind, spans) for kind, spans in detect(lines).items())
    return sorted((texture for of_kind in found for texture in of_kind), key=lambda texture: texture.onset)


def texture_table(score: Score) -> Table:
    """One row per texture. `parts` reads "1+2", or "0>1+2" where part 0 leads an imitation."""
    found, bar = find_textures(score), starting_bar(score)
    indices = list(map(str, range(len(score.parts))))
    return {
        "kind": [texture.kind for texture in found],
        "detail": [texture.detail for texture in found],
        "parts": [joined_names(texture.entries, indices, "+", ">") for texture in found],
        "bar": [score.bars.number[bar[texture.notes.min()]] for texture in found],
        "onset": np.array([texture.onset for texture in found], float),
        "duration": np.array([texture.duration for texture in found], float),
        "notes": np.array([len(texture.notes) for texture in found], np.int64),
    }


def joined_names(entries: Sequence[Sequence[int]], names: Sequence[str], beside: str, before: str) -> str:
    """The parts' names, with `beside` within an entry and `before` between entries."""
    return before.join(beside.join(map(names.__getitem__, parts)) for parts in entries)


def detect(lines: StaffChords) -> dict[str, Spans]:
    """What each of `KINDS` covers."""
    in_rhythm, in_parallel, imitated = [], [], []
    for block in blocks(lines):
        passages = together(lines, block)
        in_rhythm.append(homorhythm(passages))
        in_parallel.append(parallel(lines, passages))
        imitated.append(imitation(lines, block))
    shared = joined(in_rhythm), joined(in_parallel, INTERVALS), joined(imitated, EXACTNESS)
    return dict(zip(KINDS, (repeated(lines), syncope(lines), *shared), strict=True))


def _textures_of(score: Score, lines: StaffChords, kind: str, spans: Spans) -> list[Texture]:
    if not len(spans.first):
        return []
    entry = np.rint(_ENTRIES_PER_BEAT * lines.onset[spans.first]) * (kind == "imitation")
    order = np.lexsort((spans.first, entry, spans.texture))
    first, last = spans.first[order], spans.last[order]
    span, position = ranges(lines.start[first], lines.start[last + 1])
    rows, notes = lines.rows[position], score.notes
    span_edges = np.searchsorted(spans.texture, np.arange(spans.texture[-1] + 2))
    row_edges = np.searchsorted(span, span_edges)
    onset = np.minimum.reduceat(notes.onset[rows], row_edges[:-1])
    duration = np.maximum.reduceat(notes.end[lines.top[last]], span_edges[:-1]) - onset
    part_of_span, entry_of_span = lines.part[first].tolist(), entry[order].tolist()

    found = []
    edges = span_edges[:-1], span_edges[1:], row_edges[:-1], row_edges[1:]
    columns = *edges, onset, duration, spans.detail[span_edges[:-1]]
    for span_from, span_to, row_from, row_to, start, length, detail in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        players = part_of_span[span_from:span_to]
        parts = tuple(dict.fromkeys(players))
        entries = _by_entry(players, entry_of_span[span_from:span_to]) if kind == "imitation" else (parts,)
        found.append(
            Texture(kind, parts, start, length, spans.details[detail], rows[row_from:row_to], entries)
        )
    return found


def _by_entry(parts: list[int], times: list[float]) -> tuple[tuple[int, ...], ...]:
    """Parts grouped by the time at which each first comes in; `times` are in order."""
    first_time: dict[int, float] = {}
    for part, time in zip(parts, times, strict=True):
        first_time.setdefault(part, time)
    return tuple(tuple(entry) for _, entry in groupby(first_time, first_time.__getitem__))
