"""ABC, through lytk's conversion to MusicXML. `tune_books.py` parts a file into its tunes.

`Source.place` is (n,): the written note is `list(document(data).iter("note"))[n]`, where `document` gives the
conversion as a <score-partwise> root. So an ABC file is engraved and coloured just as a MusicXML file is.
"""

from melodicity.formats.abc.reader import document, read

__all__ = ["document", "read"]
