"""Reading a kern file line by line."""

import html
import re
from collections import defaultdict

from melodicity.errors import InputError
from melodicity.formats import limits
from melodicity.formats.chord_names import at_concert_pitch
from melodicity.formats.kern.chords import CHORD_SPINES, chord_symbol
from melodicity.formats.kern.parts import in_score_order, mark_instruments
from melodicity.formats.kern.spines import PATH_SIGNS, Spine, Track, follow_paths
from melodicity.formats.kern.timeline import Timeline
from melodicity.formats.kern.tokens import ROUNDING_TICKS, TICKS, Token, parse
from melodicity.formats.kern.voices import hosts_of_voices
from melodicity.formats.notated import Draft, Fault, PedalMark, SlurMark, finish
from melodicity.formats.notated.draft import NOTE_COLUMNS
from melodicity.formats.notated.programs import drum_on_staff
from melodicity.formats.text import lines
from melodicity.score import NO_SPELLING, Lyric, Score

_WORDS = ("**text", "**silbe", "**lyrics")
_DYNAMICS = ("**dynam", "**dyn")
_LETTERS = re.compile("[a-z]+")
_PEDAL = {"*ped": True, "*Xped": False}
_VOICES_PER_SPINE = 1000


def read(data: bytes) -> Score:
    reader = _Reader()
    all_lines = lines(data)
    for number, line in enumerate(all_lines):
        try:
            reader.read_line(number, line.rstrip())
        except InputError as error:
            if reader.spines and number == len(all_lines) - 1 and not line.startswith("*-"):
                break
            raise InputError(f"line {number + 1}: {error}") from error
    if reader.spines:
        raise InputError(
            f"is cut off: it ends at line {len(all_lines)} without the *- that closes its spines"
        )
    return finish(reader.finish(), "kern", data, place_width=3)


class _Reader:
    def __init__(self) -> None:
        self.draft = Draft()
        self.timeline = Timeline(self.draft)
        self.tracks: list[Track] = []
        self.spines: list[Spine] = []
        self.references: dict[str, str] = {}
        self.lasts = False
        """Whether the last line of data takes time, which one of grace notes does not."""
        self.out_of_step = False
        """Whether the spines disagree about the time, so that each keeps its own until the barline."""
        self.faults: list[tuple[int, int]] = []
        """The line and the bar of each disagreement."""
        self.pedal: list[tuple[Spine, bool]] = []
        """Marks that take effect at the next notes."""

    def read_line(self, number: int, line: str) -> None:
        if not line or line[0] == "!":
            if line.startswith("!!!"):
                key, _, value = line[3:].partition(":")
                self.references.setdefault(key.partition("@")[0], html.unescape(value[:1000].strip()))
                if key == "OMD":  # a heading, such as Trio
                    self.timeline.comment(value)
            else:
                for text in dict.fromkeys([line] if line.startswith("!!") else line.split("\t")):
                    if len(text) > 1:
                        self.timeline.comment(text)
            return
        fields = line.split("\t")
        if not self.spines:
            if not line.startswith("**"):
                raise InputError("text stands outside the spines, which run from **kern to *-")
            if " **" in line:
                raise InputError("spaces stand between the spines, which must be separated by tabs")
            if self.tracks:
                raise InputError("a second piece starts here; save each piece in a file of its own")
            self.spines = [Spine() for _ in filter(None, fields[: 8 * limits.MAX_PARTS])]
        columns: range | list[int] = range(len(fields))
        if "" in fields:  # some files line their columns up with several tabs
            columns = [column for column in columns if fields[column]]
            fields = [fields[column] for column in columns]
        if len(fields) != len(self.spines):
            raise InputError(f"expected {len(self.spines)} fields separated by tabs, found {len(fields)}")
        if fields[0][0] == "*":
            self._interpret([token.rstrip() for token in fields])
        elif fields[0][0] == "=":
            self.timeline.barline(fields[0], self.spines)
            self.out_of_step = False
        else:
            self._read_data(number, columns, fields)

    def _interpret(self, tokens: list[str]) -> None:
        left_kern = None
        of_staves = {token for spine, token in zip(self.spines, tokens, strict=True) if spine.is_kern}
        if len(of_staves) == 1 and of_staves.pop().startswith("*Tr"):
            return  # the whole piece was moved to another key, and sounds as it stands
        if label := next((token for token in tokens if token.startswith("*>")), None):
            self.timeline.section(label)
        for spine, token in zip(self.spines, tokens, strict=True):
            if token.startswith("**"):
                spine.track = Track(token, len(self.tracks), left_kern)
                spine.is_kern = token == "**kern"
                self.tracks.append(spine.track)
                limits.check_limit("spines", len(self.tracks), limits.MAX_PARTS)
            elif spine.track is None:
                raise InputError("a new spine must start with its kind, such as **kern")
            elif token in _PEDAL:
                self.pedal.append((spine, _PEDAL[token]))
            elif token.startswith("*S/") or token in ("*S-", "*Xstrophe"):
                spine.is_ossia = token == "*S/ossia"
            elif token != "*":
                spine.track.interpret(token)
                if spine.is_kern:
                    self.timeline.interpret(token, spine.track)
            left_kern = spine.track if spine.is_kern else left_kern
        if not PATH_SIGNS.isdisjoint(tokens):
            self.timeline.end = max(self.timeline.end, *(spine.end for spine in self.spines))
            self.spines = follow_paths(self.spines, tokens)

    def _read_data(self, number: int, columns: range | list[int], fields: list[str]) -> None:
        sounding: list[tuple[Spine, int, Token]] = []
        others = []
        for spine, column, text in zip(self.spines, columns, fields, strict=True):
            if text == ".":
                continue
            if not spine.is_kern:
                others.append((spine, text))
            elif text.strip(". "):
                sounding.append((spine, column, parse(text)))
        if sounding:
            self._advance(number, [spine.end for spine, _, _ in sounding])
            self._add_notes(number, sounding)
            if self.pedal:
                self._add_pedal(self.timeline.now)
        for spine, text in others:
            # A mark on a line of its own falls after the notes before it.
            self._add_mark(spine, text, self.timeline.now / TICKS + (0 if sounding else 0.01 * self.lasts))

    def _advance(self, number: int, ends: list[int]) -> None:
        """Move to the time of a line, given when the previous token ends in each spine that has a new one."""
        before, now = self.timeline.now, max(ends)
        if now <= before:
            waiting = [spine.end for spine in self.spines if spine.end > before + ROUNDING_TICKS]
            now = min(waiting) if self.lasts and waiting else before
        elif now - min(ends) > ROUNDING_TICKS and min(ends) > before and not self.out_of_step:
            self.out_of_step = self.timeline.next_bar is None
            self.faults.append((number + 1, len(self.timeline.starts) - 1))
        self.timeline.advance(now)

    def _add_notes(self, number: int, sounding: list[tuple[Spine, int, Token]]) -> None:
        now, notes = self.timeline.now, self.draft.notes
        self.lasts = False
        for spine, column, (ticks, heads, slurs) in sounding:
            track = spine.track
            assert track is not None
            start = spine.end if self.out_of_step and now - spine.end < TICKS else now
            onset, spine.end = start / TICKS, start + ticks
            self.lasts |= ticks > 0
            if spine.is_ossia or track.slashes:
                continue
            for starts, elided in slurs if heads else ():
                self.draft.slurs.append(SlurMark(len(notes), starts, (track.index, elided)))
            for subtoken, duration, pitch, diatonic, ties in heads:
                if track.percussion and diatonic != NO_SPELLING:
                    pitch, diatonic = drum_on_staff(diatonic, pitch), NO_SPELLING
                elif track.semitones and diatonic != NO_SPELLING:
                    pitch, diatonic = pitch + track.semitones, diatonic + track.steps
                notes.append((
                    track.index, onset, duration, pitch, diatonic, 0, spine.voice, track.part.program,
                    0, ties, number, column, subtoken,
                ))  # fmt: skip
        if len(notes) > limits.MAX_NOTES:
            limits.check_limit("notes", len(notes), limits.MAX_NOTES)

    def _add_pedal(self, tick: int) -> None:
        for spine, down in self.pedal:
            if spine.track and (staff := spine.track if spine.is_kern else spine.track.serves):
                self.draft.pedal.append(PedalMark(staff.index, tick / TICKS, down))
        self.pedal.clear()

    def _add_mark(self, spine: Spine, text: str, onset: float) -> None:
        track = spine.track
        if track is None:
            raise InputError("a new spine must start with its kind, such as **kern")
        if track.serves is None:
            return
        owner = track.serves.index
        if track.kind in _DYNAMICS:
            for word in _LETTERS.findall(text):
                self.draft.add_dynamic(owner, onset, word.rstrip("xy"))
        elif track.kind in _WORDS:
            syllable = html.unescape(text[:200]).strip("-|_ ")
            if syllable:
                lyric = Lyric(onset, syllable, owner, text.rstrip().endswith("-"))
                self.draft.verses[str(track.index)].append(lyric)
        elif track.kind in CHORD_SPINES and (chord := chord_symbol(track.kind, text)):
            chord = at_concert_pitch(chord, track.serves.steps, track.serves.semitones)
            self.draft.chords.append(chord._replace(onset=onset, part=owner))

    def finish(self) -> Draft:
        """The draft, with tracks turned into parts in score order."""
        draft = self.draft
        staves = [track for track in self.tracks if track.kind == "**kern"]
        if not staves:
            raise InputError("has no **kern spine")
        self.timeline.close()
        self._add_pedal(self.timeline.end)
        if hosts := hosts_of_voices(staves, draft, self.references):
            staves = [track for track in staves if track.index not in hosts]
            self._move_voices(hosts)
        pitches: dict[float, list[float]] = defaultdict(list)
        for note in draft.notes:
            pitches[note[0]].append(note[3])
        staves = in_score_order(staves, pitches)
        mark_instruments(staves, [track for track in self.tracks if track.kind != "**kern"], self.references)
        draft.parts = [track.part for track in staves]
        draft.part_of = {track.index: index for index, track in enumerate(staves)}
        draft.renumber_marks(draft.part_of)
        overfull = {fault.bar for fault in draft.overfull}  # which get a warning of their own
        if faults := [(line, bar) for line, bar in self.faults if bar not in overfull]:
            words = (
                f"the rhythms of the spines disagree at line {faults[0][0]}{' and later' * (len(faults) > 1)}"
            )
            draft.faults += [Fault(words, None, bar) for _, bar in faults]
        draft.title, draft.composer = self.references.get("OTL", ""), self.references.get("COM", "")
        return draft

    def _move_voices(self, hosts: dict[int, int]) -> None:
        """Give the notes and marks of these tracks to their hosts, as later voices."""
        draft, voice = self.draft, NOTE_COLUMNS.index("voice")
        for row, note in enumerate(draft.notes):
            if (track := int(note[0])) in hosts:
                later = note[voice] + _VOICES_PER_SPINE * (hosts[track] - track)
                draft.notes[row] = (hosts[track], *note[1:voice], later, *note[voice + 1 :])
        draft.renumber_marks({track.index: track.index for track in self.tracks} | hosts)
