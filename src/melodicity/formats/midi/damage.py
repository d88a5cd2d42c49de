"""Faults in a MIDI file, and the warnings that name their parts and bars."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from melodicity.formats.wording import bars_named, listed
from melodicity.score import Score

_MOST_WARNINGS = 20


class Damage(NamedTuple):
    """One kind of fault, at one or more ticks of a track or of the whole file."""

    words: str
    ticks: Sequence[int] = ()
    track: int | None = None
    channel: int | None = None

    def __str__(self) -> str:
        return self.words if self.track is None else f"track {self.track}: {self.words}"


def warnings_of(
    damage: Sequence[Damage | str], score: Score, quarters: Callable[[np.ndarray], np.ndarray]
) -> tuple[str, ...]:
    """Such as "Flute (track 2), bar 12: …". A string is a fault of the file as a whole."""
    warnings = [
        fault if isinstance(fault, str) else _located(fault, score, quarters)
        for fault in damage[:_MOST_WARNINGS]
    ]
    if len(damage) > _MOST_WARNINGS:
        warnings.append(f"{len(damage) - _MOST_WARNINGS:,} more faults are not listed")
    return tuple(warnings)


def _located(fault: Damage, score: Score, quarters: Callable[[np.ndarray], np.ndarray]) -> str:
    places = []
    if fault.track is not None:
        names = listed(
            name
            for name, part in zip(score.part_names, score.parts, strict=True)
            if part.track == fault.track and fault.channel in (None, part.channel)
        )
        places.append(f"{names} (track {fault.track})" if names else f"track {fault.track}")
    if len(fault.ticks):
        bars = np.unique(score.bars.at(quarters(np.array(fault.ticks))))
        places.append(bars_named(score.bars.number[bar] for bar in bars.tolist()))
    return f"{', '.join(places)}: {fault.words}"
