"""`melodicity features`."""

from enum import StrEnum
from typing import Annotated

import typer

from melodicity.cli.common import File, MetreOption, Output, TuneOption, load_file
from melodicity.cli.extract_options import ForceOption
from melodicity.files import csv_bytes, write_atomically


class FeatureSet(StrEnum):
    FRIBERG = "friberg"
    SOUM_FONTEZ = "soum-fontez"


def features(
    file: File,
    feature_set: Annotated[FeatureSet, typer.Option("--set", help="Whose features to compute.")],
    output: Output,
    force: ForceOption = False,
    tune: TuneOption = None,
    metre: MetreOption = None,
) -> None:
    """Write either paper's features as CSV: a row per part (friberg) or per part-bar (soum-fontez)."""
    from melodicity.methods.feature_tables import feature_table
    from melodicity.outputs.paths import check_kind, check_writable

    check_writable(output, inputs=[file])
    check_kind(output, "features", force=force)
    score = load_file(file, tune, metre)
    write_atomically(output, csv_bytes(feature_table(score, set=feature_set.value)), inputs=[file])
