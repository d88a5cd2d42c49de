"""The files of a collection that are the same piece: `pairs` proposes, and `grouping` decides."""

from melodicity.collection.duplicates.grouping import Duplicate, duplicates

__all__ = ["Duplicate", "duplicates"]
