"""Augmentation that moves notes between parts, or takes parts away. The melody stays known."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.fitting.examples import OPEN, Example
from melodicity.methods.default.fitting.targets import DOUBLING
from melodicity.score import Notes, Part
from melodicity.score.arrays import group_ids, group_max, group_mean, moving_mean
from melodicity.score.labelled import MAIN_MELODY, MELODIC, MELODY, UNKNOWN
from melodicity.score.lines import find_chords
from research.corpora.one_track import one_track

FEWEST_TUNE_NOTES = 24
_QUARTET = (40, 40, 41, 42)


def is_tune(example: Example) -> np.ndarray:
    return np.isin(example.allowed, (MELODY, MAIN_MELODY))


def part_share(example: Example, marks: np.ndarray) -> np.ndarray:
    """(parts,) the share of each part's notes that are marked."""
    part, parts = example.notes.part, len(example.score.parts)
    return np.bincount(part, marks, parts) / np.maximum(np.bincount(part, minlength=parts), 1)


def _has_tune(example: Example) -> np.ndarray:
    return part_share(example, is_tune(example) & (example.interlude != 1)) > 0


def with_parts(example: Example, part: np.ndarray) -> Example:
    moved = example.with_notes(part=part.astype(np.int32))
    return moved.with_score(parts=(Part(),) * (int(part.max()) + 1)).in_order()


def without_parts(example: Example, dropped: np.ndarray) -> Example:
    """Drop the parts in the (parts,) mask, unless that would leave next to nothing."""
    kept = ~dropped[example.notes.part]
    return example.select(kept) if kept.sum() > 16 else example


def thinned(example: Example, random: Generator, chance: float) -> Example:
    return without_parts(example, ~_has_tune(example) & (random.random(len(example.score.parts)) < chance))


def plain_backing(example: Example) -> Example:
    """The tune, with only the parts that are surely accompaniment."""
    is_plain = part_share(example, example.allowed & MELODIC == 0) >= 0.6
    return without_parts(example, ~_has_tune(example) & ~is_plain)


def backing_track(example: Example) -> Example:
    """The song without its singer and the parts that double the singer. What leads now is an interlude."""
    backing = without_parts(
        example, _has_tune(example) | (part_share(example, example.allowed == DOUBLING) > 0.25)
    )
    if backing is example:
        return example
    # With the singer gone, a riff or a moving top line may lead.
    tops, may_lead = find_chords(backing.score).top, backing.allowed & MELODIC != 0
    pitch = backing.notes.pitch[tops]
    may_lead[tops] |= (moving_mean(np.diff(pitch, prepend=0) != 0, 6) > 0.7) & (pitch > 52)
    allowed = np.where(may_lead & ~is_tune(backing), UNKNOWN, backing.allowed)
    count = len(allowed)
    return replace(backing, allowed=allowed, interlude=np.ones(count, np.int8), main=np.zeros(count, bool))


def bare(example: Example) -> Example:
    """The notes alone, as kern files and typed-in scores often have them."""
    notes = example.notes
    plain = Notes.of(
        part=notes.part, onset=notes.onset, duration=notes.duration, pitch=notes.pitch, program=0
    )
    return example.with_score(notes=plain)


def merged(example: Example, random: Generator) -> Example:
    """All parts as one piano part: with staves and voices if it is engraved, or else as one MIDI track."""
    notes, rows = one_track(example.notes, example.allowed)
    piano = replace(example, main=None).select(rows)
    if example.score.engraved and random.random() < 0.6:
        notes = replace(notes, **_staves(piano.notes, random), slurred=piano.notes.slurred)
        return piano.with_score(notes=notes, parts=(Part(),))
    # On one channel, a note-off ends the oldest note of its key.
    by_start, by_end = np.lexsort((notes.onset, notes.pitch)), np.lexsort((notes.end, notes.pitch))
    duration = np.empty(len(notes))
    duration[by_start] = notes.end[by_end] - notes.onset[by_start]
    return piano.with_score(notes=replace(notes, duration=duration.clip(0.01)), parts=(Part(),))


def _staves(notes: Notes, random: Generator) -> dict[str, np.ndarray]:
    """Each former part or staff is a voice, on the staff of its register, unless it shares its stems."""
    line = group_ids(notes.part, notes.staff)
    passage = group_ids(line, notes.onset // 4)
    height = group_mean(passage, notes.pitch)[passage]
    staff = (height < np.median(notes.pitch) - 2).astype(np.int32)
    voice = np.argsort(np.argsort(-group_mean(line, notes.pitch)))[line] * (random.random() < 0.75)
    stem = group_ids(np.rint(notes.onset * 48), np.rint(notes.duration * 48), staff)
    return {"staff": staff, "voice": -group_max(stem, -voice).astype(np.int32)}


def two_hands(example: Example, random: Generator) -> Example:
    """A piano part cut into an upper and a lower one, as many MIDI files have it."""
    notes = example.notes
    if notes.staff.any():
        lower = notes.staff > 0
    else:
        bar = group_ids(notes.onset // 4)
        lower = notes.pitch < group_mean(bar, notes.pitch)[bar] + random.uniform(-5, 1)
        if random.random() < 0.7 and notes.pitch[is_tune(example)].sum() > 60 * is_tune(example).sum():
            lower &= ~is_tune(example)
    hands = example.with_notes(staff=0 * notes.staff).with_score(engraved=False)
    return with_parts(replace(hands, main=None), lower)


def some_phrases(example: Example, random: Generator, share: float) -> np.ndarray:
    """(notes,) whether each lies in one of a `share` of the tune's phrases or sections."""
    onset = example.notes.onset[is_tune(example)]
    wait = np.diff(onset, prepend=-np.inf)
    cuts = onset[wait >= np.quantile(wait[1:], random.uniform(0.9, 0.98))]
    phrase = np.searchsorted(cuts, example.notes.onset + 0.05) // random.choice((1, 1, 2, 5))
    return (random.random(len(cuts) + 1) < share)[phrase]


def handed_over(example: Example, random: Generator, *, to: int, exchange: bool) -> Example:
    """Some phrases of the tune go to the part `to`, which may be a new one, and take on its sound.

    What that part played there goes to the tune's own part if `exchange`, and is dropped if not.
    """
    notes, is_melody = example.notes, example.allowed == MELODY
    if is_melody.sum() < FEWEST_TUNE_NOTES:
        return example
    giver, inside = int(np.bincount(notes.part[is_melody]).argmax()), some_phrases(example, random, 0.3)
    # A part that has chords too, such as a piano, gives up only the tune.
    only_tune = is_melody[notes.part == giver].mean() < 0.6
    given, taken = inside & (notes.part == giver) & (is_melody | ~only_tune), inside & (notes.part == to)
    if to == giver or not given.any():
        return example
    columns = {name: getattr(notes, name).copy() for name in ("part", "pitch", "program", "pan")}
    for moved, target in ((given, to), (taken, giver)):
        home = np.flatnonzero(notes.part == target)
        columns["part"][moved] = target
        if len(home) and moved.any():
            shift = (notes.pitch[home].mean() - notes.pitch[moved].mean() + 4 * (target == to)) / 12
            columns["pitch"][moved] += 12 * round(shift) * bool(target == to or random.random() < 0.5)
            columns["program"][moved], columns["pan"][moved] = notes.program[home[0]], notes.pan[home[0]]
        else:
            columns["pitch"][moved] += random.choice((-12, 0, 0, 12))
            columns["program"][moved] = random.integers(88)
    parts = (Part(),) * max(len(example.score.parts), to + 1)
    changed = replace(example.with_notes(**columns).with_score(parts=parts), main=None)
    return (changed if exchange else changed.select(~taken)).in_order()


def folded_into_accompaniment(example: Example, random: Generator) -> Example:
    """One player takes both the tune and an accompanying part, mostly with the tune on top."""
    notes, tune = example.notes, is_tune(example) & (example.interlude != 1)
    weight = np.bincount(
        notes.part, (example.allowed & MELODY == 0) & (notes.pitch > 48) & ~_has_tune(example)[notes.part]
    )
    if tune.sum() < FEWEST_TUNE_NOTES or not weight.any():
        return example
    host = notes.part == random.choice(len(weight), p=weight / weight.sum())
    guest = notes.part == np.bincount(notes.part[tune]).argmax()
    room = np.quantile(notes.pitch[host], 0.9) - np.quantile(notes.pitch[tune], 0.3)
    rise = 12 * int(np.clip(np.ceil(room / 12), 0, 2)) * (random.random() < 0.85)
    first = host.argmax()
    sound = {
        name: np.where(guest, getattr(notes, name)[first], getattr(notes, name))
        for name in ("part", "program", "pan", "gain")
    }
    voicing = random.uniform(1, 1.35) * notes.velocity[host].mean() / notes.velocity[guest].mean()
    velocity = np.where(guest, np.rint(notes.velocity * voicing), notes.velocity)
    folded = example.with_notes(
        **sound, pitch=notes.pitch + rise * guest, velocity=velocity, bent=notes.bent & ~guest
    )
    return replace(folded, main=None if example.main is None else example.main | host).in_order()


def one_note_a_part(example: Example) -> Example:
    """Chords spread over parts of one note each, as a game console's channels play them."""
    chords = find_chords(example.score, top_first=True)
    depth = np.empty(len(chords.rows), np.int64)
    depth[chords.rows] = np.arange(len(depth)) - np.searchsorted(chords.chord, chords.chord)
    kept = depth < 3
    spread = replace(example, main=None).select(kept)
    return with_parts(spread, group_ids(spread.notes.part * 3 + depth[kept]))


def tune_in_bass(example: Example, random: Generator) -> Example:
    """The tune goes down to the lowest part, and the accompaniment makes way."""
    notes, tune = example.notes, is_tune(example)
    if tune.sum() < FEWEST_TUNE_NOTES:
        return example
    lowered = notes.pitch - 12 * round((notes.pitch[tune].mean() - random.uniform(45, 57)) / 12)
    pitch = np.where(tune, lowered, notes.pitch + 12 * random.integers(2))
    is_plain = (example.allowed & MELODY == 0) & (example.allowed != DOUBLING)
    moved = example.with_notes(pitch=pitch).select(tune | ((pitch > 57) & is_plain))
    parts = len(example.score.parts)
    return with_parts(replace(moved, main=None), np.where(is_tune(moved), parts, moved.notes.part))


def section(example: Example, kept: np.ndarray) -> Example:
    """The `kept` notes alone. Where others had the tune, a kept part that doubles them has it now."""
    if kept.sum() < 200:
        return example
    tune, onset = np.flatnonzero(example.allowed == MELODY), example.notes.onset
    allowed = example.allowed.copy()
    if len(tune):
        orphaned = ~kept[tune[np.maximum(np.searchsorted(onset[tune], onset, "right") - 1, 0)]]
        allowed[orphaned] = np.where(allowed[orphaned] == DOUBLING, MAIN_MELODY, UNKNOWN)
    return replace(example, allowed=allowed).select(kept)


def for_quartet(lied: Example, random: Generator) -> Example:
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
        part=part.astype(np.int32),
        pitch=notes.pitch + 12 * octaves,
        program=np.take(_QUARTET, part),
        staff=0 * notes.staff,
    )
    return instrumental(arranged.with_score(parts=(Part(),) * 4).select(line >= 0).in_order())


def instrumental(example: Example) -> Example:
    """No longer a song, so that nothing in it is known to be an interlude."""
    return replace(example, interlude=np.where(example.interlude == 0, 0, OPEN).astype(np.int8))
