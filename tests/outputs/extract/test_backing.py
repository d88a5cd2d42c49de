"""The rest as MusicXML."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import melodicity
from melodicity import Role
from melodicity.formats import loads
from melodicity.outputs.extract import ExtractOptions, rest_bytes
from tests.midi import SONG, notes_of
from tests.outputs.analyses import FAULTS, analysis_of, by_part


def note(name, duration=1, marks="", *, before="", voice=1):
    alter = {"#": "<alter>1</alter>", "b": "<alter>-1</alter>"}.get(name[1], "")
    pitch = f"<pitch><step>{name[0]}</step>{alter}<octave>{name[-1]}</octave></pitch>"
    length = f"<duration>{duration}</duration>" * bool(duration)
    return f"<note>{before}{pitch}{length}<voice>{voice}</voice><type>eighth</type>{marks}</note>"


def slur(kind):
    return f"<notations><slur type='{kind}'/></notations>"


HARMONY = (
    "<harmony><root><root-step>B</root-step><root-alter>-1</root-alter></root><kind>major</kind></harmony>"
)
PIECE = f"""<score-partwise>
<part-list><score-part id='P'><part-name>Piano</part-name></score-part></part-list>
<part id='P'><measure number='1'>
<attributes><divisions>2</divisions><key><fifths>-1</fifths></key>
<time><beats>2</beats><beat-type>4</beat-type></time></attributes>
{note("B4", 0, before="<grace/>")}
{note("C5", 1, "<beam>begin</beam>" + slur("start") + "<lyric><text>La</text></lyric>")}
{note("A4", before="<chord/>")}
{note("F#4", 1, "<accidental>sharp</accidental><beam>continue</beam>")}
{HARMONY}
{note("G4", 1, "<beam>continue</beam>")}
{note("Bb4", 1, "<beam>end</beam>" + slur("stop"))}
</measure></part></score-partwise>""".encode()


def without(score, melody, **options):
    analysis = analysis_of(score, np.where(melody, Role.MELODY, Role.ACCOMPANIMENT))
    return rest_bytes(analysis, ExtractOptions(**options), ".musicxml")


def assert_holds_the_rest(score, melody, semitones):
    data = without(score, melody, transpose=semitones)
    wanted = replace(
        score, notes=replace(score.notes, pitch=score.notes.pitch + semitones * score.notes.pitched)
    )
    columns = ("part", "onset", "duration", "pitch")
    assert notes_of(loads(data), *columns) == notes_of(wanted, *columns, rows=~melody)
    assert loads(data).bars.onset.tolist() == score.bars.onset.tolist()
    assert loads(data).signs == score.signs
    return etree.fromstring(data)


@given(st.lists(st.booleans(), min_size=6, max_size=6), st.integers(-13, 13))
def test_any_choice_of_notes_leaves_a_sound_score(melody, semitones):
    root = assert_holds_the_rest(loads(PIECE), np.array(melody), semitones)
    assert root.xpath("//slur/@type") in ([], ["start", "stop"])
    beams = root.xpath("//beam/text()")
    assert beams in ([], ["begin", *["continue"] * (len(beams) - 2), "end"])
    assert [chord.onset for chord in loads(etree.tostring(root)).chords] == [1]


def test_a_chord_that_loses_its_first_note_keeps_its_beam_slur_and_word():
    score = loads(PIECE)
    (first,) = etree.fromstring(without(score, score.notes.pitch == 72)).xpath("//note[lyric]")
    assert [child.tag for child in first] == [
        "pitch",
        "duration",
        "voice",
        "type",
        "beam",
        "notations",
        "lyric",
    ]
    assert first.findtext("pitch/step") == "A"


def test_a_bar_that_falls_silent_has_one_rest():
    root = etree.fromstring(without(loads(PIECE), True))
    assert [dict(rest.attrib) for rest in root.iter("rest")] == [{"measure": "yes"}]


def test_key_accidentals_and_chord_symbols_are_transposed():
    root = etree.fromstring(without(loads(PIECE), False, transpose=-1))
    assert root.xpath("//fifths/text() | //accidental/text() | //root/*/text()") == ["4", "sharp", "A"]
    assert root.xpath("//note[accidental]//step/text()") == ["E"]


def test_a_guide_is_small_and_soft():
    score = loads(PIECE)
    data = without(score, score.notes.pitch == 67, guide=True)
    assert etree.fromstring(data).xpath("//note[type/@size='cue']//step/text()") == ["G"]
    notes = loads(data).notes
    assert notes.velocity[notes.pitch == 67] < notes.velocity[notes.pitch != 67].min()


def test_the_tablature_of_the_tune_goes_with_it():
    assert b"<pitch" not in without(melodicity.load(FAULTS / "musicxml/guitar_tab.musicxml"), True)


@pytest.mark.parametrize("name", ["rest.musicxml", "rest.mxl"])
def test_a_hymn_without_its_soprano(tmp_path, name):
    score = melodicity.load(SONG.with_name("hymn.musicxml"))
    melodicity.extract(by_part(score, Role.MELODY), rest=tmp_path / name)
    rest = melodicity.load(tmp_path / name)
    assert (rest.part_names, rest.title) == (score.part_names, score.title)
    assert notes_of(rest) == notes_of(score, rows=score.notes.part > 0)


def test_real_songs_lose_their_top_line_and_nothing_else(corpora):
    for path in random.Random(0).sample(sorted(corpora.glob("lieder/**/*.mxl")), 6):
        analysis = melodicity.analyze(path, method="skyline")
        assert_holds_the_rest(analysis.score, analysis.note_roles == Role.MELODY, 3)
