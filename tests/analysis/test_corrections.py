"""What the user says is obeyed, and the rest is filled in around it."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melodicity import Analysis, InputError, Role, UsageError, analyze, load, read_labels
from melodicity.analysis import Correction
from melodicity.formats.labels.marks import LABEL_WORDS
from melodicity.methods import METHODS, Prediction, get_method
from melodicity.score.labelled import MELODY, UNKNOWN
from tests.analysis.scores import any_score, letters
from tests.duets import duet, write_files
from tests.midi import SONG
from tests.music import score_of

# A descant over the tune, which enters in bar 2 and is doubled in sixths, over block chords.
BAND = score_of(
    "C6:1 B5 A5 G5 | G5:4 | A5:2 G5",
    "r:4 | E5:1 D5 C5 D5 | E5 F5 G5 E5",
    "r:4 | G4:1 F4 E4 F4 | G4 A4 B4 G4",
    "C3+E3+G3:4 | C3+F3+A3 | C3+E3+G3",
    names=["Flute", "Voice", "Horn", "Piano"],
)


def descant(confidence=None):
    roles = np.where(BAND.notes.part == 0, Role.MELODY, Role.ACCOMPANIMENT).astype(np.int8)
    chance = np.array([0.6, 0.3, 0.1, 0])
    return Analysis(
        BAND, get_method("skyline"), Prediction(roles, chance[BAND.notes.part], chance, None, confidence)
    )


def test_a_named_part_takes_its_doublings_and_leaves_the_intro_as_an_interlude():
    found = descant().corrected(Correction("melody", parts=[1]))
    assert letters(found) == "IIIICCC MMMMMMMM DDDDDDDD AAAAAAAAA"
    assert (found.main_part, found.has_tune, found.parts["probability"].tolist()) == (1, True, [0, 1, 0, 0])
    assert found.notes["probability"][BAND.notes.part == 0].tolist() == [0.6] * 4 + [0] * 3
    assert found.explain().summary.endswith("By itself, the method chose Flute.")
    assert letters(found.uncorrected) == letters(descant())


@pytest.mark.parametrize("method", METHODS)
def test_named_chords_give_their_top_line(method):
    found = analyze(BAND, method=method, part="piano")
    assert BAND.notes.pitch[found.note_roles == Role.MELODY].tolist() == [55, 57, 55]
    assert [roles[3] for roles in found.bars["roles"]] == ["melody"] * 3


@pytest.mark.parametrize("method", ["skyline", "friberg", "soum-fontez"])
def test_a_named_piano_gives_its_tune_and_not_its_figuration(method):
    hands = score_of("C6:4 " * 4, "E5:2 D5 C5 D5 E5 F5 G5:4", "C3:1/2 G3 E3 G3 " * 8)
    score = replace(
        hands, notes=replace(hands.notes, part=np.minimum(hands.notes.part, 1)), parts=hands.parts[:2]
    )
    found = analyze(score.in_order(), method=method, part=2)
    assert found.score.notes.pitch[found.note_roles == Role.MELODY].tolist() == [76, 74, 72, 74, 76, 77, 79]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Voice,melody,2", "MMMMCMM MMMMAAAA AAAAAAAA AAAAAAAAA"),
        ("Flute,melody | Voice,melody,2", "MMMMCMM MMMMAAAA AAAAAAAA AAAAAAAAA"),
        ("Voice,melody,2 to 3", "MMMMCCC MMMMMMMM DDDDDDDD AAAAAAAAA"),
        ("Piano,melody,3,1,E3", "MMMMMAA AAAAAAAA AAAAAAAA AAAAAAAMA"),
        ("Voice,melody,3,1", "MMMMMAM AAAAMAAA AAAAAAAA AAAAAAAAA"),
        ("Flute,effect,1,2", "MEMMMMM AAAAAAAA AAAAAAAA AAAAAAAAA"),
        ("Flute,countermelody,3", "MMMMMCC AAAAMMMM AAAAAAAA AAAAAAAAA"),
        ("Flute,interlude,1 | Piano,bass,,,bottom", "IIIIMMM AAAAAAAA AAAAAAAA BAABAABAA"),
        ("Flute,bass | Flute,unknown,1 to 2", "MMMMMBB AAAAMMMM AAAAAAAA AAAAAAAAA"),
    ],
)
def test_labels_of_bars_and_notes_change_only_their_own_place(rows, expected):
    text = "\n".join(["part,role,bars,beat,pitch", *rows.split(" | ")])
    assert letters(descant().with_labels(text.encode())) == expected


def test_the_confidence_rises_with_the_share_of_the_melody_that_is_settled():
    assert descant(0.4).corrected(Correction("melody", parts=[0])).confidence == 1
    assert descant(0.4).corrected(Correction("melody", [0], bars=[0])).confidence == pytest.approx(5.2 / 7)
    assert descant().corrected(Correction("melody", parts=[0])).confidence is None


def test_the_later_correction_wins():
    voice, horn = Correction("melody", parts=[1]), Correction("melody", parts=[2])
    assert letters(descant().corrected(voice).corrected(horn)) == letters(descant().corrected(horn))
    note = Correction("bass", notes=[0])
    assert letters(descant().corrected(note, Correction("melody", parts=[0]))).startswith("MMMMMMM")
    with pytest.raises(UsageError, match="no bar 3"):
        descant().corrected(Correction("melody", parts=[1], bars=[3]))


def test_parts_go_by_name_number_and_channel():
    score = load(SONG)
    assert {
        analyze(score, method="skyline", part=p).main_part for p in ("FLUTE", 4, "4", "ch 4", ["#4"])
    } == {3}
    assert set(analyze(score, method="skyline", part=["Bass", 4]).parts["role"][3:5]) == {"melody"}
    with pytest.raises(UsageError, match="the parts are 1 Strings"):
        analyze(score, part=0)
    with pytest.raises(UsageError, match="no pitched note"):
        analyze(score, part="channel 10")


@pytest.mark.parametrize("has_staves", [True, False])
def test_a_hand_is_named_by_the_staff_column(has_staves):
    hands = score_of("E5+G5:2 F5+A5 E5+G5:4", "C3:1 D3 E3 F3 G3 E3 C3:2")
    notes = replace(hands.notes, part=0 * hands.notes.part, staff=hands.notes.part * has_staves)
    piano = analyze(replace(hands, notes=notes, parts=hands.parts[:1]), method="skyline")
    for staff in ("2", "Left hand"):
        found = piano.with_labels(f"part,staff,role\n1,{staff},melody".encode())
        assert ((found.note_roles == Role.MELODY) == (hands.notes.part == 1)).all()
    with pytest.raises(InputError, match="row 2: no staff '3'"):
        piano.with_labels(b"part,staff,role\n1,3,melody")


def test_labels_follow_their_music(tmp_path):
    other = duet("another")
    write_files(tmp_path, {"a.krn": duet(), "b.krn": other, "one.csv": b"a.krn,Cello,melody"})
    write_files(tmp_path, {"two.csv": b"a.krn,Cello,melody\nb.krn,Flute,melody"})

    def main_part(music, labels):
        return analyze(music, method="skyline", labels=tmp_path / labels).main_part

    assert [main_part(music, "two.csv") for music in (duet(), other, tmp_path / "a.krn")] == [1, 0, 1]
    assert main_part(shutil.copy(tmp_path / "a.krn", tmp_path / "copy.krn"), "two.csv") == 1
    with pytest.raises(InputError, match=r"no row is for .*b\.krn, only for a\.krn"):
        main_part(tmp_path / "b.krn", "one.csv")
    (tmp_path / "moved").mkdir()
    assert main_part((tmp_path / "a.krn").rename(tmp_path / "moved/a.krn"), "two.csv") == 1
    assert main_part((tmp_path / "moved/a.krn").rename(tmp_path / "c.krn"), "one.csv") == 1


def test_labels_name_a_tune_of_a_book(tmp_path):
    pytest.importorskip("lytk")
    (tmp_path / "book.abc").write_text("X:1\nK:C\nCDEF|\n\nX:2\nK:C\nGABc|cBAG|\n")
    found = analyze(tmp_path / "book.abc", tune=2, method="skyline").corrected(Correction("bass", [0], [1]))
    (tmp_path / "labels.csv").write_bytes(found.correction_bytes("book.abc"))
    assert letters(analyze(tmp_path / "book.abc", tune=2, labels=tmp_path / "labels.csv")).endswith("BBBB")
    assert len(read_labels(tmp_path / "labels.csv").pieces[0].allowed) == 8
    with pytest.raises(InputError, match=r"only for book\.abc#2"):
        analyze(tmp_path / "book.abc", labels=tmp_path / "labels.csv")


def test_one_corrected_note_teaches_nothing_about_the_others(tmp_path):
    write_files(tmp_path, {"a.krn": duet()})
    found = analyze(tmp_path / "a.krn", method="skyline").corrected(Correction("melody", notes=[1]))
    (tmp_path / "labels.csv").write_bytes(found.correction_bytes("a.krn"))
    assert (
        read_labels(tmp_path / "labels.csv").pieces[0].allowed.tolist() == [UNKNOWN, MELODY] + [UNKNOWN] * 14
    )


@st.composite
def corrected(draw):
    score = draw(any_score())
    analysis = analyze(score, method=draw(st.sampled_from(METHODS)), metre="file")

    def some(things):
        return st.lists(st.integers(0, len(things) - 1), min_size=1, max_size=3)

    role = st.sampled_from(("melody",) * 4 + LABEL_WORDS)
    spans = st.builds(Correction, role, some(score.parts), st.none() | some(score.bars))
    said = draw(
        st.lists(spans | st.builds(Correction, role, notes=some(score.notes)), min_size=1, max_size=4)
    )
    return analysis.corrected(*said), said[-1]


@settings(max_examples=50)
@given(corrected())
def test_the_last_word_is_obeyed_and_the_answer_stays_true(case):
    found, said = case
    notes, bar = found.score.notes, found.score.bars.at(found.score.notes.onset)
    meant = np.isin(np.arange(len(notes)), said.notes) | np.isin(notes.part, said.parts)
    meant &= notes.pitched & (True if said.bars is None else np.isin(bar, said.bars))
    if said.role in ("melody", "interlude"):
        assert not said.notes or (found.note_roles[meant] == Role.MELODY).all()
        assert (
            found.interlude[meant & (found.note_roles == Role.MELODY)] == (said.role == "interlude")
        ).all()
    elif said.role != "unknown":
        assert set(np.array(found.notes["role"])[meant]) <= {said.role}
    if found.has_tune:
        tune = notes[(found.note_roles == Role.MELODY) & ~found.interlude]
        count, time = (np.bincount(tune.part, weights) for weights in (None, tune.duration))
        assert count[found.main_part] == count.max() or time[found.main_part] == time.max()
    assert all(0 <= row["probability"] <= 1 for row in found.to_dict()["parts"] + found.to_dict()["notes"])
    assert found.explain().summary and found.facts.melody_share <= 1


@settings(max_examples=50)
@given(corrected())
def test_corrections_and_whole_answers_read_back_the_same(case):
    found, _ = case
    assert letters(found.uncorrected.with_labels(found.correction_bytes("a.mid"))) == letters(found)
    other = analyze(found.score, method="skyline", metre="file")
    assert letters(other.with_labels(found.label_bytes("labels.csv"))) == letters(found)


@pytest.mark.parametrize("column", ["version\n2,bass,2,1", "metre\n2,bass,2,file"])
def test_labels_may_count_other_bars_than_the_analysis(column):
    found = analyze(SONG, method="skyline", metre="3/4").with_labels(f"part,role,bars,{column}".encode())
    notes = found.score.notes
    assert found.score.bars.numerator[1] == 3
    assert (found.is_corrected == ((notes.part == 1) & (notes.onset >= 4) & (notes.onset < 8))).all()


def test_labels_remember_the_metre_that_they_were_made_in():
    found = analyze(SONG, method="skyline", metre="3/4").corrected(Correction("bass", [1], [4]))
    again = analyze(SONG, method="skyline", labels=found.correction_bytes("song.mid"))
    assert letters(again) == letters(found) and again.facts.metre == "3/4"


def test_a_played_note_that_rings_on_does_not_replace_the_next_of_its_line():
    score = score_of("C5 D5 E5")
    played = replace(score, notes=replace(score.notes, duration=np.array([3.0, 1, 1])), engraved=False)
    assert letters(analyze(played, labels=b"part,role,onset\n1,melody\n1,melody,0")) == "MMM"
