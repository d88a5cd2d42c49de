"""The KTH performance rules, led by the melody.

Timing rules change the tempo and never an onset, so all parts stay together and on their bar lines.
"""

from dataclasses import dataclass, replace

import numpy as np

from melodicity.outputs.enhance.moods import MOODS, Mood
from melodicity.score import Score, Tempo
from melodicity.theory.phrases import TopLines, phrase_ends

# What each rule does at strength 1. A stretch is a share of a note's time.
_ARCH_STRETCH, _ARCH_DECIBELS = 0.12, 3.0  # between the middle of a phrase and its ends
_CONTRAST_STRETCH, _CONTRAST_DECIBELS = 0.06, 0.8  # taken from the shortest notes
_PUNCTUATION_STRETCH, _PUNCTUATION_SECONDS = 0.06, 0.08  # the last note of a phrase, and the breath after it
_DECIBELS_PER_OCTAVE = 3.0
_RITARDANDO_SECONDS, _RITARDANDO_STEPS = 4.0, 16

_FULL_ARCH_SECONDS = 3.0  # a shorter phrase gets a flatter arch
_SHORTNESS = ((0.03, 0.2, 0.6), (0, 1, 0))  # by a note's length in seconds
_UNDER_DRUMS = 0.5  # a drum kit sounds unsteady with as much rubato as a soloist takes
_BACKGROUND_DECIBELS = -2.0  # for all but the melody
_DECIBELS_PER_DECADE = 40  # of velocity, on General MIDI's curve
_LOUD_PERCENTILE = 90  # of a file's velocities, which stands for its loud notes
_SHORTEST_NOTE, _LONGEST_GAP, _LEGATO_OVERLAP = 0.06, 0.3, 0.04  # seconds


@dataclass(frozen=True, eq=False)
class Tune:
    """The melody as one line, one row per note."""

    rows: np.ndarray
    """In `Score.notes`."""
    onset: np.ndarray
    span: np.ndarray
    """Quarter notes until the next one or, before a break, until its end."""
    shortness: np.ndarray
    """From 0 to 1: how much duration contrast shortens the note."""
    arch: np.ndarray
    """Above 0 at the ends of a phrase and below 0 in its middle."""
    ends_phrase: np.ndarray

    @classmethod
    def of(cls, score: Score, melody: np.ndarray) -> "Tune":
        notes = score.notes[melody]
        merged = replace(score, notes=replace(notes, part=np.zeros_like(notes.part)), source=None)
        line = TopLines.of(merged)
        ends = phrase_ends(line)
        phrase = np.cumsum(ends) - ends
        start = line.onset[np.roll(ends, 1)][phrase]
        length = (line.onset + line.span)[ends][phrase] - start
        seconds = score.tempo.seconds
        position = np.clip((line.onset + line.span / 2 - start) / length, 0, 1)
        height = np.minimum((seconds(start + length) - seconds(start)) / _FULL_ARCH_SECONDS, 1)
        return cls(
            rows=np.flatnonzero(melody)[line.rows],
            onset=line.onset,
            span=line.span,
            shortness=np.interp(seconds(line.onset + line.span) - line.start, *_SHORTNESS),
            arch=height * ((2 * position - 1) ** 2 - 1 / 3),
            ends_phrase=ends,
        )

    def during(self, time: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The value of the note that leads at each time, or 0 where the tune rests."""
        note = np.searchsorted(self.onset, time + 1e-9, side="right") - 1
        return np.append(values, 0)[note] * (time < np.append(self.onset + self.span, 0)[note] - 1e-9)


def shape_tempo(score: Score, tune: Tune, mood: Mood) -> Tempo:
    stretch = (
        mood.phrase_arch * _ARCH_STRETCH * tune.arch
        - mood.duration_contrast * _CONTRAST_STRETCH * tune.shortness
        + mood.punctuation * _PUNCTUATION_STRETCH * tune.ends_phrase
    )
    if len(stretch):
        stretch -= np.average(stretch, weights=tune.span)  # what one note gains, others give back
    if np.count_nonzero(~score.notes.pitched) > len(score.bars):
        stretch *= _UNDER_DRUMS

    last = score.notes.onset.max(initial=0)
    length = min(_RITARDANDO_SECONDS * score.tempo.qpm_at(last) / 60, last / 2)
    slowing = np.linspace(last - length, last, _RITARDANDO_STEPS + 1)
    onset = np.unique(np.concatenate((score.tempo.onset, tune.onset, tune.onset + tune.span, slowing)))
    # Friberg and Sundberg's model of a runner who stops, with curvature 3.
    final_speed = 1 / (1 + mood.final_ritardando)
    progress = np.clip((onset - slowing[0]) / length, 0, 1) if length else np.zeros(len(onset))
    speed = np.cbrt(1 + (final_speed**3 - 1) * progress)
    return Tempo(onset, score.tempo.qpm_at(onset) * mood.tempo * speed / (1 + tune.during(onset, stretch)))


def shape_velocities(score: Score, melody: np.ndarray, tune: Tune, mood: Mood) -> np.ndarray:
    notes = score.notes
    decibels = mood.level - mood.phrase_arch * _ARCH_DECIBELS * tune.during(notes.onset, tune.arch)
    if len(tune.rows):
        decibels[~melody] += _BACKGROUND_DECIBELS
        octaves = np.clip((notes.pitch[tune.rows] - np.median(notes.pitch[tune.rows])) / 12, -1, 1)
        decibels[tune.rows] += mood.high_loud * _DECIBELS_PER_OCTAVE * octaves
        decibels[tune.rows] -= mood.duration_contrast * _CONTRAST_DECIBELS * tune.shortness
    if len(notes):
        # A file that is loud already is turned down in every mood, so that the loud ones can still differ.
        headroom = _DECIBELS_PER_DECADE * np.log10(127 / np.percentile(notes.velocity, _LOUD_PERCENTILE))
        decibels += min(headroom - max(other.level for other in MOODS.values()), 0) / 2
    return scaled_velocity(notes.velocity, decibels)


def scaled_velocity(velocity: np.ndarray | int, decibels: np.ndarray | float) -> np.ndarray:
    return np.clip(np.rint(velocity * 10 ** (decibels / _DECIBELS_PER_DECADE)), 1, 127).astype(int)


def shape_durations(score: Score, duration: np.ndarray, tune: Tune, mood: Mood) -> np.ndarray:
    """In quarter notes. Drums keep theirs."""
    notes = score.notes
    second = score.tempo.qpm_at(notes.onset) * mood.tempo / 60  # quarter notes in one
    if mood.articulation > 0:
        gap, same_key = (_gaps(score, notes.onset + duration, group) for group in (notes.part, notes.pitch))
        # Notation has no gaps to fill, so only the overlap makes it more legato. A key cannot overlap itself.
        reach = np.minimum(gap + _LEGATO_OVERLAP * second, np.maximum(same_key, gap))
        change = (
            np.where(gap <= np.minimum(duration * 2, _LONGEST_GAP * second), reach, 0) * mood.articulation
        )
    else:
        change = np.maximum(duration * mood.articulation, -_LONGEST_GAP * second)
    if mood.punctuation:
        last = tune.rows[tune.ends_phrase]
        change[last] = np.minimum(change[last], 0) - mood.punctuation * _PUNCTUATION_SECONDS * second[last]
    shortest = np.clip(_SHORTEST_NOTE * second, duration / 2, duration)
    return np.where(notes.pitched, np.maximum(duration + change, shortest), duration)


def _gaps(score: Score, end: np.ndarray, group: np.ndarray) -> np.ndarray:
    """From the end of each note to the next onset in its group; long if there is none."""
    shift = group * 4 * (end.max(initial=0) + 1)
    onsets = np.append(np.sort(score.notes.onset + shift), np.finfo(float).max)
    return np.maximum(onsets[np.searchsorted(onsets, end + shift - 1e-6)] - end - shift, 0)
