"""The label format: a CSV file of file, part and role, with optional staves, bars or single notes.

`sheet` reads the rows, `pieces` says which score they speak of, `places` finds their parts, bars and notes in
it, and `reading` makes `Marks` of them. `writing` goes the other way.
"""

from melodicity.formats.labels.pieces import Sheet, read_sheet
from melodicity.formats.labels.sheet import Row

__all__ = ["Row", "Sheet", "read_sheet"]
