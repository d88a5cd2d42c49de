"""The same pool of worker processes on each worker of a Dask cluster."""

import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import cast

from distributed import Client, KilledWorker, Worker, WorkerPlugin, get_worker
from distributed.client import ClosedClientError

from melodicity.collection.batch.pool import Pool, Workers
from melodicity.collection.batch.settings import Settings
from melodicity.collection.batch.work import Job, Outcome
from melodicity.errors import MelodicityError, UsageError

_JOBS_PER_TASK = 8  # a task costs the scheduler about a millisecond
_CONNECT_SECONDS = 10


class _PoolPlugin(WorkerPlugin):
    """Carries the settings, and so the model, once to each worker, even one that joins later."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def setup(self, worker: Worker) -> None:
        self.pool = Pool(self.settings)

    def teardown(self, worker: Worker) -> None:
        self.pool.close()


def _run(plugin: str, jobs: Sequence[Job]) -> list[Outcome]:
    return cast(_PoolPlugin, get_worker().plugins[plugin]).pool.run(jobs)


def _register(client: Client, plugin: _PoolPlugin, name: str) -> None:
    try:
        client.register_plugin(plugin, name=name)
    except (ImportError, AttributeError, RuntimeError) as error:
        advice = "install the same melodicity on the scheduler and every worker"
        raise MelodicityError(f"the cluster cannot take the work ({error}); {advice}") from error


@contextmanager
def cluster_workers(settings: Settings, address: str) -> Iterator[Workers]:
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"{address}: not a scheduler's address, such as tcp://host:8786") from error
    except OSError as error:
        raise MelodicityError(f"{address}: no Dask scheduler answers there") from error
    name = f"melodicity-{uuid.uuid4().hex}"

    @lru_cache(maxsize=1)
    def room(second: int) -> int:
        return 2 * sum(client.nthreads().values()) + 2

    try:
        _register(client, _PoolPlugin(settings), name)
        # A task fails only when the Dask worker under it stops, so another worker should try.
        executor = client.get_executor(pure=False, retries=3)
        yield Workers(
            submit=lambda jobs: executor.submit(_run, name, jobs),
            room=lambda: room(int(time.monotonic()) // 2),
            jobs_at_once=_JOBS_PER_TASK,
            shares_files=False,
        )
    except (CancelledError, ClosedClientError, KilledWorker, OSError) as error:
        advice = "run the same command to carry on"
        raise MelodicityError(f"{address}: lost the scheduler, or worker after worker; {advice}") from error
    finally:
        with suppress(Exception):  # the scheduler may be gone
            client.unregister_worker_plugin(name)
        client.close()
