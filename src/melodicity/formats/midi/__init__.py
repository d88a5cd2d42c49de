"""Standard MIDI files.

`Source.place` is `(row of the note-on, row of the note-off or -1, tick of the end)` in `read_events(data)`.
A note's pitch is the one that sounds, which differs from the key in its note-on where a channel is tuned.
"""

from melodicity.formats.midi.reader import read
from melodicity.formats.midi.scan import read_events

__all__ = ["read", "read_events"]
