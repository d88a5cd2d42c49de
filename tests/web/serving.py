"""`melodicity serve` as a user starts it."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx


@contextmanager
def serving(store, *options):
    """Gives a client of a new server on a free port, which must stop quietly at Ctrl-C."""
    command = [sys.executable, "-m", "melodicity", "serve", "--port", "0", "--no-browser", "--store", store]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, *options], **pipes) as process:
        try:
            address = process.stdout.readline().rpartition(" ")[2].strip()
            assert address.startswith("http://127.0.0.1:"), process.stderr.read()
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 0)


def roles_in(client, piece):
    view = client.get(f"/api/pieces/{piece}").json()["data"]
    return [view["roles"][role] for role in view["answer"]["role"]]
