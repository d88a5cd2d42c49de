"""`search`."""

from melodicity.collection.search.index import IndexReader
from melodicity.collection.search.query import Query, query_line
from melodicity.collection.search.ranking import Hit, best_hits
from melodicity.errors import UsageError
from melodicity.files import StrPath


def search(folder: StrPath, query: Query, top: int = 10, *, bars: str | range | None = None) -> list[Hit]:
    """Find the pieces of a collection that hold a tune, in any key, octave and tempo.

    Parameters
    ----------
    folder : path
        A folder that `batch` wrote with `index=True`.
    query : str, path, Score or Analysis
        Typed notes, such as "E4 E4 F4 G4 G4 F4 E4 D4", "e e f g g f e d" or "mi mi fa sol sol fa mi re";
        or anything that `analyze` takes or gives, whose melody is then the query. A `Path` is always a file.
    top : int
        How many pieces to give at most.
    bars : str or range, optional
        Take only these bars of a piece: printed numbers such as "9-16", or a range that counts from 0.

    Returns
    -------
    list of Hit
        The best first, one for each piece. A score below 0.5 means that the tune is probably not there.

    Raises
    ------
    UsageError
        If typed notes cannot be read or are too few, or the piece has no such bars.
    InputError
        If the folder has no index, or the query's file cannot be read or has too short a melody.

    Examples
    --------
    >>> results = list(melodicity.batch(["song.mid", "hymn.musicxml"], "library", index=True))
    >>> hit = melodicity.search("library", "hymn.musicxml", bars="1-4")[0]
    >>> hit.path, hit.bar, hit.score > 0.9
    ('hymn.musicxml', '1', True)
    """
    if top < 1:
        raise UsageError("the number of hits must be at least 1")
    line = query_line(query, bars)
    with IndexReader(folder) as index:
        return best_hits(index, line, top)
