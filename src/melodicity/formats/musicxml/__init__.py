"""MusicXML: plain or compressed, partwise or timewise.

`Source.place` is (n,): the written note is `list(document(data).iter("note"))[n]`. Rests and silent notes
are counted, though no place points at them. Each note of a tie or a chord has its own place.
"""

from melodicity.formats.musicxml.container import document
from melodicity.formats.musicxml.reader import read

__all__ = ["document", "read"]
