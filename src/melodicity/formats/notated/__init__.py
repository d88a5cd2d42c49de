"""What the readers of notated music share: they fill a `Draft`, and `finish` makes it a `Score`."""

from melodicity.formats.notated.draft import NO_METRE, Bar, Draft, Fault
from melodicity.formats.notated.finishing import finish
from melodicity.formats.notated.keyboards import WrittenPart
from melodicity.formats.notated.overfull import Overfull
from melodicity.formats.notated.pedal import PedalMark
from melodicity.formats.notated.spans import TIE_OVER_GAP, TIE_START, TIE_STOP, SlurMark

__all__ = [
    "NO_METRE",
    "TIE_OVER_GAP",
    "TIE_START",
    "TIE_STOP",
    "Bar",
    "Draft",
    "Fault",
    "Overfull",
    "PedalMark",
    "SlurMark",
    "WrittenPart",
    "finish",
]
