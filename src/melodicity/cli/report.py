"""`melodicity report`."""

from melodicity.cli.common import (
    BlindOption,
    File,
    LabelsOption,
    MethodOption,
    MetreOption,
    ModelOption,
    Output,
    PartOption,
    TuneOption,
    analyze_file,
    progress_bar,
    warn,
)
from melodicity.cli.extract_options import ForceOption

_MOST_SIGNS_UNANNOUNCED = 3000  # notes and measures: about a second of engraving


def report(
    file: File,
    output: Output,
    method: MethodOption = None,
    model: ModelOption = None,
    blind: BlindOption = False,
    part: PartOption = None,
    labels: LabelsOption = None,
    tune: TuneOption = None,
    metre: MetreOption = None,
    force: ForceOption = False,
) -> None:
    """Write an HTML page on which to see and hear where the tune is."""
    from melodicity.outputs.report import check_target, report

    check_target(output, inputs=[file, model, labels], force=force)
    analysis = analyze_file(file, method, model, blind, part, labels, tune, metre)
    score = analysis.score
    if score.engraved and len(score.notes) + len(score.bars) * len(score.parts) > _MOST_SIGNS_UNANNOUNCED:
        with progress_bar("Engraving bars") as progress:
            warnings = report(analysis, output, progress=progress, force=force)
    else:
        warnings = report(analysis, output, force=force)
    warn(warnings, file)
