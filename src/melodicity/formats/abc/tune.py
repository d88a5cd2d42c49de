"""Rewriting a tune for lytk.

lytk passes over jumps, parts, most directives and much of a chord symbol, but it keeps an annotation at its
note. So each of those is written as a marker, an annotation that `markers.py` turns into MusicXML.
"""

import re
from dataclasses import dataclass, field

from melodicity.errors import InputError
from melodicity.formats import limits
from melodicity.formats.abc.voices import Band, Voice
from melodicity.formats.chord_names import parse_chord
from melodicity.formats.tune_books import unescaped

MARKER = "\ue000"  # a private character, which starts the text of a marker

_FIELD = re.compile(r"([A-Za-z+]):\s*(.*)")
_NAME = re.compile(r'\b(?:name|nm) *= *(?:"([^"]+)"|([^\s"]+))')
_DIRECTIVE = re.compile(r"(?:%%|I:\s*)(\w+)[\s=]*([^%]*)")
_TOKEN = re.compile(
    r"""(?P<note>(?:[_^=]{1,2}[0-9/]{0,5})?[A-Ga-gzx]|\[(?![A-Za-z]:|[0-9|"])[^\[\]|]*\])
    |(?P<old_chord>\+(?!f+\+)[_^=A-Ga-g,'0-9/]{2,40}\+)
    |(?P<rest>[ZX][0-9]{0,9})
    |(?P<bar>(?::*\[?\|[|\]]*|::):*(?:[ \[]*(?P<passes>[0-9][-,0-9]*))?|\[(?P<lone_passes>[0-9][-,0-9]*))
    |"(?P<words>(?:\\"|[^"])*)"
    |(?P<sign>![^!|"]{1,40}!|\+[^+|"\s]{1,40}\+|[H-WYh-w~])
    |\[(?P<field>[A-Za-z]:[^\]]{0,500})\]
    |(?P<grace>\{[^{}|]*\})
    |(?P<comment>%.*)""",
    re.VERBOSE,
)
_WORDS_OF_SIGN = {
    "fine": "Fine", "D.C.": "D.C.", "dacapo": "D.C.", "D.S.": "D.S.", "dacoda": "To Coda",
    "D.C.alfine": "D.C. al Fine", "D.C.alcoda": "D.C. al Coda",
    "D.S.alfine": "D.S. al Fine", "D.S.alcoda": "D.S. al Coda",
}  # fmt: skip
_MARKER_OF_SIGN = {
    "segno": "segno", "coda": "coda", "ped": "pedal start", "ped(": "pedal start", "ped-up": "pedal stop",
    "ped)": "pedal stop",
}  # fmt: skip
_MOST_PIECES = 10_000_000  # of text to look through in parting the voices


@dataclass
class Tune:
    texts: list[str]
    """For lytk: one for each voice, or one for all."""
    voices: list[Voice]
    """Those that have music, in the order of the parts that lytk makes."""
    band: Band
    part_order: str
    """From the header's P: field, such as "A2B"."""


def rewritten(lines: list[str]) -> Tune:
    """Given the lines of one tune, after those of its file's header."""
    writer = _Writer()
    skipping_to, after_blank = "", False
    for line in lines:
        if skipping_to:
            skipping_to = "" if line.startswith(skipping_to) else skipping_to
        elif line.startswith("%%begin"):
            skipping_to = "%%end"
        elif not line:
            after_blank = writer.in_body
        elif after_blank and "|" not in line and line[0] != "%" and not _FIELD.match(line):
            break  # a blank line ends a tune, unless music follows, as when it is copied from a web page
        else:
            writer.read_line(line)
    if not writer.in_body:
        raise InputError("is ABC with no K: line, after which the notes of a tune start")
    return writer.tune()


@dataclass
class _Writer:
    band: Band = field(default_factory=Band)
    in_body: bool = False
    part_order: str = ""
    signs: dict[str, str] = field(default_factory=lambda: {"S": "segno", "O": "coda"})
    """The letters that stand for decorations."""
    pieces: list[tuple[Voice | None, str]] = field(default_factory=list)
    """The new text, with the voice to which each piece belongs, or None where it is for all."""
    for_any_voice: list[str] = field(default_factory=list)
    """Markers for the next note, whoever has it."""
    entry_bar: int = 0
    entry_within_bar: bool = False
    """How many bars were over when the voices last started together, and whether another had begun."""
    has_late_voice: bool = False

    def __post_init__(self) -> None:
        self.voice = self.band.everyone

    def tune(self) -> Tune:
        voices = self.band.sounding()
        for voice in voices:
            self._end_bar(voice)
        # lytk lines voices up by time, so that one slip puts a voice out for good. Bars are a safer guide.
        bars_agree = len({voice.bars for voice in voices}) == 1 or self.has_late_voice
        apart = bars_agree and len(voices) * len(self.pieces) < _MOST_PIECES
        groups: list[list[Voice]] = [[voice] for voice in voices] if apart else [voices]
        texts = ["".join(text for owner, text in self.pieces if owner in (None, *group)) for group in groups]
        return Tune(texts, voices, self.band, self.part_order)

    def read_line(self, line: str) -> None:
        if found := _DIRECTIVE.match(line):
            self._directive(found[1], found[2])
            if found[1] not in ("MIDI", "score", "staves"):
                self._write(line + "\n", for_all=not self.in_body)
        elif found := _FIELD.match(line):
            if (value := self._field(found[1], found[2])) is not None:
                self._write(f"{found[1]}:{value}\n", for_all=not self.in_body and found[1] != "V")
            if found[1] == "K" and not self.in_body:
                self._start_body()
        elif self.in_body and line[0] != "%":
            self._music(line)

    def _start_body(self) -> None:
        self.in_body, self.voice = True, self.band.everyone
        # The standard has an accidental hold in every octave, and lytk only in its own.
        if not any("propagate-accidentals" in text for _, text in self.pieces):
            self.pieces.insert(-1, (None, "%%propagate-accidentals pitch\n"))

    def _write(self, text: str, *, for_all: bool = False) -> None:
        before_voices = self.voice is self.band.everyone and not self.voice.has_music
        self.pieces.append((None if for_all or before_voices else self.voice, text))

    def _directive(self, name: str, value: str) -> None:
        if name == "MIDI":
            self.band.read_midi(value, self.voice, in_body=self.in_body)
        elif name in ("score", "staves"):
            self.band.read_layout(value)
            limits.check_limit("voices", len(self.band.layout), limits.MAX_PARTS)
            self._start_together()

    def _start_together(self) -> None:
        reached = ((voice.bars, voice.in_bar) for voice in self.band.voices.values())
        self.entry_bar, self.entry_within_bar = max(reached, default=(0, False))

    def _rest_until(self, bar: int) -> None:
        """Fill the bars before a voice's entry, all but the last barline."""
        self._write(f"X{bar - self.voice.bars}")
        self.voice.bars, self.has_late_voice = bar, True

    def _field(self, letter: str, value: str) -> str | None:
        """Read a field, and give its value for lytk; None to leave it out."""
        bare = value.partition("%")[0].strip()
        if letter == "V" and bare:
            self._change_voice(bare.split()[0])
            if name := _NAME.search(value):
                self.voice.name = self.voice.name or unescaped(name[1] or name[2]).replace("\\n", " ")
        if letter in "KV" and (style := re.search(r"\bstyle=(\w+)", bare)):
            self.voice.waiting.append(f"slashes {'start' if style[1] == 'rhythm' else 'stop'}")
        if letter == "K":
            return re.sub(r"^HP\b", "Hp", value)  # they differ only in how the sharps are printed
        if letter == "M" and bare.lower() == "none":
            self.voice.waiting.append("unmeasured")
        elif letter == "P":
            if self.in_body:
                self.for_any_voice.append(f"part {bare}")
            else:
                self.part_order = bare
            return None
        elif letter == "U" and "=" in bare:
            self.signs[bare[0]] = bare.partition("=")[2].strip(" !+")
        elif letter == "I" and (found := _DIRECTIVE.match(f"I:{value}")):
            self._directive(found[1], found[2])
        elif letter == "w":
            self.voice.has_words = True
        return unescaped(value) if letter in "TCw" else value

    def _change_voice(self, identifier: str) -> None:
        if self.for_any_voice:  # a P: field before a voice starts that part in all voices
            self._start_together()
        if identifier not in self.band.voices:
            self.band.voices[identifier] = Voice(identifier, waiting=self.band.everyone.waiting.copy())
            limits.check_limit("voices", len(self.band.voices), limits.MAX_PARTS)
        self.voice = self.band.voices[identifier]

    def _music(self, line: str) -> None:
        at = 0
        for token in _TOKEN.finditer(line):
            kind = token.lastgroup
            if kind == "note" and self.voice.in_bar and not (self.voice.waiting or self.for_any_voice):
                self.pieces.append((self.voice, line[at : token.start()]))
                self.voice.last_note, at = len(self.pieces), token.start()
                continue
            self._write(line[at : token.start()])
            self._token(kind, token)
            at = token.end()
        self._write(line[at:] + "\n")

    def _token(self, kind: str | None, token: re.Match[str]) -> None:
        voice, text = self.voice, token[0]
        if kind in ("note", "rest", "old_chord"):
            self._note(f"[{text[1:-1]}]" if kind == "old_chord" else text)
            self.voice.bars += int(text[1:] or 1) - 1 if kind == "rest" else 0
        elif kind == "bar":
            if self.entry_within_bar and not voice.in_bar and voice.bars <= self.entry_bar:
                self._rest_until(self.entry_bar + 1)
            self._end_bar(voice)
            if passes := token["passes"] or token["lone_passes"]:
                voice.waiting.append(f"ending {passes}")
                text = text.removesuffix(passes) + re.split("[-,]", passes)[0]
            self._write(text)
        elif kind == "words":
            words = token["words"]
            if parse_chord(chord := words.partition(";")[0]):
                voice.waiting.append(f"chord {chord}")
            elif words := words.lstrip("^_<>@").replace('\\"', "'").strip():
                voice.waiting.append(f"words {words}")
        elif kind == "sign":
            name = self.signs.get(text, "") if len(text) == 1 else text[1:-1]
            if name in _WORDS_OF_SIGN:
                voice.waiting.append(f"words {_WORDS_OF_SIGN[name]}")
            elif name in _MARKER_OF_SIGN:
                voice.waiting.append(_MARKER_OF_SIGN[name])
            else:
                self._write(text)
        elif kind == "field":
            if (value := self._field(text[1], text[3:-1])) is not None:
                self._write(f"[{text[1]}:{value}]")
        elif kind != "comment":
            self._write(text)

    def _note(self, text: str) -> None:
        if self.voice is self.band.everyone and self.band.voices and not self.voice.has_music:
            waiting, self.voice = self.voice.waiting, next(iter(self.band.voices.values()))
            self.voice.waiting += [marker for marker in waiting if marker not in self.voice.waiting]
            self._write(f"[V:{self.voice.identifier}]")  # music before any V: field is the first voice's
        voice = self.voice
        voice.has_music = True
        if voice.bars < self.entry_bar and not voice.in_bar:
            self._rest_until(self.entry_bar)
            self._write("|")
        self._write(_annotations([*self.for_any_voice, *voice.waiting]))
        self.for_any_voice.clear()
        voice.waiting.clear()
        voice.last_note, voice.in_bar = len(self.pieces), True
        self._write(text)

    def _end_bar(self, voice: Voice) -> None:
        """Words before a barline, such as Fine, belong to the bar that it ends."""
        closing = [marker for marker in voice.waiting if marker.startswith(("words", "pedal stop"))]
        if closing and voice.in_bar:
            voice.waiting = [marker for marker in voice.waiting if marker not in closing]
            owner, text = self.pieces[voice.last_note]
            self.pieces[voice.last_note] = owner, _annotations([f"last {each}" for each in closing]) + text
        voice.bars += voice.in_bar
        voice.in_bar = False


def _annotations(markers: list[str]) -> str:
    return "".join(f'"^{MARKER}{marker[:200].replace(chr(34), "")}"' for marker in markers)
