"""`annotate`: an analysis written into the user's score, or as labels. The extension chooses which."""

from pathlib import Path

from melodicity.analysis import Analysis
from melodicity.errors import UsageError
from melodicity.files import StrPath, check_output, write_atomically
from melodicity.formats import FORMAT_OF_SUFFIX
from melodicity.outputs.paths import input_paths

__all__ = ["annotate", "annotation_bytes", "check_target"]

_KINDS = {**FORMAT_OF_SUFFIX, ".dez": "dezrann", ".csv": "labels"}
_SCORES = {"musicxml": "MusicXML", "kern": "kern"}


def annotate(analysis: Analysis, path: StrPath) -> None:
    """Write the roles to `path`, by its extension.

    .musicxml, .xml, .mxl and .krn give the analysed file itself with its notes coloured, so it must be in
    that format. From any format, .mid gives a track per role, .dez Dezrann labels for the layers and
    textures, and .csv labels for `train`.
    """
    inputs = input_paths(analysis)
    check_target(path, inputs=inputs)
    write_atomically(path, annotation_bytes(analysis, path), inputs=inputs)


def annotation_bytes(analysis: Analysis, path: StrPath) -> bytes:
    """The file that `annotate` would write at `path`."""
    source, kind = analysis.score.source, _kind(path)
    if kind in _SCORES and (source is None or source.format != kind):
        own = {"musicxml": ".musicxml, ", "kern": ".krn, "}.get(source.format if source else "", "")
        raise UsageError(
            f"{path}: only a {_SCORES[kind]} file can be coloured as {_SCORES[kind]}; "
            f"this music can be annotated as {own}.mid, .dez or .csv"
        )
    return _contents(analysis, kind, Path(path))


def check_target(path: StrPath, *, inputs: list[StrPath | None]) -> str:
    """Refuse a path that cannot take an annotation, and otherwise say what kind it asks for."""
    check_output(path, inputs=inputs)
    return _kind(path)


def _kind(path: StrPath) -> str:
    kind = _KINDS.get(Path(path).suffix.lower())
    if kind not in (*_SCORES, "midi", "dezrann", "labels"):
        raise UsageError(f"{path}: the name must end in .musicxml, .xml, .mxl, .krn, .mid, .dez or .csv")
    return kind


def _contents(analysis: Analysis, kind: str, path: Path) -> bytes:
    score, roles = analysis.score, analysis.note_roles
    # Each writer is imported only when it is needed, to start fast.
    if kind == "musicxml":
        from melodicity.formats.musicxml.writer.colouring import coloured_musicxml

        return coloured_musicxml(score, roles, compressed=path.suffix.lower() == ".mxl")
    if kind == "kern":
        from melodicity.formats.kern.colouring import coloured_kern

        return coloured_kern(score, roles)
    if kind == "midi":
        from melodicity.formats.midi.writer.role_tracks import role_tracks

        return role_tracks(score, roles)
    if kind == "dezrann":
        from melodicity.outputs.annotate.dezrann import dezrann_labels

        return dezrann_labels(analysis)
    from melodicity.formats.labels import label_bytes

    return label_bytes(score, roles, analysis.bar_roles, analysis.part_roles, path)
