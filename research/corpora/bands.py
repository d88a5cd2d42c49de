"""Band MIDI files whose melody part is known: the lakh, web and cmu corpora."""

import json
from collections.abc import Iterator

import numpy as np

from melodicity.formats import load
from melodicity.score import Role
from melodicity.score.labelled import MAIN_MELODY, UNKNOWN, LabelledScore, role_set
from research.corpora import corpus_folder

_OTHER_ROLES = {
    "bass": role_set(Role.BASS),
    "backing": role_set(Role.DOUBLING, Role.COUNTERMELODY, Role.ACCOMPANIMENT),
    "counter": role_set(Role.DOUBLING, Role.COUNTERMELODY),
}
# Found by `cmu_overlap`, and left out of the test.
_CMU_TUNES_IN_TRAINING = (
    "test/dontwantanything.mid",
    "test/riverside.mid",
    "test/smalltown.mid",
    "test/tenderness.mid",
    "train/1b33be36d71be2dad819b3176f9cc31d_origin.mid",
    "train/5648888e4b3dd5174052a00a4c6e018f_origin.mid",
    "train/65d83c6b657c3e05420c76102f43577f_origin.mid",
    "train/8ea45ae21fed9ef0a772c42eb31d63a9_origin.mid",
)
_CMU_COPIES = ("train/0adaf64db7fad3f972b4c4b4a7fb77bf_origin.mid",)  # of another CMU file


def entries(corpus: str, split: str) -> list[dict]:
    lines = (corpus_folder(corpus) / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    return [entry for entry in map(json.loads, lines) if entry.get("split", "test") == split]


def bands(corpus: str, split: str) -> Iterator[LabelledScore]:
    """Names and lyrics are left in, and the labels come from them: measure only blind."""
    for entry in entries(corpus, split):
        if corpus != "cmu" or entry["path"] not in (*_CMU_TUNES_IN_TRAINING, *_CMU_COPIES):
            yield band(corpus, entry)


def band(corpus: str, entry: dict) -> LabelledScore:
    score = load(corpus_folder(corpus) / entry["path"])
    labels = {(track, channel): _OTHER_ROLES[kind] for track, channel, kind in entry.get("other", ())}
    labels |= {tuple(place): MAIN_MELODY for place in entry["melody"]}
    of_part = np.array([labels.get((part.track, part.channel), UNKNOWN) for part in score.parts], np.uint8)
    return LabelledScore(
        name=entry["path"],
        score=score,
        allowed=of_part[score.notes.part],
        main_parts=tuple(np.flatnonzero(of_part == MAIN_MELODY).tolist()),
        group=str(entry.get("song", entry["path"])),
    )
