"""Corrections as the page sends them and the store keeps them, and what they make of an analysis.

A step is one of these, with a `description` in words:

- `{"role": "melody", "part": 2, "staff": null, "span": [32, 64]}`, where null means all;
- `{"role": "bass", "notes": [[part, onset, pitch], ...]}`;
- `{"labels": "the text of a label file for this piece"}`;
- `{"reset": true}`.

Parts and staves count from 0. Places are quarter notes and not indices, so that a step still holds if a later
release finds other bars or more notes. The page sends the first and last of its `bars` in place of a span.
"""

from collections.abc import Iterable

import numpy as np

from melodicity.analysis import Analysis, Correction
from melodicity.errors import UsageError
from melodicity.outputs.report.data import rounded
from melodicity.score import Score
from melodicity.score.naming import shown_names
from melodicity.web.store import Step

_MOMENT = 1e-3  # quarter notes; shorter than any bar
_AS_ROLE = {
    "melody": "the tune",
    "interlude": "an interlude",
    "doubling": "a doubling",
    "countermelody": "a countermelody",
    "bass": "the bass",
}


def replayed(analysis: Analysis, corrections: list[Step]) -> Analysis:
    """`corrections` are those of a `Record`: only the first may be a label file."""
    if corrections and "labels" in corrections[0]:
        analysis, corrections = analysis.with_labels(corrections[0]["labels"].encode()), corrections[1:]
    return analysis.corrected(*_corrections(corrections, analysis.score))


def checked(sent: Step, score: Score) -> Step:
    """A step from the page, with its description and nothing else. Raises `UsageError` if it is not one."""
    if sent.get("reset") is True:
        return {"reset": True, "description": "All corrections are taken back"}
    try:
        role = str(sent["role"])
        if "notes" not in sent:
            return _part_step(role, sent, score)
        step = {"role": role, "notes": [[int(part), float(at), int(key)] for part, at, key in sent["notes"]]}
    except UsageError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
        raise UsageError("that is not a correction of this piece") from error
    count = sum(len(correction.notes) for correction in _corrections([step], score))
    if not count:
        raise UsageError("this piece has no such notes")
    return step | {"description": f"Made {count} note{'s' * (count > 1)} {role}"}


def _part_step(role: str, sent: Step, score: Score) -> Step:
    part, staff, bars = int(sent["part"]), sent.get("staff"), sent.get("bars")
    name, place, span = shown_names(score)[part], "", None
    if role in ("melody", "interlude") and not score.has_pitch[part]:
        raise UsageError(f"{name} has no pitched note, so it cannot be the tune")
    if staff is not None:
        staff = int(staff)
        name += f"'s {('right', 'left')[staff]} hand"
    if bars is not None:
        bars = sorted(max(int(bar), 0) for bar in bars)
        first, last = (score.bars.number[bar] for bar in bars)
        place = f" in bar {first}" if bars[0] == bars[1] else f" in bars {first} to {last}"
        span = score.bars.edges[[bars[0], bars[1] + 1]].tolist()
    description = f"Made {name} {_AS_ROLE.get(role, role)}{place}"
    return {"role": role, "part": part, "staff": staff, "span": span, "description": description}


def _corrections(steps: list[Step], score: Score) -> Iterable[Correction]:
    notes, rows_of = score.notes, dict[tuple[int, float, int], list[int]]()
    if any("notes" in step for step in steps):
        for row, key in enumerate(
            zip(notes.part.tolist(), rounded(notes.onset), notes.pitch.tolist(), strict=True)
        ):
            rows_of.setdefault(key, []).append(row)
    for step in steps:
        if "notes" not in step:
            bars = step["span"] and _bars_in(score, *step["span"])
            yield Correction(step["role"], parts=[step["part"]], bars=bars, staff=step["staff"])
        elif rows := [row for part, at, key in step["notes"] for row in rows_of.get((part, at, key), [])]:
            yield Correction(step["role"], notes=rows)


def _bars_in(score: Score, start: float, end: float) -> range:
    first, last = score.bars.at(np.array([start, end - _MOMENT])).tolist()
    return range(first, max(first, last) + 1)
