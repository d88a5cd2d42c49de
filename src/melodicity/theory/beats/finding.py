"""`with_found_bars`: keep a file's bars, move its bar lines, or track its beats."""

from collections import Counter
from dataclasses import fields, replace

import numpy as np

from melodicity.score import Bars, Score
from melodicity.theory.beats.building import played_bars, quarters_at, regular_bars
from melodicity.theory.beats.downbeats import find_barring, fit_barring
from melodicity.theory.beats.found import FoundBars, KeptBars
from melodicity.theory.beats.grid import SIXTEENTH, Fit, bar_lines_in_doubt, grid_fit, share_on_beats
from melodicity.theory.beats.metre import KEEP, Metre, parse_metre
from melodicity.theory.beats.network import Accents, accents_of
from melodicity.theory.beats.onsets import Onsets
from melodicity.theory.beats.regular import best_bar_line, better_bar_lines
from melodicity.theory.beats.tracking import track_beats

FEWEST_NOTES = 12
"""Fewer say too little to overrule a file."""
MOST_SECONDS = 2 * 3600
"""Of music in which beats are sought, which takes about 40 MB for each quarter of an hour."""
_AGREEING = 0.7  # the share of tracked beats on the file's own that shows these to be right after all
_STEADY, _STEADY_SHARE = 0.06, 0.9  # how far beats may stray from the usual length, and how many must not
_TRACKED = "the notes do not follow the file's grid, so the bars were found from them"
_MOVED = "the file's bar lines do not fit the notes, and were moved"
_ADVICE = f"--metre gives another metre or upbeat, and --metre {KEEP} keeps the file's bars"


def with_found_bars(score: Score, metre: str | None = None) -> Score:
    """The score with bars that fit its notes. Only `bars` and `warnings` change.

    Parameters
    ----------
    score
        Notation keeps its bars, and so does MIDI whose grid fits.
    metre
        Such as "3/4"; "3/4:1" with an upbeat of one quarter note; or "file", to keep the file's bars.

    Raises
    ------
    UsageError
        If `metre` is none of these.
    """
    if metre is not None:
        score = _in_own_bars(score)
        if str(metre).strip().lower() == KEEP:
            return replace(
                score, bars=KeptBars(**{key.name: getattr(score.bars, key.name) for key in fields(Bars)})
            )
    wanted = None if metre is None else parse_metre(metre)
    if score.engraved:
        return _warned(score, "the metre is ignored, since notation has its own bars") if wanted else score
    if wanted:
        return _in_metre(score, wanted) if len(score.notes) else score
    if isinstance(score.bars, FoundBars | KeptBars) or len(score.notes) < FEWEST_NOTES:
        return score
    fit = grid_fit(score)
    if fit is Fit.ON_THE_BEAT and not bar_lines_in_doubt(score):
        return score
    if _is_too_long(score):
        return _warned(score, "the bars may not fit the notes, but the file is too long to find others")

    accents = accents_of(Onsets.of(score))
    if len(accents.time) < FEWEST_NOTES:
        return score
    if (beats := _other_beats(score, accents, fit)) is not None:
        bars = played_bars(score, beats, find_barring(accents, beats))
        return _rebarred(score, bars, _TRACKED)
    if bar_lines_in_doubt(score) and (better := better_bar_lines(score, accents, _onsets(score, accents))):
        return _rebarred(score, regular_bars(score, *better), _MOVED)
    return score


def _in_own_bars(score: Score) -> Score:
    if not isinstance(score.bars, FoundBars):
        return score
    warnings = tuple(warning for warning in score.warnings if not warning.startswith((_TRACKED, _MOVED)))
    return replace(score, bars=score.bars.replaced, warnings=warnings)


def _in_metre(score: Score, metre: Metre) -> Score:
    first_note = round(score.notes.onset[0] / (SIXTEENTH / 3)) * SIXTEENTH / 3
    if _is_too_long(score):
        return replace(score, bars=regular_bars(score, metre, first_note + (metre.upbeat or 0)))
    accents = accents_of(Onsets.of(score))
    beats = _other_beats(score, accents, grid_fit(score)) if len(accents.time) >= FEWEST_NOTES else None
    if beats is not None:
        bars = played_bars(score, beats, fit_barring(accents, beats, metre))
        return _warned(replace(score, bars=bars), f"{_TRACKED}, in {metre}")
    if metre.upbeat is not None:
        return replace(score, bars=regular_bars(score, metre, first_note + metre.upbeat))
    return replace(
        score, bars=regular_bars(score, metre, best_bar_line(accents, _onsets(score, accents), metre))
    )


def _other_beats(score: Score, accents: Accents, fit: Fit) -> np.ndarray | None:
    """Tracked beats in seconds, or None if the file's own are right."""
    if fit is Fit.ON_THE_BEAT:
        return None
    beats = track_beats(accents)
    if fit is Fit.NO_METRE:
        return beats
    if share_on_beats(score, quarters_at(score.tempo, beats[1:-1])) >= _AGREEING:
        return None
    # Notes that are all on a grid were sequenced. If the beat was well tracked, it is then steady.
    lengths = np.diff(beats)
    is_steady = np.mean(np.abs(lengths / np.median(lengths) - 1) < _STEADY) >= _STEADY_SHARE
    return beats if fit is Fit.OFF or is_steady else None


def _onsets(score: Score, accents: Accents) -> np.ndarray:
    return quarters_at(score.tempo, accents.time)


def _is_too_long(score: Score) -> bool:
    return bool(score.seconds[0][-1] > MOST_SECONDS)


def _rebarred(score: Score, bars: FoundBars, reason: str) -> Score:
    metres = Counter(map(Metre, bars.numerator.tolist(), bars.denominator.tolist()))
    found = f"{'mostly ' if len(metres) > 1 else ''}{metres.most_common(1)[0][0]}"
    upbeat = " with an upbeat" if bars.number[0] == "0" else ""
    return _warned(replace(score, bars=bars), f"{reason}: {found}{upbeat}. {_ADVICE}")


def _warned(score: Score, warning: str) -> Score:
    return score if warning in score.warnings else replace(score, warnings=(*score.warnings, warning))
