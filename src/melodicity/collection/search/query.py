"""From whatever a user gives as a tune to the line of notes that is matched."""

import os
import re
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from melodicity.collection.search.lines import MIN_NOTES, Line, searched_lines, solo_line, tune_line
from melodicity.collection.search.ngrams import intervals_of
from melodicity.collection.search.typed import parse_notes
from melodicity.errors import InputError, UsageError
from melodicity.score import Score

if TYPE_CHECKING:  # a search by typed notes does not wait for the readers and methods to load
    from melodicity.analysis import Analysis
    from melodicity.formats import Music

Query: TypeAlias = "str | Music | Analysis | Line"

_FILE_NAME = re.compile(r"\.(midi?|kar|rmi|xml|musicxml|mxl|krn|mei|abc|gz)(#.*)?$|^[.~]*/|\\", re.IGNORECASE)


def names_a_file(text: str) -> bool:
    """Whether a text is a path rather than typed notes: the file exists, or no note is written like that."""
    return os.path.exists(text) or bool(_FILE_NAME.search(text))  # noqa: PTH110 (Path refuses a long text)


def query_line(query: Query, bars: str | range | None = None) -> Line:
    """The tune of `query`, or of some of its bars."""
    if bars is None:
        return lines_of(query, with_others=False)[0]
    if isinstance(query, Line) or _is_typed(query):
        raise UsageError("typed notes have no bars to choose from")
    analysis = _analysed(query)
    score = analysis.score
    chosen = np.isin(score.bars.at(score.notes.onset), _bar_rows(score, bars))
    return _checked(tune_line(analysis, chosen), "the melody of those bars", UsageError)


def lines_of(query: Query, *, with_others: bool) -> list[Line]:
    """The tune of `query`, and if wanted its other lines, as an index would keep them."""
    if isinstance(query, Line) or _is_typed(query):
        line = query if isinstance(query, Line) else parse_notes(str(query))
        return [_checked(line, "the query", UsageError)]
    from melodicity.analysis import Analysis
    from melodicity.formats import as_score

    music = query if isinstance(query, Analysis) else as_score(query)
    # A single line is its own melody, which saves loading a model.
    solo = None if isinstance(music, Analysis) else solo_line(music)
    if solo is not None:
        lines = [solo]
    else:
        lines = searched_lines(_analysed(music)) if with_others else [tune_line(_analysed(music))]
    name = f"{query}: the melody" if isinstance(query, str | os.PathLike) else "the melody"
    return [_checked(lines[0], name, InputError), *lines[1:]]


def _is_typed(query: Query) -> bool:
    return isinstance(query, str) and not names_a_file(query)


def _analysed(query: "Music | Analysis") -> "Analysis":
    from melodicity.analysis import Analysis, analyze

    return query if isinstance(query, Analysis) else analyze(query)


def _checked(line: Line, name: str, error: type[Exception]) -> Line:
    if len(line) < MIN_NOTES:
        notes = f"{len(line)} note{'s' * (len(line) != 1)}"
        raise error(f"{name} is too short: it has {notes}, and it takes at least {MIN_NOTES} to tell a tune")
    if not intervals_of(line.pitch).any():
        raise error(f"{name} stays on one pitch, which is too little to tell a tune")
    # Notes all of one length were entered without a thought of rhythm, or have none to match.
    return replace(line, has_rhythm=line.has_rhythm and bool(np.ptp(np.diff(line.tick)) > 1))


def _bar_rows(score: Score, chosen: str | range) -> np.ndarray:
    """From printed numbers such as `9-16`, as in a label file. A range already counts the bars from 0."""
    from melodicity.formats.labels.places import Places

    if isinstance(chosen, range):
        return np.array(chosen)
    try:
        rows = Places(score).bars(str(chosen))
    except InputError as error:
        raise UsageError(str(error)) from error
    return np.arange(len(score.bars)) if rows is None else rows
