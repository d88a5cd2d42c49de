"""The training material: each corpus as examples, with the labels that follow from its own by rule."""

import pickle
from collections.abc import Callable, Iterable
from functools import cache, partial

from melodicity.methods.default.fitting.examples import Example
from melodicity.methods.default.fitting.targets import as_one_line, with_doublings
from melodicity.score.labelled import MELODY, UNKNOWN, LabelledScore
from research.corpora import work_folder
from research.corpora.bands import bands
from research.corpora.chorales import chorales
from research.corpora.fugues import fugues
from research.corpora.lieder import lieder
from research.corpora.orchestration import orchestration
from research.corpora.piano import mozart, mozart_matches, pop909_tracks
from research.corpora.quartets import masq
from research.corpora.symphonies import hauptstimme, s3
from research.corpora.tunes import KINDS, files_with, passages
from research.recipes.default.held_out import without_held_out_tunes
from research.recipes.default.song_labels import (
    ACCOMPANIMENT,
    COUNTERMELODY,
    band_example,
    lied_example,
    pop_example,
)
from research.recipes.default.tune_labels import tune_example

_FEWEST_NOTES = 32


def _plain(piece: LabelledScore) -> Example:
    return with_doublings(Example.of(piece))


def _homophonic(piece: LabelledScore) -> Example:
    """Without some label against it, nothing would stop an Alberti bass from passing as a countermelody."""
    example = with_doublings(as_one_line(Example.of(piece)) if piece.main_parts else Example.of(piece))
    allowed = example.allowed
    allowed[(allowed & MELODY == 0) & (allowed & ACCOMPANIMENT != 0)] &= UNKNOWN & ~COUNTERMELODY
    return example


def _examples(
    pieces: Iterable[LabelledScore], label: Callable[[LabelledScore], Example]
) -> Iterable[Example]:
    return (label(piece) for piece in pieces if piece.score.notes.pitched.sum() > _FEWEST_NOTES)


def _tunes(kind: str, *, from_hooktheory: bool) -> Iterable[Example]:
    chosen = [
        passage
        for passage in passages()
        if (passage.split, passage.kind, passage.collection == "hooktheory")
        == ("train", kind, from_hooktheory)
    ]
    return (tune_example(score, its) for score, its in files_with(chosen))


_SOURCES: dict[str, Callable[[], Iterable[Example]]] = {
    "lakh": lambda: _examples(bands("lakh", "train"), band_example),
    "web": lambda: _examples(bands("web", "train"), band_example),
    "pop-quantised": lambda: _examples(pop909_tracks("train", quantised=True), pop_example),
    "pop-played": lambda: _examples(pop909_tracks("train", quantised=False), pop_example),
    "mozart": lambda: _examples(mozart("train"), _homophonic),
    "mozart-matches": lambda: _examples(mozart_matches(), _homophonic),
    "lieder": lambda: _examples(lieder(), lied_example),
    "chorales": lambda: _examples(chorales("train"), _homophonic),
    "fugues": lambda: _examples(fugues("train"), Example.of),
    "hauptstimme": lambda: _examples(hauptstimme("train"), _plain),
    "orchestration": lambda: _examples(orchestration("train"), Example.of),
    "s3": lambda: _examples(s3(), Example.of),
    "masq": lambda: _examples(masq(), _plain),
    **{f"tunes-{kind}": partial(_tunes, kind, from_hooktheory=False) for kind in KINDS},
    **{f"hooktheory-{kind}": partial(_tunes, kind, from_hooktheory=True) for kind in KINDS},
}


@cache
def material(name: str) -> list[Example]:
    return cached(name, _SOURCES[name])


def cached(name: str, examples: Callable[[], Iterable[Example]]) -> list[Example]:
    path = work_folder("default-material") / f"{name}.pickle"
    if not path.exists():
        # Selecting everything drops the columns that were cached while the labels were worked out.
        kept = [without_held_out_tunes(example).select(slice(None)) for example in examples()]
        path.with_suffix(".tmp").write_bytes(pickle.dumps(kept))
        path.with_suffix(".tmp").replace(path)
    return pickle.loads(path.read_bytes())
