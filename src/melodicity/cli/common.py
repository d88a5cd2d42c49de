"""Options and messages that commands share."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from melodicity.files import printable

if TYPE_CHECKING:
    from melodicity.analysis import Analysis
    from melodicity.score import Score


class MethodName(StrEnum):
    DEFAULT = "default"
    FRIBERG = "friberg"
    SOUM_FONTEZ = "soum-fontez"
    SKYLINE = "skyline"


File = Annotated[
    Path, typer.Argument(metavar="FILE", readable=False, help="A MIDI, MusicXML, kern, MEI or ABC file.")
]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
MethodOption = Annotated[MethodName | None, typer.Option("--method", help="How to find the melody.")]
ModelOption = Annotated[Path | None, typer.Option("--model", help="A model from `melodicity train`.")]
BlindOption = Annotated[bool, typer.Option("--blind", help="Ignore names and lyrics.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
PartOption = Annotated[
    list[str] | None,
    typer.Option(
        "--part",
        metavar="NAME|NUMBER",
        help="This part has the melody: its name, its number from 1, or 'channel 4'. May be repeated.",
    ),
]
LabelsOption = Annotated[
    Path | None,
    typer.Option("--labels", metavar="FILE.csv", readable=False, help="Roles that overrule the answer."),
]
TuneOption = Annotated[
    str | None, typer.Option("--tune", metavar="NUMBER|TITLE", help="Which tune of an ABC file.")
]
MetreOption = Annotated[
    str | None,
    typer.Option(
        "--metre",
        metavar="METRE",
        help="The metre of a MIDI file, such as 3/4, or 3/4:1 with an upbeat of one quarter note; "
        "'file' keeps its own bars.",
    ),
]


def warn(messages: Iterable[str], file: Path | None = None) -> None:
    for message in messages:
        print(printable(f"warning: {file}: {message}" if file else f"warning: {message}"), file=sys.stderr)


def load_file(file: Path, tune: str | None = None, metre: str | None = None) -> "Score":
    """Read a file, give it the bars that `analyze` would, and show its warnings."""
    from melodicity.formats import load
    from melodicity.theory.beats import with_found_bars

    score = with_found_bars(load(file, tune=tune), metre)
    warn(score.warnings, file)
    return score


def analyze_file(
    file: Path,
    method: MethodName | None,
    model: Path | None,
    blind: bool,
    part: list[str] | None = None,
    labels: Path | None = None,
    tune: str | None = None,
    metre: str | None = None,
    *,
    announce: bool = True,
) -> "Analysis":
    """Analyse a file and show its warnings. With `announce`, say before all else if it has no tune."""
    from melodicity.analysis import analyze

    analysis = analyze(
        file,
        method=method and method.value,
        model=model,
        blind=blind,
        part=part,
        labels=labels,
        tune=tune,
        metre=metre,
    )
    if announce and not analysis.has_tune:
        advice = "" if analysis.main_part is None else " If it has one, name it with --part."
        print(printable(f"{file}: {analysis.verdict}.{advice}"), file=sys.stderr)
    warn(analysis.warnings, file)
    return analysis


@contextmanager
def progress_bar(title: str, *, after: float = 0) -> Iterator[Callable[[int, int | None], None]]:
    """A bar on standard error, moved by calling the result with (done, total).

    It appears with the first move made `after` seconds, so that a mistake found early is one line.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True))
    task, due = bar.add_task(title, total=None), time.monotonic() + after

    def move(done: int, total: int | None) -> None:
        bar.update(task, completed=done, total=total)
        if time.monotonic() >= due:
            bar.start()

    try:
        yield move
    finally:
        if bar.live.is_started:
            bar.stop()
