"""The errors that the library raises. Each message is one line that a user can act on."""

from importlib import import_module
from types import ModuleType


class MelodicityError(Exception):
    """The root of every error raised on purpose.

    Examples
    --------
    >>> try:
    ...     melodicity.analyze("missing.mid")
    ... except melodicity.MelodicityError as error:
    ...     print(error)
    missing.mid: no such file or directory
    """


class InputError(MelodicityError):
    """A score, label file or model that cannot be used.

    Examples
    --------
    >>> melodicity.load("missing.mid")
    Traceback (most recent call last):
    melodicity.errors.InputError: missing.mid: no such file or directory
    """


class OutputError(MelodicityError):
    """A result that cannot be written where it was asked for.

    Examples
    --------
    >>> melodicity.extract(melodicity.analyze("song.mid"), "song.mid")
    Traceback (most recent call last):
    melodicity.errors.OutputError: song.mid: is an input file; choose another name for the output
    """


class UsageError(MelodicityError, ValueError):
    """An argument that makes no sense, such as an unknown method.

    Examples
    --------
    >>> melodicity.analyze("song.mid", method="guess")
    Traceback (most recent call last):
    melodicity.errors.UsageError: unknown method 'guess'; ...
    """


class MissingExtraError(MelodicityError):
    """An optional dependency is not installed.

    Examples
    --------
    >>> from melodicity.errors import require
    >>> require("not_installed", extra="abc", purpose="Reading ABC")
    Traceback (most recent call last):
    melodicity.errors.MissingExtraError: Reading ABC needs the 'abc' extra: ...
    """


def require(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra: run pip install \".[{extra}]\" in melodicity's folder"
        ) from error
