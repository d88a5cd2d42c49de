"""Inputs that all notes of a chord share: how their part's top line moves and repeats, and with whom."""

import numpy as np

from melodicity.methods.default.features.columns import Columns, log
from melodicity.methods.default.features.layout import Layout
from melodicity.score.arrays import group_ids, group_max, group_sizes, moving_mean, steps

_LONGEST_WAIT = 8
"""Seconds; a longer silence says no more."""
_ECHO = 0.6
"""Seconds within which a figure that another part repeats is an echo, not an imitation."""
_NEIGHBOURHOOD = 12
"""Chords on either side that show how a part behaves here: about a phrase."""


class Figures:
    """The top line of each part, and the figures that it makes. Every array has one row per chord."""

    def __init__(self, layout: Layout) -> None:
        top = layout.top
        self.part, self.pitch = layout.part[top], layout.notes.pitch[top].astype(np.int64)
        self.start, self.moment = layout.start[top], layout.moment[top]
        self.first = np.diff(self.part, prepend=-1) > 0
        self.last = np.roll(self.first, -1)
        self.wait = np.where(self.last, _LONGEST_WAIT, np.diff(self.start, append=0)).clip(
            0.01, _LONGEST_WAIT
        )
        """Seconds until the part's next chord."""
        self.leap = np.where(self.last, 0, np.diff(self.pitch, append=0))
        rest = self.wait - (layout.end[top] - self.start)
        self.rest = np.where(self.last, _LONGEST_WAIT, rest).clip(-2, _LONGEST_WAIT)
        """Seconds of silence before the next chord; below 0 where the two overlap."""
        self.value = steps(np.log2(self.wait / layout.pace), 0.5).clip(-8, 4)
        """The note value, in half doublings from a quarter note."""
        self.shape = group_ids(*_around(self.leap, range(-2, 2)))
        """Shared by chords with the same four intervals around them, in any part and at any pitch."""
        self.own_shape = group_ids(self.part, self.shape)
        self.rhythm = group_ids(self.part, *_around(self.value, range(-2, 3)))
        contour = _around(steps(self.leap, 12 / 7), range(-2, 2))
        self.motif = group_ids(*contour, *_around(self.value, range(-1, 1)))
        """As `shape`, with rhythm and in steps of the scale: a theme is still itself in the minor."""
        self.phrase = group_ids(*_around(self.own_shape, (-3, 0, 3)))


def _around(values: np.ndarray, offsets: range | tuple[int, ...]) -> list[np.ndarray]:
    return [np.roll(values, -offset) for offset in offsets]


def chord_columns(figures: Figures) -> Columns:
    """(chords,) columns."""
    return _motion(figures) | _repetition(figures) | _company(figures) | _echoes(figures) | _habits(figures)


def _motion(line: Figures) -> Columns:
    columns = {
        "opens_part": line.first,
        "closes_part": line.last,
        "same_value_as_before": line.value == np.roll(line.value, 1),
        "same_pitch_2_before": line.pitch == np.roll(line.pitch, 2),
        "same_pitch_2_after": line.pitch == np.roll(line.pitch, -2),
        "same_pitch_4_before": line.pitch == np.roll(line.pitch, 4),
    }
    for shift, side in enumerate(("after", "before")):
        size, rest = np.abs(np.roll(line.leap, shift)), np.roll(line.rest, shift)
        columns |= {
            f"repeat_{side}": size == 0,
            f"step_{side}": (size > 0) & (size < 3),
            f"third_{side}": (size > 2) & (size < 5),
            f"interval_{side}": log(size, 1),
            f"wait_{side}": 2 * (log(np.roll(line.wait, shift), 0.03) - 1),
            f"rest_{side}": log(rest, 0.1),
            f"overlap_{side}": rest < -0.06,
        }
    return columns


def _repetition(line: Figures) -> Columns:
    in_part = group_sizes(line.own_shape)
    part_size = group_sizes(line.part)
    order = np.argsort(line.own_shape, kind="stable")
    since = np.zeros(len(order))
    since[order[1:]] = np.where(np.diff(line.own_shape[order]) == 0, np.diff(line.start[order]), 0)
    return {
        "shape_count": log(in_part - 1, 2),
        "shape_share": log(in_part / part_size, 0.02),
        "shape_count_in_other_parts": log(group_sizes(line.shape) - in_part, 2),
        "rhythm_share": log(group_sizes(line.rhythm) / part_size, 0.02),
        "phrase_count": log(group_sizes(line.phrase) - 1, 1),
        "time_since_shape": log(since, 1),
        "shape_is_new": -group_max(line.shape, -line.start) > line.start - 0.1,
    }


def _company(line: Figures) -> Columns:
    following = np.where(line.last, -1, np.roll(line.moment, -1))
    same_rhythm = group_ids(line.moment, following)
    same_direction = same_rhythm * 3 + np.sign(line.leap) + 1
    together = group_sizes(line.moment)
    return {
        "parts_striking": log(together - 1, 0.5),
        "share_in_same_rhythm": group_sizes(same_rhythm) / together,
        "parts_in_same_direction": log(group_sizes(same_direction) - 1, 0.5),
        "tops_same_direction": group_max(same_direction, line.pitch) == line.pitch,
        "parts_with_same_shape": log(group_sizes(group_ids(line.moment, line.shape)) - 1, 0.5),
    }


def _echoes(line: Figures) -> Columns:
    """Whether another part plays the same notes just before or just after, as game music does for reverb."""
    key = (line.shape * 12 + line.pitch % 12) * (line.start.max() + 2 * _ECHO) + line.start
    order = np.argsort(key, kind="stable")
    delay = np.diff(key[order])
    is_echo = (delay > 0.02) & (delay < _ECHO) & (np.diff(line.part[order]) != 0)
    echoes, is_echoed = np.zeros((2, len(order)), bool)
    echoes[order[1:]], is_echoed[order[:-1]] = is_echo, is_echo
    return {"echoes": echoes, "is_echoed": is_echoed}


def _habits(line: Figures) -> Columns:
    """What the part is doing in this passage, which for a solo differs from what it does elsewhere."""
    size = np.abs(line.leap)
    loops = np.any([line.shape == np.roll(line.shape, period) for period in (2, 3, 4, 6, 8, 12, 16)], axis=0)
    return {
        "local_steps": 3 * moving_mean((size > 0) & (size < 3), _NEIGHBOURHOOD, line.part) - 1,
        "local_ostinato": 2 * moving_mean(loops, _NEIGHBOURHOOD, line.part),
        "local_even_rhythm": 2 * moving_mean(line.value == np.roll(line.value, 1), _NEIGHBOURHOOD, line.part),
    }
