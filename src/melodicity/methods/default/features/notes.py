"""What each note is like: by itself, in its line, and against the other parts."""

import numpy as np

from melodicity.methods.default.features.chords import Figures, chord_columns
from melodicity.methods.default.features.columns import Columns, log
from melodicity.methods.default.features.layout import Layout
from melodicity.methods.default.features.subject import subject_columns
from melodicity.score.arrays import group_ids, group_max, group_mean, group_sizes, moving_mean, steps

_RELEASE = 0.051
"""Seconds by which a note may run into the next and still not be held over it."""
_HELD_CHORDS = 6
"""How many of a part's earlier chords are searched for a held top note."""


def note_columns(layout: Layout, figures: Figures) -> Columns:
    """(notes,) columns."""
    return {
        **_pitch(layout, figures),
        **_length(layout, figures),
        **_loudness(layout),
        **_place_in_chord(layout),
        **_metre(layout),
        **_height_in_texture(layout),
        **_doubling(layout),
        **_engraving(layout),
        **subject_columns(layout),
        **{name: column[layout.chord] for name, column in chord_columns(figures).items()},
    }


def _pitch(layout: Layout, figures: Figures) -> Columns:
    pitch = layout.notes.pitch
    pitch_class = pitch % 12
    use = np.bincount(pitch_class, np.minimum(layout.end - layout.start, 1))
    return {
        "pitch": (pitch - 66) / 12,
        "pitch_in_piece": (pitch - pitch.mean()) / 12,
        "pitch_in_part": (pitch - group_mean(layout.part, pitch)[layout.part]) / 8,
        "pitch_over_top_before": (pitch - np.roll(figures.pitch, 1)[layout.chord]) / 8,
        "pitch_over_top_after": (pitch - np.roll(figures.pitch, -1)[layout.chord]) / 8,
        "pitch_class_use": (use / use.max())[pitch_class],
    }


def _length(layout: Layout, figures: Figures) -> Columns:
    seconds = layout.end - layout.start
    length = log(seconds, 0.03)
    return {
        "seconds": 2 * (length - 1),
        "quarter_notes": 2 * (log(layout.notes.duration, 0.06) - 1),
        "length_in_part": 3 * (length - group_mean(layout.part, length)[layout.part]),
        "length_in_moment": 3 * (length - group_mean(layout.moment, length)[layout.moment]),
        "articulation": np.log2(seconds / figures.wait[layout.chord] + 0.05),
        "slurred": layout.notes.slurred,
        "bent": layout.notes.bent,
    }


def _loudness(layout: Layout) -> Columns:
    """Only differences in decibels, which do not change when the whole file is turned up or down."""
    level, column = layout.level, layout.cell_slot[layout.cell]
    return {
        "decibels_in_piece": (level - level.mean()) / 6,
        "decibels_in_column": (level - group_mean(column, level)[column]) / 5,
        "decibels_in_passage": (level - moving_mean(level, 8, layout.part)) / 4,
        "decibels_in_chord": (level - group_mean(layout.chord, level)[layout.chord]) / 3,
        "decibels_under_unison": (group_max(layout.unison, level) - level) / 6,
    }


def _place_in_chord(layout: Layout) -> Columns:
    pitch, chord, top = layout.notes.pitch, layout.chord, layout.top
    depth = np.arange(len(chord)) - top[chord]
    size = group_sizes(chord)
    part, top_pitch, top_end, start = layout.part[top], pitch[top], layout.end[top], layout.start[top]
    held = np.zeros(len(top), pitch.dtype)
    for back in range(1, _HELD_CHORDS + 1):
        sounds = (part[:-back] == part[back:]) & (top_end[:-back] - _RELEASE > start[back:])
        held[back:] = np.maximum(held[back:], top_pitch[:-back] * sounds)
    return {
        "tops_chord": depth == 0,
        "bottoms_chord": depth == size - 1,
        "depth_in_chord": log(depth, 0.5),
        "chord_size": log(size - 1, 0.5),
        "gap_above": np.where(depth > 0, np.roll(pitch, 1) - pitch, 0) / 8,
        "gap_below": np.where(depth < size - 1, pitch - np.roll(pitch, -1), 0) / 8,
        "lateness_in_chord": 20 * (layout.start - group_mean(chord, layout.start)[chord]),
        "under_own_held_note": held[chord] > pitch,
    }


def _metre(layout: Layout) -> Columns:
    """How strong each onset is: by how much else starts at that point of the cycle, and by engraved bars."""
    onset, bars = layout.notes.onset, layout.score.bars
    tick = steps(onset - onset.min(), 1 / 12)
    weight = np.minimum(layout.notes.duration, 2)
    columns = {"off_grid": 12 * np.abs(onset * 12 - np.rint(onset * 12)).round(2) / 6}
    for quarters in (1, 3, 4):
        phase = tick % (12 * quarters)
        strength = np.bincount(phase, weight, minlength=12 * quarters)
        strength += (np.roll(strength, 1) + np.roll(strength, -1)) / 2
        columns[f"accent_in_{quarters}_quarters"] = (strength / strength.max())[phase]
    if not layout.score.engraved:
        return columns | dict.fromkeys(("on_downbeat", "on_beat", "place_in_bar"), np.zeros(len(onset)))
    bar = bars.at(onset)
    metre = 4 * bars.numerator[bar] / bars.denominator[bar]
    beats = (onset - bars.downbeat[bar]) / bars.beat[bar] + 0.01
    return columns | {
        "on_downbeat": beats < 0.05,
        "on_beat": beats % 1 < 0.05,
        "place_in_bar": beats * bars.beat[bar] / metre,
    }


def _height_in_texture(layout: Layout) -> Columns:
    """What else sounds, struck or held, when each note starts."""
    moment = layout.moment
    times = np.zeros(moment.max() + 1)
    np.maximum.at(times, moment, layout.start)
    released = np.maximum(np.searchsorted(times, layout.end - _RELEASE), moment + 1)
    height = layout.notes.pitch - layout.notes.pitch.min()
    heights = height.max() + 1
    roll = np.zeros((len(times) + 1, heights), np.int16)
    np.add.at(roll.reshape(-1), moment * heights + height, np.int16(1))
    np.subtract.at(roll.reshape(-1), released * heights + height, np.int16(1))
    sounds = roll.cumsum(0, dtype=np.int16) > 0
    up_to = sounds.cumsum(1, dtype=np.int16)
    below = up_to[moment, height] - 1
    above = up_to[moment, -1] - below - 1
    return {
        "highest_sounding": above == 0,
        "lowest_sounding": below == 0,
        "pitches_above": log(above, 0.5),
        "pitches_below": log(below, 0.5),
        "distance_to_highest": (heights - 1 - sounds[:, ::-1].argmax(1)[moment] - height) / 12,
        "distance_to_lowest": (height - sounds.argmax(1)[moment]) / 18,
        "moments_held": log(released - moment - 1, 0.5),
        "highest_struck": group_max(moment, height) == height,
        # A pedal lets go of many notes at once.
        "released_with": log(group_sizes(released * len(layout.parts) + layout.part) - 1, 0.5),
    }


def _doubling(layout: Layout) -> Columns:
    pitch, unison = layout.notes.pitch, layout.unison
    first_in_score = group_max(unison, -layout.notes.part) == -layout.notes.part
    return {
        "unison_size": log(group_sizes(unison) - 1, 0.5),
        "octaves_doubled_above": (group_max(unison, pitch) - pitch) / 12,
        "octaves_doubled_below": (group_max(unison, -pitch) + pitch) / 12,
        "first_of_unison_in_score": first_in_score & layout.score.engraved,
    }


def _engraving(layout: Layout) -> Columns:
    """The staves and voices of a part that has several; all 0 in MIDI."""
    notes = layout.notes
    names = ("upper_staff", "lower_staff", "first_voice", "later_voice", "tops_voice")
    if not (layout.score.engraved and notes.staff.any()):
        return dict.fromkeys(names, np.zeros(len(notes)))
    has_staves = group_max(layout.part, notes.staff) > 0
    staff_in_cell = group_ids(layout.cell, notes.staff)
    first, last = -group_max(staff_in_cell, -notes.voice), group_max(staff_in_cell, notes.voice)
    values = (
        notes.staff == 0,
        notes.staff > 0,
        (notes.voice == first) & (last > first),
        notes.voice > first,
        group_max(group_ids(layout.chord, notes.staff, notes.voice), notes.pitch) == notes.pitch,
    )
    return {name: value & has_staves for name, value in zip(names, values, strict=True)}
