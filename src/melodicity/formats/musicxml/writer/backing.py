"""The user's own MusicXML score with some of its notes taken out."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from lxml import etree

from melodicity.formats.musicxml.container import document
from melodicity.formats.musicxml.writer.elements import add, detach, document_bytes, remove
from melodicity.formats.musicxml.writer.transposing import transpose_part
from melodicity.formats.notated.xml import Element, number_within
from melodicity.formats.transposition import Transposition
from melodicity.score import Score

_GUIDE_DYNAMICS = "45"  # per cent of forte
_OF_A_REST = ("duration", "voice", "type", "dot", "time-modification", "staff", "notations")
_OF_THE_WHOLE_CHORD = ("tuplet", "fermata", "slur", "articulations", "dynamics")
_AFTER_OFFSET = ("footnote", "level", "voice", "staff", "sound", "listening")  # in the schema's order
_LINES_BETWEEN_NOTES = ("slur", "glissando", "slide")


def backing(
    score: Score, removed: np.ndarray, guide: np.ndarray, transposition: Transposition, semitones: np.ndarray
) -> bytes:
    """The source with rests for the notes in the mask `removed`, and those in `guide` small and soft.

    `semitones` says how far each note moves: by `transposition`, give or take octaves.
    """
    source = score.source
    assert source is not None
    root = document(source.data, lean=True)
    if number_within(root.get("version"), 0, 99, 1) < 3:  # whole-bar rests came with this version
        root.set("version", "3.0")
    elements = list(root.iter("note"))
    rows = [(elements[place], row) for place, row in zip(source.place[:, 0], source.note, strict=True)]
    gone = {note for note, row in rows if removed[row]}
    for note, row in rows:
        if guide[row]:
            note.set("dynamics", _GUIDE_DYNAMICS)
            for note_type in note.iterfind("type"):
                note_type.set("size", "cue")
    moves = {note: int(semitones[row]) for note, row in rows}
    for part in root.iterfind("part"):
        if semitones.any():
            transpose_part(part, transposition, moves)
        if not gone.isdisjoint(part.iter("note")):
            _take_out(part, gone)
    return document_bytes(root)


def _take_out(part: Element, gone: set[Element]) -> None:
    beams = list(_beam_groups(part))
    for measure in part.iterfind("measure"):
        if gone.isdisjoint(measure):
            continue
        chords = [chord for chord in _chords(measure) if not gone.isdisjoint(chord)]
        for chord in chords:
            _thin_out(chord, gone)
        _tidy_rests(measure, {_voice(chord[0]) for chord in chords})
    for group in beams:
        if not gone.isdisjoint(group):
            _rebeam([note for note in group if note not in gone])
    _remove_loose_ends(part)


def _chords(measure: Element) -> list[list[Element]]:
    chords: list[list[Element]] = []
    for note in measure.iterfind("note"):
        if chords and note.find("chord") is not None:
            chords[-1].append(note)
        else:
            chords.append([note])
    return chords


def _voice(note: Element) -> str:
    return note.findtext("voice") or "1"


def _thin_out(chord: list[Element], gone: set[Element]) -> None:
    """A chord's first note carries what belongs to all of it, so it stays and takes another's pitch."""
    first, kept = chord[0], [note for note in chord if note not in gone]
    for note in chord[1:]:
        if note in gone:
            detach(note)
    if first not in gone:
        return
    if kept:
        _take_pitch(first, kept[0])
        gone.remove(first)
    elif first.find("grace") is not None:
        detach(first)
    else:
        _make_rest(first)


def _take_pitch(first: Element, heir: Element) -> None:
    """Turn the first note of a chord into `heir`, with the beams, words and marks of the chord."""
    beams, lyrics = first.findall("beam"), first.findall("lyric")
    marks = [mark for mark in first.iterfind("notations/*") if mark.tag in _OF_THE_WHOLE_CHORD]
    remove(heir, "chord", *["beam"] * bool(beams))
    late = [child for child in heir if child.tag in ("notations", "lyric", "play", "listen")]
    first.clear()
    first.attrib.update(dict(heir.attrib))
    first.extend([*(child for child in heir if child not in late), *beams])
    if marks:
        add(first, "notations").extend(marks)
    first.extend([*late, *lyrics])
    detach(heir)


def _make_rest(note: Element) -> None:
    for child in [child for child in note if child.tag not in _OF_A_REST]:
        detach(child)
    for mark in [mark for mark in note.iterfind("notations/*") if mark.tag not in ("tuplet", "fermata")]:
        detach(mark)
    for notations in [notations for notations in note.iterfind("notations") if not len(notations)]:
        detach(notations)
    note.attrib.clear()
    note.insert(0, etree.Element("rest"))


def _tidy_rests(measure: Element, voices: set[str]) -> None:
    """A voice that has fallen silent gets one rest for the bar, or none if its staff has other music."""
    notes = measure.findall("note")
    sounding = [note for note in notes if note.find("rest") is None]
    for voice in voices - {_voice(note) for note in sounding}:
        rests = [note for note in notes if _voice(note) == voice]
        if {rest.findtext("staff") for rest in rests} <= {note.findtext("staff") for note in sounding}:
            for rest in rests:
                rest.set("print-object", "no")
        elif rests:
            _merge_rests(measure, rests)


def _merge_rests(measure: Element, rests: list[Element]) -> None:
    """Make one rest of a voice's rests, if they fill the bar. Words and symbols keep their time."""
    run = list(measure)[measure.index(rests[0]) : measure.index(rests[-1]) + 1]
    length = sum(map(_duration, rests))
    if length < _length(measure) or any(
        item not in rests and item.tag not in ("direction", "harmony") for item in run
    ):
        return
    time, fermata = 0.0, next((mark for rest in rests for mark in rest.iter("fermata")), None)
    for item in run:
        if item.tag == "note":
            time += _duration(item)
        else:
            _delay(item, time)
            rests[0].addprevious(item)
    for rest in rests[1:]:
        detach(rest)
    remove(rests[0], "rest", "duration", "type", "dot", "time-modification", "notations")
    voice_and_staff = list(rests[0])
    add(rests[0], "rest", measure="yes")
    add(rests[0], "duration", f"{length:.10g}")
    rests[0].extend(voice_and_staff)
    if fermata is not None:
        add(rests[0], "notations").append(fermata)


def _delay(item: Element, divisions: float) -> None:
    earlier = number_within(item.findtext("offset"), -1e9, 1e9, 0)
    remove(item, "offset")
    later = [child for child in item if child.tag in _AFTER_OFFSET]
    add(item, "offset", f"{earlier + divisions:.10g}", sound="yes")
    item.extend(later)


def _duration(element: Element) -> float:
    return number_within(element.findtext("duration"), 0, 1e12, 0)


def _length(measure: Element) -> float:
    """In divisions."""
    moves = [
        -_duration(item) if item.tag == "backup" else _duration(item)
        for item in measure.iterchildren("note", "backup", "forward")
        if item.find("chord") is None
    ]
    return float(np.cumsum(moves).max())


def _beam_groups(part: Element) -> Iterator[list[Element]]:
    """The notes under each beam."""
    open_groups: dict[tuple[str, bool], list[Element]] = defaultdict(list)
    for note in part.iter("note"):
        if (beam := note.findtext("beam")) and note.find("chord") is None:
            voice = _voice(note), note.find("grace") is None
            open_groups[voice].append(note)
            if beam == "end":
                yield open_groups.pop(voice)
    yield from open_groups.values()


def _rebeam(notes: list[Element]) -> None:
    """Join what is left of a beam group."""
    counts = [0, *(len(note.findall("beam")) for note in notes), 0]
    for note, before, after in zip(notes, counts, counts[2:], strict=False):
        for level, beam in enumerate(note.findall("beam"), 1):
            if len(notes) == 1:
                detach(beam)
            elif before >= level:
                beam.text = "continue" if after >= level else "end"
            else:
                beam.text = "begin" if after >= level else "backward hook" if before else "forward hook"


def _remove_loose_ends(part: Element) -> None:
    """Take out the slurs and slides that have lost one end."""
    waiting: dict[tuple[str, str], Element] = {}
    for mark in list(part.iter(*_LINES_BETWEEN_NOTES)):
        if mark.get("type") not in ("start", "stop"):
            continue
        other = waiting.pop(label := (mark.tag, mark.get("number", "1")), None)
        if other is None or other.get("type") == mark.get("type"):
            waiting[label] = mark
            if other is not None:
                detach(other)
    for mark in waiting.values():
        detach(mark)
