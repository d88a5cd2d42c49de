"""What the parts' measures say about each bar, gathered as the parts go by one after another."""

from collections import Counter
from dataclasses import dataclass

from melodicity.formats.musicxml.attributes import Attributes
from melodicity.formats.notated import NO_METRE, Bar, Overfull
from melodicity.formats.notated.spans import ROUNDING


@dataclass(slots=True)
class BarTally:
    """Lengths are quarter notes from the start of the bar."""

    number: str
    metre: tuple[int, int] | None = None
    filled: float = 0.0
    spaced: float = 0.0
    rested: float = 0.0
    """How far the notes and rests, the spacers, and the whole-bar rests reach."""
    fitting: int = 0
    overfull: tuple[int, ...] = ()
    concert_keys: tuple[int, ...] = ()
    transposed_keys: tuple[int, ...] = ()

    @property
    def full(self) -> float:
        numerator, denominator = self.metre or (4, 4)
        return 4 * numerator / denominator

    def add(
        self, part: int, attributes: Attributes, voice_ends: dict[int, float], spacer_ends: dict[int, float]
    ) -> None:
        """Count one part's measure, given where the notes and rests of each voice end, and its spacers."""
        self.metre = self.metre or attributes.metre
        if attributes.key is not None and attributes.transposition.semitones % 12:
            self.transposed_keys += (attributes.concert_key,)
        elif attributes.key is not None:
            self.concert_keys += (attributes.concert_key,)
        full, measured = self.full, self.metre not in (None, NO_METRE)
        if spacer_ends:
            self.spaced = max(self.spaced, *spacer_ends.values())
        for voice, end in voice_ends.items():
            if end > self.filled:
                self.filled = end
            if abs(end - full) < ROUNDING:
                self.fitting += spacer_ends.get(voice, 0) < full + ROUNDING
            elif end > full and measured and attributes.metre in (self.metre, None):
                self.overfull += (part,)

    def bar(self, onset: float) -> Bar:
        full = self.full
        # Spacers and whole-bar rests often have the metre's length in an upbeat, or run past the barline.
        duration = max(self.filled, min(self.spaced, full or self.spaced)) or self.rested or full or 4.0
        if abs(duration - full) < ROUNDING and full:
            duration = full
        # Horns, trumpets and timpani often have no signature, so the parts at concert pitch vote.
        keys = self.concert_keys or self.transposed_keys or (0,)
        key = keys[0] if len(set(keys)) == 1 else Counter(keys).most_common(1)[0][0]
        return Bar(self.number, onset, duration, *(self.metre or (4, 4)), key)

    def fault(self, index: int) -> Overfull | None:
        """A bar that is too long in every voice is taken to be meant so."""
        if self.overfull and (self.fitting or abs(self.rested - self.full) < ROUNDING):
            return Overfull(index, frozenset(self.overfull), self.fitting)
        return None
