"""`melodicity serve`."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer


def serve(
    port: Annotated[
        int | None,
        typer.Option(
            "--port", min=0, max=65535, help="The port; 0 picks a free one. Default: 8440 if it is free."
        ),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    index: Annotated[
        Path | None,
        typer.Option("--index", metavar="DIR", help="A folder from `batch --index`, to search by tune."),
    ] = None,
    store: Annotated[
        Path | None,
        typer.Option("--store", metavar="DIR", help="Where to keep opened pieces and their corrections."),
    ] = None,
) -> None:
    """Open a page in the browser on which to hear, correct and download melodies."""
    import webbrowser

    from melodicity.web.server import serve

    def announce(address: str) -> None:
        print(f"melodicity is at {address}\nPress Ctrl-C here to stop it.", flush=True)
        if not no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(store or Path(typer.get_app_dir("melodicity")) / "pieces", port, index, announce)
