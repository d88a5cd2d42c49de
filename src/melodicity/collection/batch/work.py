"""What happens to one file."""

import hashlib
import json
import os
import pickle
from dataclasses import dataclass, replace
from functools import cached_property

from melodicity import __version__
from melodicity.analysis import Analysis, analyze
from melodicity.collection.batch.inputs import Item
from melodicity.collection.batch.music import is_music, read_music
from melodicity.collection.batch.tables import pack_bars, pack_notes
from melodicity.errors import InputError, MelodicityError
from melodicity.files import cause, printable
from melodicity.formats import loads
from melodicity.methods import Method, Model, get_method


@dataclass(frozen=True)
class BatchResult:
    """One file's row in the summary."""

    path: str
    status: str
    """One of ok, error, and skipped (a file that is not music and does not claim to be)."""
    main_part: int | None = None
    probability: float | None = None
    """That the main part carries the tune."""
    error: str = ""
    warnings: str = ""
    main_part_name: str = ""
    parts: int | None = None
    notes: int | None = None
    method: str = ""
    melody: str = ""
    """Where its melody was written, within the output folder."""
    reused: bool = False
    """Whether an earlier run found this result."""


@dataclass(frozen=True)
class Settings:
    """All that a worker needs besides the file. It travels to other machines, so it holds no path."""

    method: str | Method
    model: Model | None
    blind: bool
    bars: bool
    notes: bool
    melodies: bool
    min_probability: float
    timeout: float
    version: str = __version__

    def finder(self) -> Method:
        if self.version != __version__:
            raise MelodicityError(f"it has melodicity {__version__}, and this run needs {self.version}")
        return get_method(self.method, self.model) if isinstance(self.method, str) else self.method

    @cached_property
    def recipe(self) -> str:
        """Differs whenever the same file might get another answer."""
        method = self.method.encode() if isinstance(self.method, str) else pickle.dumps(self.method)
        digest = hashlib.sha256(f"{self.version} {self.blind} ".encode() + method)
        if self.model is not None:
            digest.update(json.dumps(self.model.settings, sort_keys=True).encode())
            for name in sorted(self.model.arrays):
                digest.update(self.model.arrays[name].tobytes())
        return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Job:
    row: int
    """In the journal."""
    item: Item
    data: bytes | None = None
    """The contents, unless the worker can read them itself."""


@dataclass(frozen=True)
class Outcome:
    result: BatchResult
    melody: bytes | None = None
    bars: bytes | None = None
    notes: bytes | None = None
    retry_above: float | None = None
    """A later run whose timeout is above this tries again: 0 where the fault may not lie in the file."""


def failure(item: Item, problem: object, *, retry_above: float | None = 0) -> Outcome:
    text = printable(str(problem).removeprefix(f"{item.path}: "))
    return Outcome(BatchResult(item.path, "error", error=text), retry_above=retry_above)


def contents(job: Job) -> bytes:
    if job.data is not None:
        return job.data
    try:
        with open(job.item.file, "rb") as file:  # noqa: PTH123
            return read_music(file, job.item.path, os.fstat(file.fileno()).st_size)
    except OSError as error:
        raise InputError(cause(error)) from error


def work(job: Job, settings: Settings, finder: Method) -> Outcome:
    item = job.item
    try:
        data = contents(job)
    except InputError as error:
        return failure(item, error)
    try:
        if not is_music(data, item.path):
            return Outcome(BatchResult(item.path, "skipped", error="not a music file"))
        analysis = analyze(loads(data, name=item.path), method=finder, blind=settings.blind)
        return _outcome(item.path, analysis, settings)
    except InputError as error:
        return failure(item, error, retry_above=None)
    except MelodicityError as error:
        return failure(item, error)
    except Exception as error:  # even a bug of ours costs one row, not the run
        return failure(item, f"unexpected {type(error).__name__}: {error}")


def _outcome(path: str, analysis: Analysis, settings: Settings) -> Outcome:
    score, main = analysis.score, analysis.main_part
    warnings = printable("; ".join(analysis.warnings))
    result = BatchResult(path, "ok", warnings=warnings, parts=len(score.parts), notes=len(score.notes))
    result, melody = replace(result, method=analysis.method.name), None
    if main is not None:
        probability = round(float(analysis.prediction.part_probability[main]), 4)
        result = replace(
            result, main_part=main, probability=probability, main_part_name=score.part_names[main]
        )
        if settings.melodies and probability >= settings.min_probability:
            from melodicity.outputs.extract import melody_midi  # slow to import

            melody = melody_midi(analysis)
    bars = pack_bars(analysis) if settings.bars else None
    return Outcome(result, melody, bars, pack_notes(analysis) if settings.notes else None)
