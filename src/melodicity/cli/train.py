"""`melodicity train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from melodicity.cli.common import BlindOption, MethodName, MethodOption, Output, progress_bar, warn
from melodicity.cli.extract_options import ForceOption
from melodicity.files import check_output, printable

if TYPE_CHECKING:
    from melodicity.training.labels import Labels

LabelFiles = Annotated[
    list[Path], typer.Argument(metavar="LABELS", readable=False, help="CSV files of file, part and role.")
]
SeedOption = Annotated[
    int, typer.Option("--seed", min=0, max=2**31, help="The same seed gives the same result.")
]


def train(
    files: LabelFiles,
    output: Output,
    method: MethodOption = None,
    blind: BlindOption = False,
    seed: SeedOption = 0,
    force: ForceOption = False,
) -> None:
    """Train a model on your own labels, for use with --model."""
    from melodicity.outputs.paths import check_kind
    from melodicity.training import fitting

    name = (method or MethodName.DEFAULT).value
    fitting.check_learns(name)
    check_output(output, inputs=files)
    check_kind(output, "model", force=force)
    labels = read_label_files(files)
    check_output(output, inputs=[piece.score.source.path for piece in labels.pieces if piece.score.source])
    with progress_bar("Training") as progress:
        model = fitting.train(labels, method=name, blind=blind, seed=seed, progress=progress)
    model.save(output)
    used = sum(split != "test" for split in labels.splits)
    print(printable(f"Trained {name} on {used} of {len(labels.pieces)} pieces. Use it with --model {output}"))


def read_label_files(files: list[Path]) -> "Labels":
    """Read labels with a progress bar, and show the warnings of their scores."""
    from melodicity.training.labels import read_labels

    with progress_bar("Reading", after=1) as progress:
        labels = read_labels(files, progress=progress)
    for piece in labels.pieces:
        warn(piece.score.warnings, Path(piece.name))
    return labels
