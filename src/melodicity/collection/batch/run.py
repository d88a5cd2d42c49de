"""One run, from listing the files to writing the tables."""

import logging
import os
import sqlite3
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from melodicity.collection.batch import matching, melodies, migration
from melodicity.collection.batch.dispatch import outcomes
from melodicity.collection.batch.folder import Folder, make_folder
from melodicity.collection.batch.indexing import Indexer
from melodicity.collection.batch.inputs import Inputs
from melodicity.collection.batch.journal import Journal, item_of, open_journal
from melodicity.collection.batch.labels import Labels
from melodicity.collection.batch.layout import INDEX, JOURNAL, TREES, Outputs
from melodicity.collection.batch.plan import earlier_name, plan, show, threatened_melodies
from melodicity.collection.batch.pool import Workers
from melodicity.collection.batch.result import BatchResult
from melodicity.collection.batch.settings import Settings
from melodicity.collection.batch.views import Views
from melodicity.collection.batch.work import Job, Outcome
from melodicity.collection.search.index import INDEX_FILE
from melodicity.errors import InputError, OutputError
from melodicity.files import StrPath

_log = logging.getLogger("melodicity")


@dataclass(frozen=True)
class Request:
    """What the caller asked for, besides what the workers need to know."""

    paths: Iterable[StrPath]
    output: Path | None
    labels: Labels
    force: bool
    prune: bool
    start_workers: Callable[[], AbstractContextManager[Workers]]
    progress: Callable[[int, int | None], None]


def run(request: Request, settings: Settings) -> Generator[BatchResult, None, None]:
    output = request.output
    if output:
        make_folder(output)
    with open_journal(output and output / JOURNAL) as journal, request.start_workers() as workers:
        yield from _Run(request, settings, journal).results(workers)


class _Run:
    def __init__(self, request: Request, settings: Settings, journal: Journal) -> None:
        self._request, self._journal = request, journal
        self._folder = folder = Folder(request.output, journal) if request.output else None
        # An index that is there is always kept in step, so that a search never finds a file that has gone.
        if folder and journal.version > 1 and journal.fact("has index") and folder.has(INDEX_FILE):
            settings = replace(settings, kinds=settings.kinds | {INDEX})
        self._settings = settings
        self._views = Views(folder, journal, settings.kinds) if folder else None
        self._indexer = Indexer(folder.path, journal) if folder and INDEX in settings.kinds else None

    def results(self, workers: Workers) -> Iterator[BatchResult]:
        journal = self._journal
        with journal.transaction():  # so that a refusal leaves all as it was
            self._prepare()
        journal.execute("PRAGMA wal_checkpoint")  # for those who read the journal during the run
        total = journal.value("SELECT count(*) FROM files WHERE is_named")
        with self._keeping_folder():
            for done, result in enumerate(chain(journal.reused(), self._fresh(workers)), 1):
                self._request.progress(done, total)
                yield result

    @contextmanager
    def _keeping_folder(self) -> Iterator[None]:
        """However the run ends, the summary and the index show all that it has done."""
        folder, views, indexer = self._folder, self._views, self._indexer
        if not (folder and views):
            yield
            return
        migration.back_up_melodies(folder, self._journal)
        with closing(indexer) if indexer else nullcontext():
            update_index = indexer.catch_up if indexer else lambda: None
            update_index()
            try:
                yield
            except BaseException:
                with suppress(OutputError):  # the first trouble is the one to report
                    views.write_summary()
                    if indexer:
                        indexer.close()  # drops an entry that Ctrl-C cut in half
                    update_index()
                raise
            views.write_summary()
            views.write_tables()
            update_index()
        if indexer:
            views.warn_of_gaps(INDEX, INDEX_FILE)
        self._tidy(folder)

    def _prepare(self) -> None:
        request, journal, folder, settings = self._request, self._journal, self._folder, self._settings
        if not journal.version:
            journal.create()
        elif journal.version == 1 and folder:
            migration.migrate(folder, journal)
        trees = melodies.own_trees(folder, journal, settings.kinds, force=request.force) if folder else []
        outputs = Outputs(request.output, trees)
        matching.enter(journal, Inputs(request.paths, outputs), outputs.own_folder, request.progress)
        if request.prune:
            self._drop_unnamed()
        plan(journal, folder, settings, request.labels)
        if folder and self._views:
            threatened = chain(
                ((name, None) for name in self._views.names),
                threatened_melodies(journal, folder, settings),
                melodies.left_over(journal) if request.prune else (),
            )
            folder.guard(threatened, force=request.force)
            journal.set_fact("has index", INDEX in settings.kinds)

    def _drop_unnamed(self) -> None:
        for row in self._journal.rows("files", "is_named AND problem != '' AND root = file"):
            if not os.path.lexists(row["file"]):  # mistyped, or on a disk that is not plugged in
                raise InputError(
                    f"{row['path']}: {row['problem']}; nothing is pruned while a path is missing"
                )
        self._journal.execute("UPDATE files SET is_listed = 0 WHERE NOT is_named")

    def _fresh(self, workers: Workers) -> Iterator[BatchResult]:
        jobs = map(self._job, self._journal.pending())
        while_waiting = self._views.refresh_summary if self._views else lambda: None
        for job, outcome in outcomes(jobs, workers, while_waiting):
            self._store(job, outcome)
            if self._indexer and INDEX in outcome.products:
                self._indexer.add(job.row, job.item.path)
            yield self._journal.result(job.row)

    def _job(self, row: sqlite3.Row) -> Job:
        item = item_of(row)
        return Job(row["id"], item, frozenset(row["wanted"].split()), self._request.labels.of(item))

    def _store(self, job: Job, outcome: Outcome) -> None:
        """The files first: if a kill comes before the journal has the answer, they are written again."""
        journal, settings, result = self._journal, self._settings, outcome.result
        place = journal.value("SELECT place FROM files WHERE id = ?", job.row)
        names = {}
        for kind, (data, suffix, _) in outcome.products.items():
            if self._folder and kind in TREES and data is not None:
                earlier = earlier_name(journal, job.row, kind)
                names[kind] = melodies.save(self._folder, job.row, kind, place, data, suffix, earlier)
        options = {kind: settings.options(kind, place) for kind in outcome.products}
        with journal.transaction():
            journal.record(job.row, outcome, settings.recipe(job.labels), options, names)
            show(journal, job.row, settings, settings.is_sure_enough(result.probability, result.confidence))

    def _tidy(self, folder: Folder) -> None:
        """Prune if told to, and say what the folder holds besides this run's results."""
        if self._request.prune:
            melodies.prune(folder, self._journal)
        if others := self._journal.value("SELECT count(*) FROM files WHERE is_listed AND NOT is_named"):
            _log.info(f"Files of earlier commands in the summary: {others:,}; --prune removes them")
        if left_over := sum(1 for _ in melodies.left_over(self._journal)):
            _log.warning(
                f"{folder.path} keeps melodies or backings that the summary no longer names ({left_over:,}); "
                "--prune deletes them"
            )
