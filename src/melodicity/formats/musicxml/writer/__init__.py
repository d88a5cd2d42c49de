"""The melody as a MusicXML part on one staff, at concert pitch, from a score of any format.

`line` picks one note at a time and its words, `measures` and `quantise` put them on a grid, `rhythm` turns
lengths into note values, `pitches` chooses keys, clefs and spellings, and `document` writes the XML.
"""

from melodicity.formats.musicxml.writer.document import melody_part

__all__ = ["melody_part"]
