"""Find the melody in symbolic music: which part has it, in which bars, on which notes."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `melodicity --help` does not wait for NumPy.
_HOMES = {
    "Analysis": "analysis",
    "InputError": "errors",
    "MelodicityError": "errors",
    "MissingExtraError": "errors",
    "OutputError": "errors",
    "Role": "score",
    "Score": "score",
    "UsageError": "errors",
    "analyze": "analysis",
    "annotate": "outputs.annotate",
    "batch": "collection.batch",
    "enhance": "outputs.enhance",
    "evaluate": "evaluation.evaluate",
    "extract": "outputs.extract",
    "feature_table": "methods.feature_tables",
    "load": "formats",
    "read_labels": "training.labels",
    "report": "outputs.report",
    "textures": "theory.textures",
    "train": "training.fitting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'melodicity' has no attribute {name!r}")
    return getattr(import_module(f"melodicity.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
