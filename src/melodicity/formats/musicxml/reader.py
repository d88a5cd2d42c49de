"""Reading MusicXML a measure at a time, so that no tree of the whole score is ever built."""

from collections.abc import Iterable
from itertools import pairwise

from melodicity.errors import InputError
from melodicity.formats import limits
from melodicity.formats.musicxml.container import measures
from melodicity.formats.musicxml.measures import BarTally
from melodicity.formats.musicxml.part import Mark, PartReader, TempoMark
from melodicity.formats.musicxml.part_list import ListedPart, listed_parts, text_of
from melodicity.formats.notated import Draft, PedalMark, SlurMark, WrittenPart, finish
from melodicity.formats.notated.dynamics import Dynamic
from melodicity.formats.notated.xml import Element
from melodicity.score import Lyric, Score


def read(data: bytes) -> Score:
    return finish(draft_of(measures(data)), "musicxml", data, place_width=1)


def draft_of(elements: Iterable[Element]) -> Draft:
    """All that a document says, given each of its measures while that is in the tree, and then its root."""
    reader = _Reader()
    for element in elements:
        parent = element.getparent()
        if not reader.has_header:
            reader.read_header(element.getroottree().getroot())
        if parent is None:
            break
        if parent.tag == "part":
            reader.read_measure(parent, parent.get("id"), element, element.get("number", ""))
        elif parent.tag == "score-timewise":
            for music in element.iterfind("part"):
                reader.read_measure(music.get("id"), music.get("id"), music, element.get("number", ""))
    return reader.whole_draft()


class _Reader:
    def __init__(self) -> None:
        self.draft = Draft()
        self.has_header = False
        self.parts: list[ListedPart] = []
        self.unread: list[int] = []
        """The listed parts whose music has not begun."""
        self.readers: dict[Element | str | None, PartReader] = {}
        self.tallies: list[BarTally] = []
        self.notes = self.marks = 0

    def read_header(self, root: Element) -> None:
        self.has_header, self.parts = True, listed_parts(root)
        self.unread = list(range(len(self.parts)))
        titles = dict.fromkeys(text_of(root, path) for path in ("work/work-title", "movement-title"))
        self.draft.title = ": ".join(filter(None, titles)) or _credit(root, "title")
        composer = text_of(root, "identification/creator[@type='composer']")
        self.draft.composer = composer or _credit(root, "composer")

    def read_measure(self, part: Element | str | None, name: str | None, music: Element, number: str) -> None:
        reader = self.readers.get(part) or self._begin(part, name)
        bar = len(reader.bar_starts)
        if bar == len(self.tallies):
            self.tallies.append(BarTally(number.strip()[:100]))
            self._check_bars()
        notes, marks = len(reader.notes), reader.mark_count
        try:
            reader.read_measure(music, self.tallies[bar])
        except InputError as error:
            place = f"part {reader.index + 1}, bar {self.tallies[bar].number[:20] or bar + 1}"
            raise InputError(f"{place}: {error}") from error
        self.notes += len(reader.notes) - notes
        self.marks += reader.mark_count - marks
        if self.notes > limits.MAX_NOTES or self.marks > limits.MAX_MARKS:
            limits.check_limit("notes", self.notes, limits.MAX_NOTES)
            limits.check_limit("dynamics, slurs, syllables and other marks", self.marks, limits.MAX_MARKS)

    def _begin(self, part: Element | str | None, name: str | None) -> PartReader:
        """Music whose id is not in the list takes the first place there that has no music yet."""
        names = [self.parts[index].identifier for index in self.unread]
        if self.unread:
            index = self.unread.pop(names.index(name) if name in names else 0)
        else:
            index = len(self.parts)
            self.parts.append(ListedPart(WrittenPart()))
            limits.check_limit("parts", len(self.parts), limits.MAX_PARTS)
            self._check_bars()
        self.readers[part] = PartReader(self.draft, index, self.parts[index])
        return self.readers[part]

    def _check_bars(self) -> None:
        limits.check_limit("bars", len(self.tallies), limits.MAX_BARS)
        measures = len(self.tallies) * len(self.parts)
        limits.check_limit("bars in all parts together", measures, limits.MAX_PART_BARS)

    def whole_draft(self) -> Draft:
        draft, onset = self.draft, 0.0
        if not self.parts:
            raise InputError("is MusicXML with no part in it")
        draft.parts = [part.written for part in self.parts]
        for index, tally in enumerate(self.tallies):
            draft.bars.append(tally.bar(onset))
            onset += draft.bars[-1].duration
            if fault := tally.fault(index):
                draft.overfull.append(fault)
        starts, first_place = [bar.onset for bar in draft.bars], 0
        for reader in self.readers.values():
            draft.slurs += [SlurMark(slur.row + len(draft.notes), *slur[1:]) for slur in reader.slurs]
            draft.notes += reader.notes
            spans = zip(starts, pairwise([*reader.bar_starts, len(reader.notes)]), strict=False)
            draft.shifts += [
                (last - first, start, first_place) for start, (first, last) in spans if last > first
            ]
            first_place += reader.written_notes
            for bar, onset, verse, text, continues in reader.syllables:
                draft.verses[verse].append(Lyric(starts[bar] + onset, text, reader.index, continues))
            for bar, mark in reader.marks:
                self._add(mark, starts[bar] + mark.onset)
            reader.notes, reader.syllables, reader.marks = [], [], []
        return draft

    def _add(self, mark: Mark, onset: float) -> None:
        draft = self.draft
        if isinstance(mark, Dynamic):
            draft.dynamics.append(Dynamic(mark.part, onset, mark.attack, mark.level))
        elif isinstance(mark, TempoMark):
            draft.add_tempo(onset, mark.qpm)
        elif isinstance(mark, PedalMark):
            draft.pedal.append(PedalMark(mark.part, onset, mark.down))
        else:
            draft.chords.append(mark._replace(onset=onset))


def _credit(root: Element, kind: str) -> str:
    """What is printed on the first page as the title or the composer."""
    credits = (credit for credit in root.iterfind("credit") if text_of(credit, "credit-type") == kind)
    return next((text_of(credit, "credit-words") for credit in credits), "")
