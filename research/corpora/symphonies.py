"""Orchestral music: the main lines of Hauptstimme (Gotham et al.) and the layers of S3 (Lin et al. 2024)."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from melodicity.formats import load
from melodicity.score import Notes, Part, Score
from melodicity.score.bars import bars_from_metres
from melodicity.score.labelled import MELODIC, MELODY, NOT_MELODIC, NOT_MELODY, UNKNOWN, LabelledScore
from melodicity.score.lines import top_lines
from research.corpora import corpus_folder

_HELD_OUT_WORKS = {
    "Beethoven_Op.21": "test",
    "Brahms_Op.73": "test",
    "Bach_BWV.1048": "test",
    "Beethoven_Op.60": "valid",
}
# The start of each instrument's file name, in score order, with its General MIDI program.
_S3_PROGRAMS = {
    **{"piccolotrumpet": 56, "piccolo": 72, "flute": 73, "oboe": 68, "englishhorn": 69, "clarinet": 71},
    **{"bassoon": 70, "contrabassoon": 70, "horn": 60, "trumpet": 56, "trombone": 57, "basstrombone": 57},
    **{"tuba": 58, "timpani": 47, "soprano": 52, "alto": 52, "tenor": 52, "baritone": 52, "basschoir": 52},
    **{"violin": 40, "viola": 41, "violoncello": 42, "doublebass": 43},
}


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def hauptstimme(split: str) -> Iterator[LabelledScore]:
    """The melody is the top notes of the annotated part. Text, which repeats the labels, is gone."""
    for path in sorted(corpus_folder("hauptstimme").glob("*.mxl")):
        work = "_".join(path.stem.split("_")[:2])
        if _HELD_OUT_WORKS.get(work, "train") != split:
            continue
        score, rows = load(path), _rows(path.with_name(f"{path.stem}_annotations.csv"))
        rows.sort(key=lambda row: float(row["qstamp"]))
        span = np.searchsorted([float(row["qstamp"]) for row in rows], score.notes.onset + 1e-3) - 1
        leader = np.array([int(row["part_num"]) for row in rows])[span]
        allowed = np.where(span < 0, UNKNOWN, NOT_MELODY).astype(np.uint8)
        tops = top_lines(score)[0]
        allowed[tops[((score.notes.part == leader) & (span >= 0))[tops]]] = MELODY
        yield LabelledScore(path.stem, score.blind(), allowed, group=work)


def s3() -> Iterator[LabelledScore]:
    """The three symphonies that may be trained on: Dvořák's Ninth is a test work."""
    for folder in sorted(corpus_folder("s3").glob("*/annotations")):
        if not folder.parent.name.startswith("dv"):
            yield _s3_movement(folder)


def _s3_movement(folder: Path) -> LabelledScore:
    files = {
        path: program
        for start, program in _S3_PROGRAMS.items()
        for path in sorted(folder.glob(f"note/{start}*.csv"))
        if (folder / "orchestral_texture" / path.name).exists()
    }
    table = []
    for part, (path, program) in enumerate(files.items()):
        notes = np.array(
            [[float(row[key]) for key in ("onset", "offset", "midi_number")] for row in _rows(path)]
        )
        notes = notes.reshape(-1, 3)
        allowed = np.full(len(notes), UNKNOWN)
        for row in _rows(folder / "orchestral_texture" / path.name):
            try:
                inside = (notes[:, 0] >= float(row["onset"])) & (notes[:, 0] < float(row["offset"]))
            except (TypeError, ValueError):  # a few rows are blank, or repeat the heading
                continue
            # A part that is melodic and rhythmic or harmonic at once may belong to either layer.
            allowed[inside] = (
                MELODIC if row["role"].strip() == "mel" else UNKNOWN if "mel" in row["role"] else NOT_MELODIC
            )
        table.append(
            np.column_stack([notes, np.full(len(notes), part), np.full(len(notes), program), allowed])
        )
    joined = np.concatenate(table)
    onset, end, pitch, part, program, allowed = joined[np.lexsort(joined[:, [2, 3, 0]].T)].T
    notes = Notes.of(part=part, onset=onset - onset.min(), duration=end - onset, pitch=pitch, program=program)
    score = Score(notes, (Part(),) * len(files), bars_from_metres(end.max()), engraved=False)
    return LabelledScore(folder.parent.name, score, allowed.astype(np.uint8), group=folder.parent.name[:2])
