"""ABC, which is converted by lytk."""

import sys

import pytest

from melodicity import InputError, MissingExtraError
from melodicity.formats import loads
from melodicity.score import Lyric
from tests.formats.notation import bars, names, rows


def read(body, header="K:C"):
    pytest.importorskip("lytk")
    return loads(f"X:1\nT:Réel\nM:4/4\nL:1/4\n{header}\n{body}\n".encode())


def test_the_key_and_accidentals_apply_as_in_print():
    score = read("F ^c c =F | c F, _b' z |", "K:G")
    assert score.notes.pitch.tolist() == [66, 73, 73, 65, 72, 54, 94]
    assert score.bars.key.tolist() == [1, 1] and score.title == "Réel"


def test_rhythms_chords_ties_and_grace_notes():
    score = read("C>D (3E/F/G/ {B}[Ac]- | [Ac]4 |")
    assert rows(score) == [
        (0, 1.5, 60),
        (1.5, 0.5, 62),
        (2, 0.333, 64),
        (2.333, 0.333, 65),
        (2.667, 0.333, 67),
        (3, 5, 69),
        (3, 0, 71),
        (3, 5, 72),
    ]


def test_voices_are_parts_in_the_order_of_the_score():
    header = '%%score T B\nV:B name="Cello" clef=bass\nV:T name="Flute"\nK:C'
    score = read("V:B\n%%MIDI program 42\nC,4 | D,4 |\nV:T\ne4 | f4 |", header)
    assert names(score) == ["Flute", "Cello"]
    assert rows(score, "onset", "part", "pitch", "program") == [
        (0, 0, 76, -1),
        (0, 1, 48, 42),
        (4, 0, 77, -1),
        (4, 1, 50, 42),
    ]


def test_pickup_tempo_words_and_repeats():
    score = read("G |: c4 :|\nw: A-men", "Q:1/2=40\nK:C")
    assert bars(score) == [("0", 0, 1, 4, 4), ("1", 1, 4, 4, 4)] and score.tempo.qpm.tolist() == [80]
    assert score.lyrics == (Lyric(0, "A", 0, True), Lyric(1, "men", 0, False))


def test_only_the_first_tune_is_read_and_a_warning_says_so():
    score = read("C4 |\n\nX:2\nK:D\nD4 |")
    assert rows(score) == [(0, 4, 60)] and "2 tunes" in score.warnings[0]


@pytest.mark.parametrize(("header", "cause"), [("", "no K: line"), ("K:C", "no notes")])
def test_a_faulty_file_is_refused_with_its_cause(header, cause):
    with pytest.raises(InputError, match=cause):
        read("", header)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "lytk", None)
    with pytest.raises(MissingExtraError, match=r"reading ABC needs the 'abc' extra.*\[abc\]"):
        loads(b"X:1\nK:C\nCDEF|\n")


def test_voices_under_a_brace_are_one_keyboard_unless_they_sing():
    header, music = "%%score {(1 2) 3}\nK:C", "V:1\ne4|\n{}V:2\nc4|\nV:3\nC,4|"
    assert rows(read(music.format(""), header), "part", "staff", "voice") == [(0, 1, 2), (0, 0, 1), (0, 0, 0)]
    assert len(read(music.format("w:la\n"), header).parts) == 3


def test_a_voice_that_enters_later_starts_there():
    score = read("V:1\nC4|D4|\n%%score 1 2\nV:1\nE4|\nV:2\nG4|")
    assert rows(score, "onset", "part") == [(0, 0), (4, 0), (8, 0), (8, 1)]


def test_a_voice_may_enter_with_the_barline():
    score = read("V:1\nC4\n%%score 1 2\nV:1\n|D4|E4|\nV:2\n|G4|")
    assert rows(score, "onset", "part") == [(0, 0), (4, 0), (4, 1), (8, 0)]


def test_a_stray_rest_delays_nothing():
    score = read("V:1\nc4|d4|\nV:2\nC4 z|D4|")
    assert score.notes.onset.tolist() == [0, 0, 4, 4] and "bar 1: " in score.warnings[0]


def test_directives_hold_for_their_voice_and_from_their_place():
    score = read("V:1\nc4|\n%%MIDI program 40\nc4|\nV:2\n%%MIDI transpose -12\nC4|[I:MIDI transpose 0]C4|")
    assert rows(score, "pitch", "program") == [(72, -1), (48, -1), (72, 40), (60, -1)]


def test_chords_verses_and_pedal():
    score = read('"Bbm7b5/E"!ped!C2 "^slow"D2!ped-up!|\nw:one\nw:two')
    assert (list(map(str, score.chords)), score.pedal.end.tolist()) == (["B♭m7♭5/E"], [4])
    assert [verse[0].text for verse in score.verses] == ["one", "two"]


def test_a_blank_line_ends_the_tune_unless_music_follows():
    assert len(read("C4|\n\nD4|\n\nA bad face\nE4|").notes) == 2
