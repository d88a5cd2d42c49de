"""`train`: a model for any method that learns, from a user's labels."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib import import_module

from melodicity.errors import InputError, UsageError
from melodicity.files import StrPath
from melodicity.methods import LEARNING_METHODS, Model
from melodicity.score.labelled import MELODY, LabelledScore
from melodicity.training.labels import Labels, read_labels

Progress = Callable[[int, int | None], None]
"""Is told how many steps are done, and how many there are if that is known."""
LabelSource = StrPath | Iterable[StrPath] | Labels
"""One label file, several, or what `read_labels` made of them."""


def train(
    labels: LabelSource,
    *,
    method: str = "default",
    blind: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> Model:
    """Learn from labels, leaving out the pieces whose split is "test".

    Parameters
    ----------
    labels : path, list of paths, or Labels
        Label files, or what `read_labels` made of them.
    method : {"default", "friberg", "soum-fontez"}
        "default" fine-tunes the shipped model, and the others start afresh.
    blind : bool
        Whether to hide names and lyrics.
    seed : int
        The same seed gives the same model.
    progress : callable, optional
        Is told how many steps are done, and how many there are if that is known.

    Returns
    -------
    Model
        Pass it as `model=`, or keep it with its `save`.

    Raises
    ------
    InputError
        If the labels cannot be read, or no note to train on is labelled melody.
    UsageError
        If the method does not learn.
    MissingExtraError
        For "default" and "soum-fontez", if the `train` extra is not installed.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("labels.csv").write_text("file,part,role\\nsong.mid,Flute,melody\\nquartet.krn,Viola,melody")
    >>> model = melodicity.train("labels.csv", method="friberg")
    >>> melodicity.analyze("song.mid", model=model).verdict
    'Main part: Flute'
    """
    check_learns(method)
    read = as_labels(labels)
    pieces = [piece for piece, split in zip(read.pieces, read.splits, strict=True) if split != "test"]
    if not pieces:
        raise InputError('every piece is marked "test", so there is nothing to train on')
    return fit(method, pieces, blind=blind, seed=seed, progress=progress)


def as_labels(labels: LabelSource) -> Labels:
    return labels if isinstance(labels, Labels) else read_labels(labels)


def check_learns(method: str) -> None:
    if method not in LEARNING_METHODS:
        raise UsageError(f"the method {method!r} does not learn; choose from {', '.join(LEARNING_METHODS)}")


def fit(
    method: str,
    pieces: Sequence[LabelledScore],
    *,
    blind: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> Model:
    """Hand the pieces to the `fit` in the method's own training module."""
    usable = [piece for piece in pieces if piece.score.notes.pitched.any()]
    if not any(piece.is_in(MELODY).any() for piece in usable):
        raise InputError("no note to train on is labelled melody")
    if blind:
        usable = [replace(piece, score=piece.score.blind()) for piece in usable]
    trainer = import_module(f"melodicity.methods.{method.replace('-', '_')}.fitting")
    return trainer.fit(usable, seed=seed, progress=progress)
