"""Handing jobs to workers a few at a time, so that they never wait and memory never fills."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby, islice
from queue import Empty, SimpleQueue

from melodicity.collection.batch.archives import members
from melodicity.collection.batch.pool import Workers
from melodicity.collection.batch.work import Job, Outcome, contents, failure
from melodicity.errors import InputError


def outcomes(jobs: Iterable[Job], workers: Workers) -> Iterator[tuple[Job, Outcome]]:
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
        with suppress(Empty):  # look up now and then, since a cluster may have grown
            future = finished.get(timeout=1)
            yield from zip(running.pop(future), future.result(), strict=True)


def _with_contents(jobs: Iterable[Job], *, of_plain_files: bool) -> Iterator[Job]:
    """Each job with the bytes that its worker cannot get for itself, or with the reason for none."""
    for (file, is_member), run in groupby(jobs, lambda job: (job.item.file, bool(job.item.member))):
        read_member = _member_reader(file) if is_member else None
        for job in run:
            try:
                if read_member and not job.item.problem:
                    job = replace(job, data=read_member(job.item.position))
                elif of_plain_files and not job.item.problem:
                    job = replace(job, data=contents(job))
            except InputError as error:
                job = replace(job, item=replace(job.item, problem=str(error)))
            yield job


def _member_reader(file: str) -> Callable[[int], bytes]:
    """Takes positions that never fall, so the archive is read in one pass."""
    archive = enumerate(members(file))

    @lru_cache(maxsize=1)  # links share a position
    def reader_at(position: int) -> Callable[[], bytes]:
        for at, member in archive:
            if at == position:
                return cache(member.read)
        raise InputError("the archive is damaged, or changed during the run")

    return lambda position: reader_at(position)()
