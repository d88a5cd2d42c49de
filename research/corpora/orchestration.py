"""18 symphony movements whose layers were labelled bar by bar by Le, Giraud, Levé and Maccarini (2022)."""

import csv
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from melodicity.formats import load
from melodicity.score import Part, Score
from melodicity.score.labelled import MELODIC, NOT_MELODIC, UNKNOWN, LabelledScore
from melodicity.score.lines import top_lines
from melodicity.score.naming import VOICES
from research.corpora import corpus_folder

MELODIC_ROLES = ("mel", "melc", "decmel")
_HELD_OUT = {
    "k504-1": "test",
    "hob099-1": "test",
    "beethoven_op21-1": "test",
    "beethoven_op60-1": "valid",
    "hob101-1": "valid",
}
_LINE = re.compile(r"\[([\d,\- ]+)\]\s*<([^>]*)>([^#{(]*)")
_PLAYERS = re.compile(r"\(\w+\)|\w")
_LAYER = re.compile(r"(\w):(\w*)(?:-([uph]))?")


@dataclass(frozen=True)
class Layer:
    """Parts that play together in one bar."""

    bar: int
    """An index into the score's bars."""
    parts: tuple[int, ...]
    role: str
    """Such as mel, harm or repeat_note; empty where the labels give none."""
    relation: str
    """u (unison or octave), p (parallel), h (homorhythm), or empty."""
    upper: tuple[int, ...] = ()
    """Divided parts that have only their upper player in this layer."""
    lower: tuple[int, ...] = ()
    """Divided parts that have only another player in it."""


@dataclass(frozen=True, eq=False)
class Movement:
    name: str
    score: Score
    layers: list[Layer]


def movements(split: str | None = None) -> list[Movement]:
    """The scores, with the parts named as in the labels. `split` is train, valid, test, or None for all."""
    folder = corpus_folder("orchestration")
    found = []
    for row in csv.DictReader((folder / "new_metadata.csv").read_text(encoding="utf-8").splitlines()):
        midi, labels = (folder / row[key].removeprefix("./dataset/") for key in ("midi", "annotation"))
        if split in (None, _HELD_OUT.get(midi.stem, "train")):
            found.append(_movement(midi, labels))
    return found


def orchestration(split: str | None = None) -> list[LabelledScore]:
    """A part-bar is melodic when any of its players is in a melodic layer."""
    return [labelled(movement) for movement in movements(split)]


def string_quartet(piece: LabelledScore) -> LabelledScore:
    """The violins, violas and cellos alone, without the basses or a second staff of first violins."""
    score = piece.score
    kept = [next(i for i, part in enumerate(score.parts) if part.name.startswith(voice)) for voice in VOICES]
    rows = np.isin(score.notes.part, kept)
    notes = replace(score.notes[rows], part=np.searchsorted(kept, score.notes.part[rows]).astype(np.int32))
    strings = replace(score, notes=notes, parts=tuple(map(Part, VOICES)), source=None)
    return replace(piece, score=strings, allowed=piece.allowed[rows], bar_allowed=piece.bar_allowed[:, kept])


def labelled(movement: Movement) -> LabelledScore:
    score = movement.score
    players = np.full((2, len(score.bars), len(score.parts)), UNKNOWN, np.uint8)
    for layer in sorted(movement.layers, key=lambda layer: layer.role in MELODIC_ROLES):
        for player, absent in enumerate((layer.lower, layer.upper)):
            members = [part for part in layer.parts if part not in absent]
            players[player, layer.bar, members] = MELODIC if layer.role in MELODIC_ROLES else NOT_MELODIC
    upper, lower = np.where(players == UNKNOWN, players[::-1], players)
    bar_allowed = np.where(lower == MELODIC, lower, upper)

    # Where the two players differ, only a chord tells which note is whose.
    cell = score.bars.at(score.notes.onset), score.notes.part
    allowed = lower[cell]
    tops, size = top_lines(score)
    allowed[tops] = np.where((size > 1) | (upper == lower)[cell][tops], upper[cell][tops], UNKNOWN)
    return LabelledScore(movement.name, score, allowed, bar_allowed=bar_allowed, group=movement.name)


def _movement(midi: Path, labels: Path) -> Movement:
    score, text = load(midi), labels.read_text(encoding="utf-8")
    names = re.split(r"[.|]", re.sub(r"\w+:", "", re.findall(r"InstList:\s*(\S+)", text)[0]))
    parts = tuple(replace(part, name=name) for part, name in zip(score.parts, names, strict=True))
    layers = [layer for line in text.splitlines() for layer in _layers(line) if layer.bar < len(score.bars)]
    return Movement(midi.stem, replace(score, parts=parts), layers)


def _layers(line: str) -> list[Layer]:
    """Read a line such as `[2-9] <00(ah)0|00|aaoss> a:mel-u o:batt-h`."""
    match = _LINE.match(line.strip())
    if not match:
        return []
    spans = [[int(number) for number in span.split("-")] for span in match[1].split(",")]
    bars = [number - 1 for span in spans for number in range(span[0], span[-1] + 1)]
    letters = [players.strip("()") for players in _PLAYERS.findall(match[2])]
    found = []
    for letter, role, relation in _LAYER.findall(match[3]):
        parts = tuple(part for part, players in enumerate(letters) if letter in players)
        divided = [part for part in parts if set(letters[part]) != {letter}]
        upper = tuple(part for part in divided if letters[part][0] == letter)
        lower = tuple(part for part in divided if part not in upper)
        found += [Layer(bar, parts, role, relation, upper, lower) for bar in bars if parts]
    return found
