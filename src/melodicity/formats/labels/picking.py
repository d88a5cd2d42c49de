"""The notes that a label's `beat`, `onset` and `pitch` pick out of a part."""

from functools import cached_property

import numpy as np

from melodicity.errors import InputError
from melodicity.formats.labels.cells import read_numbers, read_pitches
from melodicity.formats.labels.places import Places
from melodicity.formats.labels.sheet import fold

LINES = ("all", "top", "bottom")
"""What the `pitch` column may hold in place of pitches."""

# In quarter notes. They are part of the format, since stored labels must go on picking the same notes.
_NEAR = 0.125  # from a typed time to its note, since played notes are off the beat
_CHORD_SPREAD = 0.05
_UNISON_SPREAD = 1e-5


class NoSuchNoteError(InputError):
    """The cells can be read, but this part has no note there."""


class Picker:
    """Picks among the notes of one part, or of one of its staves. Notes are rows of `Score.notes`."""

    def __init__(self, places: Places, part: int, staff: int | None) -> None:
        rows = places.notes_of_part[part]
        self.rows = rows if staff is None else rows[places.staves(part) == staff]
        self._bars = places.score.bars
        self._bar, self._notes = places.note_bar[self.rows], places.score.notes[self.rows]

    def pick(self, bars: np.ndarray | None, beat: str, onset: str, pitch: str) -> np.ndarray:
        """The notes that fit all the cells that are filled. A time or a pitch that finds none is an error."""
        choices = self._choices(pitch)
        if beat or onset:
            at_times = {words: self._at(time, choices) for words, time in self._times(bars, beat, onset)}
            for words, found in at_times.items():
                if not any(map(len, found.values())):
                    raise NoSuchNoteError(f"starts no {pitch or 'note'} at {words}")
            picked = {name: np.concatenate([at[name] for at in at_times.values()]) for name in choices}
        else:
            inside = self._in(bars)
            picked = {name: inside[self._fits(inside, choice)] for name, choice in choices.items()}
        for name, found_rows in picked.items():
            if not len(found_rows):
                raise NoSuchNoteError(f"starts no {name if name not in ('', *LINES) else 'such note'} there")
        return self.rows[np.unique(np.concatenate(list(picked.values())))]

    def _choices(self, pitch: str) -> dict[str, int | str]:
        if not pitch or fold(pitch) in LINES:
            return {fold(pitch): fold(pitch) or "all"}
        if not (pitches := read_pitches(pitch)):
            raise InputError(f"unknown pitch {pitch!r}")
        return dict(pitches)

    def _fits(self, among: np.ndarray, choice: int | str) -> np.ndarray:
        if isinstance(choice, int):
            return self._notes.pitch[among] == choice
        if choice == "all":
            return np.ones(len(among), bool)
        return (self._is_top if choice == "top" else self._is_bottom)[among]

    def _in(self, bars: np.ndarray | None) -> np.ndarray:
        if bars is None:
            return np.arange(len(self.rows))
        around = np.arange(*np.searchsorted(self._bar, [bars[0], bars[-1] + 1]))
        return around if len(bars) == 1 else around[np.isin(self._bar[around], bars)]

    def _times(self, bars: np.ndarray | None, beat: str, onset: str) -> list[tuple[str, float]]:
        """Each time in words, and in quarter notes."""
        if onset:
            return [(f"onset {time:g}", time) for time in read_numbers(onset, "onset")]
        if bars is None:
            raise InputError("a single note needs its bar and beat, or its onset")
        table, beats = self._bars, read_numbers(beat, "beat")
        # The halves of a bar round a repeat sign share their number and their beats.
        firsts = [bar for bar in bars if bar - 1 not in bars or table.number[bar - 1] != table.number[bar]]
        return [
            (f"bar {table.number[bar]}, beat {count:g}", table.downbeat[bar] + (count - 1) * table.beat[bar])
            for bar in firsts
            for count in beats
        ]

    def _at(self, time: float, choices: dict[str, int | str]) -> dict[str, np.ndarray]:
        """For each pitch, its note nearest to `time` with any in unison; otherwise, the nearest chord."""
        onset, found = self._notes.onset, {}
        near = np.arange(*onset.searchsorted([time - _NEAR, time + _NEAR]))
        for name, choice in choices.items():
            found[name] = fitting = near[self._fits(near, choice)]
            if len(fitting) > 1:
                nearest = onset[fitting[np.abs(onset[fitting] - time).argmin()]]
                spread = _CHORD_SPREAD if choice == "all" else _UNISON_SPREAD
                found[name] = fitting[np.abs(onset[fitting] - nearest) < spread]
        return found

    @cached_property
    def _is_top(self) -> np.ndarray:
        return self._is_outermost(self._notes.pitch)

    @cached_property
    def _is_bottom(self) -> np.ndarray:
        return self._is_outermost(-self._notes.pitch)

    def _is_outermost(self, height: np.ndarray) -> np.ndarray:
        """Whether no higher note sounds when each note starts. Grace notes are left out."""
        notes = self._notes
        just_after, found = notes.onset + _CHORD_SPREAD, notes.duration > 0
        for level in np.unique(height):
            members = np.flatnonzero(height == level)
            last = np.searchsorted(notes.onset[members], just_after) - 1
            is_held = np.maximum.accumulate(notes.end[members])[last] > just_after
            found &= ~((level > height) & (last >= 0) & is_held)
        return found
