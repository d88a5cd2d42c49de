"""The app in Chromium, for pictures and timings. Needs the `test` extra, and `chromium` on the PATH."""

import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright


@contextmanager
def open_app(width: int, height: int, scale: float = 1) -> Iterator[Page]:
    """The first screen of a new server, which has no pieces."""
    with tempfile.TemporaryDirectory() as store, sync_playwright() as playwright:
        command = [
            sys.executable,
            "-m",
            "melodicity",
            "serve",
            "--port",
            "0",
            "--no-browser",
            "--store",
            store,
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(
                    viewport={"width": width, "height": height}, device_scale_factor=scale
                )
                page.set_default_timeout(120_000)
                page.goto(server.stdout.readline().split()[-1])
                page.wait_for_selector("body[data-ready]")
                yield page
                browser.close()
            finally:
                server.send_signal(signal.SIGINT)
