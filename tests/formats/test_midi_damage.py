import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melodicity import InputError
from melodicity.formats import loads
from tests.midi import SONG, chunk, line, meta, midi, note, notes_of, sysex, tempo, track

TUNE = [60 + 7 * index % 24 for index in range(60)]
BASS = line([36, 43] * 30, channel=1)
both_styles = pytest.mark.parametrize("running", [False, True])


def duet(running=False):
    return midi(line(TUNE), BASS, running=running)


def edited(data, at, new, *, over=None):
    return data[:at] + new + data[at + (len(new) if over is None else over) :]


WHOLE = notes_of(loads(duet()))
LENGTH = len(track(line(TUNE))) - 8


@pytest.mark.parametrize(
    ("data", "warning"),
    [
        (b"junk" * 32 + duet(), "128 bytes before the MIDI header"),
        (duet()[14:], "assumed 480 ticks"),
        (edited(duet(), 12, b"\0\0"), "assumed 480 ticks"),
        (edited(duet(), 10, b"\0\5"), "declares 5 tracks and the file has 2"),
        (edited(duet(), 10, b"\0\1"), "declares 1 tracks and the file has 2"),
        *(
            (edited(duet(), 18, n.to_bytes(4)), f"(track 0): the track has {LENGTH} bytes")
            for n in (0, 99, LENGTH + 9, 2**31)
        ),
        (midi(track(line(TUNE)) + b"\x93junk", BASS), "skipped 5 bytes"),
        (duet() + b"tail" + track(line([90])), "remains of another file"),
        (duet() + midi(line([90])), "another MIDI file starts"),
        (midi(line(TUNE) + meta(960, 0x59, b"\x20\0"), BASS), "bar 1: ignored an impossible key signature"),
        (midi(line(TUNE) + meta(0, 0x58, b"\0\2\0\0"), BASS), "impossible time signature"),
        (midi(line(TUNE) + meta(0, 0x51, b"\0\0\0"), BASS), "impossible tempo"),
        (midi(line(TUNE) + sysex(0, "41 90 10"), BASS), "system-exclusive data"),
        (midi([*line(TUNE), (960, b"\xb0\x07\xc8")], BASS), "(track 0), bar 1: a value above 127"),
        (midi([*line(TUNE), (960, b"\xc0\xc8")], BASS), "a data byte above 127"),
        (midi([*line(TUNE), (960, b"\xf8"), (960, b"\xf2\1\2")], BASS), "system message"),
        (midi(line(TUNE) + meta(4800, 0x2F, b""), BASS), "goes on after its end mark"),
        (midi(line(TUNE) + meta(0, 1, b"a\nb\n"), BASS).replace(b"\n", b"\r\n"), "transfer as text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_that_cost_no_note_are_reported(data, warning):
    score = loads(data)
    assert notes_of(score) == WHOLE
    assert any(warning in text for text in score.warnings), score.warnings


def test_harmless_sloppiness_is_not_reported():
    body = track(line(TUNE))[8:]
    for data in (duet() + b"\x1a" * 50, midi(chunk(body + bytes(3)), BASS), midi(chunk(body[:-4]), BASS)):
        score = loads(data)
        assert notes_of(score) == WHOLE and not score.warnings


def test_lost_carriage_returns_are_restored():
    data = midi([m for index, pitch in enumerate(TUNE) for m in note(index * 240, 227, pitch)])
    assert data.count(b"\r") > 50
    assert notes_of(loads(data.replace(b"\r", b""))) == notes_of(loads(data))


@both_styles
@pytest.mark.parametrize("size", [1, 3, 60])
def test_a_data_byte_above_127_costs_at_most_its_note(running, size):
    for broken in {0, size // 2, size - 1}:
        before, after = line(TUNE[:size])[: 2 * broken], line(TUNE[:size])[2 * broken + 2 :]
        loud = loads(midi(before + note(broken * 480, 480, TUNE[broken], 200) + after, BASS, running=running))
        assert notes_of(loud, rows=loud.notes.part == 0) == notes_of(loads(midi(line(TUNE[:size]))))
        assert loud.notes.velocity.max() == 127 and "above 127" in loud.warnings[0]
        if not running:  # under running status, such a pitch is a status byte
            high = loads(midi(before + note(broken * 480, 480, 200) + after, BASS))
            assert notes_of(high) == notes_of(loads(midi(before + after, BASS))) and high.warnings


def test_a_negative_delta_time_goes_back():
    body = bytes.fromhex("00 903c50  60 3c00  8fffffff50 4050  30 4000  00 ff2f00")
    score = loads(midi(chunk(body), division=96))
    assert set(notes_of(score)) == {(0, 1, 60), (0.5, 0.5, 64)} and "backwards" in score.warnings[0]


@both_styles
def test_a_file_cut_anywhere_gives_its_beginning_or_an_error(running):
    data = duet(running)
    for size in range(1, len(data), 7):
        try:
            score = loads(data[:size], name="cut.mid")
        except InputError as error:
            assert size < 40 and str(error).startswith("cut.mid: ")
            continue
        assert score.warnings and not notes_of(score) - WHOLE
        assert len(score.notes) >= (size - 40) / len(data) * WHOLE.total() - 2


@both_styles
@pytest.mark.parametrize("garbage", ["random", "zeros", "text"])
def test_an_overwritten_tail_does_not_become_notes(running, garbage):
    data = duet(running)
    for seed in range(20):
        chance = random.Random(seed)
        size = chance.randrange(100, 300)
        tail = {"random": chance.randbytes(size), "zeros": bytes(size), "text": b"<p>Not found.</p> " * 20}[
            garbage
        ]
        score = loads(data[:-size] + tail[:size])
        assert not notes_of(score, "onset", "pitch") - notes_of(loads(data), "onset", "pitch")
        assert len(score.notes) > 65 and any("track 1" in text for text in score.warnings)


@both_styles
@pytest.mark.parametrize(("new", "over"), [(b"", 1), (b"", 2), (b"\x33", 0), (b"\xf4\xf5\xf0\xff" * 2, 8)])
def test_reading_resumes_after_a_few_bad_bytes(running, new, over):
    for at in range(200, 209):
        score = loads(edited(duet(running), at, new, over=over))
        heard = score.notes.pitch[score.notes.part == 0].tolist()
        assert heard[:15] == TUNE[:15] and heard[-25:] == TUNE[-25:] and 56 <= len(heard) <= 60
        assert len(score.parts) == 2 and any("track 0" in text for text in score.warnings)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (duet()[:12], "cut off before its first track"),
        (midi(tempo(0, 90), line(TUNE))[:44], "no note can be read"),
        (midi(chunk(random.Random(0).randbytes(3000))), "no note can be read"),
        (bytes(500), "only zeros"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_a_file_without_music_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        loads(data, name="song.mid")


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 5000), st.binary(max_size=6), st.integers(0, 6)), max_size=6))
def test_any_damage_gives_a_score_or_an_error(edits):
    data = SONG.read_bytes()
    for at, new, over in edits:
        data = edited(data, at, new, over=over)
    try:
        score = loads(data, name="song.mid")
    except InputError as error:
        assert str(error).startswith("song.mid: ")
    else:
        assert score.notes.pitch.max() < 128 and score.notes.duration.min() >= 0
        assert score.notes.end.max() <= score.bars.onset[-1] + score.bars.duration[-1] + 1e-5
