"""How much input is accepted. Each limit stands well above a whole opera."""

from melodicity.errors import InputError
from melodicity.score import Score

MAX_FILE_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_XML_NODES = 25_000_000
MAX_XML_NODES_AT_ONCE = 1_000_000
MAX_XML_BYTES_AT_ONCE = 32 * 2**20
"""Both of one MusicXML measure, or of what stands between two."""
MAX_XML_TREE_NODES = 8_000_000
"""Of a document that is held whole: MEI, and MusicXML that is coloured or engraved."""
MAX_XML_ENTITIES = 10_000
MAX_COPIED_ELEMENTS = 500_000
"""Of MEI, in writing out copies and repeated bars."""
MAX_TEXT_BYTES = 32 * 2**20
MAX_LINES = 2_000_000
"""Both of a kern or ABC file."""
MAX_MIDI_BYTES = 16 * 2**20
MAX_MIDI_MESSAGES = 500_000
"""Text, tempo, system and program messages, which are read one by one."""
MAX_SALVAGE_STEPS = 1_200_000
"""Messages checked in the damaged tracks of a MIDI file."""
MAX_NOTES = 1_000_000
MAX_MARKS = 1_000_000
MAX_PARTS = 1_000
MAX_BARS = 250_000
MAX_PART_BARS = 2_000_000
MAX_QUARTERS = 1_000_000
SLOWEST_TEMPO, FASTEST_TEMPO = 1, 10_000
"""Quarter notes a minute. A mark outside these is ignored."""


def check_limit(what: str, found: float, limit: int) -> None:
    """Refuse more than `limit` of `what`, a plural such as "notes"."""
    if not found <= limit:
        raise InputError(f"too large: {found:,.0f} {what}, and the limit is {limit:,}")


def check_score(score: Score) -> None:
    """The limits that every format shares. Readers also check early, before memory is spent."""
    bars = score.bars
    check_limit("notes", len(score.notes), MAX_NOTES)
    check_limit("parts", len(score.parts), MAX_PARTS)
    check_limit("bars", len(bars), MAX_BARS)
    check_limit("bars in all parts together", len(bars) * len(score.parts), MAX_PART_BARS)
    check_limit("quarter notes from start to end", bars.end, MAX_QUARTERS)
