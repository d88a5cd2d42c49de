"""Reading the measures of one part."""

from functools import lru_cache
from typing import NamedTuple

from melodicity.errors import InputError
from melodicity.formats.chord_names import at_concert_pitch
from melodicity.formats.limits import FASTEST_TEMPO, SLOWEST_TEMPO
from melodicity.formats.musicxml.attributes import MOST_STAVES, Attributes
from melodicity.formats.musicxml.marks import JUMP_TAGS, chord_symbol, read_barline, read_jumps, syllable
from melodicity.formats.musicxml.measures import BarTally
from melodicity.formats.musicxml.part_list import ListedPart, midi_program, text_of
from melodicity.formats.notated import TIE_OVER_GAP, TIE_START, TIE_STOP, Draft, PedalMark, SlurMark
from melodicity.formats.notated.dynamics import Dynamic, attack_and_level
from melodicity.formats.notated.programs import SNARE_DRUM, drum_on_staff, program_of_sound
from melodicity.formats.notated.xml import Element, number, number_within
from melodicity.score import NO_SPELLING, SEMITONES, ChordSymbol

_STEPS = {letter: step for step, letter in enumerate("CDEFGAB")}
_TIES = {"start": TIE_START, "stop": TIE_STOP | TIE_OVER_GAP, "continue": TIE_START | TIE_STOP}
_TYPES = ("maxima", "long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th")
QUARTERS_OF_TYPE = {name: 32 / 2**index for index, name in enumerate(_TYPES)}
_MARKS = frozenset(["tie", "tied", "slur", "lyric"])
_FORTE = 90  # the velocity of which `dynamics` attributes are percentages
_PEDAL = {"start": (True,), "resume": (True,), "stop": (False,), "change": (False, True)}


class TempoMark(NamedTuple):
    onset: float
    qpm: float


Mark = Dynamic | PedalMark | ChordSymbol | TempoMark


class PartReader:
    """Collects a part's notes and marks, timed within their bar, which a later part may lengthen."""

    def __init__(self, draft: Draft, index: int, part: ListedPart) -> None:
        self.draft, self.index, self.part = draft, index, part
        self.attributes = Attributes(part.written)
        self.program = part.written.program
        self.notes: list[tuple[float, ...]] = []
        """As in a draft, but each place counts from the part's first <note>."""
        self.bar_starts: list[int] = []
        """The first row in `notes` of each bar."""
        self.marks: list[tuple[int, Mark]] = []
        """With their bars."""
        self.syllables: list[tuple[int, float, str, str, bool]] = []
        """Bar, onset, verse, text, and whether the word goes on."""
        self.slurs: list[SlurMark] = []
        self.written_notes = 0
        self._bar = self._voice = 0
        self._position = self._chord_position = 0.0  # in divisions
        self._voice_ends: dict[int, float] = {}

    @property
    def mark_count(self) -> int:
        return len(self.marks) + len(self.syllables) + len(self.slurs)

    def read_measure(self, measure: Element, tally: BarTally) -> None:
        self._bar, attributes = len(self.bar_starts), self.attributes
        self.bar_starts.append(len(self.notes))
        self._position = self._chord_position = 0.0
        self._voice_ends, spacer_ends = {}, {}
        for element in measure:
            tag = element.tag
            if tag == "note":
                self._note(element, tally)
                self.written_notes += 1
            elif tag == "backup":
                self._position = max(self._position - _duration(element.findtext("duration")), 0.0)
            elif tag == "forward":
                self._position += _duration(element.findtext("duration"))
                spacer_ends[self._voice] = self._position / attributes.divisions
            elif tag in ("direction", "sound"):
                self._direction(element)
            elif tag == "attributes":
                before = attributes.divisions
                attributes.read(element)
                self._position *= attributes.divisions / before
                self._chord_position *= attributes.divisions / before
            elif tag == "barline":
                read_barline(element, self._bar, self.draft.signs)
            elif tag == "harmony" and (chord := chord_symbol(element)):
                chord = chord._replace(onset=self._onset(element.find("offset")), part=self.index)
                self._add(at_concert_pitch(chord, *attributes.transposition[:2]))
        if attributes.repeated_bars:
            self._repeat_earlier_bar()
        tally.add(self.index, attributes, self._voice_ends, spacer_ends)

    def _add(self, mark: Mark) -> None:
        self.marks.append((self._bar, mark))

    def _onset(self, offset: Element | None) -> float:
        moved = 0 if offset is None else number_within(offset.text, -1e6, 1e6, 0)
        return max(self._position + moved, 0) / self.attributes.divisions

    def _note(self, note: Element, tally: BarTally) -> None:
        # One pass over the descendants is several times faster than a search for each.
        text = {element.tag: element.text for element in note.iter()}
        attributes = self.attributes
        divisions = attributes.divisions
        if "grace" in text:
            length = 0.0
        elif "duration" in text:
            length = _duration(text["duration"])
        else:
            length = _dotted(note, text.get("type"), "dot") * divisions
        if "voice" in text or "chord" not in text:
            self._voice = _voice(text.get("voice"))
        if "chord" not in text:
            self._chord_position = self._position
            self._position += length
            reach = self._position / divisions
            if "rest" in text and ("type" not in text or next(note.iter("rest")).get("measure") == "yes"):
                tally.rested = max(tally.rested, reach)
            elif reach > self._voice_ends.get(self._voice, 0):
                self._voice_ends[self._voice] = reach
        onset = self._chord_position / divisions
        if "dynamics" in text:
            self._dynamics(note, onset)
        if "cue" in text or not ("step" in text or "unpitched" in text):
            return
        staff = _staff(text["staff"]) if "staff" in text else 0
        loudness = note.get("dynamics")
        doubtful = loudness or "notehead" in text or attributes.unplayed or attributes.slashes
        if doubtful and self._is_silent(note, text, staff):
            return
        instrument = note.find("instrument") if "instrument" in text else None
        identifier = None if instrument is None else instrument.get("id")
        keys, doubling = self.part.drum_keys, 0
        if "step" not in text:
            pitch, diatonic = keys.get(identifier, next(iter(keys.values()), SNARE_DRUM)), NO_SPELLING
        else:
            pitch, diatonic = _written_pitch(text["step"], text.get("alter"), text.get("octave"))
            if staff in attributes.percussion and not self.part.is_tuned:
                pitch, diatonic = keys.get(identifier) or drum_on_staff(diatonic, pitch), NO_SPELLING
            elif self.part.plays_drums:
                pitch, diatonic = keys.get(identifier, pitch), NO_SPELLING
            else:
                steps, semitones, doubling = attributes.staff_transpositions.get(
                    staff, attributes.transposition
                )
                pitch, diatonic = pitch + semitones, diatonic + steps
        ties = self._marks(note, onset) if not _MARKS.isdisjoint(text) else 0
        row = (
            self.index, onset, length / divisions, pitch, diatonic, staff, self._voice,
            self.part.programs.get(identifier, self.program) if identifier else self.program,
            _velocity(loudness) if loudness else 0, ties, self.written_notes,
        )  # fmt: skip
        self.notes.append(row)
        if doubling:
            self.notes.append((*row[:3], pitch + 12 * doubling, diatonic + 7 * doubling, *row[5:]))

    def _is_silent(self, note: Element, text: dict[str, str | None], staff: int) -> bool:
        """Whether it is an ossia, a slash, or a note that is neither seen nor heard."""
        attributes, head = self.attributes, text.get("notehead")
        if staff in attributes.unplayed:
            return True
        if staff in attributes.slashes and text.get("voice") not in attributes.slashes[staff]:
            return True
        if head == "slash":  # on a drummer's staff, a slash with a stem is a stroke
            return staff not in attributes.percussion or text.get("stem") == "none"
        hidden = head == "none" or note.get("print-object") == "no"
        return hidden and number_within(note.get("dynamics"), 0, 0, 1) == 0

    def _repeat_earlier_bar(self) -> None:
        """A bar with the sign for "the same again" should hold its notes, but some editors leave them out."""
        starts, staff_column = self.bar_starts, 5
        played = {note[staff_column] for note in self.notes[starts[-1] :]}
        for staff, back in self.attributes.repeated_bars.items():
            if staff not in played and back < len(starts):
                earlier = self.notes[starts[-back - 1] : starts[-back]]
                self.notes += [note for note in earlier if note[staff_column] == staff]

    def _marks(self, note: Element, onset: float) -> int:
        """Record the slurs and lyrics of the note that is about to be added, and return its ties."""
        ties = verses = 0
        for mark in note.iter(*_MARKS):
            tag, kind = mark.tag, mark.get("type", "")
            if tag == "lyric":
                words, continues = syllable(mark)
                if words:
                    verses += 1  # verses with no number differ only in their order within the note
                    verse = (mark.get("number") or str(verses))[:40]
                    self.syllables.append((self._bar, onset, verse, words, continues))
            elif tag != "slur":
                ties |= _TIES.get(kind, 0)
            elif kind in ("start", "stop"):
                label = self.index, mark.get("number", "1")
                self.slurs.append(SlurMark(len(self.notes), kind == "start", label))
        return ties

    def _direction(self, direction: Element) -> None:
        found = {element.tag: element for element in direction.iter()}
        offset = found.get("offset")
        onset = self._onset(offset if offset is not None and offset.get("sound") == "yes" else None)
        marked = "dynamics" in found and self._dynamics(direction, onset)
        if not JUMP_TAGS.isdisjoint(found):
            read_jumps(found, self._bar, self.draft.signs, at_start=self._position == 0)
        if "pedal" in found:
            for pedal in direction.iter("pedal"):
                for down in _PEDAL.get(pedal.get("type", ""), ()):
                    self._add(PedalMark(self.index, self._onset(offset), down))
        if (sound := found.get("sound")) is not None:
            if qpm := number_within(sound.get("tempo"), SLOWEST_TEMPO, FASTEST_TEMPO, 0):
                self._add(TempoMark(onset, qpm))
            if not marked and (velocity := _velocity(sound.get("dynamics"))):
                self._add(Dynamic(self.index, onset, velocity, velocity))
            if "pedal" not in found and (damper := sound.get("damper-pedal")):
                self._add(PedalMark(self.index, onset, damper not in ("no", "0")))
            self._change_instrument(found)
        if "per-minute" in found and "beat-unit" in found and "metronome" in found:
            beat = _dotted(found["metronome"], found["beat-unit"].text, "beat-unit-dot")
            rate = number_within(found["per-minute"].text, SLOWEST_TEMPO, FASTEST_TEMPO, 0)
            self._add(TempoMark(onset, beat * rate))

    def _change_instrument(self, found: dict[str, Element]) -> None:
        programs = self.part.programs
        if "midi-program" in found and "midi-instrument" in found:
            self.program = programs[found["midi-instrument"].get("id")] = midi_program(
                found["midi-instrument"]
            )
        elif (change := found.get("instrument-change")) is not None:
            if (program := program_of_sound(text_of(change, "instrument-sound"))) >= 0:
                programs[change.get("id")] = program
            self.program = programs.get(change.get("id"), self.program)

    def _dynamics(self, parent: Element, onset: float) -> bool:
        """Record the dynamic marks under `parent`, and say whether there was one."""
        before = len(self.marks)
        for dynamics in parent.iter("dynamics"):
            for mark in dynamics.iterchildren("*"):
                name = (mark.text or "").strip() if mark.tag == "other-dynamics" else mark.tag
                if meaning := attack_and_level(name[:20]):
                    self._add(Dynamic(self.index, onset, *meaning))
        return len(self.marks) > before


@lru_cache(maxsize=256)
def _voice(text: str | None) -> int:
    return int(number_within(text, 0, 1000, 1))


@lru_cache(maxsize=256)
def _staff(text: str | None) -> int:
    return int(number_within(text, 1, MOST_STAVES, 1)) - 1


@lru_cache(maxsize=1024)
def _written_pitch(letter: str | None, alter: str | None, octave: str | None) -> tuple[int, int]:
    """The MIDI pitch and the diatonic number. Microtones are rounded."""
    letter = (letter or "").strip().upper()
    if letter not in _STEPS:
        raise InputError(f"<step> holds {letter[:20]!r}, not a letter from A to G")
    step, octaves = _STEPS[letter], int(number(octave, "octave"))
    semitones = round(number(alter, "alter")) if alter else 0
    if abs(octaves) > 20 or abs(semitones) > 24:
        raise InputError("a note has an impossible pitch")
    return 12 * (octaves + 1) + SEMITONES[step] + semitones, 7 * octaves + step


@lru_cache(maxsize=1024)
def _duration(text: str | None) -> float:
    if (length := number(text, "duration")) < 0:
        raise InputError("a <duration> is negative")
    return length


def _dotted(parent: Element, note_type: str | None, dot: str) -> float:
    """The quarter notes in a note value."""
    return QUARTERS_OF_TYPE.get(note_type or "", 0) * (2 - 0.5 ** len(parent.findall(dot)))


def _velocity(percentage: str | None) -> int:
    """0 where there is none."""
    percent = number_within(percentage, 0, 1000, -1)
    return 0 if percent < 0 else min(max(round(percent * _FORTE / 100), 1), 127)
