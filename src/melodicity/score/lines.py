"""Chords, and the line that their top notes make, for written and played timing alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from melodicity.score.score import Score

TOGETHER = 0.035
"""Notes struck within this many seconds are heard as one chord."""
_SAME_ONSET = 1e-6
"""Quarter notes between written onsets that differ only by floating-point error."""

Timing = Literal["heard", "written"]


@dataclass(frozen=True, eq=False)
class Chords:
    """Notes grouped into chords, which stand by line and then by time. A single note is a chord too."""

    rows: np.ndarray
    """(notes,) rows of `Score.notes`, chord after chord."""
    chord: np.ndarray
    """(notes,) the chord of each of `rows`, numbered from 0."""
    top: np.ndarray
    """(chords,) the row of each chord's highest note."""

    @cached_property
    def size(self) -> np.ndarray:
        """(chords,) how many notes each has."""
        return np.bincount(self.chord)


def find_chords(
    score: Score,
    rows: np.ndarray | None = None,
    *,
    line_per: Literal["part", "staff", "score"] = "part",
    timing: Timing | np.ndarray | None = None,
    top_first: bool = False,
) -> Chords:
    """Group notes into lines of chords, whose `top` is the top line.

    Parameters
    ----------
    score
        The music.
    rows
        The notes to take, in order of onset. By default, all but unpitched and grace notes.
    line_per
        What makes one line. With "score", the earlier part is on top in a unison.
    timing
        Which notes make a chord. "heard": those struck within `TOGETHER` seconds. "written": those with
        the same onset, so that no run is a chord, however fast. An array gives each note of the score its
        own reach, in quarter notes, within which the next note joins it. By default, notation is taken as
        written and MIDI as heard.
    top_first
        Whether each chord's rows run from the top down, rather than upwards.
    """
    notes = score.notes
    if rows is None:
        rows = np.flatnonzero(notes.pitched & (notes.duration > 0))
    line = np.zeros(len(rows), np.int64) if line_per == "score" else notes.part[rows].astype(np.int64)
    if line_per == "staff":
        line = line * (notes.staff.max(initial=0) + 1) + notes.staff[rows]
    by_line = np.argsort(line, kind="stable")
    rows, line = rows[by_line], line[by_line]

    if timing is None:
        timing = "written" if score.engraved else "heard"
    if isinstance(timing, str) and timing == "heard":
        chord = chord_ids(score.seconds[0][rows], line)
    else:
        reach = _SAME_ONSET if isinstance(timing, str) else timing[rows[:-1]]
        starts = np.diff(line, prepend=-1) != 0
        starts[1:] |= np.diff(notes.onset[rows]) > reach
        chord = np.cumsum(starts) - 1

    height = notes.pitch[rows].astype(np.int64)
    if line_per == "score":
        height = height * len(score.parts) - notes.part[rows]
    room = 129 * len(score.parts)  # more than any two heights differ, so chords keep their order
    rows = rows[np.argsort(chord * room + (-height if top_first else height), kind="stable")]
    is_top = np.diff(chord, prepend=-1) if top_first else np.diff(chord, append=-1)
    return Chords(rows, chord, rows[is_top != 0])


def top_lines(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """Each part's top line as heard: the rows of its chords' highest notes, and the size of each chord."""
    chords = find_chords(score, timing="heard")
    return chords.top, chords.size


def chord_ids(seconds: np.ndarray, group: np.ndarray | None = None) -> np.ndarray:
    """Number the chords as heard from 0, for onsets sorted by `group` (if any) and then by time."""
    starts = np.diff(seconds, prepend=-np.inf) > TOGETHER
    if group is not None:
        starts[1:] |= group[1:] != group[:-1]
    # A run of notes, each close to the one before, is no chord: cut it at regular steps.
    since_start = seconds - seconds[starts][np.cumsum(starts) - 1]
    starts[1:] |= np.diff(since_start // (3 * TOGETHER)) > 0
    return np.cumsum(starts) - 1
