"""A score as MIDI messages, which the MIDI outputs select from and change."""

import numpy as np

from melodicity.formats.midi.writer.from_midi import from_midi, is_from_midi
from melodicity.formats.midi.writer.from_notation import from_notation
from melodicity.formats.midi.writer.messages import NO_NOTE, Messages, Played
from melodicity.formats.midi.writer.performance import Performance
from melodicity.score import Score

__all__ = ["NO_NOTE", "Messages", "Performance", "Played", "is_from_midi", "perform"]


def perform(score: Score, chosen: np.ndarray | None = None, *, all_lyrics: bool = False) -> Performance:
    """The user's own messages if the score came from MIDI, and otherwise a plain rendering.

    `chosen` is a mask of the notes to play, by default all. In notation a syllable goes with its note,
    unless `all_lyrics` is set. In MIDI it belongs to no note, and always stays.
    """
    if chosen is None:
        chosen = np.ones(len(score.notes), bool)
    return from_midi(score, chosen) if is_from_midi(score) else from_notation(score, chosen, all_lyrics)
