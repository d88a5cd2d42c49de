"""Searching the collection that `serve --index` names."""

import secrets
from pathlib import Path, PurePath
from typing import Any

from melodicity.collection.batch.contents import read_piece
from melodicity.collection.search import Hit, search
from melodicity.collection.search.index import IndexReader
from melodicity.collection.search.typed import parse_notes
from melodicity.errors import UsageError
from melodicity.web.jobs import Piece
from melodicity.web.library import Json, Library
from melodicity.web.store import UnknownPiece
from melodicity.web.workers import Workers

_MOST_HITS = 20


class Search:
    def __init__(self, folder: Path, library: Library, workers: Workers) -> None:
        IndexReader(folder).close()  # a wrong folder is an error at the start
        self._folder, self._library, self._workers = folder.absolute(), library, workers
        self._paths: dict[str, str] = {}
        """Of the hits that have been shown, by a random key, so that a request never names a path."""

    def find(self, query: dict[str, Any]) -> Json:
        """The query is typed `notes`, or a `piece` with the first and last of some `bars`."""
        match query:
            case {"notes": str(notes)}:
                hits = self._workers.run("search", _like_notes, self._folder, notes)
            case {"piece": str(piece), "bars": [int(first), int(last)]}:
                hits = self._library.run(piece, _like_bars, self._folder, first, last)
            case _:
                raise UsageError("search for notes, or for bars of a piece")
        rows = [hit.to_dict() | {"key": secrets.token_hex(8)} for hit in hits]
        self._paths |= {row["key"]: row["path"] for row in rows}
        return {"hits": rows}

    def open(self, key: str) -> Json:
        if (path := self._paths.get(key)) is None:
            raise UnknownPiece("That result is from before a restart. Search again.")
        return self._library.add(self._workers.run(path, read_piece, self._folder, path), PurePath(path).name)


def _like_notes(folder: Path, notes: str) -> list[Hit]:
    return search(folder, parse_notes(notes), top=_MOST_HITS)


def _like_bars(piece: Piece, folder: Path, first: int, last: int) -> list[Hit]:
    analysis = piece.analysis()
    return search(folder, analysis, top=_MOST_HITS, bars=range(len(analysis.score.bars))[first : last + 1])
