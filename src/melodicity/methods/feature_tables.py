"""`feature_table`: either paper's features."""

from importlib import import_module

from melodicity.errors import UsageError
from melodicity.files import StrPath, Table
from melodicity.formats import load
from melodicity.score import Score

FEATURE_SETS = ("friberg", "soum-fontez")


def feature_table(music: StrPath | Score, *, set: str) -> Table:
    """Columns by name: a row per part for "friberg", and per part-bar for "soum-fontez"."""
    if set not in FEATURE_SETS:
        raise UsageError(f"unknown feature set {set!r}; choose from {', '.join(FEATURE_SETS)}")
    score = music if isinstance(music, Score) else load(music)
    return import_module(f"{__package__}.{set.replace('-', '_')}.features").table(score)
