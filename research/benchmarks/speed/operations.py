"""Everything that a user can ask for, as an API call and as a command."""

from collections.abc import Callable
from typing import Any, NamedTuple

import melodicity
from research.benchmarks.speed.inputs import LABELS


class Operation(NamedTuple):
    name: str
    call: Callable[[Any], object] | None = None
    """Takes the piece's `Analysis`, and runs in the piece's folder."""
    command: str = ""
    """In which FILE stands for the piece, and OWN for the suffix of its format."""


def _path(analysis: Any) -> Any:
    return analysis.score.source.path


def _method(name: str) -> Operation:
    return Operation(f"`analyze`, {name}", lambda a: melodicity.analyze(a.score, method=name).bar_roles)


def _features(name: str) -> Operation:
    return Operation(
        f"`feature_table`, {name}",
        lambda a: melodicity.feature_table(a.score, set=name),
        f"features FILE --set {name} -o out.csv",
    )


def _train(name: str, *, as_call: bool = True) -> Operation:
    call = (lambda a: melodicity.train(LABELS, method=name)) if as_call else None
    return Operation(f"`train`, {name}", call, f"train {LABELS} --method {name} -o out.npz")


def own_suffix(suffix: str) -> str:
    """What `annotate` colours in place, or else MIDI."""
    return suffix if suffix in (".krn", ".musicxml") else ".mid"


EVERYDAY = [
    Operation("`load`", lambda a: melodicity.load(_path(a))),
    _method("default")._replace(command="analyze FILE"),
    *map(_method, ("friberg", "soum-fontez", "skyline")),
    Operation("JSON and explanation", lambda a: (a.to_dict(), a.explain()), "analyze FILE --json --explain"),
    Operation("`textures`", lambda a: melodicity.textures(a.score), "textures FILE"),
    *map(_features, ("friberg", "soum-fontez")),
    Operation(
        "`extract`, MIDI and rest",
        lambda a: melodicity.extract(a, "out.mid", rest="rest.mid"),
        "extract FILE -o out.mid --rest rest.mid",
    ),
    Operation("`extract`, MusicXML", lambda a: melodicity.extract(a, "out.xml"), "extract FILE -o out.xml"),
    Operation(
        "`annotate`, score",
        lambda a: melodicity.annotate(a, f"out{own_suffix(_path(a).suffix)}"),
        "annotate FILE -o outOWN",
    ),
    Operation("`annotate`, Dezrann", lambda a: melodicity.annotate(a, "out.dez")),
    Operation("`annotate`, labels", lambda a: melodicity.annotate(a, "out.labels.csv")),
    Operation(
        "`enhance`",
        lambda a: melodicity.enhance(a, "out.mid", mood="sad"),
        "enhance FILE --mood sad -o out.mid",
    ),
    Operation("`report`", lambda a: melodicity.report(a, "out.html"), "report FILE -o out.html"),
    Operation("`read_labels`", lambda a: melodicity.read_labels(LABELS)),
    Operation("`evaluate`", lambda a: melodicity.evaluate(LABELS), f"evaluate {LABELS}"),
    Operation("`batch`", lambda a: list(melodicity.batch(_path(a))), "batch FILE -o out"),
]
TRAINING = [_train("friberg"), _train("soum-fontez", as_call=False), _train("default", as_call=False)]
