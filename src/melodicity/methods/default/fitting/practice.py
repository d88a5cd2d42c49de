"""Made-up pieces in common textures. Rehearsing them keeps a lesson from spreading to all other music."""

import numpy as np
from numpy.random import Generator

from melodicity.methods.default.fitting.examples import OPEN, Example
from melodicity.score import Notes, Part, Score, Tempo
from melodicity.score.bars import bars_from_metres
from melodicity.score.labelled import UNKNOWN

_SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11), (0, 2, 3, 5, 7, 8, 10))
_ROOTS = (0, 0, 0, 4, 4, 3, 3, 5, 1, 2)
"""Scale degrees, about as often as tonal music has them."""
_RHYTHMS = (
    *((1,), (1,), (0.5, 0.5), (0.75, 0.25), (0.25,) * 4, (1 / 3,) * 3),
    *((2,), (1.5, 0.5), (0.5, 1, 0.5), (0.75, 0.75, 0.5), (0.5, 0.25, 0.25), (3,)),
)
"""In quarter notes."""
_MOVES = (-1, -1, -1, 1, 1, 1, 0, 0, -2, 2, -3, 3, 4, -4)
"""In scale steps."""
_PATTERNS = (
    ((0, 1, 2),),
    ((0,), (2,), (1,), (2,)),
    ((0,), (1,), (2,), (3,), (2,), (1,)),
    ((-3,), (1, 2, 3), (1, 2, 3)),
    ((-3, 0), (1, 2, 3), (-1,), (1, 2, 3)),
    ((-3,), (-1,), (0,), (1,), (2,), (1,), (0,), (-1,)),
    ((2,), (1,)),
    ((0,), (1,), (2,)),
)
"""Accompaniments, as the chord tones that are struck in turn. 0 is the root, and 3 its octave."""
_BASS_PATTERNS = (((0,),), ((0,), (2,)), ((-3, 0),), ((0,), (1,), (2,), (3,)))
_BARS_IN_PHRASE = 4

Line = list[tuple[float, float, int]]
"""Onset, duration and scale degree, with 0 for the tonic near middle C."""


def practice_piece(random: Generator) -> Example:
    """A few phrases for piano, or now and then for a band. They need no labels."""
    beats = int(random.choice((2, 3, 4, 4)))
    phrases = [_phrase(random, beats) for _ in range(3)]
    rows = [
        (onset + place * _BARS_IN_PHRASE * beats, duration, degree, voice)
        for place, phrase in enumerate(random.choice(len(phrases), random.integers(4, 8)))
        for voice, line in enumerate(phrases[phrase])
        for onset, duration, degree in line
    ]
    onset, duration, degree, voice = np.array(rows).T
    octave, step = np.divmod(degree.astype(int), 7)
    pitch = 60 + 12 * octave + np.take(_SCALES[random.integers(len(_SCALES))], step)
    voice, is_band = voice.astype(int), random.random() < 0.25
    lower_hand = voice > 1
    velocity = 70 + (voice == 0) * random.uniform(0, 25) + random.normal(0, random.uniform(0, 8), len(voice))
    notes = Notes.of(
        part=voice if is_band else lower_hand * (random.random() < 0.2),
        onset=onset,
        duration=duration,
        pitch=pitch,
        velocity=velocity,
        program=random.integers(88, size=4)[voice] * is_band,
        staff=lower_hand * (not is_band),
        voice=voice,
    )
    bars = bars_from_metres(notes.end.max(), [(0, beats, 4)])
    tempo = Tempo(np.zeros(1), np.full(1, random.uniform(55, 150)))
    score = Score(notes, (Part(),) * 4, bars, tempo, engraved=random.random() < 0.7)
    distinct = np.unique(np.column_stack([onset.round(3), notes.part, pitch]), axis=0, return_index=True)[1]
    return Example(score, np.full(len(notes), UNKNOWN, np.uint8), np.full(len(notes), OPEN)).select(distinct)


def _phrase(random: Generator, beats: int) -> list[Line]:
    """The tune, what the right hand adds to it, the accompaniment, and a bass."""
    roots = random.choice(_ROOTS, _BARS_IN_PHRASE).tolist()
    tune = _tune(random, roots, beats)
    inner: Line = []
    if (kind := random.random()) < 0.3:
        below = [(2,), (7,), (5,), (2, 5), (3, 5, 7)][random.integers(5)]
        inner = [(onset, length, degree - drop) for onset, length, degree in tune for drop in below]
    elif kind < 0.55:
        inner = _accompaniment(random, _PATTERNS, roots, beats, octave=0)
    chords = _accompaniment(random, _PATTERNS, roots, beats, octave=-1) if random.random() < 0.8 else []
    bass = (
        _accompaniment(random, _BASS_PATTERNS, roots, beats, octave=-2)
        if random.random() < 0.4 or not chords
        else []
    )
    return [tune, inner, chords, bass]


def _tune(random: Generator, roots: list[int], beats: int) -> Line:
    rhythms = random.choice(len(_RHYTHMS), random.integers(1, 5))
    centre = degree = int(random.integers(5, 12))
    line: Line = []
    time, end = 0.0, len(roots) * beats - random.choice((0, 1, 2))
    while time < end:
        for length in _RHYTHMS[random.choice(rhythms)]:
            degree += random.choice(_MOVES) + (centre - degree) // 5 * (abs(centre - degree) > 5)
            if time < end and random.random() < 0.95:
                is_chord_tone = (degree - roots[int(time // beats)]) % 7 in (0, 2, 4)
                degree -= length >= 1 and not is_chord_tone
                line.append((time, min(length, end - time), degree))
            time = round(time + length, 6)
    return line


def _accompaniment(random: Generator, patterns: tuple, roots: list[int], beats: int, *, octave: int) -> Line:
    pattern = patterns[random.integers(len(patterns))]
    step = random.choice((0.25, 1 / 3, 0.5, 0.5, 1) if len(pattern) > 2 else (0.5, 1, 1, beats))
    return [
        (bar * beats + index * step, step, (root + 3) % 7 - 3 + 7 * (octave + tone // 3) + 2 * (tone % 3))
        for bar, root in enumerate(roots)
        for index in range(round(beats / step))
        for tone in pattern[index % len(pattern)]
    ]
