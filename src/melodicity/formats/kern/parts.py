"""From tracks to parts: their order, and which of them are one instrument."""

from itertools import pairwise

from melodicity.formats.kern.spines import Track
from melodicity.formats.notated.keyboards import KEYBOARD_PROGRAMS
from melodicity.formats.notated.programs import KERN_INSTRUMENTS

_CLEARLY_HIGHER = 7  # semitones between mean pitches
_ENOUGH_NOTES = 12


def in_score_order(tracks: list[Track], pitches: dict[float, list[float]]) -> list[Track]:
    """The **kern tracks, top first, given the pitches of each by its index.

    The custom is bottom first. Staff numbers overrule it, and so does a bass line in the last spine.
    """
    staves = [track.numbers.get("staff") for track in tracks]
    if None not in staves and len(set(staves)) > 1:
        return sorted(tracks, key=lambda track: (track.numbers["staff"], -track.index))
    sounding = [track for track in tracks if pitches[track.index]]
    if len(sounding) > 1:
        first, last = sounding[0], sounding[-1]
        means = [sum(pitches[track.index]) / len(pitches[track.index]) for track in sounding]
        trusted = min(len(pitches[first.index]), len(pitches[last.index])) >= _ENOUGH_NOTES
        trusted |= (first.part.clef, last.part.clef) == ("G", "F")
        if trusted and means[-1] == min(means) and means[0] - means[-1] >= _CLEARLY_HIGHER:
            return tracks
    return tracks[::-1]


def mark_instruments(staves: list[Track], others: list[Track], references: dict[str, str]) -> None:
    """Name the parts, and give the staves of one instrument the same `instrument`."""
    for track in staves:
        track.part.instrument = track.numbers.get("part")
    if len(staves) == 2 and _is_keyboard_piece(others, references):
        staves[1].part.braced = True
    for upper, lower in pairwise(staves):
        if "part" not in upper.numbers and "part" not in lower.numbers and _one_instrument(upper, lower):
            upper.part.instrument = lower.part.instrument = upper.part.instrument or f"track {upper.index}"
    for track in staves:
        if track.code and not track.part.name:
            track.part.name = KERN_INSTRUMENTS[track.code][0]
    # A name from a code must not hide the name that the file prints beside another staff.
    for upper, lower in pairwise(reversed(staves)):
        same = upper.part.instrument is not None and upper.part.instrument == lower.part.instrument
        if same and upper.part.name and lower.code and lower.part.name == KERN_INSTRUMENTS[lower.code][0]:
            lower.part.name = upper.part.name


def _is_keyboard_piece(others: list[Track], references: dict[str, str]) -> bool:
    instruments = references.get("AIN", "").removeprefix("1 ").strip()
    return (
        KERN_INSTRUMENTS.get(instruments, ("", -1))[1] in KEYBOARD_PROGRAMS
        or references.get("system-decoration", "").startswith("{")
        or any(track.between_staves for track in others)
    )


def _one_instrument(upper: Track, lower: Track) -> bool:
    names = {part.name_without_hand for part in (upper.part, lower.part)} - {""}
    second_player = (upper.part.clef, lower.part.clef) == ("F", "G")
    keyboard = upper.code == lower.code and upper.part.program in KEYBOARD_PROGRAMS
    return keyboard and len(names) < 2 and not second_player
