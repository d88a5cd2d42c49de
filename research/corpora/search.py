"""Queries into Lakh, and families of folk tunes. Half of each are for tuning, and half are held out."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from melodicity.collection.search.lines import Line, ticks
from research.corpora import corpus_folder

OPENING_NOTES = 16
OTHER_SONGS = frozenset(
    {
        "midi/John Elton/Believe.1.mid",  # the query is Cher's song
        "midi/Sister Hazel/All For You.mid",  # the query is Janet Jackson's
        "midi/Three Dog Night/Joy to the World.1.mid",  # the file holds the carol
    }
)
"""Answers that were matched by title, and hold another song of that name."""


@dataclass(frozen=True)
class KnownQuery:
    """A tune, and the pieces that hold it."""

    line: Line
    answers: frozenset[str]
    source: str = ""
    """The piece that the tune was copied from, which counts as neither right nor wrong."""
    ignored: frozenset[str] = frozenset()
    """Other pieces that count as neither."""

    def opening(self) -> "KnownQuery":
        return replace(self, line=self.line[:OPENING_NOTES])


def _rows(corpus: str, name: str) -> list[dict]:
    return [json.loads(row) for row in (corpus_folder(corpus) / name).read_text("utf-8").splitlines()]


def _line(onset: list[float], pitch: list[int]) -> Line:
    tick, first = np.unique(ticks(np.array(onset)), return_index=True)
    return Line(tick, np.array(pitch)[first])


def name_of(path: str) -> str:
    """What the answers call a file of the index: its path within Lakh, or a folk tune's id."""
    return f"midi/{'/'.join(path.split('/')[-2:])}" if "midi/" in path else PurePath(path).stem


def lakh_songs() -> dict[str, int]:
    """The song of each file, by its path within the corpus."""
    return {row["path"]: row["song"] for row in _rows("lakh", "labels.jsonl")}


def sections(*, held_out: bool) -> list[KnownQuery]:
    """BiMMuDa's transcriptions of verses and choruses. All sections of a song are in one half."""
    rows = _rows("search", "queries.jsonl")
    titles = sorted({row["title"] for row in rows})[held_out::2]
    return [
        KnownQuery(_line(row["onset"], row["pitch"]), frozenset(row["answers"]))
        for row in rows
        if row["title"] in titles
    ]


def folk_tunes() -> dict[str, Line]:
    return {row["id"]: _line(row["onset"], row["pitch"]) for row in _rows("search", "families.jsonl")}


def families(*, held_out: bool) -> list[KnownQuery]:
    """Each folk tune of every other family, with the rest of its family as the answers."""
    members, tunes = defaultdict(set), folk_tunes()
    for row in _rows("search", "families.jsonl"):
        members[row["family"]].add(row["id"])
    return [
        KnownQuery(tunes[name], frozenset(members[family] - {name}), name)
        for family in sorted(members)[held_out::2]
        for name in sorted(members[family])
    ]


def arrangements(*, held_out: bool) -> list[tuple[str, frozenset[str]]]:
    """One file of every other song that has several, and the song's other files."""
    songs, files = lakh_songs(), defaultdict(list)
    reserved = {songs[path] for query in sections(held_out=True) for path in query.answers}
    for path, song in songs.items():
        if (song % 2 == 1 or song in reserved) == held_out:
            files[song].append(path)
    return [(paths[0], frozenset(paths[1:])) for paths in files.values() if len(paths) > 1]


def misremembered(line: Line, rng: np.random.Generator, share: float = 0.06) -> Line:
    """The tune with wrong, missing and added notes, each `share` of all, in another key and pace."""
    kept = line[rng.random(len(line)) >= share]
    pitch = kept.pitch + (rng.random(len(kept)) < share) * rng.choice([-2, -1, 1, 2], len(kept))
    split = np.flatnonzero((rng.random(len(kept) - 1) < share) & (np.diff(kept.tick) > 1))
    tick = np.insert(kept.tick, split + 1, (kept.tick[split] + kept.tick[split + 1]) // 2)
    pitch = np.insert(pitch, split + 1, pitch[split] + rng.choice([-2, -1, 0, 1, 2], len(split)))
    return Line(tick * rng.integers(1, 4), pitch + rng.integers(-6, 7))


def training_passages() -> list[KnownQuery]:
    """Tunes of the `tunes` corpus's train split whose song is in Lakh, and has no held-out query."""
    songs = lakh_songs()
    reserved = {songs[path] for query in sections(held_out=True) for path in query.answers}
    files_of_song, song_of_title = defaultdict(set), {}
    for path, song in songs.items():
        files_of_song[song].add(path)
        song_of_title[_title(path)] = song
    queries = {}
    for row in _rows("tunes", "passages.jsonl"):
        song = song_of_title.get(_title(row["path"])) if row["path"].startswith("music/lakh/") else None
        if row["split"] == "train" and song is not None and song not in reserved:
            onset, pitch = zip(*row["notes"], strict=True)
            queries[row["tune"]] = KnownQuery(_line(list(onset), list(pitch)), frozenset(files_of_song[song]))
    return list(queries.values())


def _title(path: str) -> str:
    """Artist and title, without the number that tells a song's files apart."""
    return re.sub(r"(\.\d+)?\.mid$", "", "/".join(path.split("/")[-2:]))
