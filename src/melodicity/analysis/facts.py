"""What people filter a collection on."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from melodicity.analysis.answer import Answer
from melodicity.score import Bars, Role
from melodicity.score.bars import sounding_time
from melodicity.theory.keys import find_key

_RINGING_ON = 0.125  # quarter notes by which a played note may reach into a bar without belonging to it


@dataclass(frozen=True)
class Facts:
    """A piece and its melody in a few figures. Interludes count as melody."""

    melody_notes: int
    melody_share: float
    """Of the bars in which anything sounds, the share in which the melody does."""
    lowest: int | None
    """The melody's lowest MIDI pitch; None, like `highest`, if there is no melody."""
    highest: int | None
    key: str | None
    """Such as "Eb major", found from the notes; None if none has a pitch."""
    metre: str
    """The one that lasts longest, such as "3/4"."""
    bars: int
    seconds: float
    """Until the last note ends, without repeats."""


def facts(answer: Answer) -> Facts:
    score, is_melody = answer.score, answer.note_roles == Role.MELODY
    pitch = score.notes.pitch[is_melody]
    with_melody, with_notes = (_sounding_bars(answer, rows) for rows in (is_melody, slice(None)))
    return Facts(
        melody_notes=len(pitch),
        melody_share=round(with_melody / max(with_notes, 1), 4),
        lowest=int(pitch.min()) if len(pitch) else None,
        highest=int(pitch.max()) if len(pitch) else None,
        key=find_key(score),
        metre=_longest_metre(score.bars),
        bars=len(score.bars),
        seconds=round(float(score.seconds[1].max(initial=0)), 2),
    )


def _sounding_bars(answer: Answer, rows: np.ndarray | slice) -> int:
    notes, bars = answer.score.notes[rows], answer.score.bars
    sounds = sounding_time(notes, bars, len(answer.score.parts)).max(1, initial=0) > _RINGING_ON
    sounds[bars.at(notes.onset)] = True
    return int(sounds.sum())


def _longest_metre(bars: Bars) -> str:
    lengths: dict[str, float] = defaultdict(float)
    for count, unit, length in zip(
        bars.numerator.tolist(), bars.denominator.tolist(), bars.duration, strict=True
    ):
        lengths[f"{count}/{unit}"] += length
    return max(lengths, key=lengths.__getitem__)
