"""Transposition and range."""

import io
from dataclasses import replace

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import melodicity
from melodicity import Role, UsageError
from melodicity.formats import loads
from melodicity.outputs.extract import ExtractOptions, melody_bytes, rest_bytes
from melodicity.outputs.options import pitch_range
from melodicity.score import ChordSymbol
from tests.midi import line, meta, midi, notes_of
from tests.music import score_of
from tests.outputs.analyses import FAULTS, analysis_of, by_part, song


def melody(analysis, suffix=".mid", **options):
    return loads(melody_bytes(analysis, ExtractOptions(**options), suffix))


def folded(music, text, suffix=".mid"):
    return melody(by_part(score_of(music), Role.MELODY), suffix, range=text).notes.pitch.tolist()


def pitches(music):
    return score_of(music).notes.pitch.tolist()


def test_the_tune_and_the_rest_move_together_and_the_drums_stay():
    notes, options = song().score.notes, ExtractOptions(transpose=-3)
    wanted = replace(song().score, notes=replace(notes, pitch=notes.pitch - 3 * notes.pitched))
    tune, rest = loads(melody_bytes(song(), options)), loads(rest_bytes(song(), options))
    assert notes_of(tune) + notes_of(rest) == notes_of(wanted)


def test_e_flat_goes_to_the_white_keys():
    analysis = by_part(melodicity.load(FAULTS / "parts/lyre_eflat.mid"), Role.MELODY)
    data = melody_bytes(analysis, ExtractOptions(transpose=-3), ".musicxml")
    assert b"<fifths>0</fifths>" in data and b"<alter>" not in data


@pytest.mark.parametrize(
    ("key", "semitones", "new_key", "chord", "letters"),
    [
        (0, 2, 2, "E7/G♯", "DG"),
        (0, 1, -5, "E♭7/G", "DG"),
        (4, 2, -6, "F♭7/A♭", "EA"),
        (-3, 12, -3, "D7/F♯", "CF"),
    ],
)
def test_keys_spellings_and_chord_symbols_move(key, semitones, new_key, chord, letters):
    score = score_of("C5 F#5")
    chords = (ChordSymbol(0, 0, 2, "dominant", "7", bass=6),)
    score = replace(score, bars=replace(score.bars, key=np.array([key])), chords=chords)
    part = melody(by_part(score, Role.MELODY), ".musicxml", transpose=semitones)
    assert (part.bars.key[0], str(part.chords[0])) == (new_key, chord)
    assert "".join("CDEFGAB"[step % 7] for step in part.notes.diatonic) == letters
    assert part.notes.pitch.tolist() == [72 + semitones, 78 + semitones]
    assert melody(by_part(score, Role.MELODY), transpose=semitones).bars.key[0] == new_key


def test_midi_s_key_mode_chord_lyrics_and_key_pressure_move():
    extras = [*meta(0, 0x59, b"\xff\1"), *meta(0, 5, b"%Bb7/D"), *meta(0, 5, b"A/B"), (100, b"\xa0\x3e\x20")]
    data = melody_bytes(by_part(loads(midi(extras + line([62]))), Role.MELODY), ExtractOptions(transpose=2))
    key, chord, words, _, pressure, *_ = mido.MidiFile(file=io.BytesIO(data)).tracks[0]
    assert (key.key, chord.text, words.text, pressure.note) == ("Em", "%C7/E", "A/B", 64)


def test_key_switches_stay_and_no_note_leaves_midi_s_range():
    analysis = analysis_of(loads(midi(line([24, 125, 60]))), [Role.EFFECT, Role.BASS, Role.BASS])
    assert loads(rest_bytes(analysis, ExtractOptions(transpose=5))).notes.pitch.tolist() == [24, 118, 65]


@pytest.mark.parametrize("suffix", [".mid", ".musicxml"])
def test_a_tune_that_fits_moves_as_a_whole(suffix):
    assert folded("G3 C4 E4 G4 r:4 C4:1 E4 G4", "C4-C6", suffix) == pitches("G4 C5 E5 G5 C5 E5 G5")


def test_a_phrase_that_fits_moves_as_a_whole():
    music = "C4 E4 G4 E5 r:2 D5:1 C5 E5 A5 r:2 C4:1 D4 E5"
    assert folded(music, "C4-E5") == pitches("C4 E4 G4 E5 D4 C4 E4 A4 C4 D4 E5")


def test_a_phrase_that_is_too_wide_breaks_once_at_its_widest_leap():
    assert folded("C4 D4 E4 C5 D5 E5 F5 G5", "C4-E5") == pitches("C4 D4 E4 C4 D4 E4 F4 G4")


@given(st.lists(st.integers(0, 127), min_size=1, max_size=20), st.integers(0, 116), st.integers(-12, 12))
def test_any_tune_ends_up_in_any_range_on_the_same_pitch_classes(tune, low, semitones):
    analysis = analysis_of(loads(midi(line(tune))), [Role.MELODY, Role.MELODY, Role.DOUBLING])
    result = melody(analysis, range=f"{low}-{low + 11}", transpose=semitones, with_doublings=True)
    assert result.notes.pitch.tolist() == [low + (pitch + semitones - low) % 12 for pitch in tune]


def test_the_range_leaves_the_rest_alone():
    assert rest_bytes(song(), ExtractOptions(range="C2-C3")) == rest_bytes(song(), ExtractOptions())


@pytest.mark.parametrize("text", ["Bb3-F#5", "b♭3 – f♯5", "58-78", "F#5 to A#3", "Bb3:F#5"])
def test_a_range_as_people_type_it(text):
    assert pitch_range(text) == (58, 78)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"range": "high"}, "write it like C4-C6"),
        ({"range": "C4-G4"}, "too narrow"),
        ({"range": "C4-200"}, "beyond"),
        ({"transpose": 1.5}, "whole number"),
        ({"transpose": 400}, "from -48 to 48"),
    ],
)
def test_senseless_options_are_refused(options, words):
    with pytest.raises(UsageError, match=words):
        ExtractOptions(**options)
