"""`feature_table`: either paper's features."""

from importlib import import_module

from melodicity.errors import UsageError
from melodicity.files import Table
from melodicity.formats import Music, as_score
from melodicity.theory.beats import with_found_bars

FEATURE_SETS = ("friberg", "soum-fontez")


def feature_table(
    music: Music, *, set: str, tune: int | str | None = None, metre: str | None = None
) -> Table:
    """Measure the features of Friberg and Ahlbäck (2009), or of Soum-Fontez et al. (2021).

    Parameters
    ----------
    music
        Anything that `load` takes, or a `Score`.
    set
        "friberg" for 12 features of each part, or "soum-fontez" for 137 of each part in each bar.
    tune
        Which tune of an ABC file, as for `load`.
    metre
        The metre of a MIDI file, as for `analyze`. By default, bars are found if the file's own do not fit.

    Returns
    -------
    dict
        Columns by name, ready for `pandas.DataFrame`: `part`, `name`, for "soum-fontez" `bar`, and then
        the features.

    Raises
    ------
    InputError
        If the music cannot be read, or is beyond a limit.
    UsageError
        If `set`, `tune` or `metre` makes no sense.

    Examples
    --------
    >>> table = melodicity.feature_table("quartet.krn", set="friberg")
    >>> list(table)[:4]
    ['part', 'name', 'f0_mean', 'f0_mean_norm']
    """
    if set not in FEATURE_SETS:
        raise UsageError(f"unknown feature set {set!r}; choose from {', '.join(FEATURE_SETS)}")
    score = with_found_bars(as_score(music, tune=tune), metre)
    return import_module(f"{__package__}.{set.replace('-', '_')}.features").table(score)
