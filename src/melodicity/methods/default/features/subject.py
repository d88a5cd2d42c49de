"""Where the line that opens a piece alone comes back, at any pitch and in any voice: a fugue's entries."""

import numpy as np

from melodicity.methods.default.features.columns import Columns
from melodicity.methods.default.features.layout import Layout
from melodicity.score.arrays import steps

_SHORTEST, _LONGEST = 4, 28
"""Notes of a subject: fewer are found anywhere, and more take long to look for."""
_HEAD = 12
"""Notes by which an entry is known, since entries often end otherwise."""
_MOST_PARTS = 6
"""A band's opening riff is no subject, and looking for it would double the time of the inputs."""
_LEAST_MATCH = 0.75
"""The share of the head that an entry has. A tonal answer changes a note or two."""
_SEMITONE_OFF = 0.8
"""What a note counts for when it is a semitone off, as it is in the other mode."""
_GRID = 1 / 12
"""Quarter notes."""


def subject_columns(layout: Layout) -> Columns:
    """How well the entry that holds each note matches the subject, and how far into it the note is."""
    match, progress = np.zeros((2, len(layout.rows)))
    columns = {"subject_match": match, "subject_progress": progress}
    if len(layout.parts) > _MOST_PARTS:
        return columns
    onset = layout.notes.onset
    key = steps(onset - onset.min(), _GRID) * 256 + layout.notes.pitch
    order = np.argsort(key, kind="stable")
    length = _opening_solo(layout.start[order[: _LONGEST + 1]], layout.end[order[: _LONGEST + 1]])
    if length < _SHORTEST:
        return columns
    key = key[order]
    # Each note is tried as the subject's third: the first two are the ones that answers change.
    subject = key[:length] - key[2]

    def find(wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = np.searchsorted(key, wanted - 1).clip(max=len(key) - 1)
        return found, np.array([1, _SEMITONE_OFF, 0])[np.abs(key[found] - wanted).clip(max=2)]

    fit = find(subject[:_HEAD, None] + key)[1].mean(0)
    entries = np.flatnonzero(fit >= _LEAST_MATCH)
    entries = entries[np.argsort(fit[entries], kind="stable")]  # the best is written last
    found, credit = find(key[entries, None] + subject)
    entry, position = np.nonzero(credit)
    notes = order[found[entry, position]]
    match[notes] = 1 + 4 * (fit[entries][entry] - _LEAST_MATCH)
    progress[notes] = position / length
    return columns


def _opening_solo(start: np.ndarray, end: np.ndarray) -> int:
    """How many of the first notes sound one at a time."""
    overlaps = end[:-1] - start[1:] > 0.5 * (end - start)[:-1]
    return int(overlaps.argmax()) if overlaps.any() else len(start) - 1
