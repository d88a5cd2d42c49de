"""Work that may hang or die, in a process of its own, where that costs one error.

This is written on `subprocess` because the libraries for it, such as pebble, stand on `multiprocessing`. That
cannot start a process from a pool's or Dask's worker, and runs a script with no `__main__` guard again.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Self, TypeVar

from melodicity.errors import InputError

Result = TypeVar("Result")

_GRACE_SECONDS = 5  # past its timeout, a child whose parent was killed ends itself
_LONGEST_SECONDS = 1e6  # timers refuse much more
_is_child = False


class ChildTimeout(InputError):
    """A call took too long, and its process was ended."""


class ChildCrash(InputError):
    """The process died during a call, could not start, or was closed."""


class Child:
    """A process that runs functions, one at a time, and is replaced when it dies. A context manager.

    It lives from call to call, so what a function imports or caches is there for the next.

    Parameters
    ----------
    name : str
        What errors call it, such as "verovio".
    timeout : float
        Seconds for each call. The first call includes the start of the process.
    memory : int, optional
        The bytes that it may allocate, on systems that can limit them.
    environment : mapping, optional
        Variables to set for it.
    """

    def __init__(
        self,
        name: str,
        *,
        timeout: float = 60,
        memory: int | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.timeout = name, timeout
        self._memory, self._environment = memory or 0, dict(environment or {})
        self._owner, self._turn, self._is_closed = os.getpid(), threading.Lock(), False
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def call(self, function: Callable[..., Result], *arguments: Any, timeout: float | None = None) -> Result:
        """Return or raise what `function(*arguments)` does in the process.

        The function must be importable by its name, and all else must be fit to pickle. Raises `ChildTimeout`
        or `ChildCrash`, after which the next call gets a new process.
        """
        seconds = min(self.timeout if timeout is None else timeout, _LONGEST_SECONDS)
        request = pickle.dumps((seconds, pickle.dumps((function, arguments))))
        if self._owner != os.getpid():  # after a fork, the process and the lock are the parent's
            self._owner, self._turn = os.getpid(), threading.Lock()
            self._start()
        with self._turn:
            if not self._is_closed and self._process.poll() is not None:
                self._start()
            if self._is_closed:
                self._end()
                raise ChildCrash(f"{self.name} was stopped")
            failed, answer = self._ask(request, seconds)
        if failed:
            raise answer
        return answer

    def close(self) -> None:
        """End the process for good. From another thread, this interrupts a call."""
        self._is_closed = True
        self._end()

    def _start(self) -> None:
        path = {"PYTHONPATH": os.pathsep.join(entry or "." for entry in map(str, sys.path))}
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve({self._memory})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | path | self._environment,
                # Ctrl-C is for the parent to handle, and a child's children end with it.
                start_new_session=not _is_child,
            )
        except OSError as error:
            raise ChildCrash(f"{self.name} could not start: {error.strerror}") from error
        self._end = weakref.finalize(self, _end, self._process, self._owner)

    def _ask(self, request: bytes, seconds: float) -> tuple[bool, Any]:
        process, deadline = self._process, time.monotonic() + seconds
        assert process.stdin and process.stdout
        alarm = threading.Timer(seconds, _kill, [process])
        alarm.start()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)  # for its own exit status
            _end(process, self._owner)
            if time.monotonic() >= deadline:
                raise ChildTimeout(f"{self.name} took over {seconds:.0f} s") from error
            code = process.returncode
            how = (signal.strsignal(-code) or "").lower() if code < 0 else f"exit status {code}"
            raise ChildCrash(f"{self.name} crashed or ran out of memory ({how})") from error
        except BaseException:  # after Ctrl-C, the answer must not be taken for that of the next call
            self._end()
            raise
        finally:
            alarm.cancel()


def _kill(process: subprocess.Popen[bytes]) -> None:
    if hasattr(os, "killpg") and process.returncode is None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if owner == os.getpid():
        _kill(process)
        process.wait()
        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):  # a request may be left unwritten
                pipe.close()


def _serve(memory: int) -> None:
    """The child's life: answer requests until the parent hangs up."""
    global _is_child
    _is_child = True
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the answers
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if memory:
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        seconds, work = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)
        try:
            function, arguments = pickle.loads(work)
            answer = pickle.dumps((False, function(*arguments)))
        except Exception as error:
            answer = _pickled_error(error)
        faulthandler.cancel_dump_traceback_later()
        answers.write(answer)
        answers.flush()


def _pickled_error(error: Exception) -> bytes:
    try:
        pickle.loads(answer := pickle.dumps((True, error)))
    except Exception:
        return pickle.dumps((True, RuntimeError(f"{type(error).__name__}: {error}")))
    return answer
