"""Staves that are not played beside the others: tablature that shows their notes again, and ossias."""

from collections.abc import Sequence

import numpy as np

from melodicity.formats.notated.keyboards import WrittenPart
from melodicity.formats.notated.spans import time_keys
from melodicity.score import Notes

NO_ORIGINAL = -1
_ENOUGH_ALIKE = 0.8  # of a tablature's notes; it often leaves out the second note of a tie, or adds a bend
_OCTAVES = (0, 12, -12)  # files differ on whether a guitar's staff sounds an octave lower


def originals(notes: Notes, parts: Sequence[WrittenPart]) -> np.ndarray:
    """The row that sounds for each written note: its own, the one that it shows again, or `NO_ORIGINAL`."""
    original = np.arange(len(notes))
    for index, part in enumerate(parts):
        if part.name.casefold().startswith("ossia") and (notes.part != index).any():
            original[notes.part == index] = NO_ORIGINAL
        if not (part.tablature or part.alternate):
            continue
        shown_again = np.isin(notes.staff, [*part.tablature, *part.alternate])
        copies = np.flatnonzero((notes.part == index) & shown_again)
        models = np.flatnonzero((notes.part == index) & ~shown_again)
        declared = bool(part.alternate) and len(models) > 0
        if not len(models):
            neighbours = [
                other
                for other in (index - 1, index + 1)
                if 0 <= other < len(parts) and _may_be_shown_by(parts[other], part)
            ]
            models = np.flatnonzero(np.isin(notes.part, neighbours))
        if len(models) and len(copies):
            found = max((_matches(notes, copies, models, octave) for octave in _OCTAVES), key=_share_found)
            if declared or _share_found(found) >= _ENOUGH_ALIKE:
                original[copies] = found
    return np.where(original[original] == NO_ORIGINAL, NO_ORIGINAL, original)  # a copy of an ossia


def _may_be_shown_by(part: WrittenPart, tablature: WrittenPart) -> bool:
    """A guitar that doubles a singer is an instrument of its own."""
    name, other = part.name.casefold(), tablature.name.casefold()
    named_alike = name in other or other in name or "tab" in other
    return not (part.tablature or part.alternate) and (named_alike or bool(tablature.alternate))


def _matches(notes: Notes, copies: np.ndarray, models: np.ndarray, semitones: int) -> np.ndarray:
    keys = time_keys(notes.pitch[models] + semitones, notes.onset[models])
    wanted = time_keys(notes.pitch[copies], notes.onset[copies])
    order = np.argsort(keys)
    nearest = order[np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)]
    return np.where(keys[nearest] == wanted, models[nearest], NO_ORIGINAL)


def _share_found(found: np.ndarray) -> float:
    return float(np.mean(found != NO_ORIGINAL))
