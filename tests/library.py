"""A small indexed collection, for the tests of search, duplicates and similarity."""

import numpy as np

from melodicity import analyze
from melodicity.collection.search.entry import entry_of
from melodicity.collection.search.index import IndexWriter
from melodicity.score import Notes, Part, Score
from melodicity.score.bars import bars_from_metres

ODE = "E4:1 E4 F4 G4 | G4 F4 E4 D4 | C4 C4 D4 E4 | E4:3/2 D4:1/2 D4:2"
ODE_WHOLE = f"""{ODE} | E4:1 E4 F4 G4 | G4 F4 E4 D4 | C4 C4 D4 E4 | D4:3/2 C4:1/2 C4:2
    | D4:1 D4 E4 C4 | D4 E4:1/2 F4 E4:1 C4 | D4 E4:1/2 F4 E4:1 D4 | C4 D4 G3:2"""


def tune(seed, count=60):
    """The onsets and pitches of a random walk on a major scale, in a random rhythm."""
    rng = np.random.default_rng(seed)
    degree = np.abs(np.cumsum(rng.choice([-3, -2, -1, -1, 0, 1, 1, 2, 3], count)) % 20 - 10)
    pitch = 60 + 12 * (degree // 7) + np.array([0, 2, 4, 5, 7, 9, 11])[degree % 7]
    return np.cumsum(rng.choice([0.5, 0.5, 1, 1, 1.5, 2], count)), pitch


def piece(*lines):
    """One part for each (onsets, pitches)."""
    onset, pitch = (np.concatenate(column) for column in zip(*lines, strict=True))
    duration = np.concatenate([np.diff(onsets, append=onsets[-1] + 1) for onsets, _ in lines])
    part = np.repeat(np.arange(len(lines)), [len(onsets) for onsets, _ in lines])
    notes = Notes.of(onset=onset, duration=duration, pitch=pitch, part=part)
    return Score(notes, (Part(),) * len(lines), bars_from_metres(onset.max() + 1)).in_order()


def lowered(line, semitones=24):
    return line[0], line[1] - semitones


def write_index(folder, scores):
    """Index scores, or analyses, by their names. The melody of a score is its top line."""
    with IndexWriter(folder) as index:
        for path, music in scores.items():
            analysis = analyze(music, method="skyline") if isinstance(music, Score) else music
            index.add(path, entry_of(analysis))
        index.commit()
    return folder
