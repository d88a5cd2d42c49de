"""A row of the summary."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class BatchResult:
    """What `batch` found in one file: its row in the summary. A value that is not known is None or "".

    Attributes
    ----------
    path : str
        As it was named or found, such as "songs/a.mid", "scores.zip/air.krn" or "book.abc#12".
    status : str
        "ok", "error", or "skipped" for a file that is music by neither name nor content.
    main_part, main_part_name, probability
        The index from 0 and the name of the part that carries the tune most, and the chance that it does.
    error, warnings : str
        Why there is no answer; what was lost or guessed on the way to one.
    parts, notes, bars : int
        How many the file has.
    method : str
        The method that answered.
    melody, rest : str
        Where the melody and the backing were written, within the output folder.
    confidence : float
        The expected F1 of the melody. Only the default method gives one.
    has_tune : bool
        False for a backing track or a drum pattern.
    melody_notes, melody_share, lowest, highest
        The melody's number of notes, the share of the bars in which it sounds, and its MIDI range.
    key, metre, seconds
        Such as "Eb major", "3/4" and 94.5.
    reused : bool
        Whether an earlier run found this result. It is no column of the summary.

    Examples
    --------
    >>> (result,) = melodicity.batch("hymn.musicxml", jobs=1)
    >>> result.status, result.main_part_name, result.has_tune
    ('ok', 'Soprano', True)
    """

    path: str
    status: str
    main_part: int | None = None
    probability: float | None = None
    error: str = ""
    warnings: str = ""
    main_part_name: str = ""
    parts: int | None = None
    notes: int | None = None
    method: str = ""
    melody: str = ""
    rest: str = ""
    confidence: float | None = None
    has_tune: bool | None = None
    melody_notes: int | None = None
    melody_share: float | None = None
    lowest: int | None = None
    highest: int | None = None
    key: str = ""
    metre: str = ""
    bars: int | None = None
    seconds: float | None = None
    reused: bool = False


SUMMARY_COLUMNS = tuple(field.name for field in fields(BatchResult) if field.name != "reused")
