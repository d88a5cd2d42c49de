"""`analyze`: from music to an `Analysis`."""

from collections.abc import Iterable

import numpy as np

from melodicity.analysis.analysis import Analysis
from melodicity.analysis.corrections import named_parts, rows_about, with_parts, with_rows
from melodicity.files import StrPath
from melodicity.formats import Music, as_score
from melodicity.formats.labels.marks import Marks
from melodicity.formats.labels.pieces import Rows, piece_value
from melodicity.methods import Method, Model, Prediction, get_method
from melodicity.score import Role, Score
from melodicity.theory.beats import with_found_bars


def analyze(
    music: Music,
    *,
    method: str | Method | None = None,
    model: StrPath | Model | None = None,
    blind: bool = False,
    part: str | int | Iterable[str | int] | None = None,
    labels: StrPath | bytes | Rows | None = None,
    tune: int | str | None = None,
    metre: str | None = None,
) -> Analysis:
    """Find the melody: which part has it, in which bars, on which notes.

    Parameters
    ----------
    music : path, bytes, binary file, Score, or a score of pretty_midi, mido, symusic or music21
        MIDI, MusicXML, kern, MEI or ABC.
    method : {"default", "friberg", "soum-fontez", "skyline"}, optional
        How to find the melody.
    model : path or Model, optional
        A model from `train`, in place of the shipped one. It implies its method.
    blind : bool
        Whether to hide names and lyrics from the method.
    part : str, int or a list of them, optional
        The part that has the melody: its name, its number from 1 (one more than its index), or a MIDI
        channel as in "channel 4". Whatever leads while it rests becomes an interlude.
    labels : path or bytes, optional
        A label file, or its contents, whose roles overrule the method's. With `part`, that replaces
        the melody that they give to whole parts, and their bars and notes still hold.
    tune : int or str, optional
        In an ABC file of several tunes, the number or title of the one to analyse.
    metre : str, optional
        The metre of a MIDI file, such as "3/4", or "3/4:1" with an upbeat of one quarter note. "file"
        keeps the file's own bars, even if they do not fit its notes.

    Returns
    -------
    Analysis

    Raises
    ------
    InputError
        If the music, the labels or the model cannot be used.
    UsageError
        For an unknown method, part or metre. The message lists the parts.

    Examples
    --------
    >>> melodicity.analyze("song.mid").verdict
    'Main part: Alto Sax'
    >>> melodicity.analyze("song.mid", part="Flute").verdict
    'Main part: Flute'
    """
    finder = get_method(method, model) if method is None or isinstance(method, str) else method
    score = as_score(music, tune=tune)
    rows = () if labels is None else rows_about(score, labels)
    if metre is None:
        metre = piece_value(rows, "metre", lambda row: row.metre) or None
    score = with_found_bars(score, metre)
    parts = [] if part is None else named_parts(score, part)
    analysis = Analysis(score, finder, _predict(finder, score.blind() if blind else score), blind, metre)
    if not parts and not rows:
        return analysis
    marks = with_rows(Marks.none(score), rows, metre)
    return analysis.obeying(with_parts(marks, parts))


def _predict(method: Method, score: Score) -> Prediction:
    if score.notes.pitched.any():
        return method.predict(score)
    count = len(score.notes)
    return Prediction(np.full(count, Role.DRUMS, np.int8), np.zeros(count), np.zeros(len(score.parts)))
