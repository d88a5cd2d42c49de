"""Humdrum **kern.

`Source.place` is (line, field, subtoken), all from 0: the written note is
`lines(data)[line].split("\\t")[field].split(" ")[subtoken]`. Blank lines and comments are counted, as in
`data.splitlines()`. Each note of a tie has its own place.
"""

from melodicity.formats.kern.reader import read
from melodicity.formats.text import lines

__all__ = ["lines", "read"]
