"""Where an output may go: never over an input, nor over a score or corrections of the user's."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING

from melodicity.errors import InputError, OutputError, UsageError
from melodicity.files import StrPath, cause, check_output, read_bytes, write_atomically
from melodicity.formats.recognise import FORMAT_OF_SUFFIX, recognise

if TYPE_CHECKING:
    from melodicity.analysis import Analysis

Target = StrPath | IO[bytes]
"""A path, or a file that is open for writing bytes."""
Inputs = Sequence[StrPath | None]

_HEAD_BYTES = 2**18  # enough of a file to tell its kind
_DESCRIPTIONS = {
    "midi": "a MIDI file",
    "musicxml": "a MusicXML score",
    "kern": "a kern score",
    "mei": "an MEI score",
    "abc": "an ABC score",
    "labels": "a label file",
}
_SHEET_SUFFIXES = (".csv", ".tsv", ".txt")
# A label file has a column headed "role" or, without headings, names a score in its first column.
_SCORE_SUFFIXES = "|".join(map(re.escape, FORMAT_OF_SUFFIX))
_LABEL_ROW = re.compile(
    rf'(?:^|[,;\t])[ "]*roles?[ "]*(?:[,;\t\r]|$)|^[^,;\t\n]*(?:{_SCORE_SUFFIXES})"?[,;\t]'.encode(),
    re.IGNORECASE | re.MULTILINE,
)
_TITLE_ROWS = 5  # lines within which a label file has begun


def input_paths(analysis: "Analysis") -> list[StrPath | None]:
    source = analysis.score.source
    return [source.path] if source else []


def is_path(target: Target) -> bool:
    return isinstance(target, str | os.PathLike)


def name_of(target: Target) -> str:
    """The path of a target, or "" for a file in memory."""
    name = target if is_path(target) else getattr(target, "name", "")
    return os.fspath(name) if isinstance(name, str | os.PathLike) else ""


def suffix_of(target: Target, format: str | None = None) -> str:
    """The extension that chooses an output's format. A target with none, such as /dev/null, gets `format`."""
    return (Path(name_of(target)).suffix or "." + (format or "mid").removeprefix(".")).lower()


def check_writable(target: Target, *, inputs: Inputs) -> None:
    if isinstance(target, str | os.PathLike):
        check_output(target, inputs=inputs)
    elif not hasattr(target, "write"):
        raise UsageError(f"an output must be a path or a binary file, not {type(target).__name__}")


def check_kind(target: Target, kind: str, *, force: bool) -> None:
    """Unless forced, refuse to write over a score or labels with an output of another kind.

    `kind` is the output's: one of the formats, "labels", or any other word.
    """
    if is_path(target) and not force and (held := _kind_held(Path(name_of(target)))) and held != kind:
        raise refusal(name_of(target), f"is {_DESCRIPTIONS[held]}, which this would overwrite")


def check_midi_target(target: Target, *, inputs: Inputs, force: bool = False) -> None:
    check_writable(target, inputs=inputs)
    if FORMAT_OF_SUFFIX.get(suffix_of(target)) != "midi":
        raise wrong_name(target, "this output is MIDI, so its name must end in .mid")
    check_kind(target, "midi", force=force)


def wrong_name(target: Target, advice: str) -> UsageError:
    """The error for a target whose extension will not do."""
    return UsageError(f"{name_of(target)}: {advice}" if name_of(target) else advice)


def refusal(path: StrPath, reason: str) -> OutputError:
    return OutputError(f"{path}: {reason}; choose another name, or replace it with --force")


def existing_bytes(target: Target) -> bytes:
    """What a target holds now; empty unless it is a path to a plain file."""
    name = name_of(target)
    return read_bytes(name) if is_path(target) and Path(name).is_file() else b""


def _kind_held(path: Path) -> str | None:
    """The format of the score at `path`, "labels", or None if it holds neither."""
    try:
        head = read_bytes(path, at_most=_HEAD_BYTES) if path.is_file() else b""
        if path.suffix.lower() in _SHEET_SUFFIXES:
            # Without its zero bytes, the ASCII in UTF-16 reads like any other.
            lines = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").splitlines()
            if any(map(_LABEL_ROW.search, lines[:_TITLE_ROWS])):
                return "labels"
        if head.startswith(b"PK") and path.suffix.lower() not in FORMAT_OF_SUFFIX:
            return None  # a model is a zip archive too
        return recognise(head, path.name)
    except InputError:
        return None


def write(target: Target, data: bytes, *, inputs: Inputs) -> None:
    if isinstance(target, str | os.PathLike):
        write_atomically(target, data, inputs=inputs)
        return
    try:
        target.write(data)
    except TypeError as error:
        raise UsageError("an output file must be opened for bytes, with 'wb'") from error
    except OSError as error:
        raise OutputError(f"{name_of(target) or 'the output'}: {cause(error)}") from error
