"""Reading the measures of an MEI score."""

from melodicity.errors import InputError
from melodicity.formats import limits
from melodicity.formats.mei.controls import Controls
from melodicity.formats.mei.document import document, notes
from melodicity.formats.mei.layers import WrittenNote, read_staff
from melodicity.formats.mei.repeats import expansion, read_signs
from melodicity.formats.mei.staves import Staves
from melodicity.formats.mei.timing import Timing, timing_of
from melodicity.formats.mei.tree import ID, name_of, words
from melodicity.formats.notated import NO_METRE, Bar, Draft, Overfull, SlurMark, finish
from melodicity.formats.notated.spans import ROUNDING
from melodicity.formats.notated.xml import Element, number_within
from melodicity.score import Lyric, Score

_COMPOSER_PATHS = ("{*}composer", "{*}respStmt/*[@role='composer']", "{*}respStmt/*[@role='creator']")


def read(data: bytes) -> Score:
    root = document(data)
    ordinals = {note.get(ID): ordinal for ordinal, note in enumerate(notes(root))}
    limits.check_limit("notes", len(ordinals), limits.MAX_NOTES)
    composers = (
        root.find(f".//{{*}}{heading}/{path}")
        for heading in ("titleStmt", "work")
        for path in _COMPOSER_PATHS
    )
    draft = Draft(
        title=next(iter((root.findtext(".//{*}titleStmt/{*}title") or "").strip().splitlines()), ""),
        composer=next(filter(None, map(words, composers)), ""),
    )
    _Reader(draft, timing_of(root)).read(ordinals)
    return finish(draft, "mei", data, place_width=1)


class _Reader:
    def __init__(self, draft: Draft, timing: Timing) -> None:
        self.draft, self.timing = draft, timing
        self.staves = Staves()
        self.notes: list[WrittenNote] = []

    def read(self, ordinals: dict[str | None, int]) -> None:
        tree, draft = self.timing.tree, self.draft
        rows = self._read_measures()
        read_signs(tree, rows, draft.signs)
        draft.expansion = expansion(tree, rows)
        controls = Controls(draft, self.staves, self.notes)
        for measure, bars in rows.items():
            for control in measure.iterchildren("{*}*"):
                controls.read(control, bars[0])
        # Most files state every alteration that is played. The others leave them to the key, as print does.
        if sum(note.implied != 0 for note in self.notes) > sum(note.spelt_out for note in self.notes):
            for note in self.notes:
                note.pitch += note.implied
        controls.hold_tied_accidentals()
        draft.parts = [staff.part for staff in self.staves.by_number.values()]
        for row, note in enumerate(self.notes):
            draft.notes.append((
                note.staff.index, note.onset, note.duration, note.pitch, note.diatonic, 0, note.voice,
                note.program, 0, note.ties, ordinals.get(note.element.get(ID), -1),
            ))  # fmt: skip
            self._attached(row, note, note.element)
            chord = next(note.element.iterancestors("{*}chord"), None)
            if chord is not None and controls.rows[f"#{chord.get(ID)}"][0] == row:
                self._attached(row, note, chord)
        for onset, qpm in self.timing.tempos.items():
            draft.add_tempo(onset, qpm)

    def _read_measures(self) -> dict[Element, range]:
        """Read the notes and bars, and give the rows of the bars of each measure."""
        tree, onsets = self.timing.tree, self.timing.onsets
        measures = [each for each in tree.iter("{*}measure") if each.get(ID) in onsets]
        if not measures:
            raise InputError("is MEI with no measures; only common Western notation is read")
        starts = [onsets[measure.get(ID, "")] for measure in measures]
        spans = dict(zip(measures, zip(starts, [*starts[1:], self.timing.end], strict=True), strict=True))
        rows = {}
        for element in tree.iter("{*}scoreDef", "{*}staffDef", "{*}measure"):
            if element in spans:
                first = len(self.draft.bars)
                self._measure(element, *spans[element])
                rows[element] = range(first, len(self.draft.bars))
            elif name_of(element) != "measure" and next(element.iterancestors("{*}scoreDef"), None) is None:
                self.staves.define(element)
        return rows

    def _measure(self, measure: Element, onset: float, end: float) -> None:
        lengths = []
        for element in measure.iter("{*}staff"):
            if staff := self.staves.by_number.get(element.get("n", "")):
                self.staves.read_metre(element.find("{*}layer"))
                found, ends = read_staff(element, staff, self.timing, onset)
                self.notes += found
                lengths += [(staff.index, layer_end - onset) for layer_end in ends]
        rest = next(measure.iter("{*}multiRest"), None)
        count = 1 if rest is None else int(number_within(rest.get("num"), 1, limits.MAX_BARS, 1))
        bars, metre = self.draft.bars, self.staves.metre or (4, 4)
        limits.check_limit("bars", len(bars) + count, limits.MAX_BARS)
        full = 4 * metre[0] / metre[1]
        overfull = frozenset(staff for staff, length in lengths if length > full + ROUNDING)
        fitting = sum(abs(length - full) < ROUNDING for _, length in lengths)
        resting = measure.find(".//{*}mRest") is not None
        if overfull and (fitting or resting) and count == 1 and self.staves.metre not in (None, NO_METRE):
            self.draft.overfull.append(Overfull(len(bars), overfull, fitting))
        duration = (end - onset) / count if end > onset else full or 4.0
        for index in range(count):
            number = "" if index else measure.get("n") or measure.get("label", "")
            bars.append(Bar(number, onset + index * duration, duration, *metre, self.staves.concert_key))

    def _attached(self, row: int, note: WrittenNote, owner: Element) -> None:
        """Record the slurs and the syllables that are written in a note or in its chord."""
        for mark in owner.get("slur", "").split():
            if mark[0] in "it":
                self.draft.slurs.append(SlurMark(row, mark[0] == "i", (note.staff.index, mark[1:])))
        for place, verse in enumerate(owner.findall("{*}verse") or [owner], 1):
            syllables = list(verse.iterfind("{*}syl"))
            if text := " ".join(filter(None, map(words, syllables))):
                continues = syllables[-1].get("wordpos") in ("i", "m") or syllables[-1].get("con") == "d"
                label = str(place) if verse is owner else verse.get("n", str(place))
                self.draft.verses[label].append(Lyric(note.onset, text, note.staff.index, continues))
