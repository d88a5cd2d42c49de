"""MEI, through verovio, which resolves editorial markup and works out when each note falls.

`Source.place` is (n,): the written note is `notes(document(data))[n]`. In that document copies and repeated
bars are written out, and every note has an `xml:id` (the file's own, where it has one), which verovio gives
to the note in its SVG too.
"""

from melodicity.formats.mei.document import document, notes
from melodicity.formats.mei.reader import read

__all__ = ["document", "notes", "read"]
