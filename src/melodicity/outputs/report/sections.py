"""A long MusicXML score in sections, with the line breaks chosen beforehand.

Verovio takes time in the square of a score's length to read it, and lays all of it out an extra time to find
the line breaks. Short sections with their breaks written in avoid both, and let the work be counted.
"""

from collections.abc import Iterator
from copy import deepcopy
from itertools import pairwise

import numpy as np
from lxml import etree

from melodicity.formats.notated.xml import Element
from melodicity.score import Score

_BARS_PER_SECTION = 90  # shorter ones spend more on their overlaps than they save
_MEASURES_PER_SECTION = 2500  # bars times parts, so that a short piece for a huge band uses several cores too
_OVERLAP_BARS = 4  # few slurs are longer
_LASTING = (
    "divisions",
    "key",
    "time",
    "staves",
    "clef",
    "staff-details",
    "transpose",
)  # in the schema's order

# Widths in verovio's units, in which two staff lines are 18 apart.
_QUARTER, _SPACING_POWER = 70, 0.6  # verovio's own rule for the room after a note
_HEAD, _ACCIDENTAL, _LETTER, _BARLINE, _SIGNATURE = 30, 16, 19, 30, 110
_LINE_START, _FIRST_LINE_START = 450, 800  # names, clef and key
_MOST_IN_A_VOICE = etree.XPath("count(note[not(chord)][not(voice) or voice = ../note[1]/voice])")


def sections(root: Element, score: Score, page_width: int) -> Iterator[tuple[str, slice]]:
    """For each section: its document, and which of that document's pages to keep.

    Each line is a page. A section also holds a few bars before and after it, on pages that are not kept,
    so that ties and slurs cross its ends.
    """
    parts = [(part, part.findall("measure")) for part in root.findall("part")]
    starts = _line_starts(_bar_widths(score, [measures for _, measures in parts]), page_width)
    for element in list(root.iter("print", "measure-style")):
        element.getparent().remove(element)  # type: ignore[union-attr]
    for _, measures in parts:
        for start in starts[1:-1]:
            if start < len(measures):
                measures[start].insert(0, etree.Element("print", {"new-page": "yes"}))
    states: list[dict[tuple[int, str], Element]] = [{} for _ in parts]
    lines, read = len(starts) - 1, 0
    bars_per_section = min(_BARS_PER_SECTION, _MEASURES_PER_SECTION // len(parts))
    lines_per_section = max(bars_per_section * lines // starts[-1], 1)
    for first, stop in pairwise([*range(0, lines, lines_per_section), lines]):
        lead = min(first, 1)
        begin = max(starts[first - lead], starts[first] - _OVERLAP_BARS)
        end = starts[stop] + _OVERLAP_BARS
        section = etree.Element(root.tag)
        section.extend(map(deepcopy, root.findall("part-list")))
        for (part, measures), state in zip(parts, states, strict=True):
            copies = list(map(deepcopy, measures[begin:end]))
            if lead and copies:
                _note_attributes(measures[read : begin + 1], state)
                _open_with(copies[0], state)
            copy = etree.SubElement(section, "part", id=part.get("id", ""))
            copy.extend(copies)
            _close_octave_lines(copy)
        read = begin
        yield etree.tostring(section, encoding="unicode"), slice(lead, lead + stop - first)


def _note_attributes(measures: list[Element], state: dict[tuple[int, str], Element]) -> None:
    for measure in measures:
        for setting in measure.iterfind("attributes/*"):
            if setting.tag in _LASTING:
                order, staff = _LASTING.index(setting.tag), setting.get("number", "")
                if setting.tag == "clef":
                    staff = staff or "1"
                elif not staff:  # it holds for all staves
                    for key in [key for key in state if key[0] == order]:
                        del state[key]
                state[order, staff] = setting


def _open_with(measure: Element, state: dict[tuple[int, str], Element]) -> None:
    """Make a measure the first of its part, with the settings that hold at its end."""
    etree.strip_elements(measure, "attributes", "print")
    measure.insert(0, etree.Element("attributes"))
    measure[0].extend(deepcopy(state[key]) for key in sorted(state))


def _close_octave_lines(part: Element) -> None:
    """Verovio moves the notes under an 8va line that never ends, and leaves out the line."""
    directions = part.iterfind("measure/direction/direction-type[octave-shift]/..")
    for direction in {direction.findtext("staff"): direction for direction in directions}.values():
        closing = deepcopy(direction)
        for shift in closing.iter("octave-shift"):
            if shift.get("type") != "stop":
                shift.set("type", "stop")
                part[-1].append(closing)


def _bar_widths(score: Score, parts: list[list[Element]]) -> np.ndarray:
    """About the room that each bar needs."""
    notes, bars = score.notes, score.bars
    times = np.unique(np.append(notes.onset, bars.onset).round(3))
    column = np.searchsorted(times, notes.onset.round(3))
    gaps = np.diff(times, append=bars.end).clip(0)
    room = np.maximum(_QUARTER * gaps**_SPACING_POWER, _HEAD)
    fifths_above_key = (7 * notes.pitch + 1 - bars.key[bars.at(notes.onset)]) % 12
    room[np.unique(column[fifths_above_key > 6])] += _ACCIDENTAL
    room[np.unique(column[notes.duration == 0])] += _HEAD
    sung = np.searchsorted(times, [round(lyric.onset, 3) for lyric in score.lyrics]).clip(0, len(times) - 1)
    np.maximum.at(room, sung, [_LETTER * (min(len(lyric.text), 12) + 1) for lyric in score.lyrics])
    widths = np.bincount(bars.at(times + 1e-3), room, len(bars))
    for measures in parts:  # rests and cue notes take room too
        written = _HEAD * np.array([_MOST_IN_A_VOICE(measure) for measure in measures], float)
        widths[: len(written)] = np.maximum(widths[: len(written)], written)
    changes = np.diff([bars.key, bars.numerator, bars.denominator], prepend=0).any(0)
    return widths + _BARLINE + _SIGNATURE * changes


def _line_starts(widths: np.ndarray, page_width: int) -> list[int]:
    """The first bar of each line, and last the number of bars."""
    starts, used = [0], _FIRST_LINE_START
    for bar, width in enumerate(widths.tolist()):
        if used + width > page_width and bar > starts[-1]:
            starts.append(bar)
            used = _LINE_START
        used += width
    return [*starts, len(widths)]
