"""List the CMU songs whose tune is also trained on: python -m research.corpora.cmu_overlap

The corpora name their files differently, so the melodies themselves are compared.
"""

import json
from collections.abc import Iterator

import numpy as np

from melodicity.score.labelled import MAIN_MELODY, LabelledScore
from melodicity.score.lines import find_chords
from research.corpora import corpus_folder
from research.corpora.bands import band, bands, entries
from research.corpora.piano import pop909_tracks
from research.corpora.same_tune import Figures, figures, overlap

_FIGURE_LENGTH = 8  # intervals
# Unrelated songs on a pentatonic scale share up to two fifths of their figures, and short riffs even more.
_FEWEST_SHARED = 20  # figures
_LEAST_OVERLAP = 0.5


def _melody(piece: LabelledScore) -> Figures:
    rows = np.flatnonzero(piece.is_in(MAIN_MELODY) & piece.score.notes.pitched)
    return figures(piece.score.notes.pitch[find_chords(piece.score, rows).top], _FIGURE_LENGTH)


def _training_melodies() -> Iterator[tuple[str, Figures]]:
    for corpus in ("lakh", "web"):
        yield from ((f"{corpus}/{piece.name}", _melody(piece)) for piece in bands(corpus, "train"))
    yield from ((f"pop909/{piece.name}", _melody(piece)) for piece in pop909_tracks("train", quantised=False))
    lines = (corpus_folder("tunes") / "passages.jsonl").read_text(encoding="utf-8").splitlines()
    for passage in map(json.loads, lines):
        if passage["split"] == "train":
            yield f"tunes/{passage['path']}", figures(np.array(passage["notes"])[:, 1], _FIGURE_LENGTH)


def main() -> None:
    songs = {entry["path"]: _melody(band("cmu", entry)) for entry in entries("cmu", "test")}
    for name, melody in _training_melodies():
        for path, song in songs.items():
            if len(song & melody) >= _FEWEST_SHARED and overlap(song, melody) >= _LEAST_OVERLAP:
                print(f"{path}\t{name}\t{len(song & melody)} figures\t{overlap(song, melody):.0%}")


if __name__ == "__main__":
    main()
