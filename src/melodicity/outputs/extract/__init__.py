"""`extract`: the tune alone, and everything else.

`arrangement` decides which notes go where and at what pitch, with the help of `karaoke`, `line` and
`octaves`. `contents` turns that into files, and `objects` into the objects of other libraries.
"""

from melodicity.analysis import Analysis
from melodicity.errors import OutputError, UsageError
from melodicity.files import same_file
from melodicity.formats import FORMAT_OF_SUFFIX
from melodicity.outputs import paths
from melodicity.outputs.extract.contents import melody_bytes, notices, rest_bytes, rest_suffixes
from melodicity.outputs.extract.objects import extract_as
from melodicity.outputs.options import ExtractOptions
from melodicity.outputs.paths import Inputs, Target

__all__ = [
    "ExtractOptions",
    "check_targets",
    "extract",
    "extract_as",
    "melody_bytes",
    "notices",
    "rest_bytes",
    "rest_suffixes",
]


def extract(
    analysis: Analysis,
    path: Target | None = None,
    *,
    rest: Target | None = None,
    with_doublings: bool = False,
    karaoke: bool = False,
    guide: bool = False,
    transpose: int = 0,
    range: str | None = None,
    single_line: bool = False,
    written_order: bool = False,
    format: str | None = None,
    force: bool = False,
) -> list[str]:
    """Write the melody, everything but the melody, or both.

    Parameters
    ----------
    analysis : Analysis
        From `analyze`.
    path : path or binary file, optional
        For the melody: MIDI, or a one-staff part if the name ends in .musicxml, .xml or .mxl.
    rest : path or binary file, optional
        For all other notes: MIDI, or MusicXML if the analysed file is.
    with_doublings : bool
        Count the notes that double the melody as part of it, so that the rest keeps nothing of the tune.
        A one-staff part or a single line has no room for them.
    karaoke : bool
        Take only the singer and what doubles the singer. Intros, solos and fills stay in the rest.
    guide : bool
        Keep the melody in the rest too, quietly.
    transpose : int
        Semitones by which both files move, with their keys and chord symbols. Drums stay.
    range : str, optional
        Such as "C4-C6". The melody is folded into it by octaves, a phrase at a time where that fits.
    single_line : bool
        Write a MIDI melody on one track, with no two notes overlapping.
    written_order : bool
        In MIDI made from notation, do not play the repeats and jumps.
    format : {"mid", "musicxml", "mxl"}, optional
        The format of the files that have no extension, such as an `io.BytesIO`. By default, MIDI.
    force : bool
        Replace a file even if it holds labels, or a score in another format.

    Returns
    -------
    list of str
        What the user should be told, such as that the file is a backing track already. Usually empty.

    Raises
    ------
    UsageError
        If an option or an extension makes no sense, or neither file is named.
    OutputError
        If a file cannot be written, is the analysed file, or needs `force`.

    Examples
    --------
    >>> analysis = melodicity.analyze("song.mid")
    >>> melodicity.extract(analysis, "tune.musicxml", rest="backing.mid", karaoke=True, transpose=-3)
    []
    >>> import io
    >>> melodicity.extract(analysis, tune := io.BytesIO(), single_line=True, range="C4-C6")
    []
    >>> len(melodicity.load(tune.getvalue()).parts)
    1
    """
    options = ExtractOptions(with_doublings, karaoke, guide, transpose, range, single_line, written_order)
    inputs = paths.input_paths(analysis)
    check_targets(path, rest, inputs=inputs, format=format, force=force)
    if guide and rest is None:
        raise UsageError("the guide melody goes into the rest: name a file for that with --rest")
    # Both files are made before either is written, so that an error leaves neither.
    files = [
        (target, contents(analysis, options, paths.suffix_of(target, format)))
        for target, contents in ((rest, rest_bytes), (path, melody_bytes))
        if target is not None
    ]
    for target, data in files:
        paths.write(target, data, inputs=inputs)
    return notices(analysis, options)


def check_targets(
    path: Target | None,
    rest: Target | None,
    *,
    inputs: Inputs,
    format: str | None = None,
    force: bool = False,
) -> None:
    """Refuse bad outputs before any work is done."""
    if path is None and rest is None:
        raise UsageError("name a file for the melody (-o), for the rest (--rest), or for each")
    for target, what in ((path, "melody"), (rest, "rest")):
        if target is not None:
            paths.check_writable(target, inputs=inputs)
            kind = FORMAT_OF_SUFFIX.get(paths.suffix_of(target, format))
            if kind not in ("midi", "musicxml"):
                raise paths.wrong_name(target, f"the {what} can be written as .mid, .musicxml, .xml or .mxl")
            paths.check_kind(target, kind, force=force)
    if path is not None and rest is not None:
        names = paths.name_of(path), paths.name_of(rest)
        if path is rest or (all(names) and same_file(*names)):
            raise OutputError(f"{names[1] or 'the output'}: the melody and the rest need a file each")
