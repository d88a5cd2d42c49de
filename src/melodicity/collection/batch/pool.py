"""Worker processes, each watched by a thread, so that a file that hangs or crashes costs only its own row."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from melodicity.collection.batch.settings import Settings
from melodicity.collection.batch.work import Job, Outcome, failure, work
from melodicity.errors import MelodicityError
from melodicity.formats.child_process import Child, ChildCrash, ChildTimeout

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_START_SECONDS = 300  # a cluster's shared disk can take minutes over the imports
_JOBS_PER_WORKER = 3  # handed out ahead, so that no worker waits while results are being stored


class Workers(NamedTuple):
    """Somewhere to send jobs."""

    submit: Callable[[Sequence[Job]], Future[list[Outcome]]]
    room: Callable[[], int]
    """How many submissions keep it busy."""
    jobs_at_once: int = 1
    shares_files: bool = True


@contextmanager
def local_workers(settings: Settings, count: int) -> Iterator[Workers]:
    pool, threads = Pool(settings), ThreadPoolExecutor(count)
    try:
        yield Workers(lambda jobs: threads.submit(pool.run, jobs), lambda: _JOBS_PER_WORKER * count)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        pool.close()
        threads.shutdown()


class Pool:
    """Gives each thread that calls `run` a process of its own."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._children: dict[int, Child] = {}
        self._prepared: set[Child] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        return [self._run(job) for job in jobs]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for child in self._children.values():
            child.close()

    def _run(self, job: Job, *, is_last_try: bool = False) -> Outcome:
        child, timeout = self._child(), self._settings.timeout
        try:
            while child not in self._prepared or not (outcome := child.call(_work, job, timeout=timeout)):
                self._prepared.discard(child)
                child.call(_prepare, self._settings)
                self._prepared.add(child)
            return outcome
        except Exception as error:
            was_prepared = child in self._prepared
            self._prepared.discard(child)
            if self._is_closed:
                raise MelodicityError("the run was stopped") from error
            if isinstance(error, ChildCrash) and not is_last_try:  # it may have been killed from outside
                return self._run(job, is_last_try=True)
            if not was_prepared:
                raise MelodicityError(f"a worker could not start: {error}") from error
            if isinstance(error, ChildTimeout):
                return failure(job.item, f"timed out after {timeout:g} s", retry_above=timeout)
            return failure(job.item, error)

    def _child(self) -> Child:
        with self._lock:
            if self._is_closed:
                raise MelodicityError("the run was stopped")
            if (thread := threading.get_ident()) not in self._children:
                self._children[thread] = Child("its worker", timeout=_START_SECONDS, environment=_ONE_THREAD)
            return self._children[thread]


# The rest runs in the worker process.

_prepared_work: Callable[[Job], Outcome] | None = None


def _prepare(settings: Settings) -> None:
    """Load the model, once and outside any file's time."""
    global _prepared_work
    _prepared_work = partial(work, settings=settings, finder=settings.finder())


def _work(job: Job) -> Outcome | None:
    """None from a new process, which stands in for one that died between jobs."""
    return _prepared_work(job) if _prepared_work else None
