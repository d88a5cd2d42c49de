"""`melodicity search`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from melodicity.cli.common import (
    BlindOption,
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
from melodicity.errors import UsageError

if TYPE_CHECKING:
    from melodicity.collection.search import Hit
    from melodicity.collection.search.query import Query

IndexFolder = Annotated[
    Path, typer.Argument(metavar="DIR", readable=False, help="A folder made by `melodicity batch --index`.")
]
_QUERY_HELP = 'A music file, or notes such as "E4 E4 F4 G4 G4 F4 E4 D4" or "mi mi fa sol sol fa mi re".'
_LIKELY_SCORE = 0.5


def search(
    folder: IndexFolder,
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help=_QUERY_HELP)],
    top: Annotated[int, typer.Option("--top", metavar="N", help="How many pieces to list.")] = 10,
    bars: Annotated[
        str | None, typer.Option("--bars", metavar="FIRST-LAST", help="Take only these bars of the file.")
    ] = None,
    as_json: JsonOption = False,
    method: MethodOption = None,
    model: ModelOption = None,
    blind: BlindOption = False,
    part: PartOption = None,
    labels: LabelsOption = None,
    tune: TuneOption = None,
    metre: MetreOption = None,
) -> None:
    """Find the pieces of a collection that hold a tune."""
    from melodicity.collection.search import search
    from melodicity.collection.search.query import names_a_file

    text = " ".join(words)
    query: Query = text
    if len(words) > 1 and any(Path(word).suffix[1:2].isalpha() for word in words) and not Path(text).exists():
        raise UsageError("a search takes one file at a time")
    if names_a_file(text):
        query = analyze_file(Path(text), method, model, blind, part, labels, tune, metre)
    elif any((method, model, blind, part, labels, tune, metre)):
        raise UsageError("typed notes take no option that says how to read a file")
    hits = search(folder, query, top, bars=bars)
    if as_json:
        print(json.dumps([hit.to_dict() for hit in hits]))
        return
    print_table([_row(hit) for hit in hits], right=("Score", "Bar"))
    if not hits or hits[0].score < _LIKELY_SCORE:
        print(
            "No likely match. If the tune is there, more notes, or their lengths, will help.", file=sys.stderr
        )


def _row(hit: "Hit") -> dict[str, str]:
    line = "melody" if hit.in_melody else "other"
    return {"Score": f"{hit.score:.2f}", "Bar": hit.bar, "Line": line, "Piece": hit.path}
