"""Music for the tests of analyses."""

import numpy as np
from hypothesis import strategies as st

from melodicity.score import Notes, Part, Score
from melodicity.score.bars import bars_from_metres


@st.composite
def any_score(draw):
    count, parts = draw(st.sampled_from([1, 2, 3, 10, 60, 400])), draw(st.integers(1, 6))
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    onset = random.uniform(0, draw(st.sampled_from([0.01, 8, 200])), count)
    notes = Notes.of(
        part=random.integers(parts, size=count),
        onset=np.rint(onset * 4) / 4 if draw(st.booleans()) else onset,
        duration=random.choice([0, 0.25, 1, 1, 3, 40], count),
        pitch=random.integers(*draw(st.sampled_from([(0, 128), (60, 61), (55, 80)])), count),
        pitched=random.random(count) < 0.9,
    )
    bars = bars_from_metres(notes.end.max() + 1)
    return Score(notes, (Part(),) * parts, bars, engraved=draw(st.booleans())).in_order()


def letters(analysis):
    """Part by part, the initial of each note's role: I for an interlude, and d for drums."""
    initials = np.where(analysis.interlude, "I", np.array(list("MDCABdE"))[analysis.note_roles])
    part = analysis.score.notes.part
    return " ".join("".join(initials[part == index]) for index in range(len(analysis.score.parts)))
