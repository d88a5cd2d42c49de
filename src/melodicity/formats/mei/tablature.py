"""The pitch of a string and a fret."""

from melodicity.formats.mei.pitches import written_pitch
from melodicity.formats.mei.tree import attribute
from melodicity.formats.notated.xml import Element, number_within

# MIDI pitches of the open courses, from the highest.
_TUNINGS = {
    "guitar.standard": (64, 59, 55, 50, 45, 40),
    "guitar.drop.D": (64, 59, 55, 50, 45, 38),
    "guitar.open.D": (62, 57, 54, 50, 45, 38),
    "guitar.open.G": (62, 59, 55, 50, 43, 38),
    "guitar.open.A": (64, 61, 57, 52, 45, 40),
    "lute.renaissance.6": (67, 62, 57, 53, 48, 43, 41, 39, 38, 36),
    "lute.baroque.d.major": (66, 62, 57, 54, 50, 45, 43, 42, 40, 38, 37, 35, 33),
    "lute.baroque.d.minor": (65, 62, 57, 53, 50, 45, 43, 41, 40, 38, 36, 34, 33),
}
_STEP_IN_SHARP_KEYS = (0, 0, 1, 1, 2, 3, 3, 4, 4, 5, 5, 6)
_STEP_IN_FLAT_KEYS = (0, 1, 1, 2, 2, 3, 4, 4, 5, 5, 6, 6)


def tuning_of(staff_definition: Element) -> dict[int, int]:
    """The pitch of each course by its number; empty unless the staff is tablature."""
    kind = staff_definition.get("notationtype", "")
    if not kind.startswith("tab") and staff_definition.find("{*}tuning") is None:
        return {}
    usual = "lute.renaissance.6" if "lute" in kind else "guitar.standard"
    standard = attribute(staff_definition, "tuning.standard", "tuning", "tuning.standard")
    tuning = dict(enumerate(_TUNINGS.get(standard or "", _TUNINGS[usual]), 1))
    for course in staff_definition.iterfind("{*}tuning/{*}course"):
        if pitch := written_pitch(course, 0, {}):
            tuning[int(number_within(course.get("n"), 1, 100, 0))] = pitch.midi
    return tuning


def fretted_pitch(note: Element, tuning: dict[int, int], key: int) -> tuple[int, int] | None:
    """The MIDI pitch and the diatonic number, or None if the note names no course of the tuning."""
    course = int(number_within(note.get("tab.course") or note.get("tab.string"), 1, 100, -1))
    if course not in tuning:
        return None
    pitch = tuning[course] + int(number_within(note.get("tab.fret"), 0, 48, 0))
    octave, pitch_class = divmod(pitch, 12)
    return pitch, 7 * (octave - 1) + (_STEP_IN_FLAT_KEYS if key < 0 else _STEP_IN_SHARP_KEYS)[pitch_class]
