"""Writing the XML."""

from bisect import bisect_left, bisect_right
from math import gcd
from textwrap import shorten

import numpy as np
from lxml import etree

from melodicity.files import printable
from melodicity.formats.musicxml.writer import pitches, rhythm
from melodicity.formats.musicxml.writer.line import single_line, syllables
from melodicity.formats.musicxml.writer.measures import (
    QUARTER,
    Measure,
    Metre,
    measures_of,
    tempo_marks,
    with_real_bars,
)
from melodicity.formats.musicxml.writer.quantise import quantise
from melodicity.formats.notated.xml import Element
from melodicity.score import Score

_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_SYLLABIC = {(False, False): "single", (False, True): "begin", (True, True): "middle", (True, False): "end"}


def melody_part(score: Score, rows: np.ndarray) -> bytes:
    """The notes `rows` (a mask or indices) as a MusicXML file. Of notes that sound together, the top one."""
    line = single_line(score, rows)
    root = etree.Element("score-partwise", version="4.0")
    path = score.source.path if score.source else None
    if title := score.title or (shorten(path.stem, 60, placeholder="…") if path else ""):
        _add(_add(root, "work"), "work-title", title)
    _add(_add(_add(root, "identification"), "encoding"), "software", "melodicity")
    _add(_add(_add(root, "part-list"), "score-part", id="P1"), "part-name", "Melody")
    _Part(with_real_bars(score), line).write(_add(root, "part", id="P1"))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, doctype=_DOCTYPE, pretty_print=True)


def _add(parent: Element, tag: str, text: object = None, **attributes: str) -> Element:
    element = etree.SubElement(parent, tag, attributes)
    if text is not None:
        element.text = _xml_text(text) if isinstance(text, str) else str(text)
    return element


def _xml_text(text: str) -> str:
    return printable(text.replace("\ufffe", "").replace("\uffff", ""))


class _Part:
    """The line as columns, from which each measure is written."""

    def __init__(self, score: Score, line: np.ndarray) -> None:
        self.score = score
        self.measures, bar_ticks = measures_of(score)
        start, end = quantise(score, line, self.measures, bar_ticks)
        self.start, self.end = start.tolist(), end.tolist()
        in_measure = np.searchsorted([measure.start for measure in self.measures], start, side="right") - 1
        keys = pitches.keys(score, line)[[measure.bar for measure in self.measures]]
        step, alter = pitches.spell(score, line, keys[in_measure])
        self.keys, self.step, self.alter = keys.tolist(), step.tolist(), alter.tolist()
        self.clefs = pitches.clefs(step, in_measure, len(self.measures))
        self.tempos = tempo_marks(score, self.measures)
        main = np.flatnonzero(end > start)
        self.lyrics = {int(main[at]): lyric for at, lyric in syllables(score, line[main]).items()}
        # A slur ends where the line rests or passes to another part.
        joined = (start[main[1:]] == end[main[:-1]]) & (np.diff(score.notes.part[line[main]]) == 0)
        slurs = np.diff((score.notes.slurred[line[main[:-1]]] & joined).astype(int), prepend=0, append=0)
        self.slurs = dict(zip(main.tolist(), slurs.tolist(), strict=False))
        """1 for a note that starts a slur, and -1 for one that ends it."""
        self.last_main = int(main.max(initial=-1))
        self.symbols = [self._symbols(measure) for measure in self.measures]
        lengths = (symbol.end - symbol.start for symbols in self.symbols for symbol in symbols)
        self.division = gcd(QUARTER, *lengths, *bar_ticks.tolist())
        self.accidentals: dict[int, int] = {}
        self.written = 0
        """How many notes of the line have been begun."""
        self.in_word = False

    def _symbols(self, measure: Measure) -> list[rhythm.Symbol]:
        """Empty for a whole bar's rest."""
        events: list[tuple[int | None, int, int]] = []
        time = measure.start
        for note in range(bisect_right(self.end, measure.start), bisect_left(self.start, measure.end)):
            start, end = max(self.start[note], measure.start), min(self.end[note], measure.end)
            if end > start:
                events += [(None, time, start), (note, start, end)]
                time = end
        if not events and measure.is_full:
            return []
        events.append((None, time, measure.end))
        zero = measure.downbeat
        return rhythm.symbols([(note, a - zero, b - zero) for note, a, b in events if b > a], measure.metre)

    def write(self, part: Element) -> None:
        rest_opener, rests = None, 0
        for index, measure in enumerate(self.measures):
            element = _add(part, "measure", number=_xml_text(self.score.bars.number[measure.bar]))
            if measure.downbeat < measure.start:
                element.set("implicit", "yes")
            attributes = self._write_attributes(element, index)
            if index in self.tempos:
                _write_tempo(element, self.tempos[index], measure.metre)
            if self.symbols[index]:
                rest_opener = None
                self._write_symbols(element, index)
                continue
            if len(attributes) or index in self.tempos:  # some engravers lose these in a rest of many bars
                rest_opener = None
            elif rest_opener is None:
                rest_opener, rests = attributes, 1
            else:
                rests += 1
                rest_opener.clear()
                _add(_add(rest_opener, "measure-style"), "multiple-rest", rests)
            rest = _add(element, "note")
            _add(rest, "rest", measure="yes")
            _add(rest, "duration", measure.metre.length // self.division)
        _add(_add(part[-1], "barline", location="right"), "bar-style", "light-heavy")
        for element in part:
            if not len(element[0]):
                del element[0]

    def _write_attributes(self, element: Element, index: int) -> Element:
        attributes = _add(element, "attributes")
        key, metre, clef = self.keys[index], self.measures[index].metre, self.clefs[index]
        if not index:
            _add(attributes, "divisions", QUARTER // self.division)
        if not index or key != self.keys[index - 1]:
            _add(_add(attributes, "key"), "fifths", key)
        if not index or metre != self.measures[index - 1].metre:
            time = _add(attributes, "time")
            _add(time, "beats", metre.numerator)
            _add(time, "beat-type", metre.denominator)
        if not index or clef != self.clefs[index - 1]:
            sign = _add(attributes, "clef")
            _add(sign, "sign", clef.sign)
            _add(sign, "line", clef.line)
            if clef.octaves:
                _add(sign, "clef-octave-change", clef.octaves)
        return attributes

    def _write_symbols(self, element: Element, index: int) -> None:
        self.accidentals = {}
        key, zero = self.keys[index], self.measures[index].downbeat
        for symbol in self.symbols[index]:
            note = symbol.note
            if note is None:
                self._write_symbol(element, symbol, key)
                continue
            begins, ends = symbol.start + zero == self.start[note], symbol.end + zero == self.end[note]
            if begins:
                self._write_graces(element, range(self.written, note), key)
                self.written = note + 1
            self._write_symbol(element, symbol, key, begins=begins, ends=ends)
            if ends and note == self.last_main:
                self._write_graces(element, range(note + 1, len(self.start)), key)  # no note follows them

    def _write_graces(self, element: Element, graces: range, key: int) -> None:
        for note in graces:
            grace = _add(element, "note")
            _add(grace, "grace", **({"slash": "yes"} if len(graces) == 1 else {}))
            self._write_pitch(grace, note)
            _add(grace, "type", "eighth" if len(graces) == 1 else "16th")
            self._write_accidental(grace, note, key)
            for number in ("1", "2") if len(graces) > 1 else ():
                place = "begin" if note == graces[0] else "end" if note == graces[-1] else "continue"
                _add(grace, "beam", place, number=number)

    def _write_symbol(
        self, measure: Element, symbol: rhythm.Symbol, key: int, *, begins: bool = True, ends: bool = True
    ) -> None:
        element, note, span = _add(measure, "note"), symbol.note, symbol.span
        ties = ["stop"] * (not begins) + ["start"] * (not ends)
        if note is None:
            _add(element, "rest")
        else:
            self._write_pitch(element, note)
        _add(element, "duration", (symbol.end - symbol.start) // self.division)
        for tie in ties:
            _add(element, "tie", type=tie)
        _add(element, "type", rhythm.TYPES[symbol.value])
        if symbol.dotted:
            _add(element, "dot")
        if note is not None and begins:
            self._write_accidental(element, note, key)
        marks = [("tied", tie) for tie in ties]
        if span.actual > 1:
            ratio = _add(element, "time-modification")
            _add(ratio, "actual-notes", span.actual)
            _add(ratio, "normal-notes", span.normal)
            marks += [("tuplet", "start")] * (symbol.start == span.start)
            marks += [("tuplet", "stop")] * (symbol.end == span.end)
        for number, beam in enumerate(symbol.beams, 1):
            _add(element, "beam", beam, number=str(number))
        if note is not None:
            marks += [("slur", "start")] * (begins and self.slurs[note] > 0)
            marks += [("slur", "stop")] * (ends and self.slurs[note] < 0)
        if marks:
            notations = _add(element, "notations")
            for tag, kind in marks:
                _add(notations, tag, type=kind)
        if note in self.lyrics and begins:
            lyric, words = self.lyrics[note], _add(element, "lyric", number="1")
            _add(words, "syllabic", _SYLLABIC[self.in_word, lyric.continues])
            _add(words, "text", lyric.text)
            self.in_word = lyric.continues

    def _write_pitch(self, element: Element, note: int) -> None:
        pitch = _add(element, "pitch")
        _add(pitch, "step", "CDEFGAB"[self.step[note] % 7])
        if self.alter[note]:
            _add(pitch, "alter", self.alter[note])
        _add(pitch, "octave", self.step[note] // 7)

    def _write_accidental(self, element: Element, note: int, key: int) -> None:
        step, alter = self.step[note], self.alter[note]
        if alter != self.accidentals.get(step, pitches.key_alter(step, key)):
            _add(element, "accidental", _ACCIDENTALS[alter])
        self.accidentals[step] = alter


def _write_tempo(measure: Element, qpm: float, metre: Metre) -> None:
    direction = _add(measure, "direction", placement="above")
    metronome = _add(_add(direction, "direction-type"), "metronome")
    _add(metronome, "beat-unit", rhythm.TYPES[metre.beat * 2 // 3 if metre.compound else metre.beat])
    if metre.compound:
        _add(metronome, "beat-unit-dot")
    _add(metronome, "per-minute", max(round(qpm * QUARTER / metre.beat), 1))
    _add(direction, "sound", tempo=f"{qpm:.2f}")
