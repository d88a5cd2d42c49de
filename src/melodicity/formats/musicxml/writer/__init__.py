"""Writing MusicXML.

`melody_part` makes a part on one staff, at concert pitch, from a score of any format. For it, `measures`
and `quantise` put the notes on a grid, `rhythm` turns lengths into note values, `pitches` chooses keys, clefs
and spellings, and `staff`, `lyrics`, `harmony` and `signs` write the measures.

`backing` and `colouring` edit the user's own file instead.
"""

from melodicity.formats.musicxml.writer.document import melody_part

__all__ = ["melody_part"]
