"""Keys and hands against those in kern files: python -m research.benchmarks.keys_and_hands

"From the notes" hides what MIDI lacks: a trustworthy signature, or staves.
"""

import random
import re
from dataclasses import replace

import numpy as np

from melodicity.formats import load
from melodicity.formats.labels.cells import read_pitches
from melodicity.score import Score
from melodicity.score.hands import staves
from melodicity.theory.keys import find_key
from research.benchmarks.markdown import print_markdown
from research.corpora import corpus_folder

_TUNED_ON = 150  # the first files, once shuffled; they are left out
_KEY = re.compile(rb"^\*([A-Ga-g])([-#]*):\s", re.MULTILINE)


def _pieces() -> list[tuple[Score, str]]:
    corpora = map(corpus_folder, ("unlabelled", "quartets", "tunes"))
    paths = sorted(path for folder in corpora for path in folder.rglob("*.krn"))
    random.Random(0).shuffle(paths)
    marked = [(path, mark) for path in paths if (mark := _KEY.search(path.read_bytes()))]
    return [(load(path), _key_name(mark[1].decode(), mark[2].decode())) for path, mark in marked[_TUNED_ON:]]


def _key_name(letter: str, accidentals: str) -> str:
    return f"{letter.upper()}{accidentals.replace('-', 'b')} {'minor' if letter.islower() else 'major'}"


def _sound(key: str | None) -> tuple[int, str]:
    """F sharp and G flat are one key."""
    tonic, mode = str(key).split()
    return read_pitches(f"{tonic}4")[f"{tonic}4"] % 12, mode


def main() -> None:
    pieces = _pieces()
    pianos = [score for score, _ in pieces if len(score.parts) == 1 and score.notes.staff.max() == 1]
    bare = [replace(score, notes=replace(score.notes, staff=0 * score.notes.staff)) for score in pianos]
    shares = {
        "Key, with the signature": [_sound(find_key(score)) == _sound(key) for score, key in pieces],
        "Key, from the notes": [
            _sound(find_key(replace(score, engraved=False))) == _sound(key) for score, key in pieces
        ],
        "Notes on the right staff, from the notes": [
            np.mean(staves(score, 0) == written.notes.staff)
            for score, written in zip(bare, pianos, strict=True)
        ],
        "The same, split at middle C": [np.mean((s.notes.pitch < 60) == s.notes.staff) for s in pianos],
    }
    print_markdown(
        [
            {"Question": name, "Pieces": str(len(x)), "Right": f"{np.mean(x):.1%}"}
            for name, x in shares.items()
        ]
    )


if __name__ == "__main__":
    main()
