"""Why the main part won, in musical words.

A network has no list of rules to read out. So this gives what sets the part apart from the others, and
what becomes of its probability when a kind of clue is hidden.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from melodicity.methods.base import Method, Prediction
from melodicity.methods.default.features.layout import lay_out
from melodicity.methods.default.features.notes import Line
from melodicity.methods.default.hints import hints
from melodicity.methods.default.inputs import readable_rows
from melodicity.score import Notes, Role, Score
from melodicity.score.arrays import group_mean, group_sizes


def reasons(method: Method, score: Score, prediction: Prediction, part: int) -> str:
    chance, is_melody = prediction.part_probability[part], prediction.roles == Role.MELODY
    share = np.mean(score.notes.part[is_melody] == part) if is_melody.any() else 0
    sentences = [f"It plays {share:.0%} of the melody's notes."]
    if prediction.part_probability.sum() < 0.3:
        sentences.insert(0, "No part is clearly a tune, and this one is only the likeliest.")
    if traits := _traits(score, is_melody, part):
        sentences.append(f"It {_listed(traits)}.")
    hint = hints(score)
    if hint.names[part]:
        sentences.append(f"Its name speaks {'for' if hint.names[part] > 0 else 'against'} it.")
    if hint.lyrics[part] > 1:
        sentences.append("The lyrics fall on its notes.")
    for clue, hidden in _without_clues(score, hinted=bool(hint.total.any())):
        without = method.predict(hidden).part_probability[part]
        if chance - without > 0.1:
            sentences.append(
                f"Without {clue}, its probability would fall from {chance:.0%} to {without:.0%}."
            )
    return " ".join(sentences)


def _traits(score: Score, is_melody: np.ndarray, part: int) -> list[str]:
    rows = readable_rows(score)
    own = score.notes.part[rows] == part
    if not own.any():
        return []
    # In a piano part, it is the tune that is to be described and not the chords under it.
    in_chords = (
        0 < is_melody[rows][own].mean() < 0.7 and np.mean(np.diff(score.notes.onset[rows][own]) < 0.05) > 0.2
    )
    layout = lay_out(score, rows[~own | is_melody[rows]] if in_chords else rows)
    line, at = Line(layout), layout.parts.tolist().index(part)
    inner = (line.part == at) & ~line.last
    leap, rest = np.abs(line.leap[inner]), line.rest[inner]
    level = group_mean(layout.part, layout.notes.level)
    fresh = np.bincount(line.part, 1 / group_sizes(line.own_shape))
    several, others = len(layout.parts) > 1, np.arange(len(layout.parts)) != at
    louder = level[at] - level[others].mean() if several else 0
    candidates = {
        "holds a line of its own among its chords": in_chords,
        "is the highest part": several and at == 0,
        f"is {louder:.0f} dB louder than the other parts": louder > 1.5,
        "plays one note at a time": not in_chords and np.sum(line.part == at) > 0.9 * own.sum(),
        "moves mostly by step or on one note": len(leap) > 3 and np.mean(leap < 3) > 0.55,
        "has more different figures than any other part": several and fresh[at] > fresh[others].max(),
        "breathes between phrases": len(rest) > 3 and 0.03 < np.mean(rest > 0.3) < 0.35,
    }
    return [trait for trait, holds in candidates.items() if holds]


def _without_clues(score: Score, *, hinted: bool) -> Iterator[tuple[str, Score]]:
    """Each kind of clue that the score has, with the score as it would be without it."""
    notes = score.notes
    plain = Notes.of(onset=notes.onset, duration=notes.duration, pitch=notes.pitch)
    if np.ptp(notes.level):
        even = replace(notes, velocity=plain.velocity, gain=plain.gain)
        yield "the differences in loudness", replace(score, notes=even)
    if np.ptp(notes.program):
        yield "the choice of instruments", replace(score, notes=replace(notes, program=plain.program))
    if hinted:
        yield "names and lyrics", score.blind()


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
