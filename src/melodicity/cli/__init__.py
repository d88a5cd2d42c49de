"""The `melodicity` command. Command modules import the library inside their functions, to start fast."""

import codecs
import io
import os
import sys
from typing import NoReturn

import typer

from melodicity.cli import (
    analyze,
    annotate,
    batch,
    duplicates,
    enhance,
    evaluate,
    extract,
    features,
    report,
    search,
    serve,
    textures,
    train,
)
from melodicity.errors import MelodicityError, UsageError
from melodicity.files import cause, printable

app = typer.Typer(
    help="Find the melody in MIDI, MusicXML, kern, MEI and ABC files.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from melodicity import __version__

        print(f"melodicity {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    pass


for command in (
    serve.serve,
    analyze.analyze,
    extract.extract,
    textures.textures,
    features.features,
    annotate.annotate,
    report.report,
    enhance.enhance,
    train.train,
    evaluate.evaluate,
    batch.batch,
    search.search,
    duplicates.duplicates,
):
    app.command()(command)


def main() -> None:
    # The arrays are small: starting a pool of BLAS threads costs more than it gives.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _prepare_streams()
    try:
        try:
            app(prog_name="melodicity")
        finally:
            sys.stdout.flush()  # a full disk may show only now
    except MelodicityError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        # Python would try the same write again as it exits, and complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # the reader, such as `head`, has had enough
            sys.exit(1)
        _fail(f"{error.filename or 'cannot write the output'}: {cause(error)}", 1)


def _prepare_streams() -> None:
    """Python prints nothing to a closed standard output, and sends a closed standard error there."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")  # so each write is an error
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("spell_out", _spell_out)
        sys.stdout.reconfigure(errors="spell_out")


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """Redirected output on Windows has no ♭, so write b, and an escape for any other such sign."""
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end].replace("♭", "b").replace("♯", "#")
    return signs.encode("ascii", "backslashreplace").decode(), error.end


def _fail(message: str, status: int) -> NoReturn:
    print(f"melodicity: {printable(message)}", file=sys.stderr)
    sys.exit(status)
