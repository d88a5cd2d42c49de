"""The ways of finding the melody. Each module's `build` makes a `Method`, from a `Model` if it learns."""

from functools import cache
from importlib import import_module

from melodicity.errors import InputError, UsageError
from melodicity.files import StrPath
from melodicity.methods.base import Explanation, Method, Prediction
from melodicity.methods.model_file import Model, shipped_model, shipped_model_path

__all__ = [
    "LEARNING_METHODS",
    "METHODS",
    "Explanation",
    "Method",
    "Model",
    "Prediction",
    "get_method",
    "shipped_model",
    "shipped_model_path",
]

LEARNING_METHODS = ("default", "friberg", "soum-fontez")
METHODS = (*LEARNING_METHODS, "skyline")


def get_method(name: str | None = None, model: StrPath | Model | None = None) -> Method:
    """The named method with its shipped model, or the method that `model` was trained for."""
    if name is not None and name not in METHODS:
        raise UsageError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    if model is None:
        return _shipped(name or "default")
    read = model if isinstance(model, Model) else Model.read(model)
    if name not in (None, read.method):
        raise UsageError(f"{model}: this model is for the method {read.method!r}, not {name!r}")
    if read.method not in LEARNING_METHODS:
        raise InputError(f"{model}: the model is for an unknown method, {read.method!r}")
    try:
        return _build(read.method, read)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{model}: the model is damaged") from error


@cache
def _shipped(name: str) -> Method:
    return _build(name, shipped_model(name)) if name in LEARNING_METHODS else _build(name)


def _build(name: str, *model: Model) -> Method:
    return import_module(f"{__name__}.{name.replace('-', '_')}").build(*model)
