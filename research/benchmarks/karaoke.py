"""How well `extract --karaoke` takes the singer, and only the singer, out of Lakh's songs.

    python -m research.benchmarks.karaoke [--split valid] [--most N]

Each file is analysed blind, and the backing is written and read back. A note counts as removed when the
backing has no note of its track, channel, onset and pitch.
"""

import argparse
from collections import Counter
from typing import NamedTuple

import numpy as np

import melodicity
from melodicity import Analysis, Score
from melodicity.outputs.extract import ExtractOptions, rest_bytes
from research.benchmarks.markdown import table
from research.corpora import corpus_folder
from research.corpora.bands import entries

ENOUGH_REMOVED = 0.9  # of the labelled part's notes
FAR_FROM_THE_SINGER = 8  # quarter notes
TOO_MANY_STRAYS = 10  # notes of other parts, removed far from the singer

OPTIONS = {
    "`--karaoke`": ExtractOptions(karaoke=True),
    "`--with-doublings`": ExtractOptions(with_doublings=True),
}


class Outcome(NamedTuple):
    singer_removed: float
    """The share of the labelled part's notes."""
    strays: int
    """Notes removed from other parts, far from the singer."""
    others_removed: float
    """The share of the other parts' pitched notes, wherever they are."""


def removed_notes(score: Score, backing: Score) -> np.ndarray:
    """(notes,) whether each note of `score` is missing from `backing`."""

    def identities(music: Score) -> list[tuple]:
        notes, places = music.notes, [(part.track, part.channel) for part in music.parts]
        columns = notes.part.tolist(), notes.onset.round(6).tolist(), notes.pitch.tolist()
        return [(places[part], onset, pitch) for part, onset, pitch in zip(*columns, strict=True)]

    left, removed = Counter(identities(backing)), []
    for note in identities(score):
        removed.append(left[note] <= 0)
        left[note] -= 1
    return np.array(removed, bool)


def outcome(score: Score, labelled: list[list[int]], removed: np.ndarray) -> Outcome:
    """`labelled` holds the track and channel of each of the singer's parts."""
    notes = score.notes
    sung = np.array([[part.track, part.channel] in labelled for part in score.parts])[notes.part]
    onset = notes.onset[sung]
    following = np.searchsorted(onset, notes.onset)
    # Measured between onsets, which is stricter than from the end of a held note.
    distance = np.minimum(
        np.append(onset, np.inf)[following] - notes.onset, notes.onset - np.append(-np.inf, onset)[following]
    )
    strays = removed & ~sung & (distance > FAR_FROM_THE_SINGER)
    others = ~sung & notes.pitched
    return Outcome(removed[sung].mean(), int(strays.sum()), removed[others].sum() / max(others.sum(), 1))


def measure(analysis: Analysis, labelled: list[list[int]], options: ExtractOptions) -> Outcome:
    backing = melodicity.load(rest_bytes(analysis, options))
    return outcome(analysis.score, labelled, removed_notes(analysis.score, backing))


def summary(outcomes: list[Outcome]) -> list[str]:
    singer, strays, others = np.array(outcomes).T
    shares = np.mean(singer >= ENOUGH_REMOVED), np.mean(strays < TOO_MANY_STRAYS), others.mean()
    return [f"{share:.1%}" for share in shares]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    parser.add_argument("--most", type=int, help="measure only this many songs, evenly spread")
    arguments = parser.parse_args()
    songs = entries("lakh", arguments.split)
    if arguments.most:
        songs = songs[:: max(len(songs) // arguments.most, 1)][: arguments.most]

    outcomes: dict[str, list[Outcome]] = {name: [] for name in OPTIONS}
    for song in songs:
        analysis = melodicity.analyze(corpus_folder("lakh") / song["path"], blind=True)
        for name, options in OPTIONS.items():
            outcomes[name].append(measure(analysis, song["melody"], options))
    headings = (
        f"Lakh, {arguments.split}, {len(songs)} songs",
        "Nine tenths of the singer removed",
        "Under ten notes removed far from the singer",
        "Share of the band removed",
    )
    print(table(headings, ([name, *summary(found)] for name, found in outcomes.items())))


if __name__ == "__main__":
    main()
