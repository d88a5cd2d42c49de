"""The measures of a part."""

from bisect import bisect_left, bisect_right
from math import gcd

import numpy as np

from melodicity.formats.musicxml.writer import pitches, rhythm, signs
from melodicity.formats.musicxml.writer.elements import ACCIDENTALS, add, detach, xml_text
from melodicity.formats.musicxml.writer.harmony import chord_symbols, write_harmony
from melodicity.formats.musicxml.writer.lyrics import syllables
from melodicity.formats.musicxml.writer.measures import QUARTER, Measure, Metre, measures_of, tempo_marks
from melodicity.formats.musicxml.writer.quantise import quantise
from melodicity.formats.notated.xml import Element
from melodicity.score import Score

_SYLLABIC = {(False, False): "single", (False, True): "begin", (True, True): "middle", (True, False): "end"}
"""By whether a word has begun before the syllable, and whether it goes on after it."""
_FASTEST_COUNT = 240  # beats a minute, beyond which a player counts longer notes


class Staff:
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
        self.verses = [
            {int(main[at]): lyric for at, lyric in syllables(score, line[main], verse).items()}
            for verse in score.verses
        ]
        self.chords = chord_symbols(score, bar_ticks)
        self.chord_ticks = list(self.chords)
        # A slur ends where the line rests or passes to another part.
        joined = (start[main[1:]] == end[main[:-1]]) & (np.diff(score.notes.part[line[main]]) == 0)
        slurs = np.diff((score.notes.slurred[line[main[:-1]]] & joined).astype(int), prepend=0, append=0)
        self.slurs = dict(zip(main.tolist(), slurs.tolist(), strict=False))
        """1 for a note that starts a slur, and -1 for one that ends it."""
        high = pitches.under_8va(step[main], [self.clefs[index] for index in in_measure[main]])
        edges = np.diff(high.astype(int), prepend=0, append=0)
        self.opens_8va, self.closes_8va = (
            set(main[edges[:-1] > 0].tolist()),
            set(main[edges[1:] < 0].tolist()),
        )
        self.last_main = int(main.max(initial=-1))
        self.symbols = [self._symbols(measure) for measure in self.measures]
        lengths = (symbol.end - symbol.start for symbols in self.symbols for symbol in symbols)
        self.division = gcd(QUARTER, *lengths, *bar_ticks.tolist(), *self.chord_ticks)
        self.accidentals: dict[int, int] = {}
        self.written = 0
        """How many notes of the line have been begun."""
        self.in_word = [False] * len(self.verses)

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
        for index, measure in enumerate(self.measures):
            element = add(part, "measure", number=xml_text(self.score.bars.number[measure.bar]))
            if measure.downbeat < measure.start:
                element.set("implicit", "yes")
            self._write_attributes(element, index)
            signs.write_opening(element, self.score.signs.get(measure.bar, signs.NO_SIGNS))
            if index in self.tempos:
                _write_tempo(element, self.tempos[index], measure.metre)
            if self.symbols[index]:
                self._write_symbols(element, index)
            else:
                self._write_chords(element, measure.start, measure.end)
                rest = add(element, "note")
                add(rest, "rest", measure="yes")
                add(rest, "duration", measure.metre.length // self.division)
            signs.write_closing(element, measure.bar, self.score.signs, is_last=measure is self.measures[-1])
        _join_rests(part)

    def _write_chords(self, element: Element, start: int, end: int) -> None:
        """The symbols over the note or rest that comes next."""
        for tick in self.chord_ticks[
            bisect_left(self.chord_ticks, start) : bisect_left(self.chord_ticks, end)
        ]:
            write_harmony(element, self.chords[tick], (tick - start) // self.division)

    def _write_attributes(self, element: Element, index: int) -> None:
        attributes = add(element, "attributes")
        key, metre, clef = self.keys[index], self.measures[index].metre, self.clefs[index]
        if not index:
            add(attributes, "divisions", QUARTER // self.division)
        if not index or key != self.keys[index - 1]:
            add(add(attributes, "key"), "fifths", key)
        if not index or metre != self.measures[index - 1].metre:
            time = add(attributes, "time")
            add(time, "beats", metre.numerator)
            add(time, "beat-type", metre.denominator)
        if not index or clef != self.clefs[index - 1]:
            sign = add(attributes, "clef")
            add(sign, "sign", clef.sign)
            add(sign, "line", clef.line)
            if clef.octaves:
                add(sign, "clef-octave-change", clef.octaves)
        if not len(attributes):
            detach(attributes)

    def _write_symbols(self, element: Element, index: int) -> None:
        self.accidentals = {}
        key, zero = self.keys[index], self.measures[index].downbeat
        for symbol in self.symbols[index]:
            note = symbol.note
            self._write_chords(element, symbol.start + zero, symbol.end + zero)
            if note is None:
                self._write_symbol(element, symbol, key)
                continue
            begins, ends = symbol.start + zero == self.start[note], symbol.end + zero == self.end[note]
            if begins and note in self.opens_8va:
                _write_8va(element, "down")
            if begins:
                self._write_graces(element, range(self.written, note), key)
                self.written = note + 1
            self._write_symbol(element, symbol, key, begins=begins, ends=ends)
            if ends and note in self.closes_8va:
                _write_8va(element, "stop")
            if ends and note == self.last_main:
                self._write_graces(element, range(note + 1, len(self.start)), key)  # no note follows them

    def _write_graces(self, element: Element, graces: range, key: int) -> None:
        for note in graces:
            grace = add(element, "note")
            add(grace, "grace", **({"slash": "yes"} if len(graces) == 1 else {}))
            self._write_pitch(grace, note)
            add(grace, "type", "eighth" if len(graces) == 1 else "16th")
            self._write_accidental(grace, note, key)
            for number in ("1", "2") if len(graces) > 1 else ():
                place = "begin" if note == graces[0] else "end" if note == graces[-1] else "continue"
                add(grace, "beam", place, number=number)

    def _write_symbol(
        self, measure: Element, symbol: rhythm.Symbol, key: int, *, begins: bool = True, ends: bool = True
    ) -> None:
        element, note, span = add(measure, "note"), symbol.note, symbol.span
        ties = ["stop"] * (not begins) + ["start"] * (not ends)
        if note is None:
            add(element, "rest")
        else:
            self._write_pitch(element, note)
        add(element, "duration", (symbol.end - symbol.start) // self.division)
        for tie in ties:
            add(element, "tie", type=tie)
        add(element, "type", rhythm.TYPES[symbol.value])
        if symbol.dotted:
            add(element, "dot")
        if note is not None and begins:
            self._write_accidental(element, note, key)
        marks = [("tied", tie) for tie in ties]
        if span.actual > 1:
            ratio = add(element, "time-modification")
            add(ratio, "actual-notes", span.actual)
            add(ratio, "normal-notes", span.normal)
            marks += [("tuplet", "start")] * (symbol.start == span.start)
            marks += [("tuplet", "stop")] * (symbol.end == span.end)
        for number, beam in enumerate(symbol.beams, 1):
            add(element, "beam", beam, number=str(number))
        if note is not None:
            marks += [("slur", "start")] * (begins and self.slurs[note] > 0)
            marks += [("slur", "stop")] * (ends and self.slurs[note] < 0)
        if marks:
            notations = add(element, "notations")
            for tag, kind in marks:
                add(notations, tag, type=kind)
        if note is not None and begins:
            self._write_lyrics(element, note)

    def _write_lyrics(self, element: Element, note: int) -> None:
        for index, verse in enumerate(self.verses):
            if lyric := verse.get(note):
                words = add(element, "lyric", number=str(index + 1))
                add(words, "syllabic", _SYLLABIC[self.in_word[index], lyric.continues])
                add(words, "text", lyric.text)
                self.in_word[index] = lyric.continues

    def _write_pitch(self, element: Element, note: int) -> None:
        pitch = add(element, "pitch")
        add(pitch, "step", "CDEFGAB"[self.step[note] % 7])
        if self.alter[note]:
            add(pitch, "alter", self.alter[note])
        add(pitch, "octave", self.step[note] // 7)

    def _write_accidental(self, element: Element, note: int, key: int) -> None:
        step, alter = self.step[note], self.alter[note]
        if alter != self.accidentals.get(step, pitches.key_alter(step, key)):
            add(element, "accidental", ACCIDENTALS[alter])
        self.accidentals[step] = alter


def _join_rests(part: Element) -> None:
    """Print each run of empty bars as one rest. Bars with signs stay apart, or engravers lose the signs."""
    runs: list[list[Element]] = [[]]
    for measure in part:
        has_rest = measure[0].find("rest[@measure]") is not None
        ends_section = len(measure) == 2 and [child.tag for child in measure[1]] == ["bar-style"]
        if has_rest and (len(measure) == 1 or ends_section):
            runs[-1].append(measure)
        if not has_rest or len(measure) > 1:
            runs.append([])
    for run in runs:
        if len(run) > 1:
            run[0].insert(0, attributes := add(run[0], "attributes"))
            add(add(attributes, "measure-style"), "multiple-rest", len(run))


def _write_8va(measure: Element, kind: str) -> None:
    add(
        add(add(measure, "direction", placement="above"), "direction-type"),
        "octave-shift",
        type=kind,
        size="8",
    )


def _write_tempo(measure: Element, qpm: float, metre: Metre) -> None:
    unit = metre.beat
    if qpm * QUARTER / unit > _FASTEST_COUNT and metre.denominator == 4 and metre.numerator in (2, 3, 4):
        unit = metre.length if metre.length == 3 * unit else 2 * unit
    is_dotted = unit not in rhythm.TYPES
    direction = add(measure, "direction", placement="above")
    metronome = add(add(direction, "direction-type"), "metronome")
    add(metronome, "beat-unit", rhythm.TYPES[unit * 2 // 3 if is_dotted else unit])
    if is_dotted:
        add(metronome, "beat-unit-dot")
    add(metronome, "per-minute", max(round(qpm * QUARTER / unit), 1))
    add(direction, "sound", tempo=f"{qpm:.2f}")
