"""Training examples for the beat network: real performances, and scores played by a simulated player."""

import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from melodicity.errors import InputError
from melodicity.formats import load
from melodicity.score.lines import find_chords
from melodicity.theory.beats.network import BEATS_PER_BAR, PERIODS
from melodicity.theory.beats.onsets import Onsets, onset_features
from research.corpora import beats, corpus_folder
from research.corpora.bands import entries
from research.corpora.beats import Beaten

UNKNOWN = -1
_ON_BEAT = 0.06  # seconds between a beat and the onset that marks it
_MOST_NOTES = 3000  # of one piece, so that long ones neither dominate nor take long
_FEWEST_ONSETS = 24
_BANDS, _WEB_FILES, _LIEDER = 2000, 200, 550
SONGS_KEPT_BACK = 150
"""Lieder at the end of `shuffled_lieder`, on which the benchmark tries upbeats."""


class Example(NamedTuple):
    features: np.ndarray
    targets: np.ndarray
    """(onsets, 6) in the order of the network's `OUTPUTS`, or `UNKNOWN`. The period is a fractional index."""


def shuffled_lieder() -> list[Path]:
    paths = sorted(corpus_folder("lieder").rglob("*.mxl"))
    return random.Random(0).sample(paths, len(paths))


def examples(seed: int = 0) -> Iterator[Example]:
    rng = np.random.default_rng(seed)
    bands = [corpus_folder("lakh") / entry["path"] for entry in entries("lakh", "train")]
    web = [corpus_folder("web") / entry["path"] for entry in entries("web", "train")]
    dances = [corpus_folder("unlabelled") / name for name in ("chopin-mazurkas", "joplin")]
    scores = [
        path for folder in (*dances, corpus_folder("quartets")) for path in sorted(folder.rglob("*.krn"))
    ]
    # Each source, how many versions of each piece are made, and the chance that one is given rubato.
    sources = (
        (beats.pop909("train"), 3, 0.12),
        (beats.batik(), 10, None),
        (islice(_barred(random.Random(0).sample(bands, len(bands))), _BANDS), 1, 0.3),
        (islice(_barred(web), _WEB_FILES), 4, 0.6),
        (_barred(shuffled_lieder()[:_LIEDER]), 4, 0.8),
        (_barred(scores), 3, 0.85),
    )
    for pieces, versions, rubato_chance in sources:
        for piece in pieces:
            for _ in range(versions):
                onsets, beat_times, rubato = _version(piece, rubato_chance, rng)
                if len(onsets.start) and len(onsets.time) >= _FEWEST_ONSETS:
                    targets = _targets(onsets.time, beat_times, piece, rubato)
                    yield Example(onset_features(onsets).astype(np.float16), targets)


def _barred(paths: list[Path]) -> Iterator[Beaten]:
    """The files that can be read, and whose notes bear out their beats."""
    for path in paths:
        with suppress(InputError):
            score = load(path)
            phase = 2 * np.pi * score.notes.onset
            if score.engraved or max(np.cos(phase).mean(), np.cos(2 * phase).mean() - 0.3) > 0.15:
                yield beats.as_barred(path.stem, score)


def _version(
    piece: Beaten, rubato_chance: float | None, rng: np.random.Generator
) -> tuple[Onsets, np.ndarray, bool]:
    """An excerpt, perhaps thinned, in a new tempo. A `rubato_chance` of None says that it has its own."""
    score, notes = piece.score, piece.score.notes
    rows = np.flatnonzero(notes.duration > 0)
    if rng.random() < 0.15:  # one line alone, as a singer or a flute gives it
        parts = np.flatnonzero(np.bincount(notes.part[notes.pitched], minlength=1) > 50)
        tops = find_chords(score).top
        rows = (
            tops[notes.part[tops] == (parts[0] if score.engraved else rng.choice(parts))]
            if len(parts)
            else rows
        )
    elif rng.random() < 0.6:
        rows = rows[notes.pitched[rows]]
    rows = rows[rng.integers(max(len(rows) - _MOST_NOTES, 0) + 1) * rng.integers(2) :][:_MOST_NOTES]
    start, end, beat_times = score.seconds[0][rows], score.seconds[1][rows], piece.beats
    velocity = notes.velocity[rows].astype(float)

    pace = rng.lognormal(0, 0.2 if score.engraved else 0.08)
    rubato = rubato_chance is None or rng.random() < rubato_chance
    if rubato and rubato_chance is not None and len(rows):
        written, played = _rubato(start, end, beat_times, rng)
        start, end, beat_times = (np.interp(time, written, played) for time in (start, end, beat_times))
    length = end - start
    if rubato_chance is not None and (score.engraved or rubato) and rng.random() < 0.85:
        start = start + rng.normal(0, rng.uniform(0.003, 0.016), len(rows))
        length = length * rng.uniform(0.55, 1.05) * rng.lognormal(0, rng.uniform(0.05, 0.35), len(rows))
        velocity += rng.normal(0, rng.uniform(2, 8), len(rows)) + rng.uniform(0, 6) * np.log(length + 0.1)
    if rng.random() < 0.1:  # a transcription of a pedalled piano
        length = np.maximum(length, -start % rng.uniform(0.8, 2))
    if rng.random() < 0.15:
        velocity[:] = 80
    order, pitched = np.argsort(start, kind="stable"), notes.pitched[rows]
    pitch = (notes.pitch[rows] + rng.integers(-5, 6) * pitched).clip(0, 127)
    columns = start * pace, length * pace, pitch, velocity.clip(1, 127), pitched
    return Onsets(*(column[order] for column in columns)), beat_times * pace, rubato


def _rubato(
    start: np.ndarray, end: np.ndarray, beat_times: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Written seconds and played ones: the tempo drifts, swells by phrases, wavers and pauses."""
    step = np.median(np.diff(beat_times)) / 2
    written = np.arange(min(start[0], beat_times[0]), max(end.max(), beat_times[-1]) + 2 * step, step)
    index = np.arange(len(written))
    slowing = np.zeros(len(written))
    for half_beats, size in ((64, 0.08), (12, 0.07), (4, 0.05), (1, 0.05)):
        knots = np.arange(0, len(written) + half_beats, half_beats)
        slowing += np.interp(index, knots, rng.normal(0, size, len(knots)))
    slowing += (rng.random(len(written)) < 0.03) * rng.exponential(0.2, len(written))
    return written, np.cumsum(step * np.exp(rng.uniform(0.25, 1.7) * slowing))


def _targets(time: np.ndarray, beat_times: np.ndarray, piece: Beaten, rubato: bool) -> np.ndarray:
    nearest = np.searchsorted((time[1:] + time[:-1]) / 2, beat_times)
    struck = np.abs(time[nearest] - beat_times) < _ON_BEAT
    targets = np.zeros((len(time), 6), np.float32)
    targets[nearest[struck], 0] = 1
    targets[nearest[struck & piece.is_downbeat], 1] = 1
    targets[:, 2] = UNKNOWN if piece.compound is None else piece.compound
    targets[:, 3] = rubato
    period = np.interp(time, beat_times[1:], np.diff(beat_times))
    targets[:, 4] = np.interp(np.log(period + 1e-6), np.log(PERIODS), np.arange(len(PERIODS)))
    downbeats = np.flatnonzero(piece.is_downbeat)
    count = np.diff(downbeats, prepend=0, append=downbeats[-1:])[np.searchsorted(beat_times[downbeats], time)]
    targets[:, 5] = np.select([count == beats for beats in BEATS_PER_BAR], range(len(BEATS_PER_BAR)), UNKNOWN)
    targets[(time < beat_times[0] - _ON_BEAT) | (time > beat_times[-1] + _ON_BEAT)] = UNKNOWN
    return targets
