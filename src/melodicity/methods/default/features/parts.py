"""What each whole part, and each cell of it, is like."""

import numpy as np

from melodicity.methods.default.features.chords import Figures
from melodicity.methods.default.features.columns import Columns, log
from melodicity.methods.default.features.layout import Layout
from melodicity.score.arrays import group_mean, group_sizes


def part_columns(layout: Layout, line: Figures) -> Columns:
    """(parts,) columns. Most are traits like Friberg and Ahlbäck's."""
    notes, part, count = layout.notes, layout.part, len(layout.parts)
    chords = np.bincount(line.part)
    leap = np.abs(line.leap)
    pitch = group_mean(part, notes.pitch)
    volume = group_mean(part, notes.gain.clip(-80))
    traits = {
        "height": (pitch - 66) / 12,
        "pitch_spread": np.sqrt(group_mean(part, (notes.pitch - pitch[part]) ** 2)) / 5,
        "decibels": (group_mean(part, layout.level) - layout.level.mean()).round(3) / 5,
        "relative_volume": (volume - volume.max()).clip(-30).round(2) / 6,
        "monophony": 2 * chords / np.bincount(part),
        "chords": log(chords, 10),
        "presence": 2 * np.bincount(layout.cell_part) / (layout.cell_column.max() + 1),
        "steps": 3 * group_mean(line.part, (leap > 0) & (leap < 3)),
        "repeated_notes": 2 * group_mean(line.part, leap == 0),
        "shape_variety": 2 * group_mean(line.part, 1 / group_sizes(line.own_shape)),
        "rhythm_variety": 2 * group_mean(line.part, 1 / group_sizes(line.rhythm)),
        "shapes": log(np.bincount(line.part, 1 / group_sizes(line.own_shape)), 3),
        "rhythms": log(np.bincount(line.part, 1 / group_sizes(line.rhythm)), 3),
        "breaths": 3 * group_mean(line.part, line.rest > 0.4),
        "centred": -2 * group_mean(part, np.abs(notes.pan)),
        "bends": 2 * np.sqrt(group_mean(part, notes.bent)),
    }
    return {
        **compared(traits),
        "part_count": np.full(count, log(np.array(count - 1), 1)),
        "has_dynamics": np.full(count, min(layout.level.std(), 1)),
        "has_panning": np.full(count, notes.pan.any()),
        "entry": log(line.start[line.first], 1),
        **_score_order(layout),
    }


def compared(traits: Columns) -> Columns:
    """Each trait as it is, how far it falls short of the part that has most of it, and its rank."""
    values = np.array(list(traits.values()))
    shortfall = values - values.max(1, keepdims=True)
    rank = 1 / (1 + (values[:, :, None] < values[:, None, :] - 1e-6).sum(2))
    return {
        name + suffix: column
        for suffix, table in (("", values), ("_shortfall", shortfall), ("_rank", rank))
        for name, column in zip(traits, table, strict=True)
    }


def _score_order(layout: Layout) -> Columns:
    """Where each part stands in an engraved score: overall, and among the parts of its instrument."""
    program = layout.notes.program[np.searchsorted(layout.part, np.arange(len(layout.parts)))]
    is_above = layout.parts[None, :] < layout.parts[:, None]
    place = is_above.sum(1)
    desk = (is_above & (program[None, :] == program[:, None])).sum(1)
    columns = {
        "engraved": place >= 0,
        "first_in_score": place == 0,
        "second_in_score": place == 1,
        "place_in_score": place / len(place),
        "first_of_instrument": desk == 0,
        "second_of_instrument": desk == 1,
        "parts_below_in_score": log(len(place) - 1 - place, 1),
    }
    return {name: column * layout.score.engraved for name, column in columns.items()}


def cell_columns(layout: Layout) -> Columns:
    """(cells,) columns."""
    column, cells = layout.cell_column, len(layout.cell_part)
    first = np.diff(layout.cell_part, prepend=-1) > 0
    silence = np.where(first, column - column.min(), np.diff(column, prepend=0) - 1)
    last = np.roll(first, -1)
    onsets = np.bincount(layout.cell[layout.top], minlength=cells)
    slot = layout.cell_slot
    return {
        "opens_part": first,
        "closes_part": last,
        "silence_before": log(silence, 0.5),
        "silence_after": log(np.where(last, column.max() - column, np.roll(silence, -1)), 0.5),
        "only_held": onsets == 0,
        "chords": log(onsets, 0.5),
        "notes": log(np.bincount(layout.cell, minlength=cells), 0.5),
        "chords_in_column": (onsets - group_mean(slot, onsets)[slot]) / 3,
        "parts_sounding": log(group_sizes(slot) - 1, 0.5),
        "time_since_start": log(column, 4),
        "time_to_end": log(column.max() - column, 4),
    }


def cell_programs(layout: Layout) -> np.ndarray:
    """(cells,) the General MIDI program from 1, or 0 where it is not known."""
    latest = np.searchsorted(layout.cell, np.arange(len(layout.cell_part)), side="right") - 1
    return layout.notes.program[latest].astype(np.int64) + 1
