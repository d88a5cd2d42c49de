"""The shipped default model, on music whose melody is beyond dispute."""

import re
from dataclasses import replace

import numpy as np
import pytest

from melodicity import Role, analyze, load
from melodicity.methods.default import inference
from melodicity.score import Part
from melodicity.score.tables import Lyric
from tests.methods.default.pieces import ALBERTI, BASS, CHORDS, EXAMPLES, FAULTS, ODE, as_piano, melody, tune
from tests.music import score_of


def named(score, name):
    return next(index for index, part in enumerate(score.parts) if part.name == name)


@pytest.fixture(scope="module")
def song():
    return load(EXAMPLES / "song.mid")


def test_a_solo_tune_is_melody_throughout():
    analysis = analyze(score_of(ODE))
    assert melody(analysis) == tune(ODE)
    assert analysis.parts["probability"][0] > 0.7


def test_tune_chords_and_bass_get_their_roles():
    analysis = analyze(score_of(ODE, CHORDS, BASS))
    assert melody(analysis) == tune(ODE)
    assert analysis.parts["role"] == ["melody", "accompaniment", "bass"]


@pytest.mark.parametrize("left_hand", [CHORDS, ALBERTI], ids=["chords", "Alberti bass"])
def test_the_tune_comes_out_of_a_piano_part(left_hand):
    assert melody(analyze(as_piano(score_of(ODE, left_hand)))) == tune(ODE)


def test_the_tune_is_found_in_the_bass():
    above = CHORDS.replace("4", "5").replace("3", "4")
    analysis = analyze(score_of(above, ODE.replace("5", "3").replace("G4", "G2")))
    assert analysis.main_part == 1
    assert (analysis.note_roles[analysis.score.notes.part == 1] == Role.MELODY).mean() > 0.9


def test_a_hymn_has_its_tune_in_the_soprano():
    analysis = analyze(EXAMPLES / "hymn.musicxml")
    notes = analysis.score.notes
    highest = {onset: notes.pitch[notes.onset == onset].max() for onset in notes.onset.tolist()}
    assert analysis.main_part == 0
    assert all(pitch == highest[onset] for onset, pitch in melody(analysis))
    assert (analysis.bar_roles[:, 0] == Role.MELODY).all()


@pytest.mark.parametrize("blind", [False, True])
def test_the_singer_keeps_the_tune_under_strings_and_beside_a_doubling_flute(song, blind):
    analysis, part = analyze(song, blind=blind), song.notes.part
    singer, flute = named(song, "Alto Sax"), named(song, "Flute")
    chorus = song.notes.onset >= 40
    assert analysis.main_part == singer
    assert (analysis.note_roles[part == singer] == Role.MELODY).all()
    assert (analysis.note_roles[(part == flute) & chorus] == Role.DOUBLING).all()


def test_the_line_follows_a_tune_that_changes_instrument():
    bars = ODE.split("|")
    first, second = " ".join(bars[:8]), "r:32 " + " ".join(bars[8:])
    analysis = analyze(score_of(first, second, CHORDS, BASS))
    assert melody(analysis) == tune(ODE)


def test_the_line_follows_a_fugue_subject_into_the_bass():
    # The opening of the C minor fugue in the first book of Bach's Well-Tempered Clavier, much shortened.
    subject = """r:1/2 C5:1/4 B4 C5:1/2 G4 Ab4 C5:1/4 B4 C5:1/2 D5 |
                 G4 C5:1/4 B4 C5:1/2 D5 F4:1/4 G4 Ab4:1 G4:1/4 F4 """
    soprano = "r:8 F5:1/2 Eb5:1/4 D5 C5 Bb4 Ab4 G4 F4:1/2 Ab5 G5 F5 | Eb5 D5 Eb5 F5 B4 C5 D5 B4 | C5:2"
    alto = subject + "Eb4:1 r r:1/2 F5 Eb5 D5 | r Ab4 G4 F4 G4 F4:1/4 Eb4 F4:1/2 D4 | G4:2"
    bass = "r:8 " + re.sub(r"(?<=[A-Gb])\d", lambda octave: str(int(octave[0]) - 1), subject) + "Eb3:2"
    leaders = (analyze(score_of(soprano, alto, bass)).bar_roles[:4] == Role.MELODY).argmax(1)
    assert leaders.tolist() == [1, 1, 2, 2]


def test_the_line_rests_while_the_tune_does():
    late = "r:64 " + ODE
    analysis = analyze(score_of(late, f"{CHORDS} {CHORDS}", f"{BASS} {BASS}"))
    assert melody(analysis) == tune(late)


def test_a_backing_track_has_no_tune(song):
    backing = song.select(~np.isin(song.notes.part, [named(song, name) for name in ("Alto Sax", "Flute")]))
    # The strings play a descant, which without the singer passes for a tune, though not for a sure one.
    assert analyze(backing, blind=True).parts["probability"].max() < 0.8
    for score in (backing.select(backing.notes.part != named(song, "Strings")), score_of(CHORDS, BASS)):
        analysis = analyze(score, blind=True)
        assert analysis.main_part is not None
        assert analysis.parts["probability"].max() < 0.4
        assert not analysis.has_tune and analysis.confidence < 0.6
        assert analysis.explain().summary.startswith("There is no tune.")


@pytest.mark.parametrize("name", ["Melody", "MELODIE", "Lead Vocal", "Voz", "Gesang", "メロディ", "Мелодия"])
def test_a_name_settles_a_close_call_and_blind_ignores_it(name):
    tied = replace(score_of(ODE, ODE, CHORDS, BASS), engraved=False)
    for favoured in (0, 1):
        parts = tuple(Part(name * (index == favoured)) for index in range(4))
        assert analyze(replace(tied, parts=parts)).main_part == favoured
        assert analyze(replace(tied, parts=parts), blind=True).main_part == analyze(tied).main_part


def test_lyrics_settle_a_close_call():
    tied = replace(score_of(ODE, ODE, CHORDS, BASS), engraved=False)
    for favoured in (0, 1):
        words = tuple(Lyric(onset, "la", favoured) for onset, _ in tune(ODE))
        assert analyze(replace(tied, lyrics=words)).main_part == favoured


def test_the_notes_overrule_a_wrong_name():
    assert analyze(score_of(ODE, CHORDS, BASS, names=["Flute", "Piano", "Melody"])).main_part == 0


def test_a_piece_read_in_sections_gives_the_same_tune(monkeypatch):
    monkeypatch.setattr(inference, "SECTION", 300)
    assert melody(analyze(score_of(ODE * 4, f"{CHORDS} " * 4, f"{BASS} " * 4))) == tune(ODE * 4)


def test_the_explanation_speaks_of_the_music_and_of_hints_only_if_they_were_used(song):
    seen, blind = (analyze(song, blind=blind).explain().summary for blind in (False, True))
    assert "one note at a time" in blind and "highest" not in blind
    assert "lyrics" in seen and "lyrics" not in blind


def test_repeated_chords_that_meet_the_tune_by_chance_do_not_double_it():
    analysis = analyze(EXAMPLES / "quartet.krn")
    notes = analysis.score.notes
    assert (analysis.note_roles[(notes.onset < 12) & np.isin(notes.part, (1, 2))] == Role.ACCOMPANIMENT).all()


@pytest.mark.parametrize(
    ("name", "shift"),
    [
        ("pedal_lengths", 0),
        ("ghost_solo3", -5),
        ("keyswitch", 0),
        ("rockband", -12),
        ("string_channels", -12),
        ("rotating_channels", 0),
    ],
)
def test_the_habits_of_a_midi_file_do_not_hide_its_tune(name, shift):
    found = melody(analyze(FAULTS / "tunes" / f"{name}.mid"))
    assert [pitch for _, pitch in found] == [pitch + shift for _, pitch in tune(ODE)]


@pytest.mark.parametrize(
    ("name", "switches"), [("keyswitch", (24, 25, 26)), ("keyswitch_high", (96, 97, 98))]
)
def test_key_switches_are_effects(name, switches):
    analysis = analyze(FAULTS / "tunes" / f"{name}.mid")
    notes = analysis.score.notes
    is_switch = np.isin(notes.pitch, switches)
    assert ((analysis.note_roles == Role.EFFECT) == is_switch).all()
    assert ((analysis.note_roles == Role.MELODY) == ((notes.part == 0) & ~is_switch)).all()


def test_a_high_tune_far_above_its_chords_is_no_row_of_switches():
    high = ODE.replace("5", "7").replace("G4", "G6")
    assert melody(analyze(replace(as_piano(score_of(high, CHORDS)), engraved=False))) == tune(high)


def test_a_keyboard_with_a_channel_for_each_pitch_class_is_one_instrument():
    piano = replace(as_piano(score_of(ODE, ALBERTI)), engraved=False)
    notes = replace(piano.notes, part=piano.notes.pitch % 12)
    assert melody(analyze(replace(piano, notes=notes, parts=(Part(),) * 12).in_order())) == tune(ODE)


@pytest.mark.parametrize("engraved", [True, False])
def test_a_fast_run_is_no_chord(engraved):
    score = replace(load(FAULTS / "tunes" / "sixty_fourths.krn"), engraved=engraved)
    assert (analyze(score).note_roles == Role.MELODY).all()


def test_a_slow_line_that_the_pedal_holds_is_a_tune():
    analysis = analyze(FAULTS / "midi" / "pedal.mid")
    assert ((analysis.note_roles == Role.MELODY) == (analysis.score.notes.part == 0)).all()


@pytest.mark.parametrize("text", ["C4", "C4 D4 E4", "G4:2 G4 G4 G4"])
def test_a_few_notes_alone_are_their_own_tune(text):
    analysis = analyze(score_of(text))
    assert analysis.has_tune and melody(analysis) == tune(text)


def test_the_tune_is_found_on_top_of_chords_inside_a_band():
    pieces = score_of(ODE, ODE.replace("5", "4").replace("G4:2", "G3:2"), CHORDS, ALBERTI, BASS)
    notes = replace(pieces.notes, part=np.maximum(pieces.notes.part - 2, 0))
    band = replace(pieces, notes=notes, parts=(Part(),) * 3, engraved=False).in_order()
    assert melody(analyze(band)) == tune(ODE)


@pytest.mark.parametrize(("decibels", "factor"), [(-12, 1), (-30, 1), (0, 0.5)])
def test_turning_a_whole_file_down_changes_nothing(song, decibels, factor):
    loud = replace(song, notes=replace(song.notes, velocity=song.notes.velocity // 2 * 2))
    quiet = replace(
        loud.notes, gain=loud.notes.gain + decibels, velocity=(loud.notes.velocity * factor).astype(int)
    )
    before, after = analyze(loud), analyze(replace(loud, notes=quiet))
    assert (before.note_roles == after.note_roles).all()
    assert after.prediction.probability == pytest.approx(before.prediction.probability, abs=1e-3)


def test_a_file_that_sets_no_program_is_a_piano():
    piano = replace(as_piano(score_of(ODE, ALBERTI)), engraved=False)
    unset = replace(piano, notes=replace(piano.notes, program=piano.notes.program - 1))
    assert (analyze(unset).prediction.probability == analyze(piano).prediction.probability).all()


def test_an_intro_is_melody_and_an_interlude():
    intro = "G5:1/2 E5 C5 E5 G5:1 C6 | B5:1/2 A5 G5 F5 D5:2 | E5:1/2 F5 G5 A5 G5:1 E5 | D5:1/2 E5 F5 D5 G5:2 "
    lead_in = ("G3+C4+E4:2 G3+C4+E4 G3+B3+D4 G3+B3+D4 " * 2, "C2:4 G2 C2 G2 ")
    score = score_of(
        intro,
        "r:16 " + ODE,
        lead_in[0] + CHORDS,
        lead_in[1] + BASS,
        names=["Flute", "Vocal", "Piano", "Bass"],
    )
    analysis = analyze(score)
    assert melody(analysis) == tune(intro) + tune("r:16 " + ODE)
    assert (analysis.interlude == (score.notes.part == 0)).all()
    assert analysis.main_part == 1


@pytest.mark.parametrize("name", ["quartet.krn", "hymn.musicxml"])
def test_a_quartet_and_a_hymn_have_no_interludes(name):
    analysis = analyze(EXAMPLES / name)
    assert analysis.has_tune and not analysis.interlude.any()


def test_confidence_is_lower_for_random_notes_than_for_a_clear_tune():
    random = np.random.default_rng(0)
    lines = [
        " ".join(f"{random.choice(list('CDEFGAB'))}{random.integers(4, 6)}:1/2" for _ in range(96))
        for _ in range(4)
    ]
    unclear = analyze(replace(score_of(*lines), engraved=False)).confidence
    assert unclear + 0.05 < analyze(score_of(ODE, CHORDS, BASS)).confidence < 1


def test_a_part_is_called_louder_only_if_no_other_is(song):
    part, singer = song.notes.part, named(song, "Alto Sax")

    def explained(gain):
        return (
            analyze(replace(song, notes=replace(song.notes, gain=gain, velocity=0 * part + 80)))
            .explain()
            .summary
        )

    assert "6 dB louder than the next loudest part" in explained(np.where(part == singer, 0.0, -6))
    muted = np.isin(part, [named(song, "Flute"), named(song, "Strings")])
    assert "louder" not in explained(np.select([part == singer, muted], [-2.0, -80], 0))
