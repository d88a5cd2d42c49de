"""Chord symbols."""

from collections import Counter

import numpy as np

from melodicity.formats.musicxml.writer.elements import add, xml_text
from melodicity.formats.musicxml.writer.measures import QUARTER
from melodicity.formats.notated.xml import Element
from melodicity.score import ChordSymbol, Score
from melodicity.score.marks import letter_and_alteration

# Symbols are put on this grid, in ticks. Notation's is fine enough for triplets.
_WRITTEN_GRID, _PLAYED_GRID = QUARTER // 24, QUARTER // 2


def chord_symbols(score: Score, bar_ticks: np.ndarray) -> dict[int, ChordSymbol]:
    """The symbols by rising tick. Of several parts that have one in a bar, the part with the most leads."""
    onset = np.array([chord.onset for chord in score.chords])
    grid = _WRITTEN_GRID if score.engraved else _PLAYED_GRID
    ticks = np.rint(np.interp(onset, score.bars.edges, bar_ticks) / grid).astype(np.int64) * grid
    count, bars = Counter(chord.part for chord in score.chords), score.bars.at(onset).tolist()
    leader: dict[int, int] = {}
    for bar, chord in zip(bars, score.chords, strict=True):
        leader[bar] = max(leader.get(bar, chord.part), chord.part, key=count.__getitem__)
    symbols: dict[int, ChordSymbol] = {}
    for bar, tick, chord in zip(bars, ticks.tolist(), score.chords, strict=True):
        if chord.part == leader[bar] and tick < bar_ticks[-1]:
            symbols.setdefault(tick, chord)
    return symbols


def write_harmony(measure: Element, chord: ChordSymbol, offset: int) -> None:
    """`offset` is in divisions from the note that comes next in the measure."""
    harmony = add(measure, "harmony")
    if chord.root is None:
        add(add(harmony, "root"), "root-step", "C").set("text", "")  # MusicXML wants a root even for no chord
        add(harmony, "kind", "none").set("text", "N.C.")
    else:
        _write_name(harmony, "root", chord.root)
        add(harmony, "kind", chord.kind).set("text", xml_text(chord.suffix))
    if chord.bass is not None:
        _write_name(harmony, "bass", chord.bass)
    for value, alteration, kind in chord.degrees:
        degree = add(harmony, "degree")
        if chord.suffix:  # which shows the degrees already
            degree.set("print-object", "no")
        add(degree, "degree-value", value)
        add(degree, "degree-alter", alteration)
        add(degree, "degree-type", kind)
    if offset:
        add(harmony, "offset", offset)


def _write_name(harmony: Element, tag: str, fifths: int) -> None:
    letter, alteration = letter_and_alteration(fifths)
    element = add(harmony, tag)
    add(element, f"{tag}-step", letter)
    if alteration:
        add(element, f"{tag}-alter", alteration)
