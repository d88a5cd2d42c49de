"""Which of a file's parts are the staves of one keyboard instrument."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import islice

KEYBOARD_PROGRAMS = frozenset([*range(9), *range(16, 22), 46])  # pianos, organs and the harp
_KEYBOARD = re.compile(
    r"\b(?:(?:forte)?piano(?:forte)?|pno|pf|pfte|[kc]lavier|keyboard|harpsichord|cembalo|clavecin"
    r"|celesta|organo?|orgel|orgue|harpe?|harfe|arpa)\b",
    re.IGNORECASE,
)
_HAND = re.compile(
    r"[\s,:(\[_-]*(?<![a-z])(?:(?:right|left|rechte|linke)(?:[ -]?hand)?|[rl]\.? ?h|m\.? ?[dgs]"
    r"|main (?:droite|gauche)|mano (?:destra|sinistra)|rechts|links|(?:upper|lower)(?: staff)?)[.)\]]*$",
    re.IGNORECASE,
)


@dataclass
class WrittenPart:
    """A MusicXML part, a kern spine or an MEI staff: a whole part of the score, or one staff of it."""

    name: str = ""
    program: int = -1
    clef: str = ""
    """The sign of the first clef: G, F or C."""
    staves: int = 1
    instrument: Hashable = None
    """Equal, and not None, for neighbours that the file itself declares to be one instrument."""
    braced: bool = False
    """Whether a brace joins it to the part above and to no other."""
    shares_staff: bool = False
    """Whether it is a further voice on the staff of the part above, within one instrument."""
    tablature: set[int] = field(default_factory=set)
    alternate: set[int] = field(default_factory=set)
    """Its staves, from 0, that are tablature, and those that the file says show another staff's notes."""

    @property
    def name_without_hand(self) -> str:
        return _HAND.sub("", self.name[:200])

    @property
    def is_keyboard(self) -> bool:
        """The name decides where there is one, since many editors give every part the piano's program."""
        name = self.name_without_hand
        return bool(_KEYBOARD.search(name)) if name else self.program in KEYBOARD_PROGRAMS


def group_staves(parts: Sequence[WrittenPart], sung: set[int]) -> list[list[int]]:
    """The written parts that make up each part of the score; `sung` are those with lyrics."""
    groups: list[list[int]] = []
    for index, part in enumerate(parts):
        declared = (
            index > 0 and part.instrument is not None and part.instrument == parts[index - 1].instrument
        )
        alone = index > 0 and len(groups[-1]) == 1
        if declared or (alone and not sung & {index - 1, index} and _are_two_hands(parts, index)):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _are_two_hands(parts: Sequence[WrittenPart], index: int) -> bool:
    upper, lower = parts[index - 1], parts[index]
    name = upper.name_without_hand.casefold()
    if upper.staves > 1 or lower.staves > 1 or upper.instrument != lower.instrument:
        return False
    if lower.name_without_hand.casefold() not in (name, ""):
        return False
    unknown = not name and upper.program < 0
    if not (upper.is_keyboard or unknown) or lower.program not in (-1, upper.program):
        return False
    if all(part.name != part.name_without_hand for part in (upper, lower)):
        return upper.name != lower.name
    treble_over_bass = (upper.clef, lower.clef) == ("G", "F")
    if lower.braced:
        return treble_over_bass or not unknown
    # A score made from MIDI may call every track a piano: only a lone pair is taken for two hands.
    alike = (part for part in parts if part.name in (upper.name, lower.name) and part.is_keyboard)
    clefs_fit = treble_over_bass or (bool(name) and (upper.clef, lower.clef) != ("F", "G"))
    return clefs_fit and not unknown and len(list(islice(alike, 3))) <= 2
