"""Worker processes, each watched by a thread, so that a file that hangs or crashes costs only its own row.

They are plain subprocesses. Those of `multiprocessing` would run the user's script again, cannot be started
by a Dask worker, and take their whole pool down when one dies.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from melodicity.collection.batch.work import Job, Outcome, Settings, failure, work
from melodicity.errors import MelodicityError

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_START_SECONDS = 300
_IDLE_SECONDS = 600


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
        yield Workers(lambda jobs: threads.submit(pool.run, jobs), lambda: 3 * count)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        pool.close()
        threads.shutdown()


class _Died(Exception):
    pass


class _Process:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self.is_ready = False

    def kill(self) -> None:
        if hasattr(os, "killpg") and self._process.returncode is None:
            with suppress(OSError):  # with the converters that it has started, which may be what hangs
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def ask(self, question: Settings | Job, seconds: float) -> Any:
        process, timer = self._process, threading.Timer(seconds, self.kill)
        assert process.stdin and process.stdout
        deadline = time.monotonic() + seconds
        timer.start()
        try:
            pickle.dump(question, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            self.close()
            if time.monotonic() >= deadline:
                raise TimeoutError from error
            code = process.returncode
            raise _Died(signal.strsignal(-code) if code < 0 else f"exit status {code}") from error
        finally:
            timer.cancel()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


class Pool:
    """Gives each thread that calls `run` a process of its own, and replaces those that die."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._processes: dict[int, _Process] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        return [self._run(job) for job in jobs]

    def _run(self, job: Job, *, is_last_try: bool = False) -> Outcome:
        process, timeout = self._process(), self._settings.timeout
        try:
            if not process.is_ready and (problem := process.ask(self._settings, _START_SECONDS)):
                raise MelodicityError(f"a worker could not start: {problem}")
            process.is_ready = True
            return process.ask(job, timeout)
        except (TimeoutError, _Died) as error:
            with self._lock:
                self._processes.pop(threading.get_ident(), None)
            if self._is_closed:
                raise MelodicityError("the run was stopped") from error
            if isinstance(error, _Died) and not is_last_try:  # it may have been killed from outside
                return self._run(job, is_last_try=True)
            if not process.is_ready:
                raise MelodicityError(f"a worker could not start: {str(error) or 'timed out'}") from error
            if isinstance(error, TimeoutError):
                return failure(job.item, f"timed out after {timeout:g} s", retry_above=timeout)
            return failure(job.item, f"it crashed its worker twice ({str(error).lower()})")

    def _process(self) -> _Process:
        with self._lock:
            if self._is_closed:
                raise MelodicityError("the run was stopped")
            if threading.get_ident() not in self._processes:
                try:
                    self._processes[threading.get_ident()] = _Process()
                except OSError as error:
                    raise MelodicityError(f"a worker could not start: {error.strerror}") from error
            return self._processes[threading.get_ident()]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            processes = list(self._processes.values())
        for process in processes:
            process.close()


def serve() -> None:
    """A worker's life: read the settings, then answer jobs until the parent hangs up."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not mix with the answers

    def answer(value: object) -> None:
        _end_after(_IDLE_SECONDS)
        pickle.dump(value, answers)
        answers.flush()

    try:
        settings: Settings = pickle.load(sys.stdin.buffer)
        finder = settings.finder()
    except Exception as error:
        answer(str(error) or repr(error))
        return
    answer(None)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job = pickle.load(sys.stdin.buffer)
        _end_after(settings.timeout + 5)
        answer(work(job, settings, finder))


def _end_after(seconds: float) -> None:
    """A worker whose parent was killed has nobody else to stop it."""
    if hasattr(signal, "alarm"):
        signal.alarm(int(seconds))
