"""The training material: each corpus as examples, with the labels that follow from its own by rule."""

import pickle
from collections.abc import Callable, Iterable
from functools import cache

from melodicity.methods.default.fitting.examples import Example
from melodicity.methods.default.fitting.teaching import as_one_line, with_doublings
from melodicity.score.labelled import MELODY, UNKNOWN, LabelledScore
from research.corpora import work_folder
from research.corpora.bands import bands
from research.corpora.chorales import chorales
from research.corpora.lieder import lieder
from research.corpora.orchestration import orchestration
from research.corpora.piano import mozart, mozart_matches, pop909_tracks
from research.corpora.quartets import masq
from research.corpora.symphonies import hauptstimme, s3
from research.recipes.default.band_labels import ACCOMPANIMENT, COUNTERMELODY, band_example


def _plain(piece: LabelledScore) -> Example:
    return with_doublings(Example.of(piece))


def _homophonic(piece: LabelledScore) -> Example:
    """Without some label against it, nothing would stop an Alberti bass from passing as a countermelody."""
    example = with_doublings(as_one_line(Example.of(piece)) if piece.main_parts else Example.of(piece))
    allowed = example.allowed
    allowed[(allowed & MELODY == 0) & (allowed & ACCOMPANIMENT != 0)] &= UNKNOWN & ~COUNTERMELODY
    return example


_SOURCES: dict[str, tuple[Callable[[], Iterable[LabelledScore]], Callable[[LabelledScore], Example]]] = {
    "lakh": (lambda: bands("lakh", "train"), band_example),
    "web": (lambda: bands("web", "train"), band_example),
    "pop-quantised": (lambda: pop909_tracks("train", quantised=True), _plain),
    "pop-played": (lambda: pop909_tracks("train", quantised=False), _plain),
    "mozart": (lambda: mozart("train"), _homophonic),
    "mozart-matches": (mozart_matches, _homophonic),
    "lieder": (lieder, _homophonic),
    "chorales": (lambda: chorales("train"), _homophonic),
    "hauptstimme": (lambda: hauptstimme("train"), _plain),
    "orchestration": (lambda: orchestration("train"), Example.of),
    "s3": (s3, Example.of),
    "masq": (masq, _plain),
}


@cache
def material(name: str) -> list[Example]:
    path = work_folder("default-material") / f"{name}.pickle"
    if not path.exists():
        pieces, teach = _SOURCES[name]
        # Selecting everything drops the columns that were cached while the labels were worked out.
        examples = [
            teach(piece).select(slice(None)) for piece in pieces() if piece.score.notes.pitched.sum() > 32
        ]
        path.with_suffix(".tmp").write_bytes(pickle.dumps(examples))
        path.with_suffix(".tmp").replace(path)
    return pickle.loads(path.read_bytes())
