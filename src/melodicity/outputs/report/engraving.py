"""The user's own score, engraved by verovio, with each note coloured by its role."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from queue import SimpleQueue

import numpy as np

from melodicity.analysis import Analysis
from melodicity.errors import InputError
from melodicity.formats.verovio_process import Verovio
from melodicity.outputs.report.documents import Document, documents
from melodicity.outputs.report.svg import Drawing
from melodicity.outputs.report.systems import System, systems_of
from melodicity.score import Role, Score

# Each system is a page of its own, so that the browser can draw, skip and print them one by one.
_OPTIONS = {
    "adjustPageHeight": True,
    "expandNever": True,
    "footer": "none",
    "header": "none",
    "lyricWordSpace": 1.8,
    "mdivAll": True,
    "pageHeight": 20000,
    "pageMarginBottom": 10,
    "pageMarginLeft": 30,
    "pageMarginRight": 10,
    "pageMarginTop": 20,
    "smuflTextFont": "none",
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    "systemDivider": "none",
    "systemMaxPerPage": 1,
}
_MOST_PROCESSES = 4
_MOST_STAVES_ON_A_PHONE = 40  # with more, a system is several screens high, and a phone opens the piano roll
_MOST_STAVES_SPACED_WIDELY = 6
_TIMEOUT_SECONDS, _NOTES_PER_SECOND = 60, 200  # some twenty times what verovio needs

LAYOUTS = ("wide", "narrow")
"""For a laptop or paper, and for a phone."""


@dataclass
class Engraving:
    systems: dict[str, list[System]] = field(default_factory=dict)
    """By layout."""
    glyphs: str = ""
    """The SVG definitions that the systems share."""
    font: str = ""
    """CSS for the signs that stand among words, as in a metronome mark."""


def engrave(
    analysis: Analysis,
    layouts: Sequence[str] = LAYOUTS,
    progress: Callable[[int, int | None], None] = lambda done, total: None,
) -> Engraving:
    """Empty for music that has no notation. Raises `InputError` with the reason if verovio cannot draw it."""
    score, source = analysis.score, analysis.score.source
    if source is None or source.format == "midi":
        return Engraving()
    bars, done = len(score.bars), list[int]()
    progress(0, bars)
    staves = len(np.unique(np.stack([score.notes.part, score.notes.staff]), axis=1).T)
    layouts = ["wide"] if staves > _MOST_STAVES_ON_A_PHONE else layouts
    widths = {layout: _page_width(layout, staves) for layout in layouts}
    options = _OPTIONS | {"spacingStaff": 12 if staves <= _MOST_STAVES_SPACED_WIDELY else 7}
    pieces, ids = documents(score, source, list(widths.values()))
    rows = dict(zip(ids, source.note.tolist(), strict=True))
    roles = np.array([str(role) for role in Role])[analysis.note_roles].tolist()
    glyphs: dict[str, str] = {}

    def draw(verovio: Verovio, document: Document) -> list[Drawing]:
        layout = {"pageWidth": document.page_width, "breaks": document.breaks}
        verovio.load(document.text, document.format, options | layout)
        drawings = []
        for page in range(verovio.call("getPageCount"))[document.pages]:
            drawings.append(Drawing(verovio.call("renderToSVG", page + 1), rows, roles, glyphs))
            done.append(len(drawings[-1].measures))
            progress(min(sum(done) // len(widths), bars), bars)
        return drawings

    drawn = _in_parallel(draw, pieces, timeout=_TIMEOUT_SECONDS + len(score.notes) / _NOTES_PER_SECOND)
    engraving = Engraving(glyphs="".join(glyphs[name] for name in sorted(glyphs)))
    for layout, width in widths.items():
        own = (drawings for piece, drawings in zip(pieces, drawn, strict=True) if piece.page_width == width)
        drawings = [drawing for drawing in chain.from_iterable(own) if drawing.measures]
        _check_notes(drawings, score)
        engraving.systems[layout] = systems_of(drawings, score)
        if any('font-family="Leipzig"' in drawing.markup for drawing in drawings):
            engraving.font = _font()
    progress(bars, bars)
    return engraving


def _page_width(layout: str, staves: int) -> int:
    """In verovio's units, in which a staff is 72 high and words are 40.

    On a laptop, more staves get a wider page, so that a system stays about the height of a window.
    On a phone 390 pixels wide, words come out 10 to 12 pixels high.
    """
    if layout == "narrow":
        return 1200 if staves <= _MOST_STAVES_SPACED_WIDELY else 1450
    return min(max(2500, 1300 + 210 * staves), 6000)


def _check_notes(drawings: list[Drawing], score: Score) -> None:
    drawn = len({head[0] for drawing in drawings for measure in drawing.measures for head in measure.heads})
    if 2 * drawn < len(score.notes) or not drawings:
        raise InputError(f"verovio drew only {drawn} of the {len(score.notes)} notes")


def _in_parallel(
    draw: Callable[[Verovio, Document], list[Drawing]], pieces: list[Document], timeout: float
) -> list[list[Drawing]]:
    count = min(len(pieces), os.cpu_count() or 1, _MOST_PROCESSES)
    idle: SimpleQueue[Verovio] = SimpleQueue()

    def draw_with_idle_process(document: Document) -> list[Drawing]:
        verovio = idle.get()
        try:
            return draw(verovio, document)
        finally:
            idle.put(verovio)

    # After an error or Ctrl-C the processes end first, so the threads do not wait for them.
    with ThreadPoolExecutor(count) as threads, ExitStack() as processes:
        for _ in range(count):
            idle.put(processes.enter_context(Verovio(timeout=timeout)))
        return list(threads.map(draw_with_idle_process, pieces))


def _font() -> str:
    package = find_spec("verovio")
    assert package and package.origin
    return (Path(package.origin).parent / "data" / "Leipzig.css").read_text(encoding="utf-8")
