import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melodicity.collection.search.typed import parse_notes
from melodicity.errors import UsageError

PHRASE = [60, 62, 63, 66, 67, 70]


@pytest.mark.parametrize(
    "text",
    [
        "C4 D4 Eb4 F#4 G4 Bb4",
        "c4 d4 eb4 f#4 g4 bb4",
        "C4 D4 EB4 F#4 G4 BB4",
        "C D E♭ F♯ G B♭",
        "c, d, eb, f#, g, bb.",
        "C-D-Eb-F#-G-Bb",
        "C - D - D# | Gb - G - A#",
        "CDEbF#GBb",
        "CDEb F#GBb",
        "C4D4Eb4F#4G4Bb4",
        "C D E flat F-sharp G B flat",
        "do re mib fa# sol sib",
        "Do Ré Mi♭ Fa♯ Sol Si♭",
        "do ré mi bémol fa dièse sol si bémol",
        "do4 re4 mib4 fa#4 so4 tib4",
        "do re me fi so te",
        "doremibfa#solsib",
        "60 62 63 66 67 70",
        "[60, 62, 63, 66, 67, 70]",
        "['C4', 'D4', 'Eb4', 'F#4', 'G4', 'Bb4']",
        "Ｃ　Ｄ　Ｅ♭　Ｆ＃　Ｇ　Ｂ♭",
        "C D\nEb\tF#\u00a0G B♭\ufe0f",
    ],
)
def test_spellings(text):
    line = parse_notes(text)
    assert line.pitch.tolist() == PHRASE
    assert not line.has_rhythm


@pytest.mark.parametrize(
    ("text", "pitches"),
    [
        ("b bb b a", [71, 70, 71, 69]),
        ("gabbag", [67, 69, 71, 71, 69, 67]),
        ("EDC AB", [64, 62, 60, 57, 59]),
        ("fa fa fa", [65, 65, 65]),
        ("fa do fa la", [65, 60, 65, 69]),
        ("la si do", [69, 71, 72]),
        ("la si la ti", [69, 68, 69, 71]),
        ("C4 C5 B G", [60, 72, 71, 67]),
    ],
)
def test_spellings_that_could_be_taken_two_ways(text, pitches):
    assert parse_notes(text).pitch.tolist() == pitches


@pytest.mark.parametrize(
    "text",
    [
        "C4:1.5 D4:0.5 E4 r:2 F4:1/3 G4",
        "C:1,5 D:0,5 E R:2 F:1/3 G",
        "c/4. d/8 e/4 r/2 f/12 g/1",
        "C4:q. D4:e E4:q r:h F4:1/3 G4:w",
        "C4q. D4e E4q rest:h F4/12 G4h",
        "do:1.5 re:.5 mi:1 r:2 fa:1/3 sol",
        "C4(1.5) D4(0.5) E4(1) r(2) F4(1/3) G4(2)",
    ],
)
def test_lengths(text):
    line = parse_notes(text)
    assert line.has_rhythm
    assert line.pitch.tolist() == [60, 62, 64, 65, 67]
    assert np.diff(line.tick).tolist() == [72, 24, 144, 16]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("C D H E", "'H'"),
        ("do re moo", "'moo'"),
        ("happy birthday", "'happy'"),
        ("C:0 D", "length of 'C:0'"),
        ("C:1/0 D", "'C:1/0'"),
        ("C:99999 D", "length of"),
    ],
)
def test_what_cannot_be_read_is_named(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_notes(text)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("abcdefgBrz#♭0149:/.,- ſıKhq", max_size=20))
def test_any_text_gives_rising_onsets_or_a_usage_error(text):
    try:
        line = parse_notes(text)
    except UsageError:
        return
    assert (np.diff(line.tick) > 0).all()
