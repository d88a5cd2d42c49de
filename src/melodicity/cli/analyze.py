"""`melodicity analyze`."""

import json
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from melodicity.cli.common import BlindOption, File, JsonOption, MethodOption, ModelOption, analyze_file
from melodicity.cli.table import print_table
from melodicity.files import printable

if TYPE_CHECKING:
    from melodicity.analysis import Analysis


def analyze(
    file: File,
    as_json: JsonOption = False,
    explain: Annotated[bool, typer.Option("--explain", help="Say why the main part won.")] = False,
    textures: Annotated[bool, typer.Option("--textures", help="Tag each layer with its textures.")] = False,
    method: MethodOption = None,
    model: ModelOption = None,
    blind: BlindOption = False,
) -> None:
    """Rank the parts, and show who has the tune in which bars."""
    analysis = analyze_file(file, method, model, blind)
    layers = _tagged_layers(analysis) if textures else analysis.layers
    if as_json:
        result = analysis.to_dict()
        result["bars"] = [bar | {"layers": line} for bar, line in zip(result["bars"], layers, strict=True)]
        reasons = {"explanation": asdict(analysis.explain())} if explain else {}
        print(json.dumps(result | reasons))
        return
    _print_parts(analysis)
    _print_bars(analysis, layers)
    if explain:
        _print_explanation(analysis)


def _tagged_layers(analysis: "Analysis") -> list[str]:
    from melodicity.analysis.layers import layers
    from melodicity.theory.textures import find_textures

    return layers(analysis.score, analysis.bar_roles, find_textures(analysis.score))


def _print_parts(analysis: "Analysis") -> None:
    from melodicity.analysis.display import part_names

    score, parts, main = analysis.score, analysis.parts, analysis.main_part
    names = part_names(score)
    print("Main part:", "none" if main is None else names[main], end="\n\n")
    rows = []
    for index in analysis.ranking:
        part = score.parts[index]
        row = {"Part": names[index], "Role": parts["role"][index]}
        row["Probability"] = f"{parts['probability'][index]:.0%}"
        if part.channel is not None:
            row |= {"Track": str(part.track), "Channel": str(part.channel + 1)}
        rows.append(row)
    print_table(rows, right=("Probability", "Track", "Channel"))


def _print_bars(analysis: "Analysis", lines: list[str]) -> None:
    rows = []
    for layers, run in groupby(zip(analysis.score.bars.number, lines, strict=True), lambda b: b[1]):
        numbers = [number for number, _ in run]
        span = numbers[0] if len(numbers) == 1 else f"{numbers[0]}-{numbers[-1]}"
        rows.append({"Bars": span, "Layers": layers or "silence"})
    print()
    print_table(rows, right=("Bars",))


def _print_explanation(analysis: "Analysis") -> None:
    explanation = analysis.explain()
    print(f"\nWhy: {printable(explanation.summary)}")
    if explanation.shares:
        print()
        shares = explanation.shares.items()
        print_table([{"Feature": name, "Share": f"{share:+.0%}"} for name, share in shares], right=("Share",))
