"""`annotate`: an analysis written into the user's score, or as labels. The extension chooses which."""

from melodicity.analysis import Analysis
from melodicity.formats import FORMAT_OF_SUFFIX
from melodicity.outputs import paths
from melodicity.outputs.paths import Inputs, Target
from melodicity.outputs.playing import as_played

__all__ = ["annotate", "annotation_bytes", "annotation_suffixes", "check_target"]

_KINDS = {**FORMAT_OF_SUFFIX, ".dez": "dezrann", ".csv": "labels"}
_COLOURED = {"musicxml": ("MusicXML", ".musicxml"), "kern": ("kern", ".krn")}
"""The formats whose notes can be coloured, each with its name and its usual extension."""


def annotate(
    analysis: Analysis,
    path: Target,
    *,
    written_order: bool = False,
    format: str | None = None,
    force: bool = False,
) -> None:
    """Write the role of every note.

    Parameters
    ----------
    analysis : Analysis
        From `analyze`.
    path : path or binary file
        Its extension chooses the output. .musicxml, .xml, .mxl and .krn give the analysed file itself with
        its notes coloured, so that must be in the same format. From any format, .mid gives a track for each
        role, .dez Dezrann labels for the layers and textures, and .csv a label file to correct.
    written_order : bool
        In MIDI made from notation, do not play the repeats and jumps.
    format : str, optional
        In place of the extension, for a file that has none, such as an `io.BytesIO`. By default, "mid".
    force : bool
        Replace the file even if it holds other labels, or a score in another format.

    Raises
    ------
    UsageError
        If this music cannot be annotated in the format that the extension asks for.
    OutputError
        If the file cannot be written, is the analysed file, or needs `force`.

    Examples
    --------
    >>> analysis = melodicity.analyze("quartet.krn")
    >>> melodicity.annotate(analysis, "roles.mid")
    >>> melodicity.load("roles.mid").parts[0].name
    'melody'
    """
    inputs = paths.input_paths(analysis)
    kind = check_target(path, inputs=inputs, format=format, force=force)
    data = annotation_bytes(analysis, path, written_order=written_order, format=format)
    if (
        kind in ("labels", "dezrann")
        and not force
        and _holds_corrections(paths.existing_bytes(path), data, kind)
    ):
        raise paths.refusal(paths.name_of(path), "holds other labels, which may be your corrections")
    paths.write(path, data, inputs=inputs)


def annotation_suffixes(analysis: Analysis) -> tuple[str, ...]:
    """One extension for each kind of annotation that this music can be given."""
    source = analysis.score.source
    own = _COLOURED[source.format][1:] if source and source.format in _COLOURED else ()
    return (*own, ".mid", ".dez", ".csv")


def annotation_bytes(
    analysis: Analysis, path: Target, *, written_order: bool = False, format: str | None = None
) -> bytes:
    """The file that `annotate` would write at `path`."""
    score, roles, kind = analysis.score, analysis.note_roles, _kind(path, format)
    if kind in _COLOURED and (score.source is None or score.source.format != kind):
        name, (*others, last) = _COLOURED[kind][0], annotation_suffixes(analysis)
        choices = f"this music can be annotated as {', '.join(others)} or {last}"
        raise paths.wrong_name(path, f"only a {name} file can be coloured as {name}; {choices}")
    # Each writer is imported only when it is needed, to start fast.
    if kind == "musicxml":
        from melodicity.formats.musicxml.writer.colouring import coloured_musicxml

        return coloured_musicxml(score, roles, compressed=paths.suffix_of(path, format) == ".mxl")
    if kind == "kern":
        from melodicity.formats.kern.colouring import coloured_kern

        return coloured_kern(score, roles)
    if kind == "midi":
        from melodicity.formats.midi.writer.role_tracks import role_tracks

        played, written = as_played(score, written_order=written_order)
        return role_tracks(played, roles[written])
    if kind == "dezrann":
        from melodicity.outputs.annotate.dezrann import dezrann_labels

        return dezrann_labels(analysis)
    return analysis.label_bytes(paths.name_of(path))


def check_target(path: Target, *, inputs: Inputs, format: str | None = None, force: bool = False) -> str:
    """Refuse a target that cannot take an annotation, and otherwise say what kind it asks for."""
    paths.check_writable(path, inputs=inputs)
    kind = _kind(path, format)
    paths.check_kind(path, kind, force=force)
    return kind


def _kind(path: Target, format: str | None) -> str:
    kind = _KINDS.get(paths.suffix_of(path, format))
    if kind not in (*_COLOURED, "midi", "dezrann", "labels"):
        raise paths.wrong_name(path, "the name must end in .musicxml, .xml, .mxl, .krn, .mid, .dez or .csv")
    return kind


def _holds_corrections(existing: bytes, new: bytes, kind: str) -> bool:
    """Whether replacing a file of labels could lose a person's work."""
    if not existing.strip() or existing == new:
        return False
    from melodicity.outputs.annotate.dezrann import is_edited

    return kind == "labels" or is_edited(existing)
