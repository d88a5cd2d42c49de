"""What labels say of one score, by whole part, by bar and by note."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from melodicity.score import Role, Score
from melodicity.score.hands import staves
from melodicity.score.lines import find_chords
from melodicity.score.overlap import STRAY_SHARE, sounds_with, starts_with

# A label is a `Role` number, or one of these.
INTERLUDE = len(Role)
"""Melody outside the principal tune."""
OPEN = INTERLUDE + 1
"""Said to be unknown, which undoes a wider label."""
UNSAID = -1

LABEL_WORDS = (*map(str, Role), "interlude", "unknown")
"""By label."""

# How narrowly a note is spoken of.
BY_PART, BY_BAR, BY_NOTE = range(3)


def is_lead(labels: np.ndarray) -> np.ndarray:
    """Whether each label says melody, of the principal tune or of an interlude."""
    return (labels == Role.MELODY) | (labels == INTERLUDE)


@dataclass(frozen=True, eq=False)
class Marks:
    """Labels at three levels, of which the narrowest wins. Each array holds `UNSAID` where there is none."""

    score: Score
    of_part: np.ndarray
    """(parts, staves)."""
    of_bar: np.ndarray
    """(bars, parts, staves), for the notes that start in each bar."""
    of_note: np.ndarray
    """(notes,)."""

    @classmethod
    def none(cls, score: Score) -> "Marks":
        staff_count = max(score.notes.staff.max(initial=0) + 1, 2)  # one staff may still be for two hands
        shape = (len(score.bars), len(score.parts), staff_count)
        return cls(score, *(np.full(size, UNSAID, np.int8) for size in (shape[1:], shape, len(score.notes))))

    def copy(self) -> "Marks":
        return Marks(self.score, self.of_part.copy(), self.of_bar.copy(), self.of_note.copy())

    def say(
        self, label: int, parts: Sequence[int], bars: np.ndarray | None = None, staff: int | None = None
    ) -> None:
        """Label whole parts or some of their bars, over all that was said of them. For a fresh `copy`."""
        columns = slice(None) if staff is None else staff
        for part in parts:
            if bars is None:
                self.of_part[part, columns], self.of_bar[:, part, columns] = label, UNSAID
            else:
                self.of_bar[bars, part, columns] = label
            if (self.of_note != UNSAID).any():
                rows = np.flatnonzero(self.score.notes.part == part)
                rows = rows if staff is None else rows[staves(self.score, part) == staff]
                self.of_note[rows if bars is None else rows[np.isin(self.note_bar[rows], bars)]] = UNSAID

    @cached_property
    def note_bar(self) -> np.ndarray:
        """(notes,) the bar in which each note starts."""
        return self.score.bars.at(self.score.notes.onset)

    @cached_property
    def cells(self) -> np.ndarray:
        """(bars, parts, staves) the label of the bar, or else of the part."""
        return np.where(self.of_bar == UNSAID, self.of_part, self.of_bar)

    @cached_property
    def _cell_of_note(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each note's bar, part and staff. Hands are told apart only where the labels do so."""
        notes, staff = self.score.notes, self.score.notes.staff.copy()
        differs = (np.ptp(self.of_bar, axis=2) != 0).any(0) | (np.ptp(self.of_part, axis=1) != 0)
        for part in np.flatnonzero(differs).tolist():
            staff[notes.part == part] = staves(self.score, part)
        return self.note_bar, notes.part, staff

    @cached_property
    def labels(self) -> np.ndarray:
        """(notes,) the narrowest label of each note."""
        return np.where(self.of_note == UNSAID, self.cells[self._cell_of_note], self.of_note)

    @cached_property
    def levels(self) -> np.ndarray:
        """(notes,) `BY_PART`, `BY_BAR` or `BY_NOTE`: where each of `labels` comes from."""
        by_bar = self.of_bar[self._cell_of_note] != UNSAID
        return np.select([self.of_note != UNSAID, by_bar], [BY_NOTE, BY_BAR], BY_PART)

    @cached_property
    def outranked(self) -> np.ndarray:
        """(notes,) those labelled melody that sound with notes which a narrower label makes the melody."""
        lead = is_lead(self.labels) & self.score.notes.pitched
        found = np.zeros(len(lead), bool)
        score, part = self.score, self.score.notes.part
        for level in (BY_PART, BY_BAR):
            narrower = lead & (self.levels > level)
            for index in np.unique(part[lead & (self.levels == level)]):
                wide = lead & (self.levels == level) & (part == index)
                # A played note may ring on over the next ones of its own line.
                own = narrower & (self.levels == BY_NOTE) & (part == index) & (not score.engraved)
                found[wide] = starts_with(score, wide, own) | sounds_with(score, wide, narrower & ~own)
        return found

    def in_bars_of(self, score: Score) -> "Marks":
        """The same labels for the same notes in other bars. Labels of bars become labels of notes."""
        of_note = np.where(self.levels == BY_PART, UNSAID, self.labels).astype(np.int8)
        # Bars that are called the melody mean a line, and not whole chords.
        has_line = is_lead(of_note) & (self.levels == BY_BAR) & (score.notes.duration > 0)
        chords = find_chords(score, np.flatnonzero(has_line))
        if len(chords.top) < (1 - STRAY_SHARE) * len(chords.rows):
            of_note[np.setdiff1d(chords.rows, chords.top)] = OPEN
        return replace(Marks.none(score), of_part=self.of_part, of_note=of_note)
