"""Repeats in MIDI, the single line, and results that go to no file."""

import io
import pickle
import sys

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import melodicity
from melodicity import MissingExtraError, Role, UsageError
from melodicity.formats import loads
from melodicity.outputs.annotate import annotation_bytes
from melodicity.outputs.enhance import enhanced_bytes
from melodicity.outputs.extract import ExtractOptions, extract_as, melody_bytes, rest_bytes
from tests.midi import SONG, midi, note, notes_of
from tests.outputs.analyses import FAULTS, analysis_of, by_part, quartet, song
from tests.outputs.synthesiser import play

ODE = [76, 76, 77, 79, 79, 77, 76, 74, 72, 72, 74, 76, 76, 74, 74]
ODE8 = [*ODE, *ODE[:12], 74, 72, 72]
SINGLE = ExtractOptions(single_line=True)


def volta():
    return by_part(melodicity.load(FAULTS / "parts/volta.musicxml"), Role.MELODY)


@pytest.mark.parametrize("single_line", [False, True])
def test_midi_plays_a_repeat_with_its_endings(single_line):
    tune = loads(melody_bytes(volta(), ExtractOptions(single_line=single_line)))
    assert (tune.notes.pitch.tolist(), tune.notes.end.max()) == (ODE8, 32)


@pytest.mark.parametrize(("written_order", "quarters"), [(False, 32), (True, 20)])
def test_every_midi_output_follows_the_same_order(written_order, quarters):
    options = ExtractOptions(written_order=written_order, guide=True)
    for data in (
        melody_bytes(volta(), options),
        rest_bytes(volta(), options),
        annotation_bytes(volta(), "roles.mid", written_order=written_order),
        enhanced_bytes(volta(), written_order=written_order),
    ):
        assert loads(data).notes.end.max() == quarters


def test_a_tune_that_changes_instrument_is_one_track_with_one_instrument():
    data = melody_bytes(quartet(), ExtractOptions(single_line=True, written_order=True))
    assert len(mido.MidiFile(file=io.BytesIO(data)).tracks) == 1
    assert len({(sound.channel, sound.program) for sound in play(data)}) == 1
    assert notes_of(loads(data)) == notes_of(quartet().score, rows=quartet().note_roles == Role.MELODY)


@given(st.lists(st.tuples(st.integers(1, 8), st.integers(0, 900), st.integers(60, 62)), min_size=1))
def test_a_single_line_has_every_note_of_a_legato_tune_and_no_overlap(tune):
    ticks = np.cumsum([60 * step for step, _, _ in tune]).tolist()
    tracks = [
        note(tick, length, pitch, channel=pitch % 2)
        for tick, (_, length, pitch) in zip(ticks, tune, strict=True)
    ]
    notes = loads(melody_bytes(analysis_of(loads(midi(*tracks)), [Role.MELODY]), SINGLE)).notes
    assert notes.pitch.tolist() == [pitch for _, _, pitch in tune]
    assert notes.onset * 480 == pytest.approx(ticks)
    assert (notes.end[:-1] <= notes.onset[1:] + 1e-9).all()


def test_grace_notes_come_before_their_note_in_a_single_line():
    score = loads(b"**kern\n*M2/4\n8gq\n4cc\n16eeq\n16ddq\n4cc\n*-\n")
    notes = loads(melody_bytes(by_part(score, Role.MELODY), SINGLE)).notes
    assert notes.pitch.tolist() == [67, 72, 76, 74, 72] and notes.onset[-1] == 1
    assert (notes.end[:-1] <= notes.onset[1:] + 1e-9).all() and notes.duration.min() > 0.05


def test_a_single_line_has_the_pedal_in_its_lengths():
    tune = loads(melody_bytes(by_part(melodicity.load(FAULTS / "midi/pedal.mid"), Role.MELODY), SINGLE))
    assert (set(tune.notes.duration), len(tune.pedal)) == ({2}, 0)


def test_options_can_go_to_another_process():
    options = ExtractOptions(karaoke=True, range="C4-C6")
    assert pickle.loads(pickle.dumps(options)) == options


def test_every_writer_takes_a_binary_file():
    tune, rest, part, roles, enhanced = (io.BytesIO() for _ in range(5))
    melodicity.extract(song(), tune, rest=rest)
    melodicity.extract(song(), part, format="musicxml")
    melodicity.annotate(song(), roles)
    melodicity.enhance(song(), enhanced)
    assert notes_of(loads(tune.getvalue())) + notes_of(loads(rest.getvalue())) == notes_of(song().score)
    assert [loads(file.getvalue()).source.format for file in (part, roles, enhanced)] == [
        "musicxml",
        "midi",
        "midi",
    ]
    with pytest.raises(UsageError, match="'wb'"):
        melodicity.extract(song(), io.StringIO())


@pytest.mark.parametrize("request_", [{}, {"path": io.BytesIO(), "guide": True}], ids=["no file", "no rest"])
def test_a_request_that_names_too_few_files(request_):
    with pytest.raises(UsageError, match="name a file"):
        melodicity.extract(song(), **request_)


@pytest.mark.parametrize("library", ["pretty_midi", "mido", "symusic", "music21"])
@pytest.mark.parametrize("rest", [False, True])
def test_results_go_back_to_other_libraries(library, rest):
    pytest.importorskip(library)
    analysis = by_part(melodicity.load(SONG.with_name("hymn.musicxml")), Role.MELODY)
    result = extract_as(analysis, library, rest=rest, options=ExtractOptions(written_order=True))
    assert type(result).__module__.startswith(library)
    wanted = notes_of(analysis.score, "onset", "pitch", rows=(analysis.note_roles == Role.MELODY) != rest)
    assert notes_of(melodicity.load(result), "onset", "pitch") == wanted


def test_a_library_that_is_unknown_or_not_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "symusic", None)
    with pytest.raises(MissingExtraError, match="pip install symusic"):
        extract_as(song(), "symusic")
    with pytest.raises(UsageError, match="choose from"):
        extract_as(song(), "os")
