"""Augmentation that any piece can take: another key and tempo, another performance, fewer clues."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.fitting.examples import Example
from melodicity.score import Tempo
from melodicity.score.tables import DEFAULT_VELOCITY


@dataclass(frozen=True)
class _Chances:
    """How often each change is made: about as often as users' files are like that."""

    one_velocity: float = 0.2
    other_balance: float = 0.4
    no_panning: float = 0.25
    no_instruments: float = 0.2
    other_instruments: float = 0.2
    notation_as_midi: float = 0.4
    no_slurs_or_voices: float = 0.15
    no_tempo_mark: float = 0.25
    loose_timing: float = 0.15
    shortened_notes: float = 0.2
    quantised: float = 0.06
    tapped_notes: float = 0.03


_CHANCE = _Chances()
_MELODIC_PROGRAMS = 88
"""General MIDI's pads and effects start here."""


def augmented(example: Example, random: Generator) -> Example:
    """The same music, with the same melody, as another file might have it."""
    pitch = (example.notes.pitch + random.integers(-6, 7)).clip(0, 127)
    return _retimed(_remixed(example.with_notes(pitch=pitch), random), random).in_order()


def _remixed(example: Example, random: Generator) -> Example:
    notes, parts = example.notes, len(example.score.parts)
    nothing = np.zeros(len(notes))
    columns: dict[str, np.ndarray] = {}
    is_flat = random.random() < _CHANCE.one_velocity
    if is_flat:
        columns |= {"velocity": nothing + DEFAULT_VELOCITY, "gain": nothing}
    elif random.random() < _CHANCE.other_balance:
        decibels = random.normal(0, random.choice((1.0, 3.0)), parts)
        contrast = random.uniform(0.4, 1.4)
        velocity = DEFAULT_VELOCITY * (notes.velocity / DEFAULT_VELOCITY) ** contrast
        columns |= {"velocity": np.rint(velocity).clip(1), "gain": notes.gain + decibels[notes.part]}
    if is_flat or random.random() < _CHANCE.no_panning or not np.ptp(notes.pan):
        columns |= {"pan": nothing, "bent": nothing > 0}
    if random.random() < _CHANCE.no_instruments:
        columns["program"] = nothing.astype(np.int32)
    elif random.random() < _CHANCE.other_instruments:
        changed, other = random.random(parts) < 0.4, random.integers(_MELODIC_PROGRAMS, size=parts)
        columns["program"] = np.where(changed[notes.part], other[notes.part], notes.program)
    return example.with_notes(**columns)


def _retimed(example: Example, random: Generator) -> Example:
    notes, score, count = example.notes, example.score, len(example.notes)
    engraved = score.engraved and random.random() >= _CHANCE.notation_as_midi
    if not engraved or random.random() < _CHANCE.no_slurs_or_voices:
        example = example.with_notes(slurred=np.zeros(count, bool), voice=notes.staff)
    tempo = Tempo(score.tempo.onset, score.tempo.qpm * 2 ** random.uniform(-0.4, 0.4))
    if score.engraved and random.random() < _CHANCE.no_tempo_mark:
        tempo = Tempo()
    if engraved:
        return example.with_score(tempo=tempo)

    # A performance recorded without a click has beats that are no quarter notes.
    scale = random.choice((1, 2, 0.5, 2 ** random.uniform(-0.5, 0.5)), p=(0.8, 0.06, 0.06, 0.08))
    onset, duration = notes.onset * scale, notes.duration * scale
    if random.random() < _CHANCE.loose_timing:
        onset = np.abs(onset + random.normal(0, random.uniform(0.005, 0.03), count))
        duration = duration * random.uniform(random.uniform(0.6, 0.95), 1.05, count)
    elif random.random() < _CHANCE.shortened_notes:
        duration = duration * random.uniform(0.75, 1)
    elif random.random() < _CHANCE.quantised and np.mean(duration < 0.1) < 0.2:
        onset, duration = np.rint(onset * 12) / 12, np.maximum(np.rint(duration * 4), 1) / 4
    elif random.random() < _CHANCE.tapped_notes:  # as when the pedal, or a plucked sound, does the holding
        duration = np.minimum(duration, random.uniform(0.1, 0.5))
    tempo = Tempo(tempo.onset * scale, tempo.qpm * scale)
    return example.with_notes(onset=onset, duration=duration).with_score(engraved=False, tempo=tempo)
