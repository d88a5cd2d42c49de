"""`Performance`: MIDI messages with their clock, and their bytes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from melodicity.formats.midi.events import DATA_BYTES, END_OF_TRACK, META, SYSEX, TEXT, number_bytes
from melodicity.formats.midi.timing import Clock
from melodicity.formats.midi.writer.messages import Messages
from melodicity.formats.midi.writer.sounding import without_cut_notes, without_silent_notes

_LONGEST_DELTA = 2**28 - 1  # ticks between two messages


@dataclass(frozen=True, eq=False)
class Performance:
    """Each note has its own note-on and note-off, so any choice of notes makes a well-formed file."""

    messages: Messages
    division: int
    """As in a file's header: ticks per quarter note or, with the top bit set, SMPTE time."""
    clock: Clock
    port: np.ndarray
    """(tracks,) each port has 16 channels of its own."""

    def to_bytes(self, *, keep_overlaps: bool = False) -> bytes:
        """A standard MIDI file of the tracks that have messages, in which no note-off ends another note.

        With `keep_overlaps`, notes of one key may still overlap: the user's own are not ours to shorten.
        """
        mend = without_silent_notes if keep_overlaps else without_cut_notes
        messages = mend(self.messages, self.clock.ticks_per_quarter[0])
        messages = messages[np.lexsort((messages.tick, messages.track))]
        bounds = np.flatnonzero(np.diff(messages.track, prepend=-1, append=-1)).tolist()
        tracks = [_track_bytes(messages[start:stop]) for start, stop in pairwise(bounds)]
        file_type = int(len(tracks) > 1)
        header = b"".join(number.to_bytes(2) for number in (file_type, len(tracks), self.division))
        return _chunk(b"MThd", header) + b"".join(_chunk(b"MTrk", track) for track in tracks)


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + len(body).to_bytes(4) + body


def _track_bytes(messages: Messages) -> bytes:
    ending = Messages.metas(0, messages.tick[-1], END_OF_TRACK, [b""])
    messages = messages[~messages.is_meta(END_OF_TRACK)] + ending
    if len(stops := np.arange(_LONGEST_DELTA, ending.tick[0], _LONGEST_DELTA)):  # no delta time can be longer
        messages = Messages.metas(0, stops, TEXT, [b""] * len(stops)) + messages
        messages = messages[np.argsort(messages.tick, kind="stable")]

    # Each row is laid out at full width (four bytes of time, status, two of data) and then trimmed.
    septets = np.diff(messages.tick, prepend=0)[:, None] >> np.array([21, 14, 7, 0])
    time = septets & 127 | np.array([128, 128, 128, 0])
    table = np.column_stack((time, messages.status, messages.first, messages.second)).astype(np.uint8)
    data_bytes = np.array(DATA_BYTES)[messages.status >> 4] + (messages.status == META)
    used = np.column_stack(
        (septets[:, :3] > 0, np.ones((len(table), 2), bool), data_bytes > 0, data_bytes > 1)
    )
    written = table[used].tobytes()

    with_payload = messages.status >= SYSEX
    pieces, at = list[bytes](), 0
    for end, payload in zip(
        np.cumsum(used.sum(1))[with_payload].tolist(), messages.payload[with_payload], strict=True
    ):
        pieces += written[at:end], number_bytes(len(payload)), payload
        at = end
    return b"".join(pieces)
