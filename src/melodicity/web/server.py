"""Running the app on loopback."""

import socket
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from types import FrameType

import uvicorn

from melodicity.errors import UsageError
from melodicity.files import cause
from melodicity.web import jobs
from melodicity.web.guards import ADDRESS
from melodicity.web.library import Library
from melodicity.web.routes import build_app
from melodicity.web.store import Store
from melodicity.web.workers import Workers

USUAL_PORT = 8440  # so that a bookmark or an open tab works after a restart


def serve(store: Path, port: int | None, index: Path | None, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the page's address as soon as it can be opened."""
    pieces = Store(store)
    with _listen(port) as listener, closing(Workers(jobs.warm_up)) as workers:
        library = Library(pieces, workers)
        search = None
        if index:
            from melodicity.web.search import Search  # slow to import, and seldom needed

            search = Search(index, library, workers)
        port = listener.getsockname()[1]
        app = build_app(library, search, port)
        server = _Server(
            uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", proxy_headers=False)
        )
        server.workers = workers
        announce(f"http://{ADDRESS}:{port}/")
        server.run([listener])


class _Server(uvicorn.Server):
    workers: Workers

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.workers.close()  # or Ctrl-C would wait for a file that hangs
        super().handle_exit(sig, frame)


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((ADDRESS, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        reason = cause(error).partition(" (")[0]
        raise UsageError(f"cannot use port {port}: {reason}; --port 0 picks a free one") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small answer waits 40 ms
    return listener
