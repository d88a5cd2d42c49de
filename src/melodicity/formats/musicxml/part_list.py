"""The parts of a document, with what its <part-list> says about them."""

from dataclasses import dataclass, field

from melodicity.formats import limits
from melodicity.formats.notated import WrittenPart
from melodicity.formats.notated.programs import is_drum_name, is_tuned_percussion, program_of_sound
from melodicity.formats.notated.xml import Element, number_within

_PERCUSSION_SOUNDS = ("drum.", "metal.", "wood.", "rattle.")


@dataclass
class ListedPart:
    written: WrittenPart
    identifier: str | None = None
    programs: dict[str | None, int] = field(default_factory=dict)
    drum_keys: dict[str | None, int] = field(default_factory=dict)
    """Both by the id of the instrument."""
    plays_drums: bool = False
    """Whether its pitches are drum keys, whatever the clef."""
    is_tuned: bool = False
    """Whether it is timpani or bells, whose pitches hold even under a percussion clef."""


def listed_parts(root: Element) -> list[ListedPart]:
    """The parts in the order of the list."""
    parts: list[ListedPart] = []
    braces: dict[str, tuple[int, str]] = {}
    for entry in root.iterfind("part-list/*"):
        if entry.tag == "score-part":
            parts.append(_described(entry))
            limits.check_limit("parts", len(parts), limits.MAX_PARTS)
        elif entry.tag == "part-group":
            label = entry.get("number", "1")
            if entry.get("type") == "start" and text_of(entry, "group-symbol") == "brace":
                braces[label] = len(parts), text_of(entry, "group-name")
            elif entry.get("type") == "stop" and label in braces:
                first, name = braces.pop(label)
                _brace([part.written for part in parts[first:]], name)
    return parts


def text_of(element: Element, path: str) -> str:
    """The text at `path` on one line, or ""."""
    return " ".join((element.findtext(path) or "").split())


def midi_program(instrument: Element) -> int:
    """The program, from 0, of a <midi-instrument>, or -1."""
    return int(number_within(instrument.findtext("midi-program"), 1, 128, 0)) - 1


def _described(entry: Element) -> ListedPart:
    name = text_of(entry, "part-name")
    if name == "MusicXML Part":  # what Finale calls a part with no name
        name = ""
    part = ListedPart(
        WrittenPart(name or text_of(entry, "score-instrument/instrument-name")), entry.get("id")
    )
    for instrument in entry.iterfind("score-instrument"):
        part.programs[instrument.get("id")] = program_of_sound(text_of(instrument, "instrument-sound"))
    for instrument in entry.iterfind("midi-instrument"):
        if (program := midi_program(instrument)) >= 0:
            part.programs[instrument.get("id")] = program
        if key := number_within(instrument.findtext("midi-unpitched"), 1, 128, 0):
            part.drum_keys[instrument.get("id")] = int(key) - 1
    part.written.program = next(iter(part.programs.values()), -1)
    name, sound = part.written.name, text_of(entry, "score-instrument/instrument-sound")
    part.is_tuned = is_tuned_percussion(name) or sound.startswith(("drum.timpani", "pitched-percussion"))
    # Some editors give the tenth part channel 10, whatever it is.
    drumlike = is_drum_name(name) or bool(part.drum_keys) or sound.startswith(_PERCUSSION_SOUNDS)
    unknown = not name and not sound and part.written.program <= 0
    on_drum_channel = text_of(entry, "midi-instrument/midi-channel") == "10"
    part.plays_drums = on_drum_channel and (drumlike or unknown) and not part.is_tuned
    return part


def _brace(parts: list[WrittenPart], name: str) -> None:
    if len(parts) == 2:
        parts[1].braced = True
        for part in parts:
            part.name = part.name or name
