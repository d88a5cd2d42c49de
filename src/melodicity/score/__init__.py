"""A piece of music as columns of arrays."""

from melodicity.score.marks import BarSigns, ChordSymbol, Pedal
from melodicity.score.repeats import playing_order
from melodicity.score.roles import MELODIC_LAYER, SILENT, Role
from melodicity.score.score import Score
from melodicity.score.tables import NO_SPELLING, SEMITONES, Bars, Lyric, Notes, Part, Source, Tempo
from melodicity.score.unfolding import Unfolded, unfold

__all__ = [
    "MELODIC_LAYER",
    "NO_SPELLING",
    "SEMITONES",
    "SILENT",
    "BarSigns",
    "Bars",
    "ChordSymbol",
    "Lyric",
    "Notes",
    "Part",
    "Pedal",
    "Role",
    "Score",
    "Source",
    "Tempo",
    "Unfolded",
    "playing_order",
    "unfold",
]
