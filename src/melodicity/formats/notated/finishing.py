"""From a `Draft` to a `Score`."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from melodicity.formats import limits
from melodicity.formats.notated.draft import NOTE_COLUMNS, Bar, Draft, Fault, printable_key
from melodicity.formats.notated.dynamics import Dynamic, velocities
from melodicity.formats.notated.keyboards import WrittenPart, group_staves
from melodicity.formats.notated.numbering import bar_numbers
from melodicity.formats.notated.overfull import trim_bars
from melodicity.formats.notated.pedal import pedal_spans
from melodicity.formats.notated.spans import tie_heads, under_slurs
from melodicity.formats.notated.tablature import NO_ORIGINAL, originals
from melodicity.formats.wording import bars_named, listed
from melodicity.score import NO_SPELLING, Bars, ChordSymbol, Lyric, Notes, Part, Score, Source, Tempo

_SHORTEST_BEAT = 64  # the note value in which an unmeasured bar is counted at worst


def finish(draft: Draft, format: str, data: bytes, *, place_width: int) -> Score:
    """The score of a file, whose places are `place_width` numbers each. The draft is used up."""
    limits.check_limit("notes", len(draft.notes), limits.MAX_NOTES)
    width = len(NOTE_COLUMNS) + 1 + place_width
    table = np.fromiter(chain.from_iterable(draft.notes), float, len(draft.notes) * width)
    draft.notes.clear()
    columns = table.reshape(-1, width).T
    if draft.shifts:
        count, later, further = np.array(draft.shifts).T
        columns[NOTE_COLUMNS.index("onset")] += np.repeat(later, count.astype(int))
        columns[-1] += np.repeat(further, count.astype(int))
    if draft.part_of:
        parts = np.zeros(max(draft.part_of) + 1)
        parts[list(draft.part_of)] = list(draft.part_of.values())
        columns[0] = parts[columns[0].astype(int)]
    named = dict(zip(NOTE_COLUMNS, columns, strict=False))
    ties, place = columns[len(NOTE_COLUMNS)].astype(int), columns[-place_width:].T.astype(np.int64)
    written = Notes.of(**named, pitched=named["diatonic"] != NO_SPELLING)
    bars = _bars(draft.bars, end=float(written.end.max(initial=0)))
    _fold_into_range(draft, written, bars)
    if draft.overfull:
        written, bars = _trim(draft, written, bars)
    original = originals(written, draft.parts)

    sung = {lyric.part or 0 for verse in draft.verses.values() for lyric in verse}
    groups = group_staves(draft.parts, sung)
    owner = [index for index, group in enumerate(groups) for _ in group]
    written = _in_joined_parts(written, draft.parts, groups, np.array(owner, int))
    marked = velocities(written, [Dynamic(owner[mark.part], *mark[1:]) for mark in draft.dynamics])
    written = replace(
        written,
        velocity=np.where(written.velocity > 0, written.velocity, marked).astype(np.int32),
        slurred=under_slurs(written, draft.slurs),
    )
    sounds, placed = original == np.arange(len(original)), original != NO_ORIGINAL
    notes, row = _join_ties(written if sounds.all() else written[sounds], ties[sounds])
    verses = _verses(draft.verses, owner)
    score = Score(
        notes,
        tuple(Part(_name([draft.parts[index] for index in group])) for group in groups),
        bars,
        _tempo(draft.tempos, bars),
        lyrics=verses[0] if verses else (),
        later_verses=tuple(verses[1:]),
        title=draft.title,
        composer=draft.composer,
        chords=_chords(draft.chords, owner),
        pedal=pedal_spans([mark._replace(part=owner[mark.part]) for mark in draft.pedal], bars),
        signs=draft.signs.by_bar(bars.number),
        expansion=tuple(draft.expansion),
        source=Source(format, data, row[(np.cumsum(sounds) - 1)[original[placed]]], place[placed]),
    )
    if draft.faults:
        score = replace(score, warnings=_warnings(draft.faults, score, owner))
    return score.in_order()


def _bars(written: list[Bar], end: float) -> Bars:
    limits.check_limit("bars", len(written), limits.MAX_BARS)
    written = written or [Bar("1", 0.0, 4.0, 4, 4, 0)]
    _, *columns, keys = zip(*written, strict=True)
    onset, duration = (np.array(column, float) for column in columns[:2])
    length = max(end, onset[-1] + duration[-1])
    limits.check_limit("quarter notes from start to end", length, limits.MAX_QUARTERS)
    if end > onset[-1] + duration[-1] + 1e-6:
        duration[-1] = end - onset[-1]
    numerator, denominator = (np.array(column, int) for column in columns[2:])
    if (free := numerator == 0).any():
        count = np.maximum(np.rint(duration[free] * _SHORTEST_BEAT / 4), 1).astype(int)
        common = np.gcd(count, _SHORTEST_BEAT // 4)
        numerator[free], denominator[free] = count // common, _SHORTEST_BEAT // common
    key = np.array([*map(printable_key, keys)])
    return Bars(bar_numbers(written), onset, duration, numerator, denominator, key)


def _fold_into_range(draft: Draft, notes: Notes, bars: Bars) -> None:
    pitch = notes.pitch
    if len(rows := np.flatnonzero((pitch < 0) | (pitch > 127))):
        octaves = np.where(pitch[rows] < 0, (11 - pitch[rows]) // 12, (127 - pitch[rows]) // 12)
        pitch[rows] += 12 * octaves
        notes.diatonic[rows] += 7 * octaves * notes.pitched[rows]
        places = zip(notes.part[rows].tolist(), bars.at(notes.onset[rows]).tolist(), strict=True)
        words = "notes beyond MIDI's range were moved into it by octaves"
        draft.faults += [Fault(words, part, bar) for part, bar in sorted(set(places))]


def _trim(draft: Draft, written: Notes, bars: Bars) -> tuple[Notes, Bars]:
    """Bring overfull bars back to their metre, and move the draft's marks with the notes."""
    notes, trimmed, cut, retime = trim_bars(written, bars, draft.overfull)
    shortened = {fault.bar for fault in cut}
    for fault in (fault for fault in draft.overfull if fault.fitting or fault.bar in shortened):
        outcome = "it was cut to fit" if fault.bar in shortened else "the other voices wait for it"
        words = f"a voice holds more than the time signature allows; {outcome}"
        draft.faults += [Fault(words, part, fault.bar) for part in sorted(fault.parts)]
    if cut:
        before = zip(written.part.tolist(), written.onset.tolist(), strict=True)
        now = dict(zip(before, notes.onset.tolist(), strict=True))

        def moved(part: int | None, onset: float) -> float:
            return now[part, onset] if (part, onset) in now else retime(onset)

        draft.tempos = {retime(onset): qpm for onset, qpm in draft.tempos.items()}
        for marks in (draft.dynamics, draft.chords, draft.pedal, *draft.verses.values()):
            marks[:] = [mark._replace(onset=moved(mark.part, mark.onset)) for mark in marks]  # type: ignore[attr-defined,index]
    return notes, trimmed


def _name(staves: list[WrittenPart]) -> str:
    if len(staves) == 1:
        return staves[0].name
    return next((staff.name_without_hand for staff in staves if staff.name_without_hand), "")


def _tempo(tempos: dict[float, float], bars: Bars) -> Tempo:
    if not tempos:
        return Tempo()
    onset, qpm = np.array(sorted(tempos.items())).T
    if onset[0] > 0:
        # A mark in the first full bar governs the upbeat too.
        opening = len(bars) > 1 and onset[0] <= bars.onset[1]
        onset, qpm = np.append(0, onset), np.append(qpm[0] if opening else Tempo().qpm, qpm)
    return Tempo(onset, qpm)


def _verses(labelled: dict[str, list[Lyric]], owner: list[int]) -> list[tuple[Lyric, ...]]:
    """Each part's verses are counted from its own first, whatever the file calls that."""
    verses: dict[int, list[Lyric]] = defaultdict(list)
    count: dict[int, int] = defaultdict(int)
    for label in sorted(labelled, key=lambda label: (len(label), label)):
        for lyric in labelled[label]:
            part = lyric.part or 0
            verses[count[part]].append(lyric if owner[part] == part else lyric._replace(part=owner[part]))
        for part in {lyric.part or 0 for lyric in labelled[label]}:
            count[part] += 1
    return [tuple(sorted(verses[n], key=lambda lyric: (lyric.onset, lyric.part))) for n in sorted(verses)]


def _chords(written: list[ChordSymbol], owner: list[int]) -> tuple[ChordSymbol, ...]:
    chords = dict.fromkeys(chord._replace(part=owner[chord.part]) for chord in written)
    return tuple(sorted(chords, key=lambda chord: (chord.onset, chord.part)))


def _warnings(faults: list[Fault], score: Score, owner: list[int]) -> tuple[str, ...]:
    by_words: dict[str, list[Fault]] = defaultdict(list)
    for fault in faults:
        by_words[fault.words].append(fault)
    warnings, last = [], len(score.bars) - 1
    for words, alike in by_words.items():
        parts = listed(score.part_names[owner[fault.part]] for fault in alike if fault.part is not None)
        bars = bars_named(score.bars.number[min(bar, last)] for bar in sorted(fault.bar for fault in alike))
        warnings.append(f"{parts}, {bars}: {words}" if parts else f"{bars}: {words}")
    return tuple(warnings)


def _in_joined_parts(
    notes: Notes, parts: list[WrittenPart], groups: list[list[int]], owner: np.ndarray
) -> Notes:
    """Renumber the parts, and count the staves and the voices from 0 within each."""
    staff_in_group = np.zeros(len(parts), int)
    for group in groups:
        for above, index in pairwise(group):
            staff_in_group[index] = staff_in_group[above] + (not parts[index].shares_staff)
    part = owner[notes.part]
    lanes, lane = np.unique(notes.part.astype(np.int64) << 32 | notes.voice, return_inverse=True)
    first_lane = np.searchsorted(owner[lanes >> 32], part)
    staff = notes.staff + staff_in_group[notes.part]
    return replace(
        notes,
        part=part.astype(np.int32),
        staff=staff.astype(np.int32),
        voice=(lane - first_lane).astype(np.int32),
    )


def _join_ties(written: Notes, ties: np.ndarray) -> tuple[Notes, np.ndarray]:
    """The sounding notes, and the row among them of each written note."""
    head = tie_heads(written, ties)
    struck = head == np.arange(len(head))
    row = (np.cumsum(struck) - 1)[head]
    held = np.flatnonzero(~struck)
    held = held[np.argsort(written.onset[held], kind="stable")]  # so that a note's last piece is set last
    duration, slurred = written.duration[struck], written.slurred[struck]
    duration[row[held]] = written.onset[held] - written.onset[head[held]] + written.duration[held]
    slurred[row[held]] = written.slurred[held]
    return replace(written[struck], duration=np.maximum(duration, 0), slurred=slurred), row
