"""Names and clefs for the staves of a kern file that gives none that verovio can draw."""

import re

import numpy as np

from melodicity.outputs.report.clefs import fitting_clef
from melodicity.score import Score, Source
from melodicity.score.naming import NO_VOICE, named_voices, short_names, shown_names

_VAGUE_CLEFS = ("*clefF", "*clefC", "*clefG")  # they name no staff line
_QUARTET_CLEFS = ("G2", "G2", "C3", "F4")
_NAME, _ABBREVIATION = '*I"', "*I'"
_MOST_LETTERS_UNABBREVIATED = 7


def with_names_and_clefs(lines: list[str], score: Score, source: Source) -> tuple[list[str], int]:
    """The lines to engrave, and how many were added before the first note."""
    header = next(number for number, line in enumerate(lines) if line.lstrip().startswith("**"))
    spines = _spines(lines, header)
    spine = np.array([spines[line][column] for line, column, _ in source.place.tolist()], int)
    rows = {index: source.note[spine == index] for index in np.unique(spine).tolist()}
    part_of = {index: int(score.notes.part[its[0]]) for index, its in rows.items()}
    clef_line = next((n for n, line in enumerate(lines) if line.startswith("*") and "*clef" in line), None)
    lines = lines.copy()
    if clef_line is not None:
        pitches = {index: score.notes.pitch[its] for index, its in rows.items()}
        voice_of = {index: named_voices(score)[part] for index, part in part_of.items()}
        lines[clef_line] = _with_clefs(lines[clef_line], spines[clef_line], pitches, voice_of)
    labels = {_NAME: shown_names(score), _ABBREVIATION: list(map(_abbreviated, short_names(score)))}
    columns = [index for index in spines[header] if index >= 0]
    added = [
        "\t".join(sign + names[part_of[index]] if index in part_of else "*" for index in columns)
        for sign, names in labels.items()
        if len(score.parts) > 1 and not any(line.startswith("*") and sign in line for line in lines)
    ]
    return [*lines[: header + 1], *added, *lines[header + 1 :]], len(added)


def _spines(lines: list[str], header: int) -> list[list[int]]:
    """For each line, the spine of the header that each column comes from, or -1."""
    spines: list[list[int]] = []
    current = list(range(len(lines[header].split())))
    for line in lines:
        fields = [field.strip() for field in line.split("\t")]
        remaining = iter(current)
        spines.append([next(remaining, -1) if field else -1 for field in fields])
        if line.startswith("*") and not line.startswith("**"):
            current = _after_paths([pair for pair in zip(fields, spines[-1], strict=True) if pair[0]])
    return spines


def _after_paths(columns: list[tuple[str, int]]) -> list[int]:
    swapped = [index for field, index in columns if field == "*x"]
    following, previous = [], ""
    for field, index in columns:
        if field != "*-" and not field == previous == "*v":
            following.append(swapped.pop() if field == "*x" else index)
        following += {"*^": [index], "*+": [-1]}.get(field, [])
        previous = field
    return following


def _with_clefs(
    line: str, spines: list[int], pitches: dict[int, np.ndarray], voice_of: dict[int, int]
) -> str:
    """Converters write vague clefs, and often the wrong ones: F for a violin, and C for the cello."""
    fields = [field.strip() for field in line.split("\t")]
    lowest = min(pitches, key=lambda index: pitches[index].mean(), default=None)
    has_alto = "*clefC" in fields
    for column, index in enumerate(spines):
        if fields[column] in _VAGUE_CLEFS:
            voice = voice_of.get(index, NO_VOICE)
            may_be_alto = has_alto and (index != lowest or len(pitches) == 1)
            fitting = fitting_clef(pitches.get(index, np.zeros(0)), alto=may_be_alto)
            fields[column] = "*clef" + (fitting if voice == NO_VOICE else _QUARTET_CLEFS[voice])
    return "\t".join(fields)


def _abbreviated(name: str) -> str:
    """Such as "Trum. 2" for "Trumpet 2"."""
    if len(name) <= _MOST_LETTERS_UNABBREVIATED:
        return name
    number = re.search(r" (#?\d+|[IV]+)$", name)
    return f"{name[:4].rstrip()}.{number[0] if number else ''}"
