"""Analyses with known roles, so that tests of outputs do not depend on a trained model."""

from pathlib import Path

import numpy as np

import melodicity
from melodicity import Analysis, Role
from melodicity.methods import Prediction, get_method
from tests.midi import SONG

FAULTS = Path(__file__).parents[1] / "faults"
SONG_ROLES = (Role.COUNTERMELODY, Role.ACCOMPANIMENT, Role.MELODY, Role.DOUBLING, Role.BASS, Role.DRUMS)


def analysis_of(score, roles, interlude=None):
    roles = np.resize(np.array(roles, np.int8), len(score.notes))
    melody_notes = np.bincount(score.notes.part, roles == Role.MELODY, len(score.parts))
    prediction = Prediction(roles, roles == 0, melody_notes / max(melody_notes.sum(), 1), interlude)
    return Analysis(score, get_method("skyline"), prediction)


def by_part(score, *roles):
    """A role for each of the first parts. The others accompany."""
    of_part = np.array([*roles, *[Role.ACCOMPANIMENT] * len(score.parts)])
    return analysis_of(score, of_part[score.notes.part])


def song(path=SONG):
    score = melodicity.load(path)
    return analysis_of(score, np.array(SONG_ROLES)[score.notes.part])


def quartet():
    """The first violin has the tune for eight bars, and then the viola."""
    score = melodicity.load(SONG.with_name("quartet.krn"))
    part, lead = score.notes.part, np.where(score.notes.onset < 32, 0, 2)
    return analysis_of(
        score, np.select([part == lead, part == 3], [Role.MELODY, Role.BASS], Role.ACCOMPANIMENT)
    )
