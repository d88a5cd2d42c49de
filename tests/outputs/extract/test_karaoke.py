from dataclasses import replace

import numpy as np
import pytest

import melodicity
from melodicity import Role
from melodicity.analysis import Correction
from melodicity.formats import loads
from melodicity.outputs.extract import ExtractOptions, melody_bytes, rest_bytes
from melodicity.score import Lyric
from tests.midi import SONG, notes_of
from tests.music import score_of
from tests.outputs.analyses import analysis_of, by_part, song

VERSE = "C5:1 D5 E5 G5 A5 G5 E5 D5 F5 E5 D5 C5 "
INTRO = "G4:1 A4 B4 D5 E5 D5 B4 A4 C5 B4 A4 G4 "
BASS = "C3:4 G2 " * 3
KARAOKE = ExtractOptions(karaoke=True)


def band(*others, roles=()):
    """A guitar's intro, and then the singer."""
    score = score_of("r:12 " + VERSE + "C5", INTRO, BASS, *others)
    analysis = by_part(score, Role.MELODY, Role.MELODY, Role.BASS, *roles)
    return analysis_of(score, analysis.note_roles, interlude=score.notes.part == 1)


def assert_backing(analysis, kept):
    assert notes_of(loads(rest_bytes(analysis, KARAOKE))) == notes_of(analysis.score, rows=kept)
    assert notes_of(loads(melody_bytes(analysis, KARAOKE))) == notes_of(analysis.score, rows=~kept)


def test_the_singer_s_doubling_goes_and_the_intro_s_stays():
    analysis = band((INTRO + VERSE).replace("4", "3").replace("5", "4"), roles=[Role.DOUBLING])
    notes = analysis.score.notes
    assert_backing(analysis, (notes.onset < 12) | (notes.part == 2))


@pytest.mark.parametrize("delay", ["12", "25/2", "13"], ids=["unison", "an eighth late", "a beat late"])
def test_a_copy_goes_whatever_its_role(delay):
    analysis = band(f"r:{delay} {VERSE}", "C4:1 E4 G4 E4 " * 6)
    assert_backing(analysis, np.isin(analysis.score.notes.part, (1, 2, 4)))


def test_notes_of_the_singer_that_the_method_missed_go_too():
    notes = band().score.notes
    missed = (notes.part == 0) & (notes.onset >= 22)
    roles = np.where(missed, Role.ACCOMPANIMENT, band().note_roles)
    assert_backing(analysis_of(band().score, roles, interlude=notes.part == 1), notes.part > 0)


def test_what_the_user_calls_accompaniment_stays():
    analysis = band("r:12 " + VERSE).corrected(Correction("accompaniment", parts=(3,)))
    assert_backing(analysis, analysis.score.notes.part > 0)


def test_where_a_method_marks_no_interludes_the_singer_is_the_main_part():
    score = band().score
    assert_backing(by_part(score, Role.MELODY, Role.MELODY, Role.BASS), score.notes.part > 0)


def test_the_backing_keeps_the_words():
    analysis = band()
    analysis = replace(analysis, score=replace(analysis.score, lyrics=(Lyric(12, "La", 0),)))
    assert [(lyric.onset, lyric.text) for lyric in loads(rest_bytes(analysis, KARAOKE)).lyrics] == [
        (12, "La")
    ]


def test_the_guide_is_the_tune_alone_and_quiet():
    source, backing = song().score, loads(rest_bytes(song(), ExtractOptions(karaoke=True, guide=True)))
    assert "Flute" not in backing.part_names
    tune, guide = (score.notes[score.notes.part == 2] for score in (source, backing))
    assert guide.pitch.tolist() == tune.pitch.tolist()
    assert guide.level - tune.level == pytest.approx(-10, abs=1)
    assert notes_of(backing, "velocity", rows=backing.notes.part < 2) == notes_of(
        source, "velocity", rows=source.notes.part < 2
    )


def test_a_backing_track_stays_as_it_is_and_the_user_is_told(tmp_path):
    analysis = analysis_of(song().score, song().note_roles, interlude=song().note_roles == Role.MELODY)
    (notice,) = melodicity.extract(analysis, rest=tmp_path / "backing.mid", karaoke=True)
    assert "backing track already" in notice
    assert (tmp_path / "backing.mid").read_bytes() == SONG.read_bytes()
