"""`melodicity analyze`."""

import json
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from melodicity.cli.common import (
    BlindOption,
    File,
    JsonOption,
    LabelsOption,
    MethodOption,
    MetreOption,
    ModelOption,
    PartOption,
    TuneOption,
    analyze_file,
)
from melodicity.cli.table import print_table
from melodicity.files import printable

if TYPE_CHECKING:
    import numpy as np

    from melodicity.analysis import Analysis


def analyze(
    file: File,
    as_json: JsonOption = False,
    explain: Annotated[bool, typer.Option("--explain", help="Say why the main part won.")] = False,
    textures: Annotated[bool, typer.Option("--textures", help="Tag each layer with its textures.")] = False,
    method: MethodOption = None,
    model: ModelOption = None,
    blind: BlindOption = False,
    part: PartOption = None,
    labels: LabelsOption = None,
    tune: TuneOption = None,
    metre: MetreOption = None,
) -> None:
    """Rank the parts, and show who has the tune in which bars."""
    analysis = analyze_file(file, method, model, blind, part, labels, tune, metre, announce=as_json)
    layers = _tagged_layers(analysis) if textures else analysis.layers
    if as_json:
        result = analysis.to_dict()
        result["bars"] = [bar | {"layers": line} for bar, line in zip(result["bars"], layers, strict=True)]
        reasons = {"explanation": asdict(analysis.explain())} if explain else {}
        print(json.dumps(result | reasons))
        return
    _print_verdict(analysis)
    _print_parts(analysis)
    _print_bars(analysis, layers)
    if explain:
        _print_explanation(analysis)


def _tagged_layers(analysis: "Analysis") -> list[str]:
    from melodicity.analysis.layers import layers
    from melodicity.theory.textures import find_textures

    score = analysis.score
    return layers(score, analysis.bar_roles, find_textures(score), note_roles=analysis.note_roles)


def _print_verdict(analysis: "Analysis") -> None:
    print(analysis.verdict)
    if analysis.has_tune and analysis.confidence is not None:
        print(f"Confidence: {analysis.confidence:.0%}")
    if not analysis.has_tune and analysis.main_part is not None:
        print("If there is one, name its part with --part.")
    print()


def _print_parts(analysis: "Analysis") -> None:
    from melodicity.score.naming import shown_names

    score, parts = analysis.score, analysis.parts
    names, rows = shown_names(score), []
    for index in analysis.ranking:
        part = score.parts[index]
        row = {"No.": str(index + 1), "Part": names[index], "Role": parts["role"][index]}
        if row["Role"] == "melody" and _is_all_interlude(analysis, score.notes.part == index):
            row["Role"] = "interlude"
        row["Probability"] = f"{parts['probability'][index]:.0%}"
        if part.channel is not None:
            row |= {"Track": str(part.track), "Channel": str(part.channel + 1)}
        rows.append(row)
    print_table(rows, right=("No.", "Probability", "Track", "Channel"))


def _is_all_interlude(analysis: "Analysis", rows: "np.ndarray") -> bool:
    """Whether the melody among these notes, if there is any, lies outside the principal tune."""
    from melodicity.score import Role

    marked = analysis.interlude[rows & (analysis.note_roles == Role.MELODY)]
    return bool(len(marked) and marked.all())


def _print_bars(analysis: "Analysis", lines: list[str]) -> None:
    bars = zip(analysis.score.bars.number, lines, analysis.interlude_bars.tolist(), strict=True)
    rows = []
    for (layers, is_interlude), run in groupby(bars, lambda bar: bar[1:]):
        numbers = [bar[0] for bar in run]
        span = numbers[0] if len(numbers) == 1 else f"{numbers[0]}-{numbers[-1]}"
        rows.append({"Bars": span, "Layers": (layers or "silence") + "  (interlude)" * is_interlude})
    print()
    print_table(rows, right=("Bars",))


def _print_explanation(analysis: "Analysis") -> None:
    explanation = analysis.explain()
    print(f"\nWhy: {printable(explanation.summary)}")
    if explanation.shares:
        print()
        shares = explanation.shares.items()
        print_table([{"Feature": name, "Share": f"{share:+.0%}"} for name, share in shares], right=("Share",))
