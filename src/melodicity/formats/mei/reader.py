"""Reading the measures of an MEI score."""

from collections import defaultdict
from dataclasses import dataclass

from melodicity.errors import InputError
from melodicity.formats import limits
from melodicity.formats.mei.pitches import written_pitch
from melodicity.formats.mei.staves import Staff, Staves
from melodicity.formats.mei.timing import Timing, timing_of
from melodicity.formats.mei.tree import ID, document, name_of, notes, words
from melodicity.formats.notated import TIE_OVER_GAP, TIE_START, TIE_STOP, Bar, Draft, SlurMark, finish
from melodicity.formats.notated.programs import SNARE_DRUM
from melodicity.formats.notated.xml import Element, number_within
from melodicity.score import NO_SPELLING, Lyric, Score

_UNREAD = {"mRpt": "bars", "mRpt2": "bars", "multiRpt": "bars", "halfmRpt": "half bars", "beatRpt": "beats"}


@dataclass(slots=True)
class _Note:
    element: Element
    staff: Staff
    voice: int
    onset: float
    duration: float
    pitch: int = SNARE_DRUM
    diatonic: int = NO_SPELLING
    ties: int = 0
    implied: int = 0


def read(data: bytes) -> Score:
    root = document(data)
    ordinals = {note.get(ID): ordinal for ordinal, note in enumerate(notes(root))}
    limits.check_limit("notes", len(ordinals), limits.MAX_NOTES)
    draft = Draft(
        title=next(iter((root.findtext(".//{*}titleStmt/{*}title") or "").strip().splitlines()), "")
    )
    _Reader(draft, timing_of(root)).read(ordinals)
    return finish(draft, "mei", data, place_width=1)


class _Reader:
    def __init__(self, draft: Draft, timing: Timing) -> None:
        self.draft, self.timing = draft, timing
        self.staves = Staves()
        self.notes: list[_Note] = []
        self.spelt_out = 0
        self.rows: dict[str, list[int]] = defaultdict(list)
        """The rows in `notes` of each note and chord, by "#" and its id."""

    def read(self, ordinals: dict[str | None, int]) -> None:
        tree, draft = self.timing.tree, self.draft
        measures = [each for each in tree.iter("{*}measure") if each.get(ID) in self.timing.onsets]
        if not measures:
            raise InputError("is MEI with no measures; only common Western notation is read")
        starts = [self.timing.onsets[measure.get(ID, "")] for measure in measures]
        spans = dict(zip(measures, zip(starts, [*starts[1:], self.timing.end], strict=True), strict=True))
        controls = []
        for element in tree.iter("{*}scoreDef", "{*}staffDef", "{*}measure"):
            if element in spans:
                self._measure(element, *spans[element])
                controls += [(control, draft.bars[-1]) for control in element.iterchildren("{*}*")]
            elif name_of(element) != "measure" and next(element.iterancestors("{*}scoreDef"), None) is None:
                self.staves.define(element)
        for control, bar in controls:
            self._control(control, bar)
        # Most files state every alteration that is played. The others leave them to the key, as print does.
        if sum(note.implied != 0 for note in self.notes) > self.spelt_out:
            for note in self.notes:
                note.pitch += note.implied
        self._hold_tied_accidentals(tree)
        draft.parts = [staff.part for staff in self.staves.by_number.values()]
        for row, note in enumerate(self.notes):
            part = note.staff.index
            draft.notes.append((
                part, note.onset, note.duration, note.pitch, note.diatonic, 0, note.voice,
                note.staff.part.program, 0, note.ties, ordinals.get(note.element.get(ID), -1),
            ))  # fmt: skip
            self._attached(row, note)
        for onset, qpm in self.timing.tempos.items():
            draft.add_tempo(onset, qpm)
        for _sign in tree.iter(*("{*}" + name for name in _UNREAD)):
            pass

    def _measure(self, measure: Element, onset: float, end: float) -> None:
        for element in measure.iter("{*}staff"):
            if staff := self.staves.by_number.get(element.get("n", "")):
                self._staff(element, staff, onset)
        rest = next(measure.iter("{*}multiRest"), None)
        count = 1 if rest is None else int(number_within(rest.get("num"), 1, limits.MAX_BARS, 1))
        bars, metre = self.draft.bars, self.staves.metre
        limits.check_limit("bars", len(bars) + count, limits.MAX_BARS)
        duration = (end - onset) / count if end > onset else 4 * metre[0] / metre[1]
        first = measure.get("n") or measure.get("label") or str(len(bars) + 1)
        for index in range(count):
            number = str(int(first) + index) if index and first.isdecimal() and len(first) < 9 else first
            bars.append(Bar(number, onset + index * duration, duration, *metre, self.staves.concert_key))

    def _staff(self, element: Element, staff: Staff, bar_onset: float) -> None:
        found = []
        for layer in element.iter("{*}layer"):
            found += self._layer(layer, staff, bar_onset)
        in_force: dict[int, int] = {}
        for note in sorted(found, key=lambda note: note.onset):
            if sound := written_pitch(note.element, staff.key, in_force):
                note.pitch, note.diatonic = sound.midi + staff.semitones, sound.diatonic + staff.steps
                note.implied = sound.implied
                self.spelt_out += sound.spelt_out
        for note in found:
            chord = next(note.element.iterancestors("{*}chord"), None)
            for owner in (note.element,) if chord is None else (note.element, chord):
                self.rows[f"#{owner.get(ID)}"].append(len(self.notes))
            self.notes.append(note)

    def _layer(self, layer: Element, staff: Staff, bar_onset: float) -> list[_Note]:
        onsets, ends = self.timing.onsets, self.timing.ends
        voice = int(number_within(layer.get("n"), 0, 1000, 1))
        found: list[_Note] = []
        graces: list[_Note] = []
        delayed: dict[float, float] = {}
        reached = bar_onset
        for element in layer.iter("{*}note", "{*}rest"):
            if (identifier := element.get(ID)) is None or identifier not in onsets:
                continue
            if any(
                owner.get("grace") for owner in (element, *element.iterancestors("{*}chord", "{*}graceGrp"))
            ):
                graces.append(_Note(element, staff, voice, reached, 0.0))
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
                found.append(_Note(element, staff, voice, onset, reached - onset))
        return [note for note in found if any(map(note.element.get, ("pname", "pname.ges", "loc")))]

    def _control(self, control: Element, bar: Bar) -> None:
        """Apply one of the elements that follow the staves of a measure."""
        kind = name_of(control)
        first, last = (self.rows.get(control.get(end, ""), []) for end in ("startid", "endid"))
        if kind == "tie":
            for rows, mark in ((first, TIE_START), (last, TIE_STOP | TIE_OVER_GAP)):
                for row in rows:
                    self.notes[row].ties |= mark
        elif kind == "slur" and first and last:
            self.draft.slurs += [SlurMark(first[0], True, control), SlurMark(last[0], False, control)]
        elif kind == "octave" and first and last:
            self._shift_octaves(control, first[0], last[-1])
        elif kind == "dynam":
            beats = number_within(control.get("tstamp"), 1, 1000, 1) - 1
            onset = self.notes[first[0]].onset if first else bar.onset + beats * 4 / bar.denominator
            staves = [self.staves.by_number.get(number) for number in control.get("staff", "").split()]
            for staff in filter(None, staves or [self.notes[row].staff for row in first[:1]]):
                self.draft.add_dynamic(staff.index, onset, words(control)[:20])

    def _shift_octaves(self, line: Element, first: int, last: int) -> None:
        """An 8va line moves the notes that do not state their sounding octave themselves."""
        octaves = int(number_within(line.get("dis"), 8, 22, 8)) // 7
        octaves *= -1 if line.get("dis.place") == "below" else 1
        start, stop = self.notes[first], self.notes[last]
        for note in self.notes[first : last + 1]:
            covered = note.staff is start.staff and start.onset <= note.onset <= stop.onset
            if covered and note.element.get("oct.ges") is None and note.diatonic != NO_SPELLING:
                note.pitch, note.diatonic = note.pitch + 12 * octaves, note.diatonic + 7 * octaves

    def _hold_tied_accidentals(self, tree: Element) -> None:
        """A tie carries an accidental over the barline."""
        for tie in tree.iter("{*}tie"):
            first, last = (self.rows.get(tie.get(end, ""), []) for end in ("startid", "endid"))
            pitches = {self.notes[row].diatonic: self.notes[row].pitch for row in first}
            for note in (self.notes[row] for row in last):
                note.pitch = pitches.get(note.diatonic, note.pitch)

    def _attached(self, row: int, note: _Note) -> None:
        """Record the slurs and the syllable that are written in a note or in its chord."""
        owners = [note.element]
        chord = next(note.element.iterancestors("{*}chord"), None)
        if chord is not None and self.rows[f"#{chord.get(ID)}"][0] == row:
            owners.append(chord)
        for owner in owners:
            for mark in owner.get("slur", "").split():
                if mark[0] in "it":
                    self.draft.slurs.append(SlurMark(row, mark[0] == "i", (note.staff.index, mark[1:])))
            verses = (verse for verse in owner.iterfind("{*}verse") if verse.get("n", "1") == "1")
            syllables = list(next(verses, owner).iterfind("{*}syl"))
            if text := " ".join(filter(None, map(words, syllables))):
                continues = syllables[-1].get("wordpos") in ("i", "m") or syllables[-1].get("con") == "d"
                self.draft.verses["1"].append(Lyric(note.onset, text, note.staff.index, continues))
