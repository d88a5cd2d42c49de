from concurrent.futures import Future
from contextlib import contextmanager

import pytest

from melodicity.collection.batch import api
from melodicity.collection.batch.pool import Workers
from melodicity.collection.batch.work import work


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def no_processes(monkeypatch):
    """Do the work in this process: starting workers would take most of the time of a test of bookkeeping."""

    @contextmanager
    def workers(settings, count):
        def submit(jobs):
            future = Future()
            future.set_result([work(job, settings, settings.finder()) for job in jobs])
            return future

        yield Workers(submit, lambda: 1)

    monkeypatch.setattr(api, "local_workers", workers)
