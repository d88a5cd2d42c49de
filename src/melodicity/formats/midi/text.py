"""Names, title, composer, lyrics and chord symbols."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from melodicity.formats.midi.events import (
    CHANNEL_PREFIX,
    COPYRIGHT,
    INSTRUMENT_NAME,
    LYRIC,
    MARKER,
    META,
    SYSEX,
    TEXT,
    TRACK_NAME,
    Events,
)
from melodicity.formats.midi.lyrics import chord_symbols, sung_words
from melodicity.formats.midi.timing import Clock
from melodicity.formats.text import decode_all
from melodicity.score import ChordSymbol, Lyric

_PADDING = " \t\r\n"
_KARAOKE_MARKS = (b"@K", b"@T", b"@L", b"\\", b"/")
_SONG_TAG = re.compile(r"\{#(title|composer) *=([^{}]*)", re.IGNORECASE)


class Words(NamedTuple):
    title: str
    composer: str
    names: list[str]
    """Of each part; empty where the file gives none."""
    lyrics: tuple[Lyric, ...]
    chords: tuple[ChordSymbol, ...]


def read_words(events: Events, clock: Clock, parts: Sequence[tuple[int, int]]) -> Words:
    """All the text of a file whose parts are these pairs of track and channel."""
    karaoke = _karaoke_rows(events)
    texts = _decoded(events, karaoke)
    title, names = _title_and_names(events, texts, parts)
    lyric_rows = events.metas(LYRIC)[0]
    if not len(lyric_rows) and not len(karaoke):
        return Words(title, "", names, (), ())
    from_lyrics, from_karaoke = (
        (clock.quarters(events.tick[rows]), [texts[row] for row in rows.tolist()])
        for rows in (lyric_rows, _busiest_track(events, karaoke))
    )
    tags = {name.lower(): value.strip() for name, value in _SONG_TAG.findall("".join(from_lyrics[1]))}
    titles = [texts[row][2:].strip(_PADDING) for row in karaoke.tolist() if texts[row].startswith("@T")]
    sung = max(from_lyrics, from_karaoke, key=lambda found: len(found[1]))
    chords = tuple(chord_symbols(*from_lyrics) or chord_symbols(*from_karaoke))
    title = titles[0] if titles else tags.get("title") or title
    return Words(title, tags.get("composer", ""), names, sung_words(*sung), chords)


def _karaoke_rows(events: Events) -> np.ndarray:
    """A .kar file keeps its words as text events, after tags that start with @."""
    rows, texts = events.metas(TEXT)
    return rows if any(text.startswith(_KARAOKE_MARKS) for text in texts) else rows[:0]


def _busiest_track(events: Events, rows: np.ndarray) -> np.ndarray:
    rows = rows[[not events.payloads[row].startswith(b"@") for row in rows.tolist()]]
    track = events.track[rows]
    return rows[track == np.bincount(track, minlength=1).argmax()]


def _decoded(events: Events, karaoke: np.ndarray) -> dict[int, str]:
    """The names and words by row. Remarks and copyright notices only help to tell the encoding."""
    used = [events.metas(kind)[0] for kind in (TRACK_NAME, INSTRUMENT_NAME, LYRIC)]
    rows = np.concatenate([*used, karaoke]).tolist()
    texts = [events.payloads[row].replace(b"\0", b"") for row in rows]
    others = (
        text.replace(b"\0", b"") for kind in (TEXT, COPYRIGHT, MARKER) for text in events.metas(kind)[1]
    )
    return dict(zip(rows, decode_all(texts, others), strict=True))


def _title_and_names(
    events: Events, texts: dict[int, str], parts: Sequence[tuple[int, int]]
) -> tuple[str, list[str]]:
    of_track, of_instrument = _names(events, texts, TRACK_NAME), _names(events, texts, INSTRUMENT_NAME)
    # The first track bears the name of the piece, unless it is one part among several.
    in_first_track = sum(track == 0 for track, _ in parts)
    title = of_track.get((0, None), "") if in_first_track != 1 or len(parts) == 1 else ""
    if in_first_track > 1:
        of_track.pop((0, None), None)
        of_instrument.pop((0, None), None)
    names = [
        of_track.get(part)
        or of_track.get((part[0], None))
        or of_instrument.get(part)
        or of_instrument.get((part[0], None), "")
        for part in parts
    ]
    return title, names


def _names(events: Events, texts: dict[int, str], meta_type: int) -> dict[tuple[int, int | None], str]:
    """The first name for each track, and for each channel that a prefix singles out."""
    names: dict[tuple[int, int | None], str] = {}
    rows = events.metas(meta_type)[0]
    prefixed = _prefixed_channels(events) if len(rows) else {}
    for row, track in zip(rows.tolist(), events.track[rows].tolist(), strict=True):
        if name := texts[row].strip(_PADDING):
            names.setdefault((track, prefixed.get(row)), name)
            if track:
                names.setdefault((track, None), name)
    return names


def _prefixed_channels(events: Events) -> dict[int, int]:
    """A channel prefix holds for the meta events that follow it directly."""
    channels = {}
    for row, payload in zip(*events.metas(CHANNEL_PREFIX), strict=True):
        for following in range(row + 1, len(events)):
            ends_prefix = events.status[following] == META and events.first[following] == CHANNEL_PREFIX
            if (
                ends_prefix
                or events.status[following] < SYSEX
                or events.track[following] != events.track[row]
            ):
                break
            channels[following] = sum(payload[:1])
    return channels
