"""`batch`."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from melodicity.collection.batch.dispatch import outcomes
from melodicity.collection.batch.folder import JOURNAL, Folder, make_folder
from melodicity.collection.batch.inputs import Inputs
from melodicity.collection.batch.journal import Journal, open_journal
from melodicity.collection.batch.pool import Workers, local_workers
from melodicity.collection.batch.tables import require_parquet
from melodicity.collection.batch.work import BatchResult, Settings
from melodicity.errors import InputError, OutputError, UsageError, require
from melodicity.files import StrPath
from melodicity.methods import LEARNING_METHODS, Method, Model, get_method, shipped_model_path

_LONGEST_TIMEOUT = 1_000_000


def batch(
    paths: StrPath | Iterable[StrPath],
    output: StrPath | None = None,
    *,
    method: str | Method | None = None,
    model: StrPath | Model | None = None,
    blind: bool = False,
    bars: bool = False,
    notes: bool = False,
    melodies: bool = False,
    min_probability: float = 0.0,
    jobs: int | None = None,
    timeout: float = 120.0,
    scheduler: str | None = None,
    progress: Callable[[int, int | None], None] | None = None,
) -> Generator[BatchResult, None, None]:
    """Analyse a collection, and yield one result for each file as it is done. Nothing runs until you iterate.

    `paths` are files, folders, zip or tar archives, and text files that list paths. The folder `output` gets
    summary.csv; with `bars` and `notes`, Parquet tables; and with `melodies`, a MIDI file for each main part
    of at least `min_probability`. A later call with the same folder does only what is new or has changed.
    `jobs` processes do the work (by default, one for each core), or else the Dask cluster at `scheduler`.
    A file that takes more than `timeout` seconds is given up.
    """
    if output is None and (bars or notes or melodies):
        raise UsageError("tables and melodies need an output folder")
    if not 0 <= min_probability <= 1:
        raise UsageError("the minimum probability must be between 0 and 1")
    if min_probability and not melodies:
        raise UsageError("a minimum probability chooses which melodies to write, so ask for melodies too")
    if not timeout > 0 or (jobs is not None and jobs < 1):
        raise UsageError("the timeout and the number of jobs must be above 0")
    if jobs and scheduler:
        raise UsageError("a cluster sets its own number of jobs; give jobs or a scheduler, not both")
    if bars or notes:
        require_parquet()
    timeout = min(timeout, _LONGEST_TIMEOUT)
    settings = Settings(*_portable(method, model), blind, bars, notes, melodies, min_probability, timeout)
    if scheduler:
        require("distributed", extra="cluster", purpose="running on a cluster")
        from melodicity.collection.batch.cluster import cluster_workers

        start = partial(cluster_workers, settings, scheduler)
    else:
        start = partial(local_workers, settings, jobs or _cores())
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    return _run(named, None if output is None else Path(output), settings, start, progress or _ignore)


def _portable(
    method: str | Method | None, model: StrPath | Model | None
) -> tuple[str | Method, Model | None]:
    """The method with its model in memory, so that all workers use the very same one."""
    if not (method is None or isinstance(method, str)):
        return method, None
    if model is None and method in (None, *LEARNING_METHODS):
        return method or "default", Model.read(shipped_model_path(method or "default"))
    name = get_method(method, model).name  # a wrong name or model is reported here, once
    return name, Model.read(model) if isinstance(model, str | os.PathLike) else model


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _ignore(done: int, total: int | None) -> None:
    pass


def _run(
    paths: Iterable[StrPath],
    output: Path | None,
    settings: Settings,
    start_workers: Callable[[], AbstractContextManager[Workers]],
    progress: Callable[[int, int | None], None],
) -> Generator[BatchResult, None, None]:
    if output:
        make_folder(output)
    with open_journal(output and output / JOURNAL) as journal, start_workers() as workers:
        folder = Folder(output, journal, melodies=settings.melodies) if output else None
        inputs = Inputs(paths, folder.is_output if folder else lambda file: False)
        total = _list(inputs, journal, progress)
        if folder:
            journal.reopen_stale(settings, inputs.base, folder.has)
            folder.remove_tables()
        earlier = (BatchResult(*row, reused=True) for row in journal.summary())  # type: ignore[misc]
        fresh = _fresh(journal, folder, workers, settings, inputs.base)
        try:
            for done, result in enumerate(chain(earlier, fresh), 1):
                progress(done, total)
                yield result
        except BaseException:
            with suppress(OutputError):  # the first trouble is the one to report
                if folder:
                    folder.write_summary()
            raise
        if folder:
            folder.write_summary()
            for table in ["bars"] * settings.bars + ["notes"] * settings.notes:
                folder.write_table(table)


def _list(inputs: Inputs, journal: Journal, progress: Callable[[int, int | None], None]) -> int:
    """Enter the inputs in the journal, and count them."""
    total, first = 0, None
    with closing(journal.enter(inputs)) as items:
        for total, item in enumerate(items, 1):
            first = first or item
            progress(total, None)
    if first is None:
        raise InputError("there are no files in the given paths")
    if not inputs.base:  # a slip of the hand must not empty the summary of an earlier run
        raise InputError(f"{first.path}: {first.problem}")
    return total


def _fresh(
    journal: Journal, folder: Folder | None, workers: Workers, settings: Settings, base: str
) -> Iterator[BatchResult]:
    for job, outcome in outcomes(journal.pending(), workers):
        if folder:
            melody = folder.save_melody(job, outcome.melody, base)
            outcome = replace(outcome, result=replace(outcome.result, melody=melody))
            journal.record(job.row, outcome, settings.recipe, base)
            folder.refresh_summary()
        yield outcome.result
