"""From the messages of a MIDI file to a score."""

from dataclasses import replace

import numpy as np

from melodicity.errors import InputError
from melodicity.formats.limits import MAX_PARTS, check_limit
from melodicity.formats.midi.channels import ChannelState
from melodicity.formats.midi.damage import Damage, warnings_of
from melodicity.formats.midi.events import SYSEX, Events, is_possible
from melodicity.formats.midi.pairing import NO_ROW, pair_notes
from melodicity.formats.midi.pedal import read_pedal
from melodicity.formats.midi.scan import read_events
from melodicity.formats.midi.text import read_words
from melodicity.formats.midi.timing import read_bars, read_clock
from melodicity.formats.midi.tuning import semitones_moved
from melodicity.score import Notes, Part, Score, Source
from melodicity.score.instruments import PROGRAM_NAMES

_DRUM_STROKE = 0.25  # quarter notes


def read(data: bytes) -> Score:
    events = read_events(data)
    on, off, end = pair_notes(events)
    if events.warnings and not len(on):
        raise InputError(f"the MIDI file is damaged, and no note can be read: {events.warnings[-1]}")
    place = events.track[on] * 16 + events.channel[on]
    starts_part = np.diff(place, prepend=-1) != 0
    places = [divmod(number, 16) for number in place[starts_part].tolist()]
    check_limit("parts", len(places), MAX_PARTS)

    warnings = list(events.warnings)
    clock = read_clock(events, warnings)
    state = ChannelState(events, on)
    drums, start = state.drums(), events.tick[on]
    # Drums need no note-off, and do not ring on without one.
    stroke = max(int(_DRUM_STROKE * clock.ticks_per_quarter[0]), 1)
    end = np.where(drums & (off == NO_ROW), np.minimum(end, start + stroke), end)
    bars = read_bars(events, clock, float(clock.quarters(end.max(initial=0))), warnings)
    onset = clock.quarters(start)
    warnings += _oddities(events, on[~drums & (off == NO_ROW)])
    pitch = events.first[on]
    if is_tuned := bool(np.any(moved := semitones_moved(events, state))):
        tuned = pitch + moved
        pitch = np.where(drums | (tuned < 0) | (tuned > 127), pitch, tuned)
    # Pairs stand by part, pitch and end already, so sorting by time gives the order that `Score` promises.
    order = np.argsort(start * len(on) + np.arange(len(on)))
    notes = Notes.of(
        part=np.cumsum(starts_part) - 1,
        onset=onset,
        duration=clock.quarters(end) - onset,
        pitch=pitch,
        pitched=~drums,
        velocity=events.second[on],
        gain=state.gain(),
        pan=state.pan(),
        bent=state.bent(end),
        program=state.program(),
    )[order]
    words = read_words(events, clock, places)
    names = words.names
    instruments = _instrument_names(notes, len(places)) if not all(names) else names
    score = Score(
        notes,
        tuple(Part(name or other, *at) for name, other, at in zip(names, instruments, places, strict=True)),
        bars,
        tempo=clock.tempo,
        lyrics=words.lyrics,
        title=words.title,
        composer=words.composer,
        chords=words.chords,
        pedal=read_pedal(events, state.controls, clock, places, bars.end),
        engraved=False,
        source=Source("midi", data, np.arange(len(on)), np.column_stack((on, off, end))[order]),
    )
    if warnings:
        score = replace(score, warnings=warnings_of(warnings, score, clock.quarters))
    return score.in_order() if is_tuned else score


def _oddities(events: Events, unended: np.ndarray) -> list[Damage]:
    """Given the rows of the note-ons that no note-off answers."""
    found = []
    exclusive = np.flatnonzero(events.status == SYSEX).tolist()
    if bad := [row for row in exclusive if not is_possible(SYSEX, 0, events.payloads[row])]:
        found.append(Damage("ignored system-exclusive data with bytes above 127", events.tick[bad].tolist()))
    if len(unended):
        place = events.track[unended] * 16 + events.channel[unended]
        for rows in np.split(unended, np.flatnonzero(np.diff(place)) + 1):
            words = (
                f"no note-off ends {len(rows):,} of the notes; "
                "they last until their key is struck again or their track ends"
            )
            track, channel = int(events.track[rows[0]]), int(events.channel[rows[0]])
            found.append(Damage(words, events.tick[rows].tolist(), track, channel))
    return found


def _instrument_names(notes: Notes, parts: int) -> list[str]:
    """What each part plays most."""
    names = ("", *PROGRAM_NAMES, "Drums")
    sound = np.where(notes.pitched, notes.program + 1, len(names) - 1)
    counts = np.bincount(notes.part * len(names) + sound, minlength=parts * len(names))
    return [names[index] for index in counts.reshape(parts, len(names)).argmax(axis=1)]
