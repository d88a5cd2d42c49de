"""`batch`."""

import os
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from melodicity.collection.batch.labels import Labels
from melodicity.collection.batch.layout import INDEX, TABLES
from melodicity.collection.batch.pool import Workers, local_workers
from melodicity.collection.batch.result import BatchResult
from melodicity.collection.batch.run import Request, run
from melodicity.collection.batch.settings import Settings
from melodicity.collection.batch.tables import require_parquet
from melodicity.errors import UsageError, require
from melodicity.files import StrPath
from melodicity.methods import LEARNING_METHODS, Method, Model, get_method, shipped_model
from melodicity.outputs.options import ExtractOptions
from melodicity.theory.beats.metre import KEEP, parse_metre

_FORMATS = ("mid", "musicxml", "mxl")
_LONGEST_TIMEOUT = 1_000_000  # seconds; the system's timers take no infinity


def batch(
    paths: StrPath | Iterable[StrPath],
    output: StrPath | None = None,
    *,
    method: str | Method | None = None,
    model: StrPath | Model | None = None,
    blind: bool = False,
    labels: StrPath | None = None,
    metre: str | None = None,
    melodies: bool = False,
    rest: bool = False,
    bars: bool = False,
    notes: bool = False,
    textures: bool = False,
    index: bool = False,
    min_probability: float = 0.0,
    min_confidence: float = 0.0,
    format: str = "mid",
    with_doublings: bool = False,
    karaoke: bool = False,
    guide: bool = False,
    transpose: int = 0,
    range: str | None = None,
    single_line: bool = False,
    written_order: bool = False,
    force: bool = False,
    prune: bool = False,
    jobs: int | None = None,
    timeout: float = 120.0,
    scheduler: str | None = None,
    progress: Callable[[int, int | None], None] | None = None,
) -> Generator[BatchResult, None, None]:
    """Analyse a collection, and yield one result for each file as it is done. Nothing runs until you iterate.

    A later call with the same `output` does only what is new or has changed. Remarks on the folder as a
    whole, such as a summary that could not be replaced, go to the logger "melodicity".

    Parameters
    ----------
    paths : path or iterable of paths
        Files, folders, zip or tar archives, and text files that list paths.
    output : path, optional
        The folder for summary.csv and all else that is asked for. Without one, nothing is kept.
    method, model, blind, metre
        As for `analyze`. They hold for every file.
    labels : path, optional
        A label file. It overrules the answer for the files that it names.
    melodies, rest : bool
        Write each file's melody, and all but its melody.
    bars, notes, textures : bool
        Write these Parquet tables.
    index : bool
        Build the index that `search` reads.
    min_probability, min_confidence : float
        Write a melody and a rest only where the summary's column is at least this, from 0 to 1.
    format : {"mid", "musicxml", "mxl"}
        Of the melodies, and of the rest where its source allows.
    with_doublings, karaoke, guide, transpose, range, single_line, written_order
        As for `extract`. These, `format` and the thresholds imply `melodies`.
    force : bool
        Replace files in `output` that batch did not write, or that have been edited since.
    prune : bool
        Delete the results of files that `paths` does not name, and melodies below the thresholds.
    jobs : int, optional
        The number of worker processes. By default, one for each core.
    timeout : float
        The seconds after which a file is given up.
    scheduler : str, optional
        The address of a Dask cluster, to do the work in place of `jobs`.
    progress : function, optional
        Takes the files done and the total, which is None while the files are being listed.

    Returns
    -------
    generator of BatchResult
        The results of earlier runs come first. A bad file gives a result too, whose `status` is "error".

    Raises
    ------
    UsageError
        At once, if the arguments make no sense.
    MissingExtraError
        At once, if tables or a cluster need an extra that is not installed.
    InputError
        If the model or the labels cannot be read, or none of the paths exists.
    OutputError
        If the folder cannot be written, is in use, or holds a file that only `force` may replace.

    Examples
    --------
    >>> for result in melodicity.batch(["hymn.musicxml", "missing.mid"], "data-set", melodies=True, jobs=1):
    ...     print(result.status, result.melody or result.error)
    error no such file or directory
    ok melodies/hymn.musicxml.mid
    """
    extract = ExtractOptions(
        with_doublings=with_doublings,
        karaoke=karaoke,
        guide=guide,
        transpose=transpose,
        range=range,
        single_line=single_line,
        written_order=written_order,
    )
    melodies = (
        melodies or extract != ExtractOptions() or format != "mid" or bool(min_probability or min_confidence)
    )
    asked = {
        "melody": melodies,
        "rest": rest,
        "bars": bars,
        "notes": notes,
        "textures": textures,
        INDEX: index,
    }
    settings = Settings(
        *_portable(method, model),
        blind=blind,
        metre=metre,
        kinds=frozenset(kind for kind, is_asked in asked.items() if is_asked),
        extract=extract,
        suffix=f".{format}",
        min_probability=min_probability,
        min_confidence=min_confidence,
        timeout=min(timeout, _LONGEST_TIMEOUT),
    )
    _check(settings, has_folder=output is not None)
    request = Request(
        paths=[paths] if isinstance(paths, str | os.PathLike) else paths,
        output=None if output is None else Path(output),
        labels=Labels(labels),
        force=force,
        prune=prune,
        start_workers=_workers(settings, jobs, scheduler),
        progress=progress or (lambda done, total: None),
    )
    return run(request, settings)


def _check(settings: Settings, *, has_folder: bool) -> None:
    if settings.kinds and not has_folder:
        raise UsageError("melodies, tables and an index need an output folder")
    if not (0 <= settings.min_probability <= 1 and 0 <= settings.min_confidence <= 1):
        raise UsageError("a minimum probability or confidence must be between 0 and 1")
    if settings.min_confidence and isinstance(settings.method, str) and settings.method != "default":
        raise UsageError(f"the method {settings.method} gives no confidence; use a minimum probability")
    if settings.suffix[1:] not in _FORMATS:
        raise UsageError(f"unknown format {settings.suffix[1:]!r}; choose from {', '.join(_FORMATS)}")
    if settings.extract.guide and "rest" not in settings.kinds:
        raise UsageError("a guide melody is written into the rest, so ask for the rest too")
    if settings.metre is not None and settings.metre.strip().lower() != KEEP:
        parse_metre(settings.metre)  # or else every file would get the same error
    if not settings.timeout > 0:
        raise UsageError("the timeout must be above 0")
    if settings.kinds.intersection(TABLES):
        require_parquet()


def _portable(
    method: str | Method | None, model: StrPath | Model | None
) -> tuple[str | Method, Model | None]:
    """The method with its model in memory, so that all workers use the very same one."""
    if not (method is None or isinstance(method, str)):
        return method, None
    if model is None and method in (None, *LEARNING_METHODS):
        return method or "default", shipped_model(method or "default")
    name = get_method(method, model).name  # a wrong name or model is reported here, once
    return name, Model.read(model) if isinstance(model, str | os.PathLike) else model


def _workers(
    settings: Settings, jobs: int | None, scheduler: str | None
) -> Callable[[], AbstractContextManager[Workers]]:
    if jobs is not None and jobs < 1:
        raise UsageError("the number of jobs must be above 0")
    if not scheduler:
        return partial(local_workers, settings, jobs or _cores())
    if jobs:
        raise UsageError("a cluster sets its own number of jobs; give jobs or a scheduler, not both")
    require("distributed", extra="cluster", purpose="running on a cluster")
    from melodicity.collection.batch.cluster import cluster_workers

    return partial(cluster_workers, settings, scheduler)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
