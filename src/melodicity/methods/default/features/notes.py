"""What each note is like: by itself, in its line, and against the other parts."""

import numpy as np

from melodicity.methods.default.features.layout import Layout
from melodicity.score.arrays import (
    group_ids,
    group_max,
    group_mean,
    group_sizes,
    log,
    matrix,
    steps,
)


class Line:
    """Each part as the line of its chords' top notes. Every array has one row per chord."""

    def __init__(self, layout: Layout) -> None:
        top = layout.top
        self.part, self.pitch = layout.part[top], layout.notes.pitch[top].astype(np.int64)
        self.start, self.moment = layout.start[top], layout.moment[top]
        self.first = np.diff(self.part, prepend=-1) > 0
        self.last = np.roll(self.first, -1)
        self.wait = np.where(self.last, 8, np.diff(self.start, append=0)).clip(0.01, 8)
        self.leap = np.where(self.last, 0, np.diff(self.pitch, append=0))
        self.rest = np.where(self.last, 8, self.wait - (layout.end[top] - self.start)).clip(-2, 8)
        self.value = steps(np.log2(self.wait / layout.pace), 0.5).clip(-8, 4)
        # A figure is the run of notes around a chord, whatever its transposition.
        self.shape = group_ids(*self._around(self.leap, range(-2, 2)))
        self.rhythm = group_ids(self.part, *self._around(self.value, range(-2, 3)))
        self.own_shape = group_ids(self.part, self.shape)
        # Steps of the scale, so that a theme is still itself in the minor or on another degree.
        contour = self._around(steps(self.leap, 12 / 7), range(-2, 2))
        self.figure = group_ids(*contour, *self._around(self.value, range(-1, 1)))
        self.phrase = group_ids(*self._around(self.own_shape, (-3, 0, 3)))

    def _around(self, values: np.ndarray, offsets: range | tuple[int, ...]) -> list[np.ndarray]:
        return [np.roll(values, -offset) for offset in offsets]


def note_features(layout: Layout, line: Line) -> np.ndarray:
    """(notes, features)."""
    of_chord = np.array([*_motion(line), *_repetition(line), *_company(line)], np.float32)
    return matrix(
        [
            *_pitch(layout, line),
            *_length(layout, line),
            *_loudness(layout),
            *_place_in_chord(layout),
            *_metre(layout),
            *_height_in_texture(layout),
            *_doubling(layout),
            *of_chord.take(layout.chord, axis=1),
        ]
    )


def _pitch(layout: Layout, line: Line) -> list[np.ndarray]:
    pitch = layout.notes.pitch
    pitch_class = pitch % 12
    use = np.bincount(pitch_class, np.minimum(layout.end - layout.start, 1))
    return [
        (pitch - 66) / 12,
        (pitch - pitch.mean()) / 12,
        (pitch - group_mean(layout.part, pitch)[layout.part]) / 8,
        (pitch - np.roll(line.pitch, 1)[layout.chord]) / 8,
        (pitch - np.roll(line.pitch, -1)[layout.chord]) / 8,
        (use / use.max())[pitch_class],
    ]


def _length(layout: Layout, line: Line) -> list[np.ndarray]:
    seconds = layout.end - layout.start
    length = log(seconds, 0.03)
    return [
        2 * (length - 1),
        2 * (log(layout.notes.duration, 0.06) - 1),
        3 * (length - group_mean(layout.part, length)[layout.part]),
        3 * (length - group_mean(layout.moment, length)[layout.moment]),
        np.log2(seconds / line.wait[layout.chord] + 0.05),
        layout.notes.slurred,
        layout.notes.bent,
    ]


def _loudness(layout: Layout) -> list[np.ndarray]:
    level = layout.notes.level.clip(-40, 0)
    velocity = layout.notes.velocity
    column = layout.cell_slot[layout.cell]
    return [
        (velocity - 80) / 30,
        (level - level.mean()) / 6,
        (level - group_mean(column, level)[column]) / 5,
        (velocity - group_mean(layout.part, velocity)[layout.part]) / 15,
        (velocity - group_mean(layout.chord, velocity)[layout.chord]) / 10,
    ]


def _place_in_chord(layout: Layout) -> list[np.ndarray]:
    pitch, chord = layout.notes.pitch, layout.chord
    depth = np.arange(len(chord)) - layout.top[chord]
    size = group_sizes(chord)
    above = np.where(depth > 0, np.roll(pitch, 1) - pitch, 0)
    below = np.where(depth < size - 1, pitch - np.roll(pitch, -1), 0)
    return [
        depth == 0,
        depth == size - 1,
        log(depth, 0.5),
        log(size - 1, 0.5),
        above / 8,
        below / 8,
        20 * (layout.start - group_mean(chord, layout.start)[chord]),
    ]


def _metre(layout: Layout) -> list[np.ndarray]:
    """How strong each onset is: by how much else starts at that point of the cycle, and by engraved bars."""
    onset, bars = layout.notes.onset, layout.score.bars
    tick = steps(onset - onset.min(), 1 / 12)
    weight = np.minimum(layout.notes.duration, 2)
    columns = [12 * np.abs(onset * 12 - np.rint(onset * 12)).round(2) / 6]
    for quarters in (1, 3, 4):
        phase = tick % (12 * quarters)
        strength = np.bincount(phase, weight, minlength=12 * quarters)
        strength += (np.roll(strength, 1) + np.roll(strength, -1)) / 2
        columns.append((strength / strength.max())[phase])
    if not layout.score.engraved:
        return columns + [np.zeros(len(onset))] * 3
    bar = bars.at(onset)
    metre = 4 * bars.numerator[bar] / bars.denominator[bar]
    beats = (onset - bars.downbeat[bar]) / bars.beat[bar] + 0.01
    return [*columns, beats < 0.05, beats % 1 < 0.05, beats * bars.beat[bar] / metre]


def _height_in_texture(layout: Layout) -> list[np.ndarray]:
    """What else sounds, struck or held, when each note starts."""
    moment = layout.moment
    times = np.zeros(moment.max() + 1)
    np.maximum.at(times, moment, layout.start)
    released = np.maximum(np.searchsorted(times, layout.end - 0.051), moment + 1)
    height = layout.notes.pitch - layout.notes.pitch.min()
    heights = height.max() + 1
    roll = np.zeros((len(times) + 1, heights), np.int16)
    np.add.at(roll.reshape(-1), moment * heights + height, np.int16(1))
    np.subtract.at(roll.reshape(-1), released * heights + height, np.int16(1))
    sounds = roll.cumsum(0, dtype=np.int16) > 0
    up_to = sounds.cumsum(1, dtype=np.int16)
    below = up_to[moment, height] - 1
    above = up_to[moment, -1] - below - 1
    return [
        above == 0,
        below == 0,
        log(above, 0.5),
        log(below, 0.5),
        (heights - 1 - sounds[:, ::-1].argmax(1)[moment] - height) / 12,
        (height - sounds.argmax(1)[moment]) / 18,
        log(released - moment - 1, 0.5),
        group_max(moment, height) == height,
    ]


def _doubling(layout: Layout) -> list[np.ndarray]:
    pitch, level, octaves = layout.notes.pitch, layout.notes.level, layout.unison
    first_in_score = group_max(octaves, -layout.notes.part) == -layout.notes.part
    return [
        log(group_sizes(octaves) - 1, 0.5),
        (group_max(octaves, pitch) - pitch) / 12,
        (group_max(octaves, -pitch) + pitch) / 12,
        (group_max(octaves, level) - level) / 6,
        first_in_score & layout.score.engraved,
    ]


def _motion(line: Line) -> list[np.ndarray]:
    columns = [line.first, line.last, line.value == np.roll(line.value, 1)]
    columns += [line.pitch == np.roll(line.pitch, shift) for shift in (2, -2, 4)]
    for shift in (0, 1):
        size, rest = np.abs(np.roll(line.leap, shift)), np.roll(line.rest, shift)
        columns += [size == 0, (size > 0) & (size < 3), (size > 2) & (size < 5), log(size, 1)]
        columns += [2 * (log(np.roll(line.wait, shift), 0.03) - 1), log(rest, 0.1), rest < -0.06]
    return columns


def _repetition(line: Line) -> list[np.ndarray]:
    """How often the figure around each chord is heard, in its own part and in the others."""
    in_part = group_sizes(line.own_shape)
    part_size = group_sizes(line.part)
    order = np.argsort(line.own_shape, kind="stable")
    since = np.zeros(len(order))
    since[order[1:]] = np.where(np.diff(line.own_shape[order]) == 0, np.diff(line.start[order]), 0)
    return [
        log(in_part - 1, 2),
        log(in_part / part_size, 0.02),
        log(group_sizes(line.shape) - in_part, 2),
        log(group_sizes(line.rhythm) / part_size, 0.02),
        log(group_sizes(line.phrase) - 1, 1),
        log(since, 1),
        -group_max(line.shape, -line.start) > line.start - 0.1,
    ]


def _company(line: Line) -> list[np.ndarray]:
    """How many other parts move with each chord."""
    following = np.where(line.last, -1, np.roll(line.moment, -1))
    same_rhythm = group_ids(line.moment, following)
    same_direction = same_rhythm * 3 + np.sign(line.leap) + 1
    same_shape = group_ids(line.moment, line.shape)
    together = group_sizes(line.moment)
    return [
        log(together - 1, 0.5),
        group_sizes(same_rhythm) / together,
        log(group_sizes(same_direction) - 1, 0.5),
        group_max(same_direction, line.pitch) == line.pitch,
        log(group_sizes(same_shape) - 1, 0.5),
    ]
