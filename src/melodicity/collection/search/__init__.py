"""Search by tune.

A batch turns each piece into a few single `lines`, packs them as an `entry`, and adds their `ngrams` to the
`index`. A search turns its `query`, which may be `typed`, into a line too, and narrows down in three stages:
`candidates` share n-grams with it, `seeds` say where in them it may lie, and `alignment` weighs each place,
by the `traits` of the notes and fitted `weights`. `matching` runs the last two, and `ranking` all three.
"""

from melodicity.collection.search.api import search
from melodicity.collection.search.ranking import Hit

__all__ = ["Hit", "search"]
