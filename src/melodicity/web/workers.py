"""The processes that work on music, so that a file that hangs or crashes costs only its own request."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from melodicity.errors import InputError, MelodicityError
from melodicity.formats.child_process import Child, ChildCrash, ChildTimeout

Result = TypeVar("Result")

TIMEOUT_SECONDS = 120  # for one job; the longest symphony movement is read and shown in a tenth of that
_WARM = 2  # one to engrave or to read the next file, and one to answer a correction meanwhile
_MOST = 6
_MOST_BYTES = 8 * 2**30  # for each, so that no file takes the whole computer
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Workers:
    """`warm_up` is run in the first processes at once, so that the first file does not wait for imports."""

    def __init__(self, warm_up: Callable[[], None]) -> None:
        self._all: list[Child] = []
        self._places = threading.BoundedSemaphore(_MOST)
        self._idle = deque(self._new_child() for _ in range(_WARM))
        for child in self._idle:
            threading.Thread(target=self._warm, args=(child, warm_up), daemon=True).start()

    def run(
        self, about: str, job: Callable[..., Result], *arguments: Any, timeout: float | None = None
    ) -> Result:
        """`job(*arguments)`. A hang, a crash or a fault is an `InputError` that starts with `about`."""
        with self._places:
            try:
                child = self._idle.pop()
            except IndexError:
                child = self._new_child()
            give_back = self._idle.append
            try:
                return child.call(job, *arguments, timeout=timeout or TIMEOUT_SECONDS)
            except (ChildCrash, ChildTimeout) as error:
                give_back = self._idle.appendleft  # it starts cold, so the others go first
                raise InputError(f"{about}: {error}") from error
            except MelodicityError:
                raise
            except Exception as error:
                logging.getLogger(__name__).exception("%r failed", about)
                raise InputError(
                    f"{about}: melodicity failed on it ({type(error).__name__}: {error})"
                ) from error
            finally:
                give_back(child)

    def close(self) -> None:
        for child in self._all:
            child.close()

    def _new_child(self) -> Child:
        self._all.append(child := Child("the work on it", memory=_MOST_BYTES, environment=_ONE_THREAD))
        return child

    @staticmethod
    def _warm(child: Child, warm_up: Callable[[], None]) -> None:
        with suppress(MelodicityError):  # the server may stop first
            child.call(warm_up)
