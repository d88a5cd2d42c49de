"""Why the main part won, in musical words.

A network has no list of rules to read out. So this gives what sets the part apart from the others, and
what becomes of its probability when a kind of clue is hidden.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from melodicity.methods.base import Method, Prediction
from melodicity.methods.default.features.chords import Figures
from melodicity.methods.default.features.layout import lay_out, readable_rows
from melodicity.methods.default.hints import hints
from melodicity.score import Notes, Role, Score
from melodicity.score.arrays import group_mean, group_sizes

_NOTABLE_FALL = 0.1
"""In probability."""
_AUDIBLY_LOUDER = 1.5
"""Decibels."""
_BREATH = 0.3
"""Seconds."""


def reasons(method: Method, score: Score, prediction: Prediction, part: int) -> str:
    is_melody = prediction.roles == Role.MELODY
    is_tune = is_melody if prediction.interlude is None else is_melody & ~prediction.interlude
    if not is_tune.any():
        what = "What leads is like an intro or a solo" if is_melody.any() else "Nothing leads"
        return f"There is no tune. {what}, as in a backing track."
    share = np.mean(score.notes.part[is_melody] == part)
    sentences = [f"It plays {share:.0%} of the melody's notes."]
    if traits := _traits(score, is_melody, part):
        sentences.append(f"It {_listed(traits)}.")
    hint, chance = hints(score), prediction.part_probability[part]
    if hint.names[part]:
        sentences.append(f"Its name speaks {'for' if hint.names[part] > 0 else 'against'} it.")
    if hint.lyrics[part] > 1:
        sentences.append("The lyrics fall on its notes.")
    for clue, hidden in _without_clues(score, hinted=bool(hint.total.any())):
        without = method.predict(hidden).part_probability[part]
        if chance - without > _NOTABLE_FALL:
            sentences.append(
                f"Without {clue}, its probability would fall from {chance:.0%} to {without:.0%}."
            )
    return " ".join(sentences)


def _traits(score: Score, is_melody: np.ndarray, part: int) -> list[str]:
    """Each comparison holds against every other part."""
    rows = readable_rows(score)
    own = score.notes.part[rows] == part
    if not own.any():
        return []
    # In a piano part, it is the tune that is to be described and not the chords under it.
    has_chords = np.mean(np.diff(score.notes.onset[rows][own], prepend=-1) < 0.05) > 0.2
    in_chords = has_chords and 0 < is_melody[rows][own].mean() < 0.7
    layout = lay_out(score, rows[~own | is_melody[rows]] if in_chords else rows)
    line, at = Figures(layout), layout.parts.tolist().index(part)
    inner = (line.part == at) & ~line.last
    leap, rest = np.abs(line.leap[inner]), line.rest[inner]

    def lead(of_part: np.ndarray) -> float:
        return of_part[at] - np.delete(of_part, at).max() if len(of_part) > 1 else 0

    louder = lead(group_mean(layout.part, layout.notes.level))
    one_at_a_time = np.sum(line.part == at) > 0.9 * own.sum() and np.sum(rest < -_BREATH) <= 0.1 * len(rest)
    candidates = {
        "holds a line of its own among its chords": in_chords,
        "is the highest part": lead(group_mean(layout.part, layout.notes.pitch)) > 0,
        f"is {louder:.0f} dB louder than the next loudest part": louder > _AUDIBLY_LOUDER,
        "plays one note at a time": not in_chords and one_at_a_time,
        "moves mostly by step or on one note": len(leap) > 3 and np.mean(leap < 3) > 0.55,
        "has more different figures than any other part": lead(
            np.bincount(line.part, 1 / group_sizes(line.own_shape))
        )
        > 0.5,
        "breathes between phrases": len(rest) > 3 and 0.03 < np.mean(rest > _BREATH) < 0.35,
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
