"""Reading a kern file line by line."""

import html
import re
from collections import defaultdict

from melodicity.errors import InputError
from melodicity.formats import limits
from melodicity.formats.kern.parts import in_score_order, mark_instruments
from melodicity.formats.kern.spines import PATH_SIGNS, Spine, Track, follow_paths
from melodicity.formats.kern.timeline import Timeline
from melodicity.formats.kern.tokens import TICKS, Token, parse
from melodicity.formats.notated import Draft, Fault, SlurMark, finish
from melodicity.formats.text import lines
from melodicity.score import NO_SPELLING, Lyric, Score

_WORDS = ("**text", "**silbe", "**lyrics")
_DYNAMICS = ("**dynam", "**dyn")
_LETTERS = re.compile("[a-z]+")
_ROUNDING = 1000  # ticks lost in tuplets that TICKS does not divide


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
        self.first_verses: dict[int, Track] = {}
        self.lasts = False
        """Whether the last line of data takes time, which one of grace notes does not."""
        self.out_of_step = False
        """Whether the spines disagree about the time, so that each keeps its own until the barline."""
        self.faults: list[int] = []

    def read_line(self, number: int, line: str) -> None:
        if not line or line[0] == "!":
            if line.startswith("!!!"):
                key, _, value = line[3:].partition(":")
                self.references.setdefault(key.partition("@")[0], html.unescape(value[:1000].strip()))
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
            self.timeline.barline(fields[0])
            self.out_of_step = False
        else:
            self._read_data(number, columns, fields)

    def _interpret(self, tokens: list[str]) -> None:
        left_kern = None
        of_staves = {token for spine, token in zip(self.spines, tokens, strict=True) if spine.is_kern}
        if len(of_staves) == 1 and of_staves.pop().startswith("*Tr"):
            return  # the whole piece was moved to another key, and sounds as it stands
        for spine, token in zip(self.spines, tokens, strict=True):
            if token.startswith("**"):
                spine.track = Track(token, len(self.tracks), left_kern)
                spine.is_kern = token == "**kern"
                self.tracks.append(spine.track)
                limits.check_limit("spines", len(self.tracks), limits.MAX_PARTS)
            elif spine.track is None:
                raise InputError("a new spine must start with its kind, such as **kern")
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
        for spine, text in others:
            # A mark on a line of its own falls after the notes before it.
            self._add_mark(spine, text, self.timeline.now / TICKS + (0 if sounding else 0.01 * self.lasts))

    def _advance(self, number: int, ends: list[int]) -> None:
        """Move to the time of a line, given when the previous token ends in each spine that has a new one."""
        before, now = self.timeline.now, max(ends)
        if now <= before:
            waiting = [spine.end for spine in self.spines if spine.end > before + _ROUNDING]
            now = min(waiting) if self.lasts and waiting else before
        elif now - min(ends) > _ROUNDING and min(ends) > before and not self.out_of_step:
            self.out_of_step = self.timeline.next_bar is None
            self.faults.append(number + 1)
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
            for starts, elided in slurs if heads else ():
                self.draft.slurs.append(SlurMark(len(notes), starts, (track.index, elided)))
            for subtoken, duration, pitch, diatonic, ties in heads:
                if track.semitones and diatonic != NO_SPELLING:
                    pitch, diatonic = pitch + track.semitones, diatonic + track.steps
                notes.append((
                    track.index, onset, duration, pitch, diatonic, 0, spine.voice, track.part.program,
                    0, ties, number, column, subtoken,
                ))  # fmt: skip
        if len(notes) > limits.MAX_NOTES:
            limits.check_limit("notes", len(notes), limits.MAX_NOTES)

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
        elif track.kind in _WORDS and self._is_first_verse(track):
            syllable = html.unescape(text[:200]).strip("-|_ ")
            if syllable:
                self.draft.verses["1"].append(Lyric(onset, syllable, owner, text.rstrip().endswith("-")))

    def _is_first_verse(self, track: Track) -> bool:
        assert track.serves is not None
        if track.serves.index not in self.first_verses:
            verses = (other for other in self.tracks if other.serves is track.serves and other.kind in _WORDS)
            self.first_verses[track.serves.index] = next(verses)
        return self.first_verses[track.serves.index] is track

    def finish(self) -> Draft:
        """The draft, with tracks turned into parts in score order."""
        draft = self.draft
        staves = [track for track in self.tracks if track.kind == "**kern"]
        if not staves:
            raise InputError("has no **kern spine")
        self.timeline.close()
        pitches = defaultdict(list)
        for note in draft.notes:
            pitches[int(note[0])].append(note[3])
        staves = in_score_order(staves, pitches)
        mark_instruments(staves, [track for track in self.tracks if track.kind != "**kern"], self.references)
        part = {track.index: index for index, track in enumerate(staves)}
        draft.parts = [track.part for track in staves]
        draft.renumber_parts(part)
        if self.faults:
            more = f" and in {len(self.faults) - 1} more places" if len(self.faults) > 1 else ""
            draft.faults.append(
                Fault(f"the rhythms of the spines disagree at line {self.faults[0]}{more}", None, 0)
            )
        draft.title = self.references.get("OTL", "")
        return draft
