"""`extract`: the tune alone, and everything else."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from melodicity.analysis import Analysis
from melodicity.errors import OutputError, UsageError
from melodicity.files import StrPath, check_output, write_atomically
from melodicity.formats import FORMAT_OF_SUFFIX
from melodicity.formats.midi.writer import Performance, perform
from melodicity.outputs.options import ExtractOptions
from melodicity.outputs.paths import input_paths
from melodicity.score import Role, Score


def extract(
    analysis: Analysis, path: StrPath, *, rest: StrPath | None = None, with_doublings: bool = False
) -> None:
    """Write the melody as MIDI, or as a one-staff MusicXML part if `path` ends in .musicxml, .xml or .mxl.

    `rest` is a MIDI file for all other notes. `with_doublings` counts the notes that double the melody as
    part of it, so that `rest` keeps nothing of the tune. One staff has no room for them: it gets the melody.
    """
    score = analysis.score
    inputs = input_paths(analysis)
    check_targets(path, rest, inputs=inputs)
    melody = melody_mask(analysis, with_doublings=with_doublings)
    performance = cache(lambda: perform(score))
    if _format_of(path) == "midi":
        files = {path: _midi(score, performance(), melody)}
    else:
        files = {path: _musicxml(analysis, compressed=Path(path).suffix.lower() == ".mxl")}
    if rest is not None:
        files[rest] = _midi(score, performance(), ~melody)
    for target, data in files.items():
        write_atomically(target, data, inputs=inputs)


def melody_bytes(analysis: Analysis, options: ExtractOptions, suffix: str = ".mid") -> bytes:
    """The file that `extract` writes for the melody under a name that ends in `suffix`."""
    if FORMAT_OF_SUFFIX[suffix.lower()] == "musicxml":
        return _musicxml(analysis, compressed=suffix.lower() == ".mxl")
    return melody_midi(analysis, with_doublings=options.with_doublings or options.karaoke)


def rest_bytes(analysis: Analysis, options: ExtractOptions, suffix: str = ".mid") -> bytes:
    """The file that `extract` writes for all other notes under a name that ends in `suffix`."""
    taken = melody_mask(analysis, with_doublings=options.with_doublings or options.karaoke)
    return _midi(analysis.score, perform(analysis.score), ~taken)


def melody_mask(analysis: Analysis, *, with_doublings: bool = False) -> np.ndarray:
    return np.isin(analysis.note_roles, [Role.MELODY, Role.DOUBLING] if with_doublings else [Role.MELODY])


def melody_midi(analysis: Analysis, *, with_doublings: bool = False) -> bytes:
    """The MIDI file that `extract` writes for the melody."""
    return _midi(
        analysis.score, perform(analysis.score), melody_mask(analysis, with_doublings=with_doublings)
    )


def check_targets(path: StrPath, rest: StrPath | None, *, inputs: list[StrPath | None]) -> None:
    """Refuse bad output paths before anything is written to either."""
    check_output(path, inputs=inputs)
    if _format_of(path) not in ("midi", "musicxml"):
        raise UsageError(f"{path}: the melody can be written as .mid, .musicxml, .xml or .mxl")
    if rest is not None:
        check_midi_target(rest, inputs=inputs)
        melody, others = Path(path), Path(rest)
        if melody.resolve() == others.resolve() or (
            melody.exists() and others.exists() and melody.samefile(others)
        ):
            raise OutputError(f"{rest}: the melody and the rest need a file each")


def check_midi_target(path: StrPath, *, inputs: list[StrPath | None]) -> None:
    check_output(path, inputs=inputs)
    if _format_of(path) != "midi":
        raise UsageError(f"{path}: this output is MIDI, so its name must end in .mid")


def _format_of(path: StrPath) -> str | None:
    """A name with no extension, such as /dev/null, gets MIDI."""
    return FORMAT_OF_SUFFIX.get(Path(path).suffix.lower() or ".mid")


def _midi(score: Score, performance: Performance, notes: np.ndarray) -> bytes:
    chosen = performance.only(notes)
    if not (score.source and score.source.format == "midi"):  # a MIDI source keeps its track numbers
        messages = chosen.messages
        sounding = np.isin(messages.track, np.append(0, messages.track[messages.is_note]))
        chosen = replace(chosen, messages=messages[sounding])
    return chosen.to_bytes()


def _musicxml(analysis: Analysis, *, compressed: bool) -> bytes:
    # Imported here to spare MIDI output the wait for lxml.
    from melodicity.formats.musicxml import mxl
    from melodicity.formats.musicxml.writer import melody_part
    from melodicity.theory.spelling import spelled

    part = melody_part(spelled(analysis.score), melody_mask(analysis))
    return mxl.pack(part) if compressed else part
