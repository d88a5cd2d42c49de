"""Spines that are not parts of their own, but a further voice on the staff of the spine beside them."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from melodicity.formats.kern.spines import Track
from melodicity.formats.notated import Draft

_ENSEMBLES = {"trio": 3, "quartet": 4, "quatuor": 4, "quintet": 5, "sextet": 6, "septet": 7, "octet": 8}
_ENSEMBLE = re.compile("|".join(_ENSEMBLES), re.IGNORECASE)
# The share of the bars in which a spine with no name may sound and still be taken for a second voice, if the
# title counts fewer players than there are spines, and if it does not.
_BUSIEST_IF_ONE_TOO_MANY, _BUSIEST_OTHERWISE = 0.4, 0.05


def hosts_of_voices(staves: list[Track], draft: Draft, references: dict[str, str]) -> dict[int, int]:
    """For each **kern track that is only a voice, the index of the track whose staff it shares.

    In files that were converted from MuseData, a player's double stops stand in a nameless spine to the left
    of the rest, with the same clef.
    """
    if len(staves) < 3 or any(track.code or track.part.name or track.numbers for track in staves):
        return {}
    titles = " ".join(references.get(key, "") for key in ("OTL", "OPR", "GTL", "AGN"))
    players = max((_ENSEMBLES.get(word.lower(), 0) for word in _ENSEMBLE.findall(titles)), default=0)
    if players == len(staves):
        return {}
    bar = np.searchsorted([bar.onset for bar in draft.bars], [note[1] for note in draft.notes], "right")
    sounding: dict[int, set[int]] = defaultdict(set)
    for note, row in zip(draft.notes, bar.tolist(), strict=True):
        sounding[int(note[0])].add(row)
    too_many = len(staves) - players if players else 0
    hosts: dict[int, int] = {}
    for left, right in sorted(pairwise(staves), key=lambda pair: len(sounding[pair[0].index])):
        own = sounding[left.index]
        busiest = _BUSIEST_IF_ONE_TOO_MANY if len(hosts) < too_many else _BUSIEST_OTHERWISE
        rare = 0 < len(own) <= busiest * len(draft.bars)
        if rare and left.part.clef == right.part.clef and 2 * len(own & sounding[right.index]) > len(own):
            hosts[left.index] = right.index
    for index in sorted(hosts, reverse=True):
        hosts[index] = hosts.get(hosts[index], hosts[index])
    return hosts
