"""Find the melody in symbolic music: which part has it, in which bars, on which notes."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

_HOMES = {
    "Analysis": "analysis",
    "BatchResult": "collection.batch",
    "Correction": "analysis",
    "Duplicate": "collection.duplicates",
    "ExtractOptions": "outputs.options",
    "Hit": "collection.search",
    "InputError": "errors",
    "MelodicityError": "errors",
    "MissingExtraError": "errors",
    "Model": "methods",
    "OutputError": "errors",
    "Role": "score",
    "Score": "score",
    "Similarity": "collection.similarity",
    "UsageError": "errors",
    "analyze": "analysis",
    "annotate": "outputs.annotate",
    "batch": "collection.batch",
    "duplicates": "collection.duplicates",
    "enhance": "outputs.enhance",
    "evaluate": "evaluation.evaluate",
    "extract": "outputs.extract",
    "extract_as": "outputs.extract",
    "feature_table": "methods.feature_tables",
    "load": "formats",
    "read_labels": "training.labels",
    "report": "outputs.report",
    "search": "collection.search",
    "similarity": "collection.similarity",
    "textures": "theory.textures",
    "train": "training.fitting",
}

# Editors and type checkers read these imports. At run time each name is imported on first use, so that
# `melodicity --help` does not wait for NumPy.
if TYPE_CHECKING:
    from melodicity.analysis import Analysis as Analysis
    from melodicity.analysis import Correction as Correction
    from melodicity.analysis import analyze as analyze
    from melodicity.collection.batch import BatchResult as BatchResult
    from melodicity.collection.batch import batch as batch
    from melodicity.collection.duplicates import Duplicate as Duplicate
    from melodicity.collection.duplicates import duplicates as duplicates
    from melodicity.collection.search import Hit as Hit
    from melodicity.collection.search import search as search
    from melodicity.collection.similarity import Similarity as Similarity
    from melodicity.collection.similarity import similarity as similarity
    from melodicity.errors import InputError as InputError
    from melodicity.errors import MelodicityError as MelodicityError
    from melodicity.errors import MissingExtraError as MissingExtraError
    from melodicity.errors import OutputError as OutputError
    from melodicity.errors import UsageError as UsageError
    from melodicity.evaluation.evaluate import evaluate as evaluate
    from melodicity.formats import load as load
    from melodicity.methods import Model as Model
    from melodicity.methods.feature_tables import feature_table as feature_table
    from melodicity.outputs.annotate import annotate as annotate
    from melodicity.outputs.enhance import enhance as enhance
    from melodicity.outputs.extract import extract as extract
    from melodicity.outputs.extract import extract_as as extract_as
    from melodicity.outputs.options import ExtractOptions as ExtractOptions
    from melodicity.outputs.report import report as report
    from melodicity.score import Role as Role
    from melodicity.score import Score as Score
    from melodicity.theory.textures import textures as textures
    from melodicity.training.fitting import train as train
    from melodicity.training.labels import read_labels as read_labels
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'melodicity' has no attribute {name!r}")
        return getattr(import_module(f"melodicity.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

    __all__ = list(_HOMES)
