"""`melodicity textures`."""

import json
from itertools import groupby
from typing import TYPE_CHECKING

from melodicity.cli.common import File, JsonOption, MetreOption, TuneOption, load_file
from melodicity.cli.table import print_table

if TYPE_CHECKING:
    from melodicity.score import Score
    from melodicity.theory.textures import Texture


def textures(
    file: File, as_json: JsonOption = False, tune: TuneOption = None, metre: MetreOption = None
) -> None:
    """Show repeated notes, syncopes, homorhythm, parallel moves and imitation."""
    from melodicity.theory.textures import find_textures

    score = load_file(file, tune, metre)
    found = find_textures(score)
    if as_json:
        print(json.dumps([texture.to_dict() for texture in found]))
    elif rows := _rows(score, found):
        print_table(rows, right=("Bar",))
    else:
        print("No textures found.")


def _rows(score: "Score", found: list["Texture"]) -> list[dict[str, str]]:
    from melodicity.score.naming import short_names
    from melodicity.theory.textures.by_bar import resting_by_bar, textures_by_bar

    names, rows = short_names(score), []
    bars = zip(score.bars.number, textures_by_bar(score, found), resting_by_bar(score), strict=True)
    for number, in_bar, resting in bars:
        lines = []
        for (kind, detail), alike in groupby(in_bar, lambda texture: (texture.kind, texture.detail)):
            groups = ", ".join(texture.players(names) for texture in alike)
            lines.append((f"{kind} ({detail})" if detail else kind, groups))
        if resting:
            lines.append(("rest", ", ".join(names[part] for part in resting)))
        for index, (texture, parts) in enumerate(lines):
            rows.append({"Bar": "" if index else number, "Texture": texture, "Parts": parts})
    return rows
