"""Options of the commands that write music: one for each field of `ExtractOptions`, and `--force`."""

from typing import Annotated

import typer

WithDoublingsOption = Annotated[
    bool, typer.Option("--with-doublings", help="Count instruments that double the melody as melody.")
]
KaraokeOption = Annotated[
    bool,
    typer.Option(
        "--karaoke", help="Take only the singer and its doublings: intros and solos stay in the rest."
    ),
]
GuideOption = Annotated[
    bool, typer.Option("--guide", help="Keep the melody in the rest, quietly, to sing to.")
]
TransposeOption = Annotated[
    int, typer.Option("--transpose", metavar="N", help="Move all but the drums by N semitones, such as -3.")
]
RangeOption = Annotated[
    str | None,
    typer.Option(
        "--range", metavar="LOW-HIGH", help="Fold the melody by octaves into a range, such as C4-C6."
    ),
]
SingleLineOption = Annotated[
    bool, typer.Option("--single-line", help="Write the melody on one MIDI track, one note at a time.")
]
WrittenOrderOption = Annotated[
    bool, typer.Option("--written-order", help="In MIDI made from notation, do not play repeats and jumps.")
]
ForceOption = Annotated[
    bool,
    typer.Option("--force", help="Replace the output even if it holds labels, or another kind of score."),
]
