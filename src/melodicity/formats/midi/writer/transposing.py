"""Transposing MIDI messages."""

import re
from dataclasses import replace

import numpy as np

from melodicity.formats.midi.events import KEY, KEY_PRESSURE, LYRIC, TEXT
from melodicity.formats.midi.writer.messages import Messages
from melodicity.formats.transposition import Transposition
from melodicity.score.marks import fifths_from_c, letter_and_alteration

# Karaoke files give chord symbols as lyrics such as %G7 or %Bb/D.
_CHORD_NOTE = re.compile(rb"(?<=[%/])([A-G])([#b]?)")
_ALTERATIONS = {b"b": -1, b"": 0, b"#": 1}
_SIGNS = {alter: sign for sign, alter in _ALTERATIONS.items()}


def with_notes_moved(messages: Messages, semitones: np.ndarray) -> Messages:
    """Move each note by its entry in `semitones`, which is by row of `Score.notes`."""
    if not semitones.any():
        return messages
    change = np.append(semitones, 0)[messages.note] * messages.is_note
    # Pressure on a key follows the latest note of that key.
    on = np.flatnonzero(messages.is_note_on)
    pressure = np.flatnonzero(messages.status & 0xF0 == KEY_PRESSURE)
    if len(on) and len(pressure):
        moment = (messages.channel * 128 + messages.first) * (messages.tick.max() + 1) + messages.tick
        on = on[np.argsort(moment[on], kind="stable")]
        change[pressure] = change[
            on[np.maximum(np.searchsorted(moment[on], moment[pressure], "right") - 1, 0)]
        ]
    key = messages.first + change
    within_midi = np.where(key < 0, key % 12, np.where(key > 127, 127 - (127 - key) % 12, key))
    return replace(messages, first=np.where(change != 0, within_midi, messages.first))


def with_keys_moved(messages: Messages, transposition: Transposition) -> Messages:
    """Transpose the key signatures and the chord symbols."""
    if not transposition.fifths:
        return messages
    payload, key = messages.payload.copy(), 0

    def moved(note: re.Match[bytes]) -> bytes:
        fifths = fifths_from_c(note[1].decode(), _ALTERATIONS[note[2]])
        letter, alter = letter_and_alteration(transposition.chord_note(fifths, key))
        return letter.encode() + _SIGNS[alter]

    rows = np.flatnonzero(messages.is_meta(KEY, LYRIC, TEXT))
    for row in rows[np.argsort(messages.tick[rows], kind="stable")].tolist():
        if messages.first[row] == KEY:
            key = int.from_bytes(payload[row][:1], signed=True)
            payload[row] = transposition.key(key).to_bytes(signed=True) + payload[row][1:]
        elif payload[row].startswith(b"%"):
            payload[row] = _CHORD_NOTE.sub(moved, payload[row])
    return replace(messages, payload=payload)
