"""The voices of an ABC tune: their instruments, their order, and which of them are one keyboard."""

import re
from dataclasses import dataclass, field

from melodicity.formats.notated import WrittenPart

_MIDI = re.compile(r"(program|channel|r?transpose) +([-+]?[0-9]{1,3})(?: +([0-9]{1,3}))?\b")
_INSTRUMENT = re.compile(r"voice +(?:([^\s=]+) +)?instrument *= *([0-9]{1,3})\b")
_LAYOUT_TOKEN = re.compile(r"[(){}]|[^\s()\[\]{}|*]+")
DRUM_CHANNEL = 10


@dataclass(eq=False)
class Voice:
    identifier: str
    name: str = ""
    program: int | None = None
    channel: int | None = None
    semitones: int | None = None
    """By which %%MIDI transposes it."""
    has_music: bool = False
    has_words: bool = False
    bars: int = 0
    """How many are complete so far."""
    in_bar: bool = False
    last_note: int = 0
    """Where its latest note stands among the pieces of the rewritten tune."""
    waiting: list[str] = field(default_factory=list)
    """Markers for its next note."""


@dataclass
class Band:
    """All voices, in the order in which they are first named."""

    voices: dict[str, Voice] = field(default_factory=dict)
    everyone: Voice = field(default_factory=lambda: Voice(""))
    """What is set before any voice is named; and the only voice of a tune that names none."""
    channel_programs: dict[int, int] = field(default_factory=dict)
    layout: dict[str, tuple[int | None, bool]] = field(default_factory=dict)
    """Top first, from %%score: each voice's brace, and whether it shares the staff of the voice before."""

    def read_midi(self, directive: str, voice: Voice, *, in_body: bool) -> None:
        """Read what follows %%MIDI while `voice` is the current one."""
        if found := _INSTRUMENT.match(directive):
            self._set_program(self.voices.get(found[1], voice), int(found[2]) - 1)
        elif not (found := _MIDI.match(directive)):
            return
        elif found[1] == "channel":
            voice.channel = int(found[2])
        elif found[1] != "program":
            before = self.everyone.semitones if voice.semitones is None else voice.semitones
            voice.semitones = int(found[2]) + (before or 0) * (found[1] == "rtranspose")
            voice.waiting.append(f"transpose {voice.semitones}")
        elif found[3] is None:
            self._set_program(voice, int(found[2]))
        elif in_body and voice is not self.everyone and (voice.program is None or voice.has_music):
            self._set_program(voice, int(found[3]))  # within a voice, the channel is taken to be its own
        else:
            self.channel_programs[int(found[2])] = int(found[3])

    def _set_program(self, voice: Voice, program: int) -> None:
        if voice.has_music:
            voice.waiting.append(f"program {program}")
        else:
            voice.program = program

    def read_layout(self, directive: str) -> None:
        """Read what follows %%score or %%staves."""
        brace, on_staff = None, None
        for token in _LAYOUT_TOKEN.findall(directive):
            if token in "{}":
                brace = len(self.layout) if token == "{" else None
            elif token in "()":
                on_staff = 0 if token == "(" else None
            else:
                self.layout.setdefault(token, (brace, bool(on_staff)))
                on_staff = None if on_staff is None else on_staff + 1

    def sounding(self) -> list[Voice]:
        """Those with music, each with its program. They take channels in turn unless they name one."""
        voices = [voice for voice in (self.everyone, *self.voices.values()) if voice.has_music]
        for turn, voice in enumerate(voices, 1):
            if voice.program is None:
                channel = voice.channel or turn + (turn >= DRUM_CHANNEL)
                voice.program = self.channel_programs.get(channel, self.everyone.program)
        if len(voices) == 1 and voices[0].program is None:
            voices[0].program = next(iter(self.channel_programs.values()), None)
        return voices

    def top_first(self, voices: list[Voice]) -> list[Voice]:
        rank = {identifier: position for position, identifier in enumerate(self.layout)}
        return sorted(voices, key=lambda voice: rank.get(voice.identifier, len(rank)))

    def join_keyboards(self, voices: list[Voice], parts: list[WrittenPart]) -> None:
        """Voices under one brace are one instrument, unless they sing or are named as several."""
        braces: dict[int | None, list[tuple[Voice, WrittenPart]]] = {}
        for voice, part in zip(voices, parts, strict=True):
            braces.setdefault(self.layout.get(voice.identifier, (None,))[0], []).append((voice, part))
        for brace, members in braces.items():
            named = [part for voice, part in members if voice.name]
            several = len({part.name_without_hand for part in named} - {""}) > 1
            differ = len({voice.program for voice, _ in members} - {None}) > 1
            if brace is None or several or differ or any(voice.has_words for voice, _ in members):
                continue
            for voice, part in members:
                part.instrument, part.shares_staff = brace, self.layout[voice.identifier][1]
                if len(members) > 1 and not voice.name:
                    part.name = ""
