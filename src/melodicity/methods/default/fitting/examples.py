"""Training examples, and the changes to them that leave the melody where it was."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.inputs import readable_rows
from melodicity.score import Notes, Part, Score, Tempo
from melodicity.score.labelled import MELODY, LabelledScore
from melodicity.score.tables import DEFAULT_VELOCITY


@dataclass(frozen=True, eq=False)
class Example:
    score: Score
    allowed: np.ndarray
    main: np.ndarray | None = None
    """(notes,) whether each note is in a main part. If None, that is the part with most melody notes."""

    @classmethod
    def of(cls, piece: LabelledScore) -> "Example":
        main = np.isin(piece.score.notes.part, piece.main_parts) if piece.main_parts else None
        return cls(piece.score.blind(), piece.allowed, main).select(readable_rows(piece.score))

    @property
    def notes(self) -> Notes:
        return self.score.notes

    def select(self, rows: Any) -> "Example":
        return Example(
            self.score.select(rows), self.allowed[rows], self.main if self.main is None else self.main[rows]
        )

    def with_notes(self, **columns: np.ndarray) -> "Example":
        return self.with_score(notes=replace(self.notes, **columns))

    def with_score(self, **fields: Any) -> "Example":
        return replace(self, score=replace(self.score, **fields))

    def in_order(self) -> "Example":
        return self.select(np.lexsort((self.notes.pitch, self.notes.part, self.notes.onset)))


def excerpt(example: Example, random: Generator, size: int) -> Example:
    """At most `size` consecutive notes."""
    spare = len(example.notes) - size
    if spare <= 0:
        return example
    # Drawing past both ends gives openings and closes their fair share.
    first = int(np.clip(random.integers(-size // 3, spare + size // 3), 0, spare))
    return example.select(slice(first, first + size))


def merged(example: Example) -> Example:
    """All parts as one piano track, in which notes of one onset and pitch are one note: melody if any is."""
    notes = example.notes
    order = np.lexsort((-notes.duration, example.allowed, notes.pitch, notes.onset.round(6)))
    is_new = (np.diff(notes.onset[order], prepend=-1) > 1e-6) | (np.diff(notes.pitch[order], prepend=-1) != 0)
    kept = replace(example, main=None).select(order[is_new])
    notes = kept.notes
    piano = Notes.of(
        onset=notes.onset, duration=notes.duration, pitch=notes.pitch, velocity=notes.velocity, program=0
    )
    return kept.with_score(notes=piano, parts=(Part(),))


def two_hands(example: Example, random: Generator) -> Example:
    """A piano track cut into an upper and a lower one, as many MIDI files have it."""
    pitch = example.notes.pitch
    lower = pitch < np.quantile(pitch, random.uniform(0.3, 0.55))
    return example.with_notes(part=lower.astype(np.int32)).with_score(parts=(Part(), Part())).in_order()


def without_parts(example: Example, dropped: np.ndarray) -> Example:
    """Drop the parts in the (parts,) mask, unless that would leave next to nothing."""
    kept = ~dropped[example.notes.part]
    return example.select(kept) if kept.sum() > 16 else example


def handed_over(example: Example, random: Generator, *, to: int, exchange: bool) -> Example:
    """Some phrases of the tune go to the part `to`, which may be a new one, and take on its sound.

    What that part played there goes to the tune's own part if `exchange`, and is dropped if not.
    """
    notes, is_melody = example.notes, example.allowed == MELODY
    if is_melody.sum() < 32:
        return example
    giver = int(np.bincount(notes.part[is_melody]).argmax())
    onset = notes.onset[is_melody & (notes.part == giver)]
    wait = np.diff(onset, prepend=-np.inf)
    cuts = onset[wait >= np.quantile(wait[1:], random.uniform(0.9, 0.98))]
    phrase = np.searchsorted(cuts, notes.onset, side="right") // random.choice((1, 1, 2, 5))
    inside = (random.random(len(cuts) + 1) < 0.3)[phrase]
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


def varied(example: Example, random: Generator) -> Example:
    """The same music in another key and tempo, written down or played differently, with some clues gone."""
    notes, score = example.notes, example.score

    def sometimes(chance: float) -> bool:
        return random.random() < chance

    count = len(notes)
    columns = {"pitch": (notes.pitch + random.integers(-5, 6)).clip(0, 127)}
    flat = sometimes(0.12)
    level = np.full(count, float(DEFAULT_VELOCITY)) if flat else notes.velocity * 1.0
    if level.std() > 0 and sometimes(0.4):
        level *= 2 ** random.normal(0, 0.07, len(score.parts))[notes.part]
    columns["velocity"] = np.rint(level * random.uniform(0.8, 1.25)).clip(1, 127)
    if flat or sometimes(0.05):
        columns["gain"] = np.zeros(count)
    if flat or sometimes(0.25):
        columns["pan"], columns["bent"] = np.zeros(count), np.zeros(count, bool)
    if sometimes(0.2):
        columns["program"] = np.full(count, random.choice((-1, 0)))
    elif sometimes(0.15):
        changed = random.random(len(score.parts)) < 0.3
        other = random.integers(88, size=len(score.parts))
        columns["program"] = np.where(changed[notes.part], other[notes.part], notes.program)

    engraved = score.engraved and sometimes(0.65)
    if not engraved or sometimes(0.15):
        columns["slurred"] = np.zeros(count, bool)
    qpm = score.tempo.qpm * 2 ** random.uniform(-0.4, 0.4)
    tempo = Tempo() if score.engraved and sometimes(0.25) else Tempo(score.tempo.onset, qpm)
    if not engraved:
        # A performance recorded without a click has beats that are no quarter notes.
        scale = random.choice((1, 2, 0.5, 2 ** random.uniform(-0.5, 0.5)), p=(0.8, 0.06, 0.06, 0.08))
        onset, duration = notes.onset * scale, notes.duration * scale
        tempo = Tempo(tempo.onset * scale, tempo.qpm * scale)
        if sometimes(0.15):
            onset = np.abs(onset + random.normal(0, random.uniform(0.005, 0.03), count))
            duration = duration * random.uniform(random.uniform(0.6, 0.95), 1.05, count)
        elif sometimes(0.1):
            duration = duration * random.uniform(0.85, 1)
        elif sometimes(0.06) and np.mean(duration < 0.1) < 0.2:
            onset, duration = np.rint(onset * 12) / 12, np.maximum(np.rint(duration * 4), 1) / 4
        columns |= {"onset": onset, "duration": duration}
    return example.with_notes(**columns).with_score(engraved=engraved, tempo=tempo).in_order()
