"""`melodicity enhance`."""

from enum import StrEnum
from typing import Annotated

import typer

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
)
from melodicity.cli.extract_options import ForceOption, WrittenOrderOption


class MoodName(StrEnum):
    HAPPY = "happy"
    SAD = "sad"
    ANGRY = "angry"
    TENDER = "tender"
    NEUTRAL = "neutral"


def enhance(
    file: File,
    output: Output,
    mood: Annotated[
        MoodName, typer.Option("--mood", case_sensitive=False, help="How to play it.")
    ] = MoodName.NEUTRAL,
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
    """Write MIDI with the tune brought forward, played in a mood."""
    from melodicity.outputs.enhance import enhance as write_enhanced
    from melodicity.outputs.paths import check_midi_target

    check_midi_target(output, inputs=[file, model, labels], force=force)
    analysis = analyze_file(file, method, model, blind, part, labels, tune, metre)
    write_enhanced(analysis, output, mood=mood.value, written_order=written_order, force=force)
