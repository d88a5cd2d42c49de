"""What each whole part, and each cell of it, is like."""

import numpy as np

from melodicity.methods.default.features.layout import Layout
from melodicity.methods.default.features.notes import Line
from melodicity.score.arrays import group_mean, group_sizes, log, matrix


def part_features(layout: Layout, line: Line) -> np.ndarray:
    """(parts, features): each trait as it is, and how far it falls short of the part that has most of it."""
    notes, part, count = layout.notes, layout.part, len(layout.parts)
    chords = np.bincount(line.part)
    leap = np.abs(line.leap)
    level = notes.level.clip(-40, 0)
    pitch = group_mean(part, notes.pitch)
    traits = np.array(
        [
            (pitch - 66) / 12,
            np.sqrt(group_mean(part, (notes.pitch - pitch[part]) ** 2)) / 5,
            (group_mean(part, level) - level.mean()) / 5,
            group_mean(part, notes.gain.clip(-30, 0)) / 6,
            2 * chords / np.bincount(part),
            log(chords, 10),
            2 * np.bincount(layout.cell_part) / (layout.cell_column.max() + 1),
            3 * group_mean(line.part, (leap > 0) & (leap < 3)),
            2 * group_mean(line.part, leap == 0),
            2 * group_mean(line.part, 1 / group_sizes(line.own_shape)),
            2 * group_mean(line.part, 1 / group_sizes(line.rhythm)),
            log(np.bincount(line.part, 1 / group_sizes(line.own_shape)), 3),
            log(np.bincount(line.part, 1 / group_sizes(line.rhythm)), 3),
            3 * group_mean(line.part, line.rest > 0.4),
            -2 * group_mean(part, np.abs(notes.pan)),
            2 * np.sqrt(group_mean(part, notes.bent)),
        ]
    )
    ranks = (traits[:, :, None] < traits[:, None, :] - 1e-6).sum(2)
    whole = [
        np.full(count, log(np.array(count - 1), 1)),
        np.full(count, min(level.std(), 1)),
        np.full(count, notes.pan.any()),
        log(line.start[line.first], 1),
    ]
    shortfall = traits - traits.max(1, keepdims=True)
    return matrix([*traits, *shortfall, *(1 / (1 + ranks)), *whole, *_score_order(layout)])


def _score_order(layout: Layout) -> list[np.ndarray]:
    """Where each part stands in an engraved score: overall, and among the parts of its instrument."""
    program = layout.notes.program[np.searchsorted(layout.part, np.arange(len(layout.parts)))]
    is_above = layout.parts[None, :] < layout.parts[:, None]
    place = is_above.sum(1)
    desk = (is_above & (program[None, :] == program[:, None])).sum(1)
    from_bottom = len(place) - 1 - place
    columns = [
        place >= 0,
        place == 0,
        place == 1,
        place / len(place),
        desk == 0,
        desk == 1,
        log(from_bottom, 1),
    ]
    return [column * layout.score.engraved for column in columns]


def cell_features(layout: Layout) -> np.ndarray:
    """(cells, features)."""
    column, cells = layout.cell_column, len(layout.cell_part)
    first = np.diff(layout.cell_part, prepend=-1) > 0
    silence = np.where(first, column - column.min(), np.diff(column, prepend=0) - 1)
    last = np.roll(first, -1)
    onsets = np.bincount(layout.cell[layout.top], minlength=cells)
    shared = layout.cell_slot
    return matrix(
        [
            first,
            last,
            log(silence, 0.5),
            log(np.where(last, column.max() - column, np.roll(silence, -1)), 0.5),
            onsets == 0,
            log(onsets, 0.5),
            log(np.bincount(layout.cell, minlength=cells), 0.5),
            (onsets - group_mean(shared, onsets)[shared]) / 3,
            log(group_sizes(shared) - 1, 0.5),
            log(column, 4),
            log(column.max() - column, 4),
        ]
    )


def cell_programs(layout: Layout) -> np.ndarray:
    """(cells,) the General MIDI program from 1, or 0 where it is not known."""
    latest = np.searchsorted(layout.cell, np.arange(len(layout.cell_part)), side="right") - 1
    return layout.notes.program[latest].astype(np.int64) + 1
