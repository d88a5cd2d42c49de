"""Music whose melody is beyond dispute."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from melodicity import Role
from melodicity.score import Part
from tests.music import score_of

FAULTS = Path(__file__).parents[2] / "faults"
EXAMPLES = files("melodicity") / "examples"
# Beethoven's Ode to Joy.
ODE = """E5:1 E5 F5 G5 | G5 F5 E5 D5 | C5 C5 D5 E5 | E5:3/2 D5:1/2 D5:2 |
         E5:1 E5 F5 G5 | G5 F5 E5 D5 | C5 C5 D5 E5 | D5:3/2 C5:1/2 C5:2 |
         D5:1 D5 E5 C5 | D5 E5:1/2 F5 E5:1 C5 | D5 E5:1/2 F5 E5:1 D5 | C5 D5 G4:2 |
         E5:1 E5 F5 G5 | G5 F5 E5 D5 | C5 C5 D5 E5 | D5:3/2 C5:1/2 C5:2 """
HARMONY = "CGCGCGCCGCGGCGCC"
CHORDS = " ".join({"C": "G3+C4+E4:2 G3+C4+E4", "G": "G3+B3+D4:2 G3+B3+D4"}[chord] for chord in HARMONY)
ALBERTI = " ".join({"C": "C3:1/2 G3 E3 G3 " * 2, "G": "B2:1/2 G3 D3 G3 " * 2}[chord] for chord in HARMONY)
BASS = " ".join(f"{chord}2:4" for chord in HARMONY)


def melody(analysis):
    notes = analysis.score.notes[analysis.note_roles == Role.MELODY]
    return list(zip(notes.onset.tolist(), notes.pitch.tolist(), strict=True))


def tune(text):
    notes = score_of(text).notes
    return list(zip(notes.onset.tolist(), notes.pitch.tolist(), strict=True))


def as_piano(score):
    notes = replace(score.notes, part=0 * score.notes.part, program=0 * score.notes.program)
    return replace(score, notes=notes, parts=(Part(),), source=None).in_order()
