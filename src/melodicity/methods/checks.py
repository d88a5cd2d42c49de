"""Checks on the arrays of a model file, which may have been damaged or edited."""

import numpy as np

from melodicity.methods.model_file import Model

_LARGEST = 1e9  # far above any fitted weight, and low enough that three layers cannot overflow


def checked_array(model: Model, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """The model's array of this name. Raises ValueError unless it has this shape and holds sane numbers."""
    array = np.asarray(model.arrays.get(name))
    if array.shape != shape or array.dtype.kind not in "fiu":
        raise ValueError(f"{name} is missing, or is not numbers in the shape {shape}")
    if not (np.abs(array, dtype=float) < _LARGEST).all():
        raise ValueError(f"{name} holds impossible numbers")
    return array
