"""Labels for Dezrann (dezrann.net), the annotation platform of Soum-Fontez et al.'s lab."""

import json
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from melodicity.analysis import Analysis
from melodicity.score import MELODIC_LAYER, Role, Score
from melodicity.score.palette import ROLE_COLOURS
from melodicity.theory.textures import find_textures

Label = dict[str, Any]


def dezrann_labels(analysis: Analysis) -> bytes:
    """The layers above the score, and the melodic roles and the textures on their parts' staves."""
    score = analysis.score
    staves = np.ones(len(score.parts), int)
    np.maximum.at(staves, score.notes.part, score.notes.staff + 1)
    top_staff = (np.cumsum(staves) - staves + 1).tolist()

    labels = [
        {"type": "Layers", **times, "line": "top.1", "tag": layers}
        for layers, times in _runs(score, analysis.layers)
        if layers
    ]
    for part, roles in enumerate(analysis.bar_roles.T.tolist()):
        labels += [
            {
                "type": str(Role(role)).title(),
                **times,
                "staff": top_staff[part],
                "tag": score.part_names[part],
            }
            for role, times in _runs(score, roles)
            if role in MELODIC_LAYER
        ]
    for texture in find_textures(score):
        times = {"start": round(texture.onset, 4), "duration": round(texture.duration, 4)}
        words = {
            "tag": texture.detail or texture.kind,
            "comment": ", ".join(score.part_names[p] for p in texture.parts),
        }
        labels += [
            {"type": texture.kind.title(), **times, "staff": top_staff[p], **words} for p in texture.parts
        ]

    layout = [
        {"filter": {"type": str(role).title()}, "style": {"color": ROLE_COLOURS[role]}}
        for role in MELODIC_LAYER
    ]
    labels.sort(key=lambda label: label["start"])
    producer = f"melodicity, method {analysis.method.name}"
    meta = {"title": score.title, "producer": producer, "checksum": _checksum(labels), "layout": layout}
    rows = ",\n".join(map(json.dumps, labels))
    return f'{{"meta": {json.dumps(meta)},\n"labels": [\n{rows}\n]}}\n'.encode()


def is_edited(data: bytes) -> bool:
    """Whether a file holds Dezrann labels other than just those that `dezrann_labels` put there."""
    try:
        contents = json.loads(data)
        return bool(contents["labels"]) and contents.get("meta", {}).get("checksum") != _checksum(
            contents["labels"]
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False


def _checksum(labels: list[Label]) -> int:
    return zlib.crc32(json.dumps(labels, sort_keys=True).encode())


def _runs(score: Score, of_bar: list[Any]) -> Iterator[tuple[Any, Label]]:
    """Each value with the start and duration of a run of bars that have it."""
    onset, duration = score.bars.onset.tolist(), score.bars.duration.tolist()
    for value, run in groupby(range(len(of_bar)), of_bar.__getitem__):
        bars = list(run)
        length = onset[bars[-1]] + duration[bars[-1]] - onset[bars[0]]
        yield value, {"start": round(onset[bars[0]], 4), "duration": round(length, 4)}
