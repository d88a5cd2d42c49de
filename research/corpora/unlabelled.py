"""Games, classics, hymns and piano music without labels."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from melodicity.errors import InputError
from melodicity.formats import FORMAT_OF_SUFFIX, load
from melodicity.score import Score
from research.corpora import corpus_folder

FOLDERS = {
    "piano": (
        *("bach-wtc-fugues", "beethoven-piano-sonatas", "chopin-mazurkas", "chopin-preludes", "joplin"),
        *("musetrainer", "piano-midi", "vgmidi"),
    ),
    "classics": (
        "midi-archives/classical",
        "midi-archive/sankey",
        "midi-archive/botproductions",
        "midi-archive/emusic",
    ),
    "hymns": ("midi-archive/christian", "midi-archives/gospel", "midi-archives/anthems"),
    "games": ("midi-archives/games", "midi-archive/laurasmidiheaven"),
    "mixed": ("midi-archive/irishmidifiles", "midi-archive/aol_israelmidi", "wildwest"),
}


def unlabelled(kind: str, split: str | None = None) -> Iterator[tuple[Path, Score]]:
    """The files of a kind that can be read. A third of them are "test", and the others "train"."""
    for folder in FOLDERS[kind]:
        for path in sorted((corpus_folder("unlabelled") / folder).rglob("*")):
            if path.suffix.lower() in FORMAT_OF_SUFFIX and split in (None, split_of(path)):
                with suppress(InputError):
                    yield path, load(path)


def split_of(path: Path) -> str:
    # The fugues have their own split, since they are trained on with labels.
    return (
        "test" if zlib.crc32(path.name.encode(errors="replace")) % 3 == 0 or "wtc" in path.name else "train"
    )
