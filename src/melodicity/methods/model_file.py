"""The file that holds a trained model: a NumPy .npz archive with a JSON header and no pickle."""

import io
import json
import math
import tokenize
import zipfile
import zlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from melodicity.errors import InputError
from melodicity.files import StrPath, read_bytes, write_atomically

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 64 << 20
"""Packed or unpacked: ten times the largest model that `train` writes."""

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # in the archive
    *(MemoryError, OverflowError, SyntaxError, tokenize.TokenError),  # in an array's header
    *(AttributeError, KeyError, TypeError, ValueError),  # in ours
)


@dataclass(frozen=True, eq=False)
class Model:
    """A trained model: what `train` gives and `model=` takes.

    Parameters
    ----------
    method
        The name of the method that it is for.
    arrays, settings
        The weights, and whatever else the method needs, as JSON values.
    version
        The format version, which says how the method is to read them.

    Examples
    --------
    >>> shipped_model("friberg").save("copy.npz")
    >>> Model.read("copy.npz").method
    'friberg'
    """

    method: str
    arrays: dict[str, np.ndarray] = field(repr=False)
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    version: int = FORMAT_VERSION

    def save(self, path: StrPath) -> None:
        """Write the model to `path`, or raise `OutputError`."""
        header = {"format_version": self.version, "method": self.method, "settings": self.settings}
        contents: dict[str, Any] = {"header": np.array(json.dumps(header)), **self.arrays}
        archive = io.BytesIO()
        np.savez(archive, **contents)
        write_atomically(path, archive.getvalue())

    @classmethod
    def read(cls, path: StrPath) -> "Model":
        """Read a model of this or any earlier format version, or raise `InputError`."""
        data = read_bytes(path, at_most=MAX_MODEL_BYTES + 1)
        _check_size(len(data), path)
        try:
            _check_size(
                sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()), path
            )
            with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
                arrays = dict(archive)
            header = json.loads(arrays.pop("header").item(), parse_float=_finite, parse_constant=_finite)
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path}: the model was saved by a newer melodicity; upgrade to use it")
            return cls(str(header["method"]), arrays, dict(header["settings"]), header["format_version"])
        except _DAMAGE as error:
            raise InputError(f"{path}: not a melodicity model, or a damaged one") from error


def shipped_model_path(method: str) -> Path:
    return Path(__file__).with_name("weights") / f"{method}.npz"


@cache
def shipped_model(method: str) -> Model:
    return Model.read(shipped_model_path(method))


def _check_size(size: int, path: StrPath) -> None:
    if size > MAX_MODEL_BYTES:
        raise InputError(f"{path}: too large: the limit for a model is {MAX_MODEL_BYTES >> 20} MB")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is no setting")
    return number
