"""Known tunes: passages in which a file plays a tune that somebody has written down."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from melodicity.formats import load
from melodicity.score import Notes, Score
from research.corpora import corpus_folder

KINDS = ("piano", "pop", "games", "other")
NEAR, NEAR_UNSURE = 0.12, 0.3
"""Quarter notes within which a note is a listed one, and within which an unsure onset excuses it."""


@dataclass(frozen=True, eq=False)
class Passage:
    path: str
    split: str
    kind: str
    tune: str
    """Its collection and its name there, such as gttm/241."""
    group: str
    """Shared by the tunes of one song."""
    onset: np.ndarray
    pitch: np.ndarray
    unsure: np.ndarray
    """The onsets at which the file departs from the tune."""

    @property
    def collection(self) -> str:
        return self.tune.partition("/")[0]

    def spans(self, notes: Notes) -> np.ndarray:
        inside = (notes.onset >= self.onset[0] - NEAR) & (notes.onset <= self.onset[-1] + NEAR)
        return inside & (notes.duration > 0)

    def matches(self, notes: Notes) -> np.ndarray:
        """(notes, listed notes) whether the two are the same, but for the octave."""
        in_time = np.abs(notes.onset[:, None] - self.onset) <= NEAR
        return in_time & ((notes.pitch[:, None] - self.pitch) % 12 == 0)

    def excuses(self, notes: Notes) -> np.ndarray:
        return (np.abs(notes.onset[:, None] - self.unsure) <= NEAR_UNSURE).any(1)


@cache
def passages() -> list[Passage]:
    found = []
    for line in (corpus_folder("tunes") / "passages.jsonl").read_text(encoding="utf-8").splitlines():
        entry = json.loads(line)
        onset, pitch = np.array(entry["notes"]).T
        names = [entry[key] for key in ("path", "split", "kind", "tune", "group")]
        found.append(Passage(*names, onset, pitch.astype(int), np.array(entry["unsure"], float)))
    return found


def files_with(chosen: list[Passage]) -> Iterator[tuple[Score, list[Passage]]]:
    """Each file that holds some of the `chosen` passages, with those."""
    by_file = defaultdict(list)
    for passage in chosen:
        by_file[passage.path].append(passage)
    for path, its in by_file.items():
        yield load(corpus_folder("tunes") / path), its
