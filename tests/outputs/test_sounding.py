"""Every MIDI writer, heard through a synthesiser."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import melodicity
from melodicity import Role
from melodicity.formats import loads
from melodicity.outputs.annotate import annotation_bytes
from melodicity.outputs.enhance import enhanced_bytes
from melodicity.outputs.extract import ExtractOptions, melody_bytes, rest_bytes
from melodicity.score import Notes, Part, Score
from melodicity.score.bars import bars_from_metres
from tests.midi import line, meta, midi, note, program
from tests.outputs.analyses import FAULTS, analysis_of, by_part
from tests.outputs.synthesiser import play

WRITERS = {
    "melody": lambda analysis: melody_bytes(analysis, ExtractOptions()),
    "folded": lambda analysis: melody_bytes(analysis, ExtractOptions(range="C4-B4", with_doublings=True)),
    "single line": lambda analysis: melody_bytes(analysis, ExtractOptions(single_line=True)),
    "rest": lambda analysis: rest_bytes(analysis, ExtractOptions()),
    "guide": lambda analysis: rest_bytes(analysis, ExtractOptions(guide=True, range="C4-B4")),
    "roles": lambda analysis: annotation_bytes(analysis, "roles.mid"),
    "enhance": lambda analysis: enhanced_bytes(analysis, "sad"),
}
ROLES = [Role.MELODY, Role.DOUBLING, Role.ACCOMPANIMENT, Role.BASS]


def assert_every_note_sounds(data):
    for last_track_first in (False, True):
        sounds = play(data, last_track_first=last_track_first)
        assert [sound for sound in sounds if sound.is_cut or sound.damped == sound.onset] == []


def crowded_score(seed, parts):
    """Many unisons, repeated notes and grace notes on few keys."""
    rng, count = np.random.default_rng(seed), 40 + 2 * parts
    part = rng.integers(0, parts, count)
    notes = Notes.of(
        onset=rng.integers(0, 16, count) / 2,
        duration=rng.integers(0, 6, count) / 2,
        pitch=rng.choice([60, 62, 72], count),
        part=part,
        program=part // 2,
    )
    return Score(notes, (Part(),) * parts, bars_from_metres(12)).in_order(), rng.choice(ROLES, count)


@pytest.mark.parametrize("writer", WRITERS)
@given(seed=st.integers(0, 10_000), parts=st.sampled_from([1, 4, 20, 60]))
def test_every_note_from_notation_sounds(writer, seed, parts):
    assert_every_note_sounds(WRITERS[writer](analysis_of(*crowded_score(seed, parts))))


@pytest.mark.parametrize("writer", ["folded", "single line", "guide", "roles", "enhance"])
@given(seed=st.integers(0, 10_000))
def test_every_note_from_midi_sounds_though_its_tracks_share_channels_across_ports(writer, seed):
    score, roles = crowded_score(seed, 4)
    tracks = [meta(0, 0x21, bytes([part // 2])) for part in range(4)]
    columns = score.notes.part, score.notes.onset * 480, score.notes.duration * 480 + 240, score.notes.pitch
    for part, tick, length, pitch in np.column_stack(columns).astype(int).tolist():
        tracks[part] += note(tick, length, pitch)
    assert_every_note_sounds(WRITERS[writer](analysis_of(loads(midi(*tracks)), roles)))


@pytest.mark.parametrize("parts", [20, 60])
def test_an_orchestra_keeps_every_note_and_instrument_on_one_port(parts):
    score, roles = crowded_score(0, parts)
    wanted = Counter(
        zip(*(getattr(score.notes, name).tolist() for name in ("onset", "pitch", "program")), strict=True)
    )
    analysis = analysis_of(score, roles)
    for data in (WRITERS["roles"](analysis), WRITERS["rest"](analysis_of(score, [Role.BASS]))):
        assert Counter((sound.onset, sound.pitch, sound.program) for sound in play(data)) == wanted


def test_a_held_note_goes_on_after_a_shorter_one_on_its_key():
    analysis = by_part(loads(midi(note(0, 1920, 67), note(480, 480, 67))), Role.MELODY)
    heard = [(sound.onset, round(sound.damped, 1)) for sound in play(WRITERS["roles"](analysis))]
    assert heard == [(0, 1), (1, 4)]


def test_a_release_in_a_later_track_of_the_source_does_not_silence_a_note():
    source = midi(note(480, 480, 60), note(0, 480, 60) + note(960, 480, 64))
    assert sum(sound.is_silent for sound in play(source)) == 1
    assert_every_note_sounds(WRITERS["rest"](analysis_of(loads(source), [Role.BASS])))


def test_tracks_that_share_a_channel_keep_their_instruments_in_role_tracks():
    analysis = by_part(
        loads(midi(program(0, 73) + line([72, 74]), program(0, 32) + line([36, 38]))), Role.MELODY
    )
    heard = {(sound.pitch, sound.program) for sound in play(WRITERS["roles"](analysis))}
    assert heard == {(72, 73), (74, 73), (36, 32), (38, 32)}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("name", ["midi/roles-cut.mid", "musicxml/sixteen-parts.musicxml"])
def test_the_tune_s_g_sounds_after_another_part_s(writer, name):
    score = melodicity.load(FAULTS / name)
    is_top = np.diff(score.notes.onset, append=np.inf) > 0
    melody = score.notes.part == 0 if len(score.parts) > 1 else is_top
    assert_every_note_sounds(WRITERS[writer](analysis_of(score, np.where(melody, Role.MELODY, Role.BASS))))


def test_copies_of_the_melody_take_its_pedal():
    analysis = by_part(melodicity.load(FAULTS / "midi/pedal.mid"), Role.MELODY)
    result = loads(enhanced_bytes(analysis))
    held = replace(result.notes, duration=result.pedal.ring_until(result.notes) - result.notes.onset)
    assert [set(held.duration[held.part == copy].tolist()) for copy in (2, 3)] == [{2}, {2}]


def test_copies_and_a_single_line_sound_at_the_pitch_of_a_retuned_channel():
    analysis = by_part(melodicity.load(FAULTS / "midi/coarse.mid"), Role.MELODY)
    for writer in ("enhance", "single line"):
        assert set(loads(WRITERS[writer](analysis)).notes.pitch % 12) == set(analysis.score.notes.pitch % 12)
