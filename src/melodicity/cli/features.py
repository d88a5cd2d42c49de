"""`melodicity features`."""

from enum import StrEnum
from typing import Annotated

import typer

from melodicity.cli.common import File, Output, warn
from melodicity.files import check_output, csv_bytes, write_atomically


class FeatureSet(StrEnum):
    FRIBERG = "friberg"
    SOUM_FONTEZ = "soum-fontez"


def features(
    file: File,
    feature_set: Annotated[FeatureSet, typer.Option("--set", help="Whose features to compute.")],
    output: Output,
) -> None:
    """Write either paper's features as CSV: a row per part (friberg) or per part-bar (soum-fontez)."""
    from melodicity.formats import load
    from melodicity.methods.feature_tables import feature_table

    check_output(output, inputs=[file])
    score = load(file)
    warn(score.warnings, file)
    write_atomically(output, csv_bytes(feature_table(score, set=feature_set.value)), inputs=[file])
