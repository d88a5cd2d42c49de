"""Labelled music as a pianist's MIDI file, with nothing left in it that gives the labels away."""

import io
from dataclasses import replace

import mido
import numpy as np

from melodicity.formats import loads
from melodicity.methods.default.features.layout import readable_rows
from melodicity.score import Notes, Part
from melodicity.score.arrays import group_ids, group_max
from melodicity.score.labelled import MELODY, LabelledScore

_TICKS = 960


def one_track(notes: Notes, allowed: np.ndarray) -> tuple[Notes, np.ndarray]:
    """The notes as one piano part, and for each the row whose label it takes.

    A unison becomes one note, which is melody if any of them is. It has their longest length and highest
    velocity, since the melody's own would hint at the label.
    """
    unison = group_ids(np.rint(notes.onset * _TICKS) * 128 + notes.pitch)
    order = np.lexsort((allowed, allowed & MELODY == 0, unison))
    rows = order[np.diff(unison[order], prepend=-1) > 0]
    duration, velocity = (group_max(unison, column)[rows] for column in (notes.duration, notes.velocity))
    onset = np.rint(notes.onset[rows] * _TICKS) / _TICKS
    return Notes.of(
        onset=onset, duration=duration, pitch=notes.pitch[rows], velocity=velocity, program=0
    ), rows


def as_piano(piece: LabelledScore) -> LabelledScore:
    """All parts merged into one track, sorted by onset and pitch, without grace notes."""
    kept = readable_rows(piece.score)
    notes, rows = one_track(piece.score.notes[kept], piece.allowed[kept])
    score = replace(piece.score.blind(), notes=notes, parts=(Part(),), engraved=False)
    return LabelledScore(piece.name, score, piece.allowed[kept][rows], group=piece.group)


def with_pedal_written_in(piece: LabelledScore) -> LabelledScore:
    """As a transcription of a recording has it: each note lasts until the piano's pedal lets it go."""
    score = piece.score
    notes = replace(score.notes, part=np.full(len(score.notes), score.part_names.index("PIANO")))
    duration = score.pedal.ring_until(notes) - notes.onset
    return replace(piece, score=replace(score, notes=replace(score.notes, duration=duration)))


def through_midi(piano: LabelledScore) -> LabelledScore:
    """Write a piece from `as_piano` as a MIDI file, and read that, as a user's music is read."""
    notes, tempo = piano.score.notes, piano.score.tempo
    start = np.rint(notes.onset * _TICKS).astype(int)
    stop = np.maximum(np.rint(notes.end * _TICKS).astype(int), start + 1)
    events = [
        (round(onset * _TICKS), 0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(qpm)))
        for onset, qpm in zip(tempo.onset, tempo.qpm, strict=True)
    ]
    for on, off, pitch, velocity in np.column_stack([start, stop, notes.pitch, notes.velocity]).tolist():
        events.append((on, 2, mido.Message("note_on", note=pitch, velocity=velocity)))
        events.append((off, 1, mido.Message("note_off", note=pitch)))
    events.sort(key=lambda event: event[:2])
    for wait, (_, _, message) in zip(
        np.diff([e[0] for e in events], prepend=0).tolist(), events, strict=True
    ):
        message.time = wait
    file = io.BytesIO()
    mido.MidiFile(ticks_per_beat=_TICKS, tracks=[mido.MidiTrack(event[2] for event in events)]).save(
        file=file
    )
    score = loads(file.getvalue(), name=piano.name)
    assert np.array_equal(score.notes.pitch, notes.pitch), "the labels must stay on their notes"
    return replace(piano, score=score)
