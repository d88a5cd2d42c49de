"""Augmentation that adds notes or holds them: harmony, figuration, echoes, pedal and stray notes."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.fitting.examples import OPEN, Example
from melodicity.methods.default.fitting.targets import DOUBLING
from melodicity.score import Part
from melodicity.score.labelled import MELODY, NOT_MELODY, UNKNOWN
from research.recipes.default.arranging import FEWEST_TUNE_NOTES, is_tune, some_phrases
from research.recipes.default.song_labels import ACCOMPANIMENT

_FIGURES = (
    (0, 1, 2, 1),
    (0, 2, 1, 2),
    (0, 1, 2),
    (0, 1, 2, 3),
    (2, 1, 0),
    (1, 0),
    (0, 1, 2, 3, 2, 1),
    (3, 2, 1, 0),
)
"""Broken chords, as steps up the chord."""
_OVERTONES = (12, 12, 19, 19, 24, 28, -12, 1, -1)
"""Semitones from a note at which transcribers hear one that is not there."""


def _with_copies(example: Example, rows: np.ndarray, allowed: int, **columns: np.ndarray | float) -> Example:
    """Add copies of `rows`, with other values in some `columns`."""
    count = len(example.notes)
    grown = example.select(np.concatenate([np.arange(count), rows]))
    for name, values in columns.items():
        getattr(grown.notes, name)[count:] = values
    grown.allowed[count:], grown.interlude[count:] = allowed, OPEN
    parts = max(len(example.score.parts), int(grown.notes.part.max()) + 1)
    return grown.with_score(parts=(Part(),) * parts).in_order()


def _harmony(example: Example, onset: np.ndarray, span: float) -> np.ndarray:
    """(onsets, 12) the three pitch classes that sound longest in the `span` of quarter notes around each."""
    notes = example.notes
    weight = np.zeros((int(max(notes.onset.max(), onset.max()) / span) + 3, 12))
    time = (notes.onset / span + 0.1).astype(int)
    np.add.at(weight, (time, notes.pitch % 12), np.minimum(notes.duration, span) * (1.5 - is_tune(example)))
    weight[1:] += 0.25 * weight[:-1]
    weight += 1e-3 * weight.mean(0) + 1e-9 * np.arange(12)
    return (weight >= np.sort(weight)[:, -3:-2])[(onset / span + 0.1).astype(int)]


def harmonised(example: Example, random: Generator) -> Example:
    """Chords, thirds or octaves under the tune, in its own part."""
    notes, tune = example.notes, is_tune(example)
    if tune.sum() < FEWEST_TUNE_NOTES:
        return example
    rows = np.flatnonzero(tune & some_phrases(example, random, random.choice((0.5, 1))))
    if not len(rows):
        return example
    below = np.arange(3, 13)
    fits = np.take_along_axis(
        _harmony(example, notes.onset[rows], 2), (notes.pitch[rows, None] - below) % 12, 1
    )
    fits &= fits.cumsum(1) <= random.choice((0, 1, 2, 2, 3))
    if random.random() < 0.4:  # short notes pass between the chords
        fits &= (notes.duration[rows] >= np.median(notes.duration[rows]))[:, None]
    fits[:, -1] = random.random() < 0.35 or not fits.any()
    which, interval = np.nonzero(fits)
    rows = rows[which]
    velocity = np.maximum(notes.velocity[rows] * min(random.uniform(0.75, 1.2), 1), 1)
    return _with_copies(
        example, rows, NOT_MELODY, pitch=notes.pitch[rows] - below[interval], velocity=velocity
    )


def with_figuration(example: Example, random: Generator, *, own_part: bool) -> Example:
    """Broken chords around the tune: in a new part, or under (seldom over) the tune in the same hand."""
    notes, tune = example.notes, np.flatnonzero(is_tune(example))
    if len(tune) < FEWEST_TUNE_NOTES:
        return example
    step = random.choice((0.25, 0.25, 0.5, 1 / 3))
    onset = np.arange(np.floor(notes.onset[0]), notes.onset[-1], step)[: 2 * len(notes)]
    if len(onset) < 8:
        return example
    latest = tune[np.maximum(np.searchsorted(notes.onset[tune], onset + 0.05) - 1, 0)]
    figure = np.resize(_FIGURES[random.integers(len(_FIGURES))], len(onset))
    is_above = random.random() < (0.6 if own_part else 0.2)
    low, high = np.quantile(notes.pitch[tune], (0.1, 0.9)).astype(int)
    floor = high + random.integers(-5, 6) if is_above else low - random.integers(8, 16)
    in_chord = _harmony(example, onset, random.choice((2, 4)))[:, (floor + np.arange(24)) % 12]
    pitch = floor + (in_chord.cumsum(1) > figure[:, None]).argmax(1)
    kept = some_phrases(example, random, random.choice((0.5, 1)))[latest]
    kept &= onset - notes.end[latest] < 2
    if not own_part:
        kept &= (pitch > notes.pitch[latest] + 2) if is_above else (pitch < notes.pitch[latest] - 2)
        if random.random() < 0.5:  # the tune takes the place of the figure's note
            kept &= np.abs(onset - notes.onset[latest]) > 0.05
    loudness = min(random.uniform(0.55, 1.2), 1) * np.median(notes.velocity[tune])
    columns = {
        "onset": onset[kept],
        "pitch": pitch[kept],
        "duration": step,
        "velocity": loudness,
        "bent": False,
    }
    columns |= {"slurred": False, "voice": notes.voice[latest[kept]] + 1}
    if own_part:
        columns |= {
            "part": len(example.score.parts),
            "program": random.choice((0, 6, 10, 24, 46, 48, 73, 80, 81)),
        }
    grown = _with_copies(example, latest[kept], ACCOMPANIMENT, **columns)
    return _outside_main(grown, len(example.score.parts))


def with_echo(example: Example, random: Generator) -> Example:
    """A new part that repeats the tune's part a moment later and more quietly."""
    notes, tune, new = example.notes, is_tune(example), len(example.score.parts)
    if not tune.any():
        return example
    rows = np.flatnonzero(
        (notes.part == notes.part[random.choice(np.flatnonzero(tune))]) & (example.allowed != UNKNOWN)
    )
    onset = notes.onset[rows] + random.choice((0.125, 0.25, 0.25, 0.5, 0.75))
    gain = notes.gain[rows] - random.uniform(0, 12)
    return _outside_main(
        _with_copies(example, rows, DOUBLING | ACCOMPANIMENT, onset=onset, gain=gain, part=new), new
    )


def _outside_main(example: Example, part: int) -> Example:
    return (
        example
        if example.main is None
        else replace(example, main=example.main & (example.notes.part != part))
    )


def pedalled(example: Example, random: Generator) -> Example:
    """Each note rings until the pedal is changed, or its key is struck again."""
    notes = example.notes
    if random.random() < 0.5:
        changes = np.arange(
            random.choice((0, 0, 0, 1)), notes.end.max() + 8, random.choice((1, 2, 2, 3, 4, 4))
        )
    else:  # at each new bass note
        bass = notes.onset[notes.pitch <= np.quantile(notes.pitch, random.uniform(0.08, 0.2))]
        changes = np.append(bass, notes.end.max() + 1)
    span = np.searchsorted(changes, notes.end - 0.15).clip(max=len(changes) - 1)
    is_down = (random.random(len(changes)) < random.choice((0.7, 1)))[span] & (changes[span] - notes.end < 6)
    end = np.where(is_down, np.maximum(changes[span] + random.uniform(-0.05, 0.1), notes.end), notes.end)
    order = np.lexsort((notes.onset, notes.pitch, notes.part))
    again = np.where(np.diff(notes.pitch[order], append=-1) == 0, np.roll(notes.onset[order], -1), np.inf)
    if random.random() < 0.7:
        end[order] = np.minimum(end[order], again)
    return example.with_notes(duration=(end - notes.onset).clip(0.02)).with_score(engraved=False)


def with_stray_notes(example: Example, random: Generator) -> Example:
    """Short, quiet notes that a transcriber took overtones for."""
    notes = example.notes
    rows = np.flatnonzero(
        random.random(len(notes)) < random.uniform(0.05, 0.5) * (0.3 + (example.allowed == MELODY))
    )
    count = len(rows)
    return _with_copies(
        example.with_score(engraved=False),
        rows,
        ACCOMPANIMENT,
        onset=notes.onset[rows] + random.uniform(0, random.choice((0.04, 0.2)), count),
        duration=notes.duration[rows].clip(max=1) * random.uniform(0.1, 0.6, count),
        pitch=notes.pitch[rows] + random.choice(_OVERTONES, count),
        velocity=np.maximum(notes.velocity[rows] * random.uniform(0.25, 0.6, count), 1),
    )
