"""Ways of rearranging a labelled piece into other music whose melody is still known."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.fitting.examples import (
    Example,
    excerpt,
    handed_over,
    merged,
    two_hands,
    without_parts,
)
from melodicity.methods.default.fitting.teaching import DOUBLING
from melodicity.score import Notes, Part
from melodicity.score.arrays import group_ids, group_max, group_mean
from melodicity.score.labelled import MAIN_MELODY, MELODIC, MELODY, UNKNOWN

_STRINGS = (40, 41, 42, 43, 44, 45, 48, 49)
_VOICES = (52, 53, 54)
_QUARTET = (40, 40, 41, 42)


def _share(example: Example, notes: np.ndarray) -> np.ndarray:
    """(parts,) the share of each part's notes that are in the mask."""
    part, parts = example.notes.part, len(example.score.parts)
    return np.bincount(part, notes, parts) / np.maximum(np.bincount(part, minlength=parts), 1)


def _has_tune(example: Example) -> np.ndarray:
    return _share(example, np.isin(example.allowed, (MELODY, MAIN_MELODY))) > 0


def _backing_track(example: Example) -> Example:
    """The song without its tune and the parts that double it."""
    dropped = _has_tune(example) | (_share(example, example.allowed == DOUBLING) > 0.25)
    backing = without_parts(example, dropped)
    return example if backing is example else replace(backing, main=np.zeros(len(backing.notes), bool))


def _thinned(example: Example, random: Generator, chance: float) -> Example:
    return without_parts(example, ~_has_tune(example) & (random.random(len(example.score.parts)) < chance))


def _bare(example: Example) -> Example:
    notes = example.notes
    return example.with_score(
        notes=Notes.of(part=notes.part, onset=notes.onset, duration=notes.duration, pitch=notes.pitch)
    )


def _plain_backing(example: Example) -> Example:
    """The tune, with only the parts that are surely accompaniment."""
    return without_parts(
        example, ~_has_tune(example) & (_share(example, example.allowed & MELODIC == 0) < 0.6)
    )


def _piano(example: Example, random: Generator, size: int) -> Example:
    piano = excerpt(merged(example), random, size)
    return two_hands(piano, random) if random.random() < 0.06 else piano


def band(example: Example, random: Generator) -> Example:
    kind, parts = random.random(), len(example.score.parts)
    if kind < 0.04:
        example = _backing_track(_thinned(example, random, random.uniform(0, 0.5)))
    elif kind < 0.1:
        example = _backing_track(_thinned(_plain_backing(example), random, random.uniform(0, 0.7)))
    elif kind < 0.16:
        few = _thinned(example, random, random.uniform(0.4, 0.8))
        onset = np.rint(few.notes.onset * 12) / 12 if random.random() < 0.7 else few.notes.onset
        return _piano(few.with_notes(onset=onset), random, 1000)
    elif kind < 0.24:
        to = parts if random.random() < 0.7 else int(random.integers(parts))
        example = handed_over(example, random, to=to, exchange=False)
    elif kind < 0.255:
        example = _thinned(example, random, 1)
    elif kind < 0.6:
        example = _thinned(example, random, random.uniform(0.1, 0.6))
    if example.main is not None and random.random() < 0.12:
        example = example.with_notes(pitch=example.notes.pitch + example.main * random.choice((-12, 12)))
    return excerpt(example, random, 6000)


def pop(example: Example, random: Generator) -> Example:
    kind = random.random()
    if kind < 0.035:
        backing = merged(example.select(example.allowed & MELODIC == 0))
        return replace(backing, main=np.zeros(len(backing.notes), bool))
    if kind < 0.06:
        return example
    if kind < 0.14:
        example = example.with_notes(
            pitch=example.notes.pitch + 12 * (example.allowed == MELODY) * random.choice((-1, 1))
        )
    return _piano(example, random, 2200)


def sonata(example: Example, random: Generator) -> Example:
    piano = excerpt(example, random, 1200)
    if random.random() < 0.08:
        return handed_over(piano, random, to=1, exchange=False)
    return two_hands(piano, random) if random.random() < 0.06 else piano


def hymn(example: Example, random: Generator) -> Example:
    kind, notes = random.random(), example.notes
    if kind < 0.3:
        return merged(example)
    example = example.with_notes(program=np.full(len(notes), random.choice((0, 19, 48, 52, 53, 56, 73))))
    if kind < 0.5:
        return example.with_notes(part=notes.part // 2).in_order()
    return _thinned(example, random, 0.4) if kind < 0.6 else example


def song(example: Example, random: Generator) -> Example:
    kind = random.random()
    if kind < 0.4:
        return _piano(example, random, 900)
    example = excerpt(example, random, 1500)
    if kind > 0.7:
        return quartet(_arranged_for_quartet(example, random), random)
    if kind < 0.5:
        # Some phrases go into the piano, which so learns to carry the tune while the voice rests.
        part, onset = example.notes.part, example.notes.onset
        taken = (onset // random.choice((8, 12, 16)) + random.integers(4)) % 4 == 0
        return example.with_notes(
            part=np.where(taken, np.bincount(part).argmax(), part).astype(np.int32)
        ).in_order()
    return example


def _arranged_for_quartet(lied: Example, random: Generator) -> Example:
    """The voice goes to one of the strings, and the piano's top, inner and bottom notes to the other three.

    Labelled quartets are few, and fewer still have the tune under a busy first violin.
    """
    notes, singer = lied.notes, int(random.choice(4, p=(0.55, 0.2, 0.13, 0.12)))
    hand = np.where(lied.main, 2, np.minimum(notes.staff, 1))
    chord = group_ids(np.rint(notes.onset * 96) * 3 + hand)
    top, bottom = (group_max(chord, sign * notes.pitch) == sign * notes.pitch for sign in (1, -1))
    line = np.select([lied.main, top & (hand == 0), bottom & (hand == 1), bottom | top], [0, 1, 3, 2], -1)
    part = np.array([singer, *(other for other in range(4) if other != singer)])[line]
    rises = {0: (singer == 0) * (random.random() < 0.75), 1: (singer > 0) * (random.random() < 0.5)}
    octaves = (line == 0) * (rises[0] - (singer > 1) * (random.random() < 0.7)) + (line == 1) * rises[1]
    arranged = lied.with_notes(
        part=part.astype(np.int32), pitch=notes.pitch + 12 * octaves, program=np.take(_QUARTET, part)
    )
    return arranged.with_score(parts=(Part(),) * 4).select(line >= 0).in_order()


def _strings(example: Example, random: Generator) -> Example:
    is_string = np.isin(example.notes.program, _STRINGS)
    players = np.unique(example.notes.part[is_string])
    if len(players) == 5 and random.random() < 0.8:
        is_string &= example.notes.part != players[-1]
    return _section(example, is_string)


def _section(example: Example, kept: np.ndarray) -> Example:
    """The `kept` notes alone. Where others had the tune, a kept part that doubles them has it now."""
    if kept.sum() < 200:
        return example
    tune, onset = np.flatnonzero(example.allowed == MELODY), example.notes.onset
    allowed = example.allowed.copy()
    if len(tune):
        orphaned = ~kept[tune[np.maximum(np.searchsorted(onset[tune], onset, "right") - 1, 0)]]
        allowed[orphaned] = np.where(allowed[orphaned] == DOUBLING, MAIN_MELODY, UNKNOWN)
    return replace(example, allowed=allowed).select(kept)


def counterpoint(example: Example, random: Generator) -> Example:
    """A choir without its orchestra, which in Bach is mostly a fugue; or else the strings."""
    example = excerpt(example, random, 3500)
    sings = np.isin(example.notes.program, _VOICES)
    return quartet(_section(example, sings) if sings.sum() >= 200 else _strings(example, random), random)


def orchestra(example: Example, random: Generator) -> Example:
    kind = random.random()
    if kind < 0.25:
        return quartet(_strings(excerpt(example, random, 3500), random), random)
    if kind < 0.31 and (example.allowed == MELODY).any():
        return _piano(excerpt(example, random, 2500), random, 900)
    example = excerpt(example, random, int(random.integers(1500, 4500)))
    return _thinned(example, random, 0.3) if kind < 0.6 else example


def quartet(example: Example, random: Generator) -> Example:
    kind = random.random()
    if kind < 0.1 and (example.allowed == MELODY).any():
        return _piano(example, random, 900)
    example = excerpt(example, random, 1800)
    if random.random() < 0.4:
        # As kern files often have it: the notes alone.
        example = _bare(example)
    if kind < 0.4:
        return handed_over(example, random, to=int(random.choice(example.notes.part)), exchange=True)
    return example


def tune_in_bass(example: Example, random: Generator) -> Example:
    """The tune goes down to the lowest part, and the accompaniment makes way."""
    example = excerpt(example, random, 2500)
    notes, is_tune = example.notes, example.allowed == MELODY
    if is_tune.sum() < 32:
        return example
    lowered = notes.pitch - 12 * round((notes.pitch[is_tune].mean() - random.uniform(45, 55)) / 12)
    pitch = np.where(is_tune, lowered, notes.pitch + 12 * random.integers(2))
    parts = len(example.score.parts)
    moved = example.with_notes(pitch=pitch)
    if parts > 1:
        moved = moved.with_notes(part=np.where(is_tune, parts, notes.part).astype(np.int32))
        moved = replace(moved.with_score(parts=(Part(),) * (parts + 1)), main=None)
    moved = moved.select(is_tune | ((pitch > 56) & (example.allowed != DOUBLING))).in_order()
    return _piano(moved, random, 900) if random.random() < 0.15 else moved


def as_sheet(example: Example, random: Generator) -> Example:
    """A few of a band's parts as typed into a notation program, with or without the tune."""
    example = _thinned(_plain_backing(example), random, random.uniform(0.2, 0.7))
    if random.random() < 0.6:
        example = _backing_track(example)
    example = excerpt(example, random, int(random.integers(150, 1500)))
    notes = example.notes
    height = group_mean(notes.part, notes.pitch + 30 * (example.allowed == MELODY) * (random.random() < 0.7))
    written = example.with_notes(
        part=np.argsort(np.argsort(-height))[notes.part].astype(np.int32),
        onset=np.rint(notes.onset * 4) / 4,
        duration=np.maximum(np.ceil(notes.duration * 4 - 0.3), 1) / 4,
    )
    return _bare(written).with_score(engraved=True).in_order()
