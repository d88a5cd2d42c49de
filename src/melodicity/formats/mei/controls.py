"""The elements that follow the staves of a measure, and point at notes by their ids or by their beats."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict

from melodicity.formats.chord_names import at_concert_pitch, parse_chord
from melodicity.formats.mei.layers import WrittenNote
from melodicity.formats.mei.staves import Staff, Staves
from melodicity.formats.mei.tree import ID, name_of, words
from melodicity.formats.notated import TIE_OVER_GAP, TIE_START, TIE_STOP, Draft, PedalMark, SlurMark
from melodicity.formats.notated.xml import Element, number_within
from melodicity.score import NO_SPELLING

_END = re.compile(r"(?:([0-9]{1,6})m *\+ *)?([0-9.]{1,20})")
_NEAR = 0.02  # quarter notes: files round the beats of tuplets
_PEDAL = {"down": (True,), "half": (True,), "up": (False,), "bounce": (False, True)}
_WORDS_OF_FUNCTION = {"segno": "segno", "coda": "coda", "daCapo": "D.C.", "dalSegno": "D.S.", "fine": "Fine"}


class Controls:
    def __init__(self, draft: Draft, staves: Staves, notes: list[WrittenNote]) -> None:
        self.draft, self.staves, self.notes = draft, staves, notes
        self.rows: dict[str, list[int]] = defaultdict(list)
        """The rows in `notes` of each note and chord, by "#" and its id."""
        self.by_staff: dict[int, list[int]] = defaultdict(list)
        """In order of time."""
        self.tied: list[tuple[list[int], list[int]]] = []
        for row, note in enumerate(notes):
            for owner in (note.element, *note.element.iterancestors("{*}chord", "{*}tabGrp")):
                self.rows[f"#{owner.get(ID)}"].append(row)
        for row in sorted(range(len(notes)), key=self._onset):
            self.by_staff[notes[row].staff.index].append(row)

    def read(self, control: Element, bar: int) -> None:
        kind, draft = name_of(control), self.draft
        if kind not in ("tie", "slur", "octave", "dynam", "pedal", "harm", "dir", "repeatMark", "tempo"):
            return
        first, last = (self.rows.get(control.get(end, ""), []) for end in ("startid", "endid"))
        numbered = [self.staves.by_number.get(number) for number in control.get("staff", "").split()]
        staves = [staff for staff in numbered if staff] or [self.notes[row].staff for row in first[:1]]
        start = self._onset(first[0]) if first else self._time(bar, control.get("tstamp"))
        if kind in ("tie", "slur", "octave"):
            self._span(control, bar, staves, start, first, last)
        elif kind == "dynam":
            for staff in staves:
                draft.add_dynamic(staff.index, start, words(control)[:20])
        elif kind == "pedal" and staves and control.get("func", "sustain") == "sustain":
            draft.pedal += [
                PedalMark(staves[0].index, start, down) for down in _PEDAL.get(control.get("dir", ""), ())
            ]
        elif kind == "harm" and staves and (chord := parse_chord(words(control))):
            chord = at_concert_pitch(chord, staves[0].steps, staves[0].semitones)
            draft.chords.append(chord._replace(onset=start, part=staves[0].index))
        elif kind in ("dir", "repeatMark", "tempo"):
            text = words(control) or _WORDS_OF_FUNCTION.get(control.get("func", ""), "")
            signs = (symbol.get("glyph.name", "") for symbol in control.iter("{*}symbol"))
            draft.signs.read_words(bar, " ".join([text, *signs]), at_start=start <= draft.bars[bar].onset)

    def hold_tied_accidentals(self) -> None:
        """A tie carries an accidental over the barline."""
        for first, last in self.tied:
            pitches = {self.notes[row].diatonic: self.notes[row].pitch for row in first}
            for note in (self.notes[row] for row in last if self.notes[row].diatonic != NO_SPELLING):
                note.pitch = pitches.get(note.diatonic, note.pitch)

    def _onset(self, row: int) -> float:
        return self.notes[row].onset

    def _time(self, bar: int, beat: str | None) -> float:
        found = self.draft.bars[min(bar, len(self.draft.bars) - 1)]
        return found.onset + (number_within(beat, 1, 1000, 1) - 1) * 4 / found.denominator

    def _between(self, control: Element, staves: list[Staff], start: float, end: float) -> list[int]:
        """The notes of a control's staves and layers from one time to another."""
        layers, found = control.get("layer", "").split(), []
        for staff in staves:
            rows = self.by_staff[staff.index]
            low = bisect_left(rows, start - _NEAR, key=self._onset)
            found += rows[low : bisect_right(rows, end + _NEAR, key=self._onset)]
        return [row for row in found if not layers or str(self.notes[row].voice) in layers]

    def _span(
        self, control: Element, bar: int, staves: list[Staff], start: float, first: list[int], last: list[int]
    ) -> None:
        if last:
            end = self._onset(last[0])
        elif stamp := _END.fullmatch(control.get("tstamp2", "").strip()):
            end = self._time(bar + int(stamp[1] or 0), stamp[2])
        else:
            return
        if name_of(control) == "octave":
            self._shift_octaves(control, self._between(control, staves, start, end))
            return
        first = first or self._between(control, staves, start, start)
        last = last or self._between(control, staves, end, end)
        if name_of(control) == "tie":
            self.tied.append((first, last))
            for rows, mark in ((first, TIE_START), (last, TIE_STOP | TIE_OVER_GAP)):
                for row in rows:
                    self.notes[row].ties |= mark
        elif first and last:
            self.draft.slurs += [SlurMark(first[0], True, control), SlurMark(last[0], False, control)]

    def _shift_octaves(self, line: Element, rows: list[int]) -> None:
        """An 8va line moves the notes that do not state their sounding octave themselves."""
        octaves = int(number_within(line.get("dis"), 8, 22, 8)) // 7
        octaves *= -1 if line.get("dis.place") == "below" else 1
        for note in (self.notes[row] for row in rows):
            if note.element.get("oct.ges") is None and note.diatonic != NO_SPELLING:
                note.pitch, note.diatonic = note.pitch + 12 * octaves, note.diatonic + 7 * octaves
                note.element.set("oct.ges", "")  # so that a second line over it moves it no further
