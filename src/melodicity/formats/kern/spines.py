"""Spines, the interpretations that describe them, and their paths through a file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from melodicity.errors import InputError
from melodicity.formats import limits
from melodicity.formats.notated import WrittenPart
from melodicity.formats.notated.programs import KERN_INSTRUMENTS, is_tuned_percussion

PATH_SIGNS = frozenset(["*^", "*v", "*x", "*+", "*-"])
_TRANSPOSED = re.compile(r"\*Trd([-+]?[0-9]{1,2})c([-+]?[0-9]{1,2})")
_NUMBERED = re.compile(r"\*(part|staff)([0-9]{1,4})([0-9/]*)")


@dataclass
class Track:
    """All that descends from one exclusive interpretation, such as **kern or **dynam."""

    kind: str
    index: int
    serves: "Track | None"
    """The nearest **kern track on the left, to which dynamics and words belong."""
    part: WrittenPart = field(default_factory=WrittenPart)
    code: str = ""
    numbers: dict[str, int] = field(default_factory=dict)
    """From *part and *staff."""
    between_staves: bool = False
    percussion: bool = False
    slashes: bool = False
    steps: int = 0
    semitones: int = 0
    """With `steps`, what to add for the sounding pitch."""

    def interpret(self, token: str) -> None:
        part = self.part
        if token.startswith(('*I"', "*I:")):
            part.name = part.name or token[3:].replace("\\n", " ").strip()
        elif token.startswith("*I") and token[2:] in KERN_INSTRUMENTS:
            self.code = self.code or token[2:]
            part.program = KERN_INSTRUMENTS[token[2:]][1]
        elif token.startswith("*clef"):
            part.clef = part.clef or token[5:6]
            self.percussion = (
                token.startswith("*clefX") and part.program < 0 and not is_tuned_percussion(part.name)
            )
        elif token.startswith(("*head:", "*Xhead")):
            self.slashes = token == "*head:slash"
        elif found := _TRANSPOSED.fullmatch(token):
            # *Tr marks data that was transposed, whereas data under *ITr is at concert pitch.
            self.steps, self.semitones = -int(found[1]), -int(found[2])
        elif found := _NUMBERED.fullmatch(token):
            self.numbers.setdefault(found[1], int(found[2]))
            self.between_staves |= "/" in found[3]


@dataclass(slots=True)
class Spine:
    """One column of the current line."""

    track: Track | None = None
    """None until its exclusive interpretation."""
    is_kern: bool = False
    is_ossia: bool = False
    voice: int = 0
    end: int = 0
    """The tick at which its last note or rest ends."""


def follow_paths(spines: list[Spine], tokens: list[str]) -> list[Spine]:
    """The spines of the next line, after splits, joins, exchanges, additions and endings."""
    spines = spines.copy()
    exchanged = [column for column, token in enumerate(tokens) if token == "*x"]
    if len(exchanged) % 2:
        raise InputError("*x needs a second spine to exchange with")
    for left, right in zip(exchanged[::2], exchanged[1::2], strict=True):
        spines[left], spines[right] = spines[right], spines[left]
    after: list[Spine] = []
    voices = {(id(spine.track), spine.voice) for spine in spines}
    untried: dict[int, Iterator[int]] = defaultdict(count)
    for column, (spine, token) in enumerate(zip(spines, tokens, strict=True)):
        if token == "*v" and column and tokens[column - 1] == "*v":
            if after[-1].track is not spine.track and _starts_own_join(spines, tokens, column):
                after.append(spine)
            else:
                after[-1].end = max(after[-1].end, spine.end)
                after[-1].is_ossia &= spine.is_ossia
        elif token != "*-":
            after.append(spine)
        if token == "*^":
            voice = next(free for free in untried[id(spine.track)] if (id(spine.track), free) not in voices)
            after.append(replace(spine, voice=voice))
        elif token == "*+":
            after.append(Spine())
        limits.check_limit("spines", len(after), limits.MAX_PARTS)
    return after


def _starts_own_join(spines: list[Spine], tokens: list[str], column: int) -> bool:
    """Two staves often each join their voices on one line, though strictly that would merge the staves."""
    return (
        column >= 2
        and tokens[column - 2 : column + 2] == ["*v"] * 4
        and spines[column + 1].track is spines[column].track
    )
