import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from melodicity.formats import load, loads
from melodicity.outputs.extract import ExtractOptions, melody_bytes
from melodicity.score import BarSigns, ChordSymbol, Lyric, Notes, Role, Tempo, playing_order
from melodicity.score.bars import bars_from_metres
from melodicity.theory.beats import FoundBars
from tests.music import score_of
from tests.outputs.analyses import FAULTS, analysis_of, by_part

QUARTERS = {"breve": 8, "whole": 4, "half": 2, "quarter": 1, "eighth": 0.5}
QUARTERS |= {name: 4 / int(name[:-2]) for name in ("16th", "32nd", "64th", "128th", "256th")}
VARIED = (
    "C5:1/2 D5:1 F#5:1/2 G5:1/3 F5 E5 D5:3/2 | r:1/2 Bb4:2/3 C5 D5 Bb4:1/5 A4 G4 F4 E4 | "
    "D4:3/4 C#4:1/4 D4:5 r:2 | r:8 | Eb4:1/6 F4 G4 A4:1/2 B4:3"
)


def part(score, melody=True, **options):
    analysis = analysis_of(score, np.where(melody, Role.MELODY, Role.ACCOMPANIMENT))
    return melody_bytes(analysis, ExtractOptions(**options), ".musicxml")


def heard(score):
    notes = score.notes
    return list(
        zip(
            notes.onset.round(3).tolist(), notes.duration.round(3).tolist(), notes.pitch.tolist(), strict=True
        )
    )


def values(score):
    """Such as "4. 8~ | t8 r4": dots, ties, tuplets and rests."""

    def value(note):
        number = round(4 / QUARTERS[note.findtext("type")]) if note.findtext("type") else ""
        signs = {
            "rest": "r",
            "grace": "g",
            "time-modification": "t",
            "": number,
            "dot": ".",
            "tie[@type='start']": "~",
        }
        return "".join(str(sign) for tag, sign in signs.items() if not tag or note.find(tag) is not None)

    measures = etree.fromstring(part(score)).iter("measure")
    return " | ".join(" ".join(map(value, measure.iter("note"))) for measure in measures)


def texts(score, path):
    return etree.fromstring(part(score)).xpath(f"{path}/text()")


def as_midi(score, seed=None, lag=0.0):
    """Without spelling, and played loosely if there is a seed."""
    notes, rng = score.notes, np.random.default_rng(seed)
    onset, duration = notes.onset + lag, notes.duration
    if seed is not None:
        onset = np.maximum(onset + rng.uniform(-0.025, 0.025, len(notes)), 0)
        duration = duration - rng.uniform(-0.04, 0.2, len(notes)) * np.minimum(duration, 1)
    played = Notes.of(onset=onset, duration=duration, pitch=notes.pitch, part=notes.part)
    return replace(score, notes=played, engraved=False).in_order()


def assert_well_written(data):
    """Each note's printed value is its duration, and tuplets, beams and slurs close."""
    root = etree.fromstring(data)
    divisions = int(root.findtext(".//divisions"))
    for note in root.xpath("//note[type and duration]"):
        ratio = int(note.findtext(".//normal-notes", "1")) / int(note.findtext(".//actual-notes", "1"))
        printed = QUARTERS[note.findtext("type")] * 1.5 ** len(note.findall("dot")) * ratio
        assert int(note.findtext("duration")) / divisions == pytest.approx(printed)
    for marks in ("//tuplet/@type", "//slur/@type"):
        assert root.xpath(marks) == ["start", "stop"] * (len(root.xpath(marks)) // 2)
    assert root.xpath("count(//beam[.='begin'])") == root.xpath("count(//beam[.='end'])")


def read_by_music21(data):
    from music21 import converter

    notes = converter.parseData(data.decode(), format="musicxml").stripTies().flatten().notes
    return [
        (round(float(note.offset), 3), round(float(note.quarterLength), 3), note.pitch.midi)
        for note in notes
        if not note.duration.isGrace
    ]


def read_by_verovio(data):
    import verovio

    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none"})
    assert toolkit.loadData(data.decode())
    mei = etree.fromstring(toolkit.getMEI().encode())
    tied = {tie.get("endid")[1:] for tie in mei.iter("{*}tie")}
    graces = set(mei.xpath("//*[@grace]/@xml:id"))
    notes, sounding = [], {}
    for event in toolkit.renderToTimemap():
        for name in set(event.get("off", ())) - graces:
            sounding[name][1] = event["qstamp"] - sounding[name][0]
        for name in set(event.get("on", ())) - graces:
            if name not in tied:
                notes.append([event["qstamp"], 0, toolkit.getMIDIValuesForElement(name)["pitch"]])
            sounding[name] = notes[-1]
    return [(round(onset, 3), round(duration, 3), pitch) for onset, duration, pitch in notes]


@pytest.mark.parametrize(
    ("music", "metre", "expected"),
    [
        ("C5:3/2 D5:1/2 E5:2", (4, 4), "4. 8 2"),
        ("C5:1 D5:2 E5:1", (4, 4), "4 2 4"),
        ("C5:1/2 D5:1 E5 F5 G5:1/2", (4, 4), "8 4 8~ 8 4 8"),
        ("r:3 C5:3 r:2", (4, 4), "r2 r4 4~ | 2 r2"),
        ("r:4 C5:5/2 r:3/2", (4, 4), "r | 2~ 8 r8 r4"),
        ("C5:1/3 D5 E5 F5:2/3 r:1/3 G5:2/3 A5 B5", (4, 4), "t8 t8 t8 t4 rt8 t4 t4 t4"),
        ("C5:4/3 D5:1/3 E5", (2, 4), "4~ t8 t8 t8"),
        ("C5:1 D5 E5", (3, 4), "4 4 4"),
        ("C5:1 D5 E5 | r:3/2 F5", (6, 8), "4 8~ 8 4 | r4. 4."),
        ("C5:0 D5:3", (6, 8), "g8 2."),
    ],
)
def test_note_values_show_the_beat(music, metre, expected):
    assert values(score_of(music, metre=metre)) == expected


@pytest.mark.parametrize("read", [read_by_music21, read_by_verovio])
@pytest.mark.parametrize("metre", [(4, 4), (3, 4), (6, 8), (5, 8), (2, 2)])
def test_other_programs_read_back_the_same_notes(read, metre):
    score = score_of(VARIED, metre=metre)
    assert read(part(score)) == heard(score)


LENGTHS = st.builds(Fraction, st.sampled_from([1, 2, 3, 5, 7]), st.sampled_from([1, 2, 3, 4, 6, 8]))
METRES = st.sampled_from([(4, 4), (3, 4), (2, 2), (3, 2), (6, 8), (3, 8), (7, 8), (12, 8), (6, 4), (9, 16)])


@given(st.lists(st.tuples(st.sampled_from(["C4", "F#4", "Bb2", "r"]), LENGTHS), min_size=1), METRES)
def test_any_written_rhythm_comes_back_exactly(music, metre):
    score = score_of(" ".join(f"{pitch}:{length}" for pitch, length in music), metre=metre)
    assert_well_written(part(score))
    assert heard(loads(part(score))) == heard(score)


@given(st.integers(0, 10_000), METRES)
def test_any_played_timing_gives_a_sound_file_with_every_note(seed, metre):
    rng = np.random.default_rng(seed)
    onset = np.cumsum(rng.uniform(0.08, 1.2, 30))
    notes = Notes.of(onset=onset, duration=rng.uniform(0, 2, 30), pitch=rng.integers(21, 128, 30))
    bars = bars_from_metres(notes.end.max(), [(0, 4, 4), (rng.uniform(0, 9), *metre)])
    data = part(replace(score_of("C4"), notes=notes, bars=bars, engraved=False))
    assert_well_written(data)
    assert sorted(loads(data).notes.pitch) == sorted(notes.pitch)


@given(lag=st.sampled_from([0, 0.07, 0.37]), seed=st.integers(0, 10_000))
def test_played_timing_is_written_as_it_was_meant(lag, seed):
    score = score_of("C5:1 D5:1/2 E5 F5:3/4 G5:1/4 A5:1 | G5:1/3 F5 E5 D5:2 r:1 | " * 3 + "C5:3 r:1")
    assert values(as_midi(score, seed, lag)) == values(score)


def test_midi_with_exact_lengths_keeps_its_short_rests():
    score = score_of("C5:1/4 r D5:1/2 E5:3/4 r:1/4 F5:2")
    assert values(as_midi(score)) == values(score)


def test_a_crushed_note_in_midi_becomes_a_grace_note():
    assert values(as_midi(score_of("C5:23/12 D#5:1/12 E5:2"))) == "2 g8 2"
    assert values(as_midi(score_of("C5:2 D#5:0 E5:2"))) == "2 g8 2"


def test_an_upbeat_stays_one_and_midi_s_short_first_bar_becomes_one():
    score = score_of("G4:1 C5:3 E5")
    midi = replace(as_midi(score), bars=bars_from_metres(7, [(0, 1, 4), (1, 3, 4)]))
    for source in (midi, loads(part(midi))):
        assert values(source) == "4 | 2. | 2."
        assert texts(source, "//measure[@implicit]//beats") == texts(source, "//beats") == ["3"]


def test_midi_in_one_four_is_barred_by_its_long_notes():
    assert values(as_midi(score_of("G4:1 C5:3 D5:1 E5:4", metre=(1, 4)))) == "4 | 2. 4 | 1"


def test_chords_overlaps_and_inner_voices_leave_the_top_line():
    score = score_of("C5+E5:2 B4+D5:1 C5", "C4:1/2 G4 E4 G4 r:2")
    assert heard(loads(part(score))) == [(0, 2, 76), (2, 1, 74), (3, 1, 72)]
    legato = score_of("E5:1 D5 C5 B4")
    assert (
        values(replace(legato, notes=replace(legato.notes, duration=np.array([3.0, 2, 2, 1])))) == "4 4 4 4"
    )


def test_no_notes_give_bars_of_rest():
    assert texts(score_of("r:16"), "//multiple-rest") == ["3"]
    assert len(loads(part(score_of("C4"), False)).notes) == 0


def test_midi_gets_the_key_of_its_notes_and_follows_a_modulation():
    flat, sharp = "Eb4 F4 G4 Ab4 Bb4 C5 D5 Eb5 ", "E4 F#4 G#4 A4 B4 C#5 D#5 E5 "
    score = as_midi(score_of(flat * 4 + sharp * 4))
    assert texts(score, "//fifths") == ["-3", "4"]
    assert texts(score, "//measure[@number='9']//fifths") == ["4"]
    assert texts(score, "//accidental") == []


def test_accidentals_hold_for_a_bar_and_through_a_tie():
    score = score_of("F#4:1 F#4 F4 F#4:2 | F#4:1 F5 F4")
    assert texts(score, "//accidental") == ["sharp", "natural", "sharp", "sharp", "natural"]


@pytest.mark.parametrize(
    ("music", "clefs"),
    [("C4 G4 C5 G5", ["G"]), ("C2 G2 C3 G3", ["F"]), ("G5 C5 " * 8 + "C2 G2 " * 8, ["G", "F"])],
)
def test_the_clef_follows_the_line(music, clefs):
    assert texts(score_of(music), "//clef/sign") == clefs


@pytest.mark.parametrize("read", [read_by_music21, read_by_verovio])
def test_a_very_high_run_is_printed_under_8va(read):
    score = score_of("C5 G5 E5 G4 " * 4 + "G5 E6 C7 D6 G5 D6 C5:2")
    signs = etree.fromstring(part(score)).xpath("//direction[.//octave-shift]")
    assert [sign.xpath("string(following::step)") for sign in signs] == ["E", "G"]
    assert read(part(score)) == heard(score)


def test_beams_follow_the_beat():
    assert texts(score_of("C5:1/2 " * 6, metre=(6, 8)), "//beam") == ["begin", "continue", "end"] * 2
    assert texts(score_of("C5:1/2 " * 6, metre=(3, 4)), "//beam") == ["begin", "end"] * 3
    assert texts(score_of("C5:3/4 D5:1/4"), "//beam") == ["begin", "end", "backward hook"]


def test_lyrics_title_and_tempo_are_written_as_text():
    lyrics = (Lyric(0.1, "Hel", None, True), Lyric(0.9, "lo"), Lyric(2, "<b>&\0\uffff"), Lyric(9, "Credits"))
    tempo = Tempo(np.zeros(1), np.array([90.0]))
    score = replace(
        as_midi(score_of("C5 D5 E5 r:9", metre=(6, 8))), lyrics=lyrics, title="A & B", tempo=tempo
    )
    assert texts(score, "//lyric/*") == ["begin", "Hel", "end", "lo", "single", "<b>&"]
    assert texts(score, "//work-title") == ["A & B"]
    assert texts(score, "//per-minute") == ["60"]


def test_a_hymn_s_words_reach_the_tune_from_another_voice():
    score = replace(score_of("E5 D5", "C4 B3"), lyrics=(Lyric(0, "A", 1, True), Lyric(1, "men", 1)))
    assert [lyric.text for lyric in loads(part(score, score.notes.part == 0)).lyrics] == [
        "A",
        "men",
    ]


def test_grace_notes_keep_their_order_and_slurs_their_span():
    score = loads(b"**kern\n*M2/4\n16eeq\n16ddq\n(4cc\n4b)\n*-\n")
    assert texts(score, "//step") == ["E", "D", "C", "B"]
    assert etree.fromstring(part(score)).xpath("//note[.//slur]//step/text()") == ["C", "B"]


def test_a_repeat_keeps_its_endings():
    source = load(FAULTS / "parts/volta.musicxml")
    data = part(source, source.notes.part == 0)
    assert (data.count(b"<repeat"), data.count(b"<ending")) == (2, 4)
    assert loads(data).signs == source.signs


@pytest.mark.parametrize(
    ("signs", "order"),
    [
        ({1: BarSigns(repeat_start=True), 2: BarSigns(repeat_times=3)}, [0, 1, 2, 1, 2, 1, 2, 3, 4]),
        ({1: BarSigns(fine=True), 4: BarSigns(jump="da capo", until="fine")}, [0, 1, 2, 3, 4, 0, 1]),
        (
            {1: BarSigns(segno=True, to_coda=True), 3: BarSigns(jump="dal segno"), 4: BarSigns(coda=True)},
            [0, 1, 2, 3, 1, 4],
        ),
    ],
)
@pytest.mark.parametrize("music", ["C5:4 D5 E5 F5 G5", "r:16 G5:4"], ids=["notes", "rests"])
def test_a_part_is_played_in_the_order_of_its_source(music, signs, order):
    assert playing_order(loads(part(replace(score_of(music), signs=signs)))).tolist() == order


def test_an_order_that_no_sign_shows_is_written_out():
    written = loads(part(replace(score_of("C5:4 D5"), expansion=(0, 1, 0))))
    assert (written.notes.pitch.tolist(), written.bars.number) == ([72, 74, 72], ("1", "2", "3"))


def test_chord_symbols_verses_and_composer_are_kept():
    chords = (
        ChordSymbol(0, 1, -2, "major-seventh", "maj7", bass=2),
        ChordSymbol(1.5, 1, 1, "dominant", "7♭9", degrees=((9, -1, "add"),)),
        ChordSymbol(6, 1, None),
    )
    first, second = (Lyric(0, "Mor", 0, True), Lyric(2, "ning", 0)), (Lyric(0, "Night", 0),)
    score = score_of("C5:2 D5 r:8", "C3:12")
    score = replace(score, chords=chords, lyrics=first, later_verses=(second,), composer="Anon & Co")
    written = loads(part(score, score.notes.part == 0))
    assert [(chord.onset, str(chord)) for chord in written.chords] == [
        (0, "B♭maj7/D"),
        (1.5, "G7♭9"),
        (6, "N.C."),
    ]
    assert written.chords[1].degrees == chords[1].degrees
    assert (written.verses, written.composer) == ((first, second), "Anon & Co")


def test_a_part_is_written_on_the_beats_that_were_found():
    """Four bars, played at 92 and slowing down, in a file that says 120."""
    written = as_midi(score_of("E5:1 E5 F5 G5 | G5 F5 E5 D5 | C5 C5 D5 E5 | E5:3/2 D5:1/2 D5:2"))
    written_beats = np.arange(-1.0, 18)
    beats = written_beats * 120 / 92 * (1 + written_beats / 100)

    def played(time):
        return np.interp(time, written_beats, beats)

    notes, bars = written.notes, written.bars
    notes = replace(notes, onset=played(notes.onset), duration=played(notes.end) - played(notes.onset))
    columns = bars.number, played(bars.onset), np.diff(played(bars.edges)), bars.numerator, bars.denominator
    found = FoundBars(*columns, bars.key, beats, written_beats, written=bars, replaced=bars)
    score = replace(written, notes=notes, bars=found)
    assert values(score) == values(written)
    assert len(texts(score, "//per-minute")) == 1


def test_the_pedal_holds_short_notes():
    source = load(FAULTS / "midi/pedal.mid")
    assert loads(part(source, source.notes.part == 0)).notes.duration.tolist() == [2] * 16


def test_another_instrument_takes_over_in_the_same_register():
    score = score_of("C5 D5 E5 G5 r:4 E5:1 D5 C5:2", "r:4 F3:1 E3 D3 F3")
    data = melody_bytes(by_part(score, Role.MELODY, Role.MELODY), ExtractOptions(), ".musicxml")
    assert loads(data).notes.pitch.tolist() == [72, 74, 76, 79, 77, 76, 74, 77, 76, 74, 72]


def test_no_note_of_a_very_fast_line_is_dropped():
    score = as_midi(score_of("C5:1/32 D5 E5 F5 G5 A5 B5 C6 G5:3/4 " * 4))
    assert sorted(loads(part(score)).notes.pitch) == sorted(score.notes.pitch)


def test_a_note_that_leads_up_from_outside_the_key_is_a_sharp():
    score = as_midi(score_of("F4 A4 Bb4 C5 F4 G4 A4 Bb4 " * 2 + "Ab4 A4 F4 Bb4"))
    assert texts(score, "//accidental") == ["sharp"]


def test_a_very_fast_tempo_is_counted_in_bars():
    score = replace(score_of("C5 D5 E5", metre=(3, 4)), tempo=Tempo(np.zeros(1), np.array([396.0])))
    assert texts(score, "//metronome/*") == ["half", "132"]
    assert loads(part(score)).tempo.qpm.tolist() == [396]


def test_first_violin_parts_come_back_note_for_note(corpora):
    for path in random.Random(0).sample(sorted(corpora.glob("quartets/kern/*/*.krn")), 8):
        score = load(path)
        data = part(score, score.notes.part == 0)
        assert_well_written(data)
        written = {(onset, pitch) for onset, _, pitch in heard(loads(data))}
        source = {(onset, pitch) for onset, _, pitch in heard(score.select(score.notes.part == 0))}
        assert written <= source
        assert len(written) >= 0.97 * len({onset for onset, _ in source})
