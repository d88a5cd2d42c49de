"""`report`: everything joined into one file."""

import base64
import gzip
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import Any

from melodicity.analysis import Analysis
from melodicity.analysis.display import text
from melodicity.errors import MelodicityError, UsageError
from melodicity.files import StrPath, check_output, write_atomically
from melodicity.formats import FORMAT_OF_SUFFIX
from melodicity.outputs.paths import check_kind, input_paths
from melodicity.outputs.report import markup
from melodicity.outputs.report.data import answer_data, music_data
from melodicity.outputs.report.engraving import LAYOUTS, Engraving, engrave
from melodicity.outputs.report.systems import System

Progress = Callable[[int, int | None], None]

_PLAIN_CHARACTERS = 1_000_000  # of engraving stand in the page itself; later systems are packed
_COMPRESSION_LEVEL = 4  # higher levels take twice as long for a tenth less


def report(
    analysis: Analysis, path: StrPath, *, progress: Progress | None = None, force: bool = False
) -> list[str]:
    """Write a page that shows and plays the analysis, and needs no other file and no network.

    Parameters
    ----------
    analysis : Analysis
    path : str or path
        The HTML file to write.
    progress : callable, optional
        Called, from any thread, with the bars engraved so far and the bars in all.
    force : bool
        Replace the file even if it holds a score or labels.

    Returns
    -------
    list of str
        Warnings. If the score cannot be engraved, the page has the piano roll and the reason.

    Raises
    ------
    UsageError
        If `path` has the extension of a score.
    OutputError
        If `path` cannot be written, is the analysed file, or needs `force`.

    Examples
    --------
    >>> melodicity.report(melodicity.analyze("song.mid"), "song.html")
    []
    """
    inputs = input_paths(analysis)
    check_target(path, inputs=inputs, force=force)  # before the slow part
    source = analysis.score.source
    page, warnings = report_bytes(analysis, source.path.name if source and source.path else "", progress)
    write_atomically(path, page, inputs=inputs)
    return warnings


def check_target(path: StrPath, *, inputs: list[StrPath | None], force: bool = False) -> None:
    check_output(path, inputs=inputs)
    if Path(path).suffix.lower() in FORMAT_OF_SUFFIX:
        raise UsageError(f"{path}: that is a name for a score; the report is a page, so end it in .html")
    check_kind(path, "report", force=force)


def report_bytes(
    analysis: Analysis, file_name: str, progress: Progress | None = None
) -> tuple[bytes, list[str]]:
    """The page, and its warnings."""
    try:
        engraving, warning = engrave(analysis, LAYOUTS, progress or (lambda done, total: None)), ""
    except MelodicityError as error:
        engraving, warning = Engraving(), f"the score could not be engraved: {error}"
    plain_systems = _take_first_systems(engraving.systems.get("wide", []))
    data: dict[str, Any] = music_data(analysis.score) | {
        "answer": answer_data(analysis),
        "engravings": engraving.systems,
    }
    packed = json.dumps(data, separators=(",", ":"), default=vars).encode()
    script = markup.joined_modules("report.js")
    page = Template(markup.asset("page.html")).substitute(
        title=text(markup.title(analysis, file_name)),
        piece=markup.piece_markup(
            analysis,
            data["textures"],
            file_name,
            systems=plain_systems,
            glyphs=engraving.glyphs,
            no_engraving=warning,
        ),
        style=markup.stylesheet() + engraving.font,
        data=_base64(gzip.compress(packed, _COMPRESSION_LEVEL, mtime=0)),
        script=script,
        script_hash=f"sha256-{_base64(hashlib.sha256(script.encode()).digest())}",
    )
    return page.encode(), [warning] if warning else []


def _take_first_systems(systems: list[System]) -> str:
    """Move the drawings of the first systems into markup, which shows even where scripts do not run."""
    lines, room = [], _PLAIN_CHARACTERS
    for system in systems:
        if (room := room - len(system.svg)) < 0:
            break
        sheet = f'<div class="sheet">{system.svg}</div>'
        lines.append(f'<div class="line" style="--aspect:{system.width / system.height}">{sheet}</div>')
        system.svg = ""
    return "".join(lines)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
