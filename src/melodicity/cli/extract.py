"""`melodicity extract`."""

from pathlib import Path
from typing import Annotated

import typer

from melodicity.cli.common import (
    BlindOption,
    File,
    LabelsOption,
    MethodOption,
    MetreOption,
    ModelOption,
    PartOption,
    TuneOption,
    analyze_file,
    warn,
)
from melodicity.cli.extract_options import (
    ForceOption,
    GuideOption,
    KaraokeOption,
    RangeOption,
    SingleLineOption,
    TransposeOption,
    WithDoublingsOption,
    WrittenOrderOption,
)

_MELODY_HELP = "The melody: .mid, or .musicxml, .xml or .mxl for one staff."
_REST_HELP = "All other notes: .mid, or MusicXML if FILE is."


def extract(
    file: File,
    output: Annotated[Path | None, typer.Option("--output", "-o", help=_MELODY_HELP)] = None,
    rest: Annotated[Path | None, typer.Option("--rest", help=_REST_HELP)] = None,
    with_doublings: WithDoublingsOption = False,
    karaoke: KaraokeOption = False,
    guide: GuideOption = False,
    transpose: TransposeOption = 0,
    range: RangeOption = None,
    single_line: SingleLineOption = False,
    written_order: WrittenOrderOption = False,
    force: ForceOption = False,
    part: PartOption = None,
    labels: LabelsOption = None,
    tune: TuneOption = None,
    metre: MetreOption = None,
    method: MethodOption = None,
    model: ModelOption = None,
    blind: BlindOption = False,
) -> None:
    """Write the tune alone, and everything but the tune."""
    from melodicity.outputs import extract as writer

    writer.ExtractOptions(transpose=transpose, range=range)  # refuses a mistake before the work begins
    writer.check_targets(output, rest, inputs=[file, model, labels], force=force)
    notices = writer.extract(
        analyze_file(file, method, model, blind, part, labels, tune, metre),
        output,
        rest=rest,
        with_doublings=with_doublings,
        karaoke=karaoke,
        guide=guide,
        transpose=transpose,
        range=range,
        single_line=single_line,
        written_order=written_order,
        force=force,
    )
    warn(notices, file)
