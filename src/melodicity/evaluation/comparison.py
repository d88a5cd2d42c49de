"""One labelled piece, judged for a method and for each baseline."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from melodicity.analysis import Analysis, analyze
from melodicity.evaluation import metrics
from melodicity.evaluation.baselines import FIRST_PART, HIGHEST_PART, NO_MELODY
from melodicity.evaluation.metrics import Counts
from melodicity.methods import Method, get_method
from melodicity.score import Role
from melodicity.score.labelled import MELODIC, MELODY, NOT_MELODIC, LabelledScore

WHOLE_BAR = "whole bar"


def compare(
    piece: LabelledScore, finder: Method, positive: int, blind: bool
) -> Iterator[tuple[str, str, Counts]]:
    """(level, method, counts) for the method and then each baseline."""
    reference = _unlisted_as_accompaniment(piece) if positive == MELODIC else piece
    rivals = (finder, get_method("skyline"), HIGHEST_PART, FIRST_PART, NO_MELODY)
    for name, rival in {rival.name: rival for rival in rivals}.items():
        analysis = analyze(piece.score, method=rival, blind=blind)
        analysis = without_unlabelled_interludes(piece, analysis)
        if rival is not NO_MELODY:
            yield "part", name, metrics.part_counts(reference, analysis)
        yield "bar", name, metrics.bar_counts(reference, analysis, positive=positive)
        yield WHOLE_BAR, name, metrics.whole_bar_counts(reference, analysis, positive=positive)
        yield "note", name, metrics.note_counts(reference, analysis, positive=positive)


def without_unlabelled_interludes(reference: LabelledScore, estimate: Analysis) -> Analysis:
    """Labels that mark only a singer say nothing against an intro or a solo, so those count as no melody.

    An interlude still counts against the estimate where the labels give its notes a role, or mark interludes.
    """
    if reference.interlude is not None:
        return estimate
    is_unlisted = (np.bitwise_count(reference.allowed) > 1) & (reference.allowed & MELODY == 0)
    roles = np.where(estimate.interlude & is_unlisted, Role.ACCOMPANIMENT, estimate.note_roles)
    return replace(estimate, prediction=replace(estimate.prediction, roles=roles.astype(np.int8)))


def _unlisted_as_accompaniment(piece: LabelledScore) -> LabelledScore:
    """Whoever scores the melodic layer has listed it all, so what is just "not the melody" is outside."""

    def settled(allowed: np.ndarray) -> np.ndarray:
        is_unlisted = (allowed & MELODY == 0) & (allowed & NOT_MELODIC != 0)
        return np.where(is_unlisted, allowed & NOT_MELODIC, allowed)

    bar_allowed = None if piece.bar_allowed is None else settled(piece.bar_allowed)
    return replace(piece, allowed=settled(piece.allowed), bar_allowed=bar_allowed)
