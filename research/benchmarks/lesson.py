"""What `train` learns from one piece, and what it keeps: python -m research.benchmarks.lesson [--split valid]

Each lesson is a prelude of Chopin's, with the top line of one hand labelled as the melody by a script. The
left hand's is mostly not what the shipped model hears, which makes it the harder lesson.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import melodicity
from melodicity.methods import Model, get_method
from melodicity.score import Role
from melodicity.score.labelled import MELODY, LabelledScore
from melodicity.score.lines import find_chords
from research.benchmarks.known_tunes import Result, passage_f1, summary
from research.benchmarks.markdown import print_markdown
from research.benchmarks.tasks import TASKS, note_f1, sung_note_f1
from research.corpora import corpus_folder
from research.corpora.tunes import files_with, passages

_LESSONS = {
    "valid": (("15", "left"), ("02", "right"), ("22", "left")),
    "test": (("07", "left"), ("13", "right"), ("20", "left")),
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    split = parser.parse_args(arguments).split
    tunes = list(files_with([one for one in passages() if (one.split, one.kind) == (split, "piano")]))
    mozart, pop = (list(TASKS[name].pieces(split)) for name in ("mozart", "pop-quantised"))

    def other_piano_music(model: Model | None) -> np.ndarray:
        method, results = get_method(model=model), []
        for score, its in tunes:
            melody = score.notes[melodicity.analyze(score, method=method).note_roles == Role.MELODY]
            results += [Result(passage, passage_f1(passage, melody), None) for passage in its]
        found = [
            [(piece, melodicity.analyze(piece.score, method=method)) for piece in some]
            for some in (mozart, pop)
        ]
        return np.array([summary(results)[0], note_f1(found[0]).value, sung_note_f1(found[1]).value])

    before, rows = other_piano_music(None), []
    for number, hand in _LESSONS[split]:
        path = corpus_folder("unlabelled") / "chopin-preludes" / f"prelude28-{number}.krn"
        with tempfile.TemporaryDirectory() as folder:
            labels = Path(folder) / "labels.csv"
            labels.write_text(
                f"file,part,staff,role\n{path.resolve()},1,{1 + (hand == 'left')},melody\n", "utf-8"
            )
            model, piece = melodicity.train(labels), melodicity.read_labels(labels).pieces[0]
        lesson = lesson_notes(piece)
        found = [
            (melodicity.analyze(path, model=one).note_roles[lesson] == Role.MELODY).mean()
            for one in (None, model)
        ]
        row = {
            "Lesson": f"Op. 28/{int(number)}, {hand} hand",
            "Found before": f"{found[0]:.0%}",
            "After": f"{found[1]:.0%}",
        }
        kept = zip(
            ("Known piano tunes", "Mozart", "Pop piano"), other_piano_music(model) / before, strict=True
        )
        rows.append(row | {name: f"{share:.1%}" for name, share in kept})
    print_markdown(rows)


def lesson_notes(piece: LabelledScore) -> np.ndarray:
    """The rows of the labelled hand's top line."""
    notes = piece.score.notes
    return find_chords(piece.score, np.flatnonzero((piece.allowed & MELODY != 0) & (notes.duration > 0))).top


if __name__ == "__main__":
    main()
