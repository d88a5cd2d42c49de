"""The files of a collection that are the same piece.

`pairs` proposes which to compare. `grouping` joins files into `groups` by their fingerprints, and then by
their `tunes`.
"""

from melodicity.collection.duplicates.grouping import Duplicate, duplicates

__all__ = ["Duplicate", "duplicates"]
