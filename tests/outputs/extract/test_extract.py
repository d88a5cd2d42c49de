import io
from collections import Counter
from dataclasses import replace

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import melodicity
from melodicity import OutputError, Role, UsageError
from melodicity.formats import loads
from melodicity.formats.midi.writer.role_tracks import role_tracks
from melodicity.outputs.extract import ExtractOptions, melody_bytes, rest_bytes
from melodicity.score import Lyric, Tempo
from tests.midi import SONG, control, line, meta, midi, note, notes_of, program, sysex, tempo
from tests.music import score_of
from tests.outputs.analyses import SONG_ROLES, analysis_of, song

SOUND = ("onset", "duration", "pitch", "pitched", "velocity", "gain", "program")


def halves(analysis, folder, **options):
    melodicity.extract(analysis, folder / "tune.mid", rest=folder / "rest.mid", **options)
    return melodicity.load(folder / "tune.mid"), melodicity.load(folder / "rest.mid")


def other_messages(data):
    """All but the notes, as a strict reader finds them."""
    return [
        (index, tick, message.copy(time=0))
        for index, track in enumerate(mido.MidiFile(file=io.BytesIO(data)).tracks)
        for tick, message in zip(np.cumsum([message.time for message in track]), track, strict=True)
        if not message.type.startswith("note")
    ]


def test_the_melody_and_the_rest_of_a_song(tmp_path):
    tune, rest = halves(song(), tmp_path)
    assert [part.name for part in tune.parts] == ["Alto Sax"] and len(rest.parts) == 5
    assert notes_of(tune, *SOUND) + notes_of(rest, *SOUND) == notes_of(song().score, *SOUND)
    assert melody_bytes(song(), ExtractOptions()) == tune.source.data


def test_doublings_can_go_with_the_melody(tmp_path):
    tune, rest = halves(song(), tmp_path, with_doublings=True)
    assert [part.name for part in tune.parts] == ["Alto Sax", "Flute"] and len(rest.parts) == 4


def test_one_staff_has_the_melody_and_not_the_doubling_above_it(tmp_path):
    analysis = analysis_of(score_of("C5 D5", "E5 F5", "C3 G2"), [Role.MELODY, Role.DOUBLING, Role.BASS])
    melodicity.extract(analysis, tmp_path / "tune.musicxml", rest=tmp_path / "rest.mid", with_doublings=True)
    assert melodicity.load(tmp_path / "tune.musicxml").notes.pitch.tolist() == [72, 74]
    assert melodicity.load(tmp_path / "rest.mid").notes.pitch.tolist() == [48, 43]


def test_everything_but_the_notes_is_kept_in_both_files(tmp_path):
    setup = tempo(0, 77) + tempo(700, 91) + sysex(0, "7e 7f 09 01") + program(0, 73) + control(500, 11, 30)
    played = [*line([60, 62, 64]), (10, b"\xe0\x01\x50"), (20, b"\xd0\x22"), *meta(480, 5, b"\xe9t\xe9\0")]
    data = midi(setup, played, division=333)
    for half in halves(analysis_of(loads(data), [Role.MELODY, Role.BASS]), tmp_path):
        assert other_messages(half.source.data) == other_messages(data)


@given(
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from([0x80, 0x90]), st.integers(60, 61)), min_size=1),
    st.lists(st.sampled_from([Role.MELODY, Role.BASS]), min_size=1),
)
def test_each_note_goes_to_one_file_however_notes_overlap(tmp_path_factory, messages, roles):
    written = [
        (tick, bytes([status, pitch, 1 + index])) for index, (tick, status, pitch) in enumerate(messages)
    ]
    analysis = analysis_of(loads(midi(written)), roles)
    tune, rest = halves(analysis, tmp_path_factory.mktemp("halves"))
    assert notes_of(tune) == notes_of(analysis.score, rows=analysis.note_roles == Role.MELODY)
    assert notes_of(tune) + notes_of(rest) == notes_of(analysis.score)


@pytest.mark.parametrize(
    "data",
    [
        SONG.read_bytes()[:3000],
        midi(line([60, 62]) + note(960, 9, 64, 200) + meta(0, 0x59, b"\x40\3") + sysex(0, "90")),
        midi(tempo(0, 60) + tempo(900, 200) + line([60, 62, 64]), division=0xE728),
        midi(line([60, 62]), tempo(0, 60) + line([64, 65]), kind=2),
        midi([m for n in range(4) for m in note(n * 2**27, 9, 60)] + note(2**29, 9, 62), division=30_000),
    ],
    ids=["cut off", "impossible values", "SMPTE", "type 2", "far apart"],
)
def test_odd_sources_give_well_formed_files_with_the_same_timing(tmp_path, data):
    score = loads(data)
    both = halves(analysis_of(score, [Role.MELODY, *[Role.BASS] * 3]), tmp_path)
    assert notes_of(both[0]) + notes_of(both[1]) == notes_of(score)
    assert np.sort(np.hstack([half.seconds[1] for half in both])) == pytest.approx(np.sort(score.seconds[1]))
    assert all(other_messages(half.source.data) and not half.warnings for half in both)


def test_notation_keeps_tuplets_tempo_metre_lyrics_and_nested_unisons(tmp_path):
    score = score_of(
        "C5:1/3 D5 E5 F5:1/7 G5 r:5/7 C5:1", "C4:3", "r:1 C4:1", metre=(3, 4), names=["Voice", "", ""]
    )
    score = replace(
        score,
        notes=replace(score.notes, part=np.minimum(score.notes.part, 1)),
        tempo=Tempo(np.array([0.0, 2.0]), np.array([60.0, 80.0])),
        lyrics=(Lyric(0, "Mor", 0, True), Lyric(0, "Eve", 0, True), Lyric(2, "ning", 0)),
    )
    tune, rest = halves(analysis_of(score, score.notes.part * Role.BASS), tmp_path)
    assert notes_of(tune) + notes_of(rest) == notes_of(score)
    assert (tune.tempo.qpm.tolist(), tune.bars.numerator.tolist()) == ([60, 80], [3])
    assert [part.name for part in tune.parts] == ["Voice"]
    assert list(tune.lyrics) == [(0, "Mor", None, True), (2, "ning", None, False)] and not rest.lyrics


def test_bar_lines_survive_an_upbeat(tmp_path):
    score = loads(b"**kern\n*M3/4\n8g\n=1\n2.c\n=2\n2.d\n=3\n4e\n*-\n")
    assert halves(analysis_of(score, [Role.MELODY]), tmp_path)[0].bars.onset.tolist() == [0, 0.5, 3.5, 6.5]


@pytest.mark.parametrize("instruments", [1, 15, 40])
def test_an_orchestra_with_grace_notes_and_drums(tmp_path, instruments):
    score = score_of(*["D5:0 C5:1 E5"] * 41)
    part = score.notes.part
    score = replace(score, notes=replace(score.notes, program=part % instruments, pitched=part < 40))
    tune, rest = halves(analysis_of(score, [Role.MELODY, Role.BASS]), tmp_path)
    columns = ("onset", "pitch", "pitched")
    assert notes_of(tune, *columns) + notes_of(rest, *columns) == notes_of(score, *columns)
    programs = [notes_of(each, "program", rows=each.notes.pitched) for each in (tune, rest, score)]
    assert programs[0] + programs[1] == programs[2] and rest.notes.duration.min() > 0
    assert b"\xff\x21\x01" not in rest.source.data  # no port, which many players ignore


@pytest.mark.parametrize("name", ["tune.musicxml", "tune.XML", "tune.mxl"])
def test_the_melody_as_a_musicxml_part(tmp_path, name):
    melodicity.extract(song(), tmp_path / name, rest=tmp_path / "rest.mid")
    part = melodicity.load(tmp_path / name)
    assert part.source.format == "musicxml" and part.source.data.startswith(b"PK") == name.endswith("mxl")
    assert notes_of(part, "onset", "pitch") == notes_of(
        loads(melody_bytes(song(), ExtractOptions())), "onset", "pitch"
    )


@pytest.mark.parametrize(
    ("tune", "rest", "error"),
    [
        ("song.mid", None, OutputError),
        ("tune.mid", "link.mid", OutputError),
        ("tune.mid", "tune.mid", OutputError),
        ("tune.mid", "missing/rest.mid", OutputError),
        ("tune.mid", "rest.musicxml", UsageError),
        ("tune.mid", "rest.pdf", UsageError),
        ("tune.pdf", "rest.mid", UsageError),
    ],
)
def test_nothing_is_written_if_either_path_is_bad(tmp_path, tune, rest, error):
    (tmp_path / "song.mid").write_bytes(SONG.read_bytes())
    (tmp_path / "link.mid").symlink_to(tmp_path / "song.mid")
    with pytest.raises(error):
        melodicity.extract(song(tmp_path / "song.mid"), tmp_path / tune, rest=rest and tmp_path / rest)
    assert {path.name for path in tmp_path.iterdir()} == {"song.mid", "link.mid"}
    assert (tmp_path / "song.mid").read_bytes() == SONG.read_bytes()


def test_the_command(cli, tmp_path):
    done = cli("extract", SONG, "-o", tmp_path / "a.mid", "--rest", tmp_path / "b.mid", "--method", "skyline")
    assert (done.returncode, done.stderr) == (0, "")
    written = [notes_of(melodicity.load(tmp_path / name)) for name in ("a.mid", "b.mid")]
    assert all(written) and sum(written, Counter()) == notes_of(song().score)


def test_the_command_passes_its_options_on(cli, tmp_path):
    options = [
        "--karaoke",
        "--guide",
        "--transpose",
        "-3",
        "--range",
        "C3-C4",
        "--single-line",
        "--part",
        "Flute",
    ]
    done = cli("extract", SONG, "-o", tmp_path / "a.mid", "--rest", tmp_path / "b.mid", *options)
    assert (done.returncode, done.stderr) == (0, "")
    analysis = melodicity.analyze(SONG, part="Flute")
    wanted = ExtractOptions(karaoke=True, guide=True, transpose=-3, range="C3-C4", single_line=True)
    assert (tmp_path / "a.mid").read_bytes() == melody_bytes(analysis, wanted)
    assert (tmp_path / "b.mid").read_bytes() == rest_bytes(analysis, wanted)


def test_the_command_says_first_that_there_is_no_tune(cli, tmp_path):
    (tmp_path / "drums.mid").write_bytes(midi(line([36, 38] * 4, 9)))
    done = cli("extract", tmp_path / "drums.mid", "--karaoke", "--rest", tmp_path / "backing.mid")
    first, *_, last = done.stderr.splitlines()
    assert done.returncode == 0 and "no tune" in first.lower() and "stays as it is" in last


def test_one_named_track_per_role():
    analysis = song()
    score = loads(role_tracks(analysis.score, analysis.note_roles))
    assert [part.name for part in score.parts] == [str(role) for role in sorted(SONG_ROLES)]
    for index, role in enumerate(sorted(SONG_ROLES)):
        expected = notes_of(analysis.score, *SOUND, rows=analysis.note_roles == role)
        assert notes_of(score, *SOUND, rows=score.notes.part == index) == expected
    assert (score.title, score.lyrics) == (analysis.score.title, analysis.score.lyrics)
    assert score.tempo.qpm.tolist() == [100]


def test_role_tracks_keep_ports_apart():
    score = loads(midi(program(0, 5) + line([60, 60]), meta(0, 0x21, b"\1") + program(0, 6) + line([64])))
    assert notes_of(
        loads(role_tracks(score, analysis_of(score, [Role.MELODY]).note_roles)), *SOUND
    ) == notes_of(score, *SOUND)
