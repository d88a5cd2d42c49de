"""A score as MIDI messages, which the MIDI outputs select from and change."""

from melodicity.formats.midi.writer.from_midi import from_midi
from melodicity.formats.midi.writer.from_notation import from_notation
from melodicity.formats.midi.writer.messages import NO_NOTE, Messages, Performance
from melodicity.score import Score

__all__ = ["NO_NOTE", "Messages", "Performance", "perform"]


def perform(score: Score) -> Performance:
    """The user's own messages if the score came from MIDI, and otherwise a plain rendering."""
    if score.source and score.source.format == "midi":
        return from_midi(score.source)
    return from_notation(score)
