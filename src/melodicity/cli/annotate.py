"""`melodicity annotate`."""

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
)
from melodicity.cli.extract_options import ForceOption, WrittenOrderOption

_OUTPUT_HELP = (
    "FILE itself in colour (.musicxml, .xml, .mxl, .krn), a track per role (.mid), "
    "Dezrann labels (.dez) or labels to correct (.csv)."
)


def annotate(
    file: File,
    output: Annotated[Path, typer.Option("--output", "-o", help=_OUTPUT_HELP)],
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
    """Write the roles into a score or a label file."""
    from melodicity.outputs import annotate as writer

    # `labels` is no input to protect: with --force, its corrections may be written back into it.
    writer.check_target(output, inputs=[file, model], force=force)
    analysis = analyze_file(file, method, model, blind, part, labels, tune, metre)
    writer.annotate(analysis, output, written_order=written_order, force=force)
