"""The notes on one staff of one measure."""

from dataclasses import dataclass

from melodicity.formats.mei.pitches import written_pitch
from melodicity.formats.mei.staves import Staff, key_of
from melodicity.formats.mei.tablature import fretted_pitch
from melodicity.formats.mei.timing import Timing
from melodicity.formats.mei.tree import ID, name_of
from melodicity.formats.notated.programs import SNARE_DRUM, drum_on_staff
from melodicity.formats.notated.xml import Element, number_within
from melodicity.score import NO_SPELLING

_SOUNDING = ("pname", "pname.ges", "loc", "tab.course", "tab.string")


@dataclass(slots=True)
class WrittenNote:
    element: Element
    staff: Staff
    voice: int
    onset: float
    duration: float
    program: int
    pitch: int = SNARE_DRUM
    diatonic: int = NO_SPELLING
    ties: int = 0
    implied: int = 0
    spelt_out: bool = False
    """As in `Pitch`."""


def read_staff(
    element: Element, staff: Staff, timing: Timing, bar_onset: float
) -> tuple[list[WrittenNote], list[float]]:
    """Its notes, and the time at which each of its layers ends."""
    found: list[WrittenNote] = []
    keys: list[tuple[float, int]] = []
    ends = []
    for layer in element.iter("{*}layer"):
        notes, end = _layer(layer, staff, timing, bar_onset, keys)
        found += [note for note in notes if _sounds(note.element)]
        ends.append(end)
    keys.sort(reverse=True)
    in_force: dict[int, int] = {}
    for note in sorted(found, key=lambda note: note.onset):
        while keys and keys[-1][0] <= note.onset:
            staff.key, in_force = keys.pop()[1], {}
        _give_pitch(note, in_force)
    staff.key = keys[0][1] if keys else staff.key
    return found, ends


def _sounds(note: Element) -> bool:
    """A slash has no pitch, and a hidden note with no velocity only takes up room."""
    hidden = "false" in (note.get("visible"), note.get("head.visible")) and note.get("vel") == "0"
    return any(map(note.get, _SOUNDING)) and not hidden and note.get("head.shape") != "slash"


def _give_pitch(note: WrittenNote, in_force: dict[int, int]) -> None:
    staff = note.staff
    if sound := written_pitch(note.element, staff.key, in_force):
        if staff.percussion:
            note.pitch = drum_on_staff(sound.diatonic, sound.midi)
        else:
            note.pitch, note.diatonic = sound.midi + staff.semitones, sound.diatonic + staff.steps
            note.implied, note.spelt_out = sound.implied, sound.spelt_out
    elif fretted := fretted_pitch(note.element, staff.tuning, staff.key):
        note.pitch, note.diatonic = fretted


def _layer(
    layer: Element, staff: Staff, timing: Timing, bar_onset: float, keys: list[tuple[float, int]]
) -> tuple[list[WrittenNote], float]:
    """Its notes and its end. Changes of key within it are added to `keys`, with their times."""
    onsets, ends = timing.onsets, timing.ends
    voice, program = int(number_within(layer.get("n"), 0, 1000, 1)), staff.program
    found: list[WrittenNote] = []
    graces: list[WrittenNote] = []
    delayed: dict[float, float] = {}
    reached = bar_onset
    for element in layer.iter("{*}note", "{*}rest", "{*}keySig"):
        if name_of(element) == "keySig" and (key := key_of(element.get("sig"))) is not None:
            keys.append((reached, key))
        if (identifier := element.get(ID)) is None or identifier not in onsets:
            continue
        if any(owner.get("grace") for owner in (element, *element.iterancestors("{*}chord", "{*}graceGrp"))):
            graces.append(WrittenNote(element, staff, voice, reached, 0.0, program))
            found.append(graces[-1])
            continue
        onset = onsets[identifier]
        if graces and onsets[graces[0].element.get(ID, "")] < bar_onset + 1e-6:
            delayed[onset] = reached  # verovio makes room for grace notes that open a bar
        onset = delayed.get(onset, onset)
        while graces:
            graces.pop().onset = onset
        reached = max(ends.get(identifier, onset), onset)
        if name_of(element) == "note":
            found.append(WrittenNote(element, staff, voice, onset, reached - onset, program))
    return found, reached
