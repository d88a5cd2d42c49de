"""Each corpus's mix of augmentations, which turns its pieces into the kinds of file that people bring.

The numbers are chances. They were set by hand, so that no kind crowds out the real music.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.fitting.examples import Example, excerpt
from melodicity.score.arrays import group_mean
from melodicity.score.labelled import MELODIC, MELODY
from research.recipes.default import additions, arranging
from research.recipes.default.arranging import handed_over, instrumental, is_tune, merged, thinned

_STRINGS = (40, 41, 42, 43, 44, 45, 48, 49)
_VOICES = (52, 53, 54)
_GAME_SOUNDS = (80, 80, 81, 81, 38, 48, 56, 73, 11, 30)
_BAND_NOTES, _ENSEMBLE_NOTES, _PIANO_NOTES = 5000, 2000, 900
"""The longest excerpts. A band needs most of its song for the singer to be told from a soloist."""


def _one_of(random: Generator, **chances: float) -> str:
    """The name of one of the `chances`, or "" with what they leave."""
    return str(random.choice([*chances, ""], p=[*chances.values(), 1 - sum(chances.values())]))


def _at_the_piano(piano: Example, random: Generator, *, enrich: float = 0.3) -> Example:
    """A piano part as it is, or with a fuller right hand; then as a recording, or in two tracks."""
    match _one_of(random, chords=0.6 * enrich, figuration=0.4 * enrich):
        case "chords":
            piano = merged(additions.harmonised(piano, random), random)
        case "figuration":
            piano = merged(additions.with_figuration(piano, random, own_part=False), random)
    if random.random() < 0.17:
        piano = additions.pedalled(piano, random)
    if random.random() < 0.06:
        piano = additions.with_stray_notes(piano, random)
    return arranging.two_hands(piano, random) if random.random() < 0.2 else piano


def _reduced(example: Example, random: Generator) -> Example:
    piano = merged(excerpt(instrumental(example), random, 2 * _PIANO_NOTES), random)
    return _at_the_piano(excerpt(piano, random, _PIANO_NOTES), random)


def _on_the_grid(example: Example) -> Example:
    return example.with_notes(onset=np.rint(example.notes.onset * 12) / 12)


def _with_thicker_tune(example: Example, random: Generator, chance: float) -> Example:
    match _one_of(random, chords=0.45 * chance, folded=0.45 * chance, echo=0.1 * chance):
        case "chords":
            return additions.harmonised(example, random)
        case "folded":
            return arranging.folded_into_accompaniment(example, random)
        case "echo":
            return additions.with_echo(example, random)
    return example


def band(example: Example, random: Generator) -> Example:
    example, parts = excerpt(example, random, _BAND_NOTES), len(example.score.parts)
    match _one_of(random, backing=0.04, plain_backing=0.03, handed_over=0.06, solo=0.025, thinned=0.35):
        case "backing":
            return arranging.backing_track(thinned(example, random, random.uniform(0, 0.5)))
        case "plain_backing":
            return arranging.backing_track(
                thinned(arranging.plain_backing(example), random, random.uniform(0, 0.7))
            )
        case "handed_over":
            to = parts if random.random() < 0.7 else int(random.integers(parts))
            example = instrumental(handed_over(example, random, to=to, exchange=False))
        case "solo":
            solo = thinned(example, random, 1)
            return additions.with_stray_notes(solo, random) if random.random() < 0.5 else solo
        case "thinned":
            example = thinned(example, random, random.uniform(0.1, 0.6))
    if example.main is not None and random.random() < 0.12:
        example = example.with_notes(pitch=example.notes.pitch + example.main * random.choice((-12, 12)))
    return _with_thicker_tune(example, random, 0.2)


def backing(example: Example, random: Generator) -> Example:
    """A song without its singer, whole or as a short arrangement for a few players."""
    example = excerpt(example, random, random.choice((_BAND_NOTES, _ENSEMBLE_NOTES, _PIANO_NOTES)))
    return arranging.backing_track(thinned(example, random, random.uniform(0, 0.5)))


def game(example: Example, random: Generator) -> Example:
    """A short loop for a few channels, whose tune moves between them among arpeggios and echoes."""
    example = excerpt(
        thinned(instrumental(example), random, random.uniform(0.2, 0.7)),
        random,
        int(random.integers(300, 1500)),
    )
    example = _on_the_grid(example)
    if random.random() < 0.5:
        example = example.with_notes(pitch=example.notes.pitch + 12 * is_tune(example))
    for _ in range(random.integers(3)):
        example = handed_over(example, random, to=len(example.score.parts), exchange=False)
    if random.random() < 0.4:
        example = additions.harmonised(example, random)
    if random.random() < 0.5:
        example = arranging.one_note_a_part(example)
    if random.random() < 0.5:
        example = additions.with_figuration(example, random, own_part=True)
    if random.random() < 0.3:
        example = additions.with_echo(example, random)
    if random.random() < 0.5:
        sounds = random.choice(_GAME_SOUNDS, len(example.score.parts))
        example = example.with_notes(program=sounds[example.notes.part])
    return example


def piano_cover(example: Example, random: Generator) -> Example:
    """A song for piano solo, mostly with the tune on top."""
    example = excerpt(
        thinned(example, random, random.uniform(0.3, 0.8) * (len(example.score.parts) > 3)),
        random,
        _ENSEMBLE_NOTES,
    )
    example = _on_the_grid(example) if random.random() < 0.8 else example
    notes, tune = example.notes, is_tune(example)
    if tune.any() and random.random() < 0.8:
        pitch = notes.pitch + 12 * round((random.uniform(68, 80) - notes.pitch[tune].mean()) / 12) * tune
        latest = np.maximum(np.searchsorted(notes.onset[tune], notes.onset + 0.05) - 1, 0)
        example = example.with_notes(pitch=pitch).select(tune | (pitch < pitch[tune][latest] - 2))
    return _at_the_piano(
        excerpt(merged(instrumental(example), random), random, _PIANO_NOTES), random, enrich=0.6
    )


def pop_piano(example: Example, random: Generator) -> Example:
    match _one_of(random, backing=0.025, three_tracks=0.03, other_octave=0.08):
        case "backing" if (is_plain := example.allowed & MELODIC == 0).any():
            backing = merged(example.select(is_plain), random)
            return replace(backing, main=np.zeros(len(backing.notes), bool))
        case "three_tracks":
            return example
        case "other_octave":
            shift = 12 * random.choice((-1, 1)) * (example.interlude == 0)
            example = example.with_notes(pitch=example.notes.pitch + shift)
    return _at_the_piano(excerpt(merged(example, random), random, 2200), random, enrich=0.05)


def piano_piece(example: Example, random: Generator) -> Example:
    example = excerpt(example, random, _PIANO_NOTES)
    if len(np.unique(example.notes.part)) > 1:
        return _reduced(example, random) if random.random() < 0.4 else example
    if random.random() < 0.05:
        return handed_over(example, random, to=len(example.score.parts), exchange=False)
    return _at_the_piano(example, random, enrich=0.15)


def known_tune(example: Example, random: Generator) -> Example:
    """A passage of a known tune, with the music around it."""
    example = excerpt(example, random, int(random.integers(1000, 3000)))
    match _one_of(random, piano=0.08, thinned=0.3):
        case "piano":
            return _reduced(_on_the_grid(thinned(example, random, 0.5)), random)
        case "thinned":
            example = thinned(example, random, 0.3)
    return _with_thicker_tune(example, random, 0.12)


def hymn(example: Example, random: Generator) -> Example:
    sound = random.choice((0, 19, 48, 52, 53, 56, 73))
    kind = _one_of(random, one_part=0.35, two_staves=0.2, thinned=0.1)
    if kind == "one_part":
        example = merged(example, random)
    elif kind == "two_staves":
        example = arranging.with_parts(example, example.notes.part // 2)
    elif kind == "thinned":
        example = thinned(example, random, 0.4)
    return example.with_notes(program=np.full(len(example.notes), sound))


def exercise(example: Example, random: Generator) -> Example:
    """A few bars of a beginner's piece: a slow tune, alone or over one other part."""
    notes, tune = example.notes, is_tune(example)
    kept = tune | (notes.part == random.choice(notes.part)) & (random.random() < 0.7)
    bars = excerpt(
        instrumental(example.select(kept if kept.sum() > 8 else slice(None))),
        random,
        int(random.integers(8, 80)),
    )
    if not is_tune(bars).any():
        return excerpt(example, random, 300)
    slower = random.choice((1, 1, 2))
    return arranging.bare(
        bars.with_notes(onset=bars.notes.onset * slower, duration=bars.notes.duration * slower)
    )


def fugue(example: Example, random: Generator) -> Example:
    """From the start, where the subject is heard alone."""
    example = example.select(slice(int(random.integers(200, _PIANO_NOTES))))
    sound = random.choice((0, 0, 6, 19, 48, 52))
    if random.random() < 0.65:
        example = merged(example, random)
        example = arranging.two_hands(example, random) if random.random() < 0.3 else example
    return example.with_notes(program=np.full(len(example.notes), sound))


def lied(example: Example, random: Generator) -> Example:
    match _one_of(random, piano=0.45, quartet=0.25):
        case "piano":
            return _reduced(example, random)
        case "quartet":
            return quartet(arranging.for_quartet(excerpt(example, random, 1500), random), random)
    return excerpt(example, random, 1500)


def low_tune(example: Example, random: Generator) -> Example:
    """The tune in a bass instrument, or in a pianist's left hand."""
    plain = arranging.plain_backing(thinned(example, random, 0.4 * (len(example.score.parts) > 3)))
    moved = instrumental(arranging.tune_in_bass(excerpt(plain, random, _ENSEMBLE_NOTES), random))
    if random.random() < 0.5:
        return moved
    return _at_the_piano(excerpt(merged(moved, random), random, _PIANO_NOTES), random, enrich=0)


def _strings(example: Example, random: Generator) -> Example:
    is_string = np.isin(example.notes.program, _STRINGS)
    players = np.unique(example.notes.part[is_string])
    if len(players) == 5 and random.random() < 0.8:
        is_string &= example.notes.part != players[-1]
    return arranging.section(example, is_string)


def counterpoint(example: Example, random: Generator) -> Example:
    """A choir without its orchestra, which in Bach is mostly a fugue; or else the strings."""
    example = excerpt(example, random, 3500)
    sings = np.isin(example.notes.program, _VOICES)
    return quartet(
        arranging.section(example, sings) if sings.sum() >= 200 else _strings(example, random), random
    )


def orchestra(example: Example, random: Generator) -> Example:
    kind = _one_of(random, strings=0.25, piano=0.1, thinned=0.3)
    if kind == "strings":
        return quartet(_strings(excerpt(example, random, 3500), random), random)
    if kind == "piano" and (example.allowed == MELODY).any():
        return _reduced(example, random)
    example = excerpt(example, random, int(random.integers(1500, 4000)))
    return _with_thicker_tune(thinned(example, random, 0.3) if kind == "thinned" else example, random, 0.1)


def quartet(example: Example, random: Generator) -> Example:
    kind = _one_of(random, piano=0.15, handed_over=0.3)
    if kind == "piano" and (example.allowed == MELODY).any():
        return _reduced(example, random)
    example = excerpt(example, random, 1800)
    if random.random() < 0.4:
        example = arranging.bare(example)
    if kind == "handed_over":
        return handed_over(example, random, to=int(random.choice(example.notes.part)), exchange=True)
    return example


def typed_in(example: Example, random: Generator) -> Example:
    """A few of a band's parts as typed into a notation program, with or without the tune."""
    example = thinned(arranging.plain_backing(example), random, random.uniform(0.2, 0.7))
    if random.random() < 0.4:
        example = arranging.backing_track(example)
    example = excerpt(example, random, int(random.integers(150, 1500)))
    notes = example.notes
    height = group_mean(notes.part, notes.pitch + 30 * is_tune(example) * (random.random() < 0.7))
    written = example.with_notes(
        part=np.argsort(np.argsort(-height))[notes.part].astype(np.int32),
        onset=np.rint(notes.onset * 4) / 4,
        duration=np.maximum(np.ceil(notes.duration * 4 - 0.3), 1) / 4,
    )
    return arranging.bare(written).with_score(engraved=True).in_order()
