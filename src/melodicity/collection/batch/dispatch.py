"""Handing jobs to workers a few at a time, so that they never wait and memory never fills."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from queue import Empty, SimpleQueue

from melodicity.collection.batch.contents import Reader
from melodicity.collection.batch.pool import Workers
from melodicity.collection.batch.work import Job, Outcome, failure
from melodicity.errors import InputError


def outcomes(
    jobs: Iterable[Job], workers: Workers, while_waiting: Callable[[], None]
) -> Iterator[tuple[Job, Outcome]]:
    """Each job with its outcome, in the order in which they finish."""
    waiting = _with_contents(jobs, of_plain_files=not workers.shares_files)
    running: dict[Future[list[Outcome]], list[Job]] = {}
    finished: SimpleQueue[Future[list[Outcome]]] = SimpleQueue()
    while True:
        while len(running) < workers.room() and (taken := list(islice(waiting, workers.jobs_at_once))):
            yield from ((job, failure(job.item, job.item.problem)) for job in taken if job.item.problem)
            if readable := [job for job in taken if not job.item.problem]:
                future = workers.submit(readable)
                running[future] = readable
                future.add_done_callback(finished.put)
        if not running:
            return
        while_waiting()
        with suppress(Empty):  # look up now and then, since a cluster may have grown
            future = finished.get(timeout=1)
            yield from zip(running.pop(future), future.result(), strict=True)


def _with_contents(jobs: Iterable[Job], *, of_plain_files: bool) -> Iterator[Job]:
    """Each job with the bytes that its worker cannot get for itself, or with the reason for none."""
    reader = Reader()
    for job in jobs:
        item = job.item
        if not item.problem and (item.member or item.tune or of_plain_files):
            try:
                job = replace(job, data=reader.read(item))
            except InputError as error:
                job = replace(job, item=item._replace(problem=str(error)))
        yield job
