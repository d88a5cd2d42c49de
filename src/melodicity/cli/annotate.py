"""`melodicity annotate`."""

from pathlib import Path
from typing import Annotated

import typer

from melodicity.cli.common import BlindOption, File, MethodOption, ModelOption, analyze_file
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
    method: MethodOption = None,
    model: ModelOption = None,
    blind: BlindOption = False,
) -> None:
    """Write the roles into a score or a label file."""
    from melodicity.outputs import annotate as writer

    writer.check_target(output, inputs=[file, model], force=force)
    analysis = analyze_file(file, method, model, blind)
    writer.annotate(analysis, output, written_order=written_order, force=force)
