import contextlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import melodicity
from melodicity import Analysis, InputError, MelodicityError, Role
from melodicity.evaluation import metrics
from melodicity.methods import Prediction, get_method
from melodicity.score import Notes, Part, Score
from melodicity.score.bars import bars_from_metres
from melodicity.score.labelled import NOT_MELODY, UNKNOWN, role_set
from melodicity.training import labels as reading
from melodicity.training.labels import read_labels
from tests.duets import duet, write_files
from tests.midi import SONG
from tests.music import score_of

HEAD = "file,part,role,bars,beat,pitch\n"
LETTERS = {role_set(role): str(role)[0].upper() for role in Role} | {NOT_MELODY: "n", UNKNOWN: "?"}
LETTERS[NOT_MELODY & ~role_set(Role.DOUBLING)] = "o"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("labels"), {"song.krn": duet(), "Études/a b.krn": duet()})


def read(folder, text):
    (folder / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_labels(folder / "labels.csv")


def picture(labels):
    """A letter for each note of the first piece, part by part."""
    piece = labels.pieces[0]
    lines = (piece.allowed[piece.score.notes.part == part] for part in range(len(piece.score.parts)))
    return " ".join("".join(LETTERS[roles] for roles in line) for line in lines)


@contextlib.contextmanager
def loading(score):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "load", lambda path, tune: score)
        yield


@pytest.mark.parametrize(
    ("rows", "expected", "main"),
    [
        ("Flute,melody", "MMMMMMMM nnnnnnnn", (0,)),
        ("2,melody", "nnnnnnnn MMMMMMMM", (1,)),
        ("Cello,bass", "???????? BBBBBBBB", ()),
        ("Flute,melody,2", "????MMMM ????nnnn", (0,)),
        ("Flute,melody,1 | Cello,doubling,2", "MMMM???? ooooDDDD", (0,)),
        ("Flute,accompaniment,2 | Flute,melody", "MMMMAAAA nnnnnnnn", (0,)),
        ("Cello,melody,1 | all,accompaniment,1-", "AAAAAAAA MMMMAAAA", (1,)),
        ("Flute,melody | all,unknown,1", "????MMMM ????nnnn", (0,)),
        ("Flute,melody,2,2,E5 | Flute,melody,2,3", "????nMMn ????nnnn", (0,)),
        ("Flute,melody,1 to 2,,E5 G5", "nnMnMMnn nnnnnnnn", (0,)),
        ('Flute,melody,1,"1, 3",top | Flute,bass,2,,all', "MnMnBBBB nnnn????", (0,)),
        ("Flute,melody,1 | Cello,interlude,2", "MMMMnnnn nnnnMMMM", (0,)),
        ("Flute,effect,1,4.05,77 | Flute,melody", "MMMEMMMM nnnnnnnn", (0,)),
    ],
)
def test_what_labels_mean(folder, rows, expected, main):
    labels = read(folder, "\n".join(f"song.krn,{row}" for row in rows.split(" | ")))
    assert (picture(labels), labels.pieces[0].main_parts) == (expected, main)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffFile;Part;Role;Bars\r\nsong.krn;Flute;melody;1\r\nsong.krn;Cello;bass;1-2\r\n;;;\r\n",
        "My labels, 2nd try\n\n ROLE , Bar(s), File ,Part,Remark\n"
        " Melody ,1, SONG.KRN , flute ,nice\n"
        "BASS,1 – 2,./song.krn,2.0",
        "sep=;\nTitle;;\nsong.krn;Flute;mel;1,0\n\n# a remark, and more\nsong.krn;#2;bass;1 to end",
        "file\tpart\trole\tfrom\tto\nsong.krn\tFlute\tmelody\t1\t1\n\tCello\tbass\t1\t2".encode("utf-16"),
        'song.krn,Flute,melody,1\rfile,part,role,bars\rsong.krn,Cello,bass,"1, 2"\rTotal,,,3',
        '"","file","part","role","Bar no.","beat"\n"1","song.krn",1,"melody",1,\n"2","song.krn",2,"bass",,',
        "file;part;role;bars;onset;version\nsong.krn;Cello;bass;;;1\n"
        + "".join(f"song.krn;Flute;melody;;{onset}\n" for onset in ("0", "1,0", "4/2", "2 31/32")),
    ],
)
def test_labels_are_read_as_spreadsheets_save_them(folder, text):
    assert picture(read(folder, text)) == "MMMM???? BBBBBBBB"


def test_groups_splits_and_paths_typed_on_windows(folder):
    text = "file,part,role,group,split\nE\u0301tudes\\A B.krn,1,melody\n"
    text += "song.krn,1,melody,X\nsong.krn,2,bass,,Test"
    labels = read(folder, text)
    assert ([piece.group for piece in labels.pieces], labels.splits) == (["", "x"], ["", "test"])
    with pytest.raises(InputError, match="row 3: the group 'x' has pieces both in and outside"):
        read(folder, text.replace("melody\n", "melody,x\n"))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("song.krn,Oboe,melody", "unknown part 'Oboe'; the parts are 1 Flute, 2 Cello"),
        ("song.krn,0,melody", "unknown part '0'"),
        ("song.krn,Flute,solo", "unknown role 'solo'; choose from melody"),
        (",,,2", "the role is missing"),
        ("song.krn,Flute", "the role is missing"),
        ("song.krn;Flute;melody", "the part is missing"),
        ("sang.krn,Flute,melody", "no file 'sang.krn'"),
        ("song.krn,Flute,melody,1-9", "unknown bar '9'; the bars run from 1 to 2"),
        ("song.krn,Flute,melody,2-1", "run backwards"),
        *[
            (f"song.krn,Flute,melody,{date}", "look like a date")
            for date in ("2-Jan", "Jan-02", "02. Mär", "1/2/2027", "2027-01-02", "46024")
        ],
        ("song.krn,Flute,melody,1,2,C5", "Flute starts no C5 at bar 1, beat 2"),
        ("song.krn,Flute,melody,,1,C5", "needs its bar and beat"),
        ("song.krn,Flute,melody,1,,C5 A5", "Flute starts no A5 there"),
        ("song.krn,Flute,melody,1,1,H4", "unknown pitch 'H4'"),
        ("song.krn,Flute,melody,1,1,C5,7", "more cells than columns"),
        ("song.krn,Cello,melody", "row 2 gives the same part and bars another role"),
    ],
)
def test_a_mistake_is_reported_with_its_row(folder, row, message):
    with pytest.raises(InputError, match=f"labels.csv: row 4: .*{message}"):
        read(folder, f"{HEAD}song.krn,Cello,bass\n\n{row}")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (HEAD, "no labels"),
        (b"PK\x03\x04", "save the labels as CSV"),
        ("song.krn,Flûte,melody".encode("cp1252"), "row 1: .*unknown part 'Flûte'"),
        ("file,part,role,version\nsong.krn,1,melody,3", "a newer melodicity"),
        ("file,part,role,Takte\nsong.krn,1,melody,1-2", "row 2: '1-2' .* head its column 'bars'"),
        ("file,part,role,bar,beat,note\nsong.krn,1,melody,1,1,C5", "head its column 'pitch'"),
        ("file,part,role,start,end\nsong.krn,1,melody,1,1", "headed 'start'; head it 'from'"),
        ("File name,part,role\nsong.krn,1,melody", "head it 'file'"),
        ("file,part,bars\nsong.krn,1,1", "no column is headed 'role'"),
    ],
)
def test_files_that_cannot_be_read_name_the_cause(folder, data, message):
    with pytest.raises(InputError, match=message):
        read(folder, data)


def test_a_file_that_excel_saved_as_windows_1252(folder):
    write_files(folder, {"Été.krn": duet(names=("Violoncelle", "Flûte"))})
    assert picture(read(folder, "Été.krn;Flûte;melody;1 – 2".encode("cp1252"))) == "MMMMMMMM nnnnnnnn"


def test_interludes_are_a_role_or_a_column(folder):
    for text in (HEAD + "song.krn,2,interlude,2", "file,part,role,bars,interlude\nsong.krn,2,melody,2,Yes"):
        (piece,) = read(folder, text).pieces
        assert np.flatnonzero(piece.interlude).tolist() == [9, 11, 13, 15]
    assert read(folder, "song.krn,2,melody").pieces[0].interlude is None


@pytest.mark.parametrize("name", ["song.mid", "quartet.krn", "piano.krn"])
def test_files_of_version_1_give_the_roles_that_they_were_written_from(tmp_path, name):
    old = Path(__file__).with_name("version1")
    roles = list(map(int, json.loads((old / "roles.json").read_text())[name]))
    music = shutil.copy(old / name if name == "piano.krn" else SONG.with_name(name), tmp_path)
    labels = shutil.copy((old / name).with_suffix(".csv"), tmp_path)
    assert read_labels(labels).pieces[0].allowed.tolist() == [role_set(Role(role)) for role in roles]
    assert melodicity.analyze(music, labels=labels, method="skyline").note_roles.tolist() == roles


def test_labels_of_a_short_passage_name_no_main_part(folder):
    with loading(score_of("C5:4 D5 E5 F5", "C3:4 D3 E3 F3")):
        assert read(folder, "song.krn,2,melody,4").pieces[0].main_parts == ()
        assert read(folder, "song.krn,2,melody,2-4").pieces[0].main_parts == (1,)


def test_repeated_bar_numbers_and_part_names(folder):
    score = score_of("C4:4 D4 E4 F4 G4", "C3:20", names=["Horn", "Horn"])
    with loading(replace(score, bars=replace(score.bars, number=("1", "2", "2", "1", "2a")))):
        assert picture(read(folder, "song.krn,Horn #1,melody,2")) == "?MM?? ?"
        assert picture(read(folder, "song.krn,1,melody,#4-2A")) == "???MM ?"
        with pytest.raises(InputError, match="several bars have the number 1; write #1 or #4"):
            read(folder, "song.krn,1,melody,1-2")
        with pytest.raises(InputError, match="several parts are called 'horn'; write one of #1, #2"):
            read(folder, "song.krn,horn,melody")
        # The long low note starts in a bar with no melody, and its later bars are labelled all the same.
        (piece,) = read(folder, "song.krn,2,melody,2").pieces
        assert metrics.bar_labels(piece).positive[:, 1].tolist() == [False, True, True, False, False]


_CELLS = [
    "song.krn",
    "1",
    "Flute",
    "all",
    "melody",
    "bass",
    "1-2",
    "#1",
    "C5",
    "1/0",
    "²",
    "9" * 5000,
    "~",
    '"',
]
_CELLS += ["file", "part", "role", "bars", "onset", "\0", "..", "-", ""]
_CELL = st.sampled_from(_CELLS) | st.text(max_size=4)
_ROW = st.builds(
    lambda start, rest: ",".join(start + rest),
    st.sampled_from([[], ["song.krn", "1", "melody"]]),
    st.lists(_CELL, max_size=4),
)


@settings(max_examples=150)
@given(st.binary() | st.lists(_ROW, max_size=3).map(lambda rows: "\n".join(rows).encode()))
def test_any_bytes_give_labels_or_an_error(folder, data):
    try:
        assert read(folder, data).pieces
    except MelodicityError as error:
        assert "labels.csv" in str(error)


_NOTE = st.tuples(
    st.integers(0, 2),
    st.sampled_from([0, 1 / 3, 0.334, 1, 2.99, 3, 4, 7.5, 9]),
    st.sampled_from([0, 0.5, 6]),
    st.sampled_from([0, 60, 61]),
    st.sampled_from([0, 0, 1, 3, 3, 4]),
)
_NAMES = st.lists(
    st.sampled_from(["", "2", "=A1", "all", "#1", "Horn", "horn", 'a;"b', "role"]), min_size=3, max_size=3
)


@settings(max_examples=120)
@given(st.lists(_NOTE, min_size=1, max_size=14), _NAMES, st.text("012a-", min_size=5, max_size=5))
def test_written_labels_read_back_as_the_same_roles(folder, rows, names, numbers):
    part, onset, duration, pitch, role = np.array(sorted(rows, key=lambda row: row[1])).T
    notes = Notes.of(part=part, onset=onset, duration=duration, pitch=pitch)
    bars = replace(bars_from_metres(15, [(0, 6, 8)]), number=tuple(numbers))
    score = Score(notes, tuple(map(Part, names)), bars, source=melodicity.load(folder / "song.krn").source)
    prediction = Prediction(role.astype(np.int8), np.zeros(len(rows)), np.ones(3))
    melodicity.annotate(
        Analysis(score, get_method("skyline"), prediction), folder / "Études/out.csv", force=True
    )
    with loading(score):
        (piece,) = read_labels(folder / "Études/out.csv").pieces
    assert piece.allowed.tolist() == [role_set(Role(int(number))) for number in role]
    assert piece.name == str(folder / "song.krn")


def test_written_labels_list_only_what_differs(folder):
    write_files(folder, {"turn.krn": duet(upper="cc dd ee ff DD DD DD cc")})
    melodicity.annotate(melodicity.analyze(folder / "turn.krn", method="skyline"), folder / "out.csv")
    assert (folder / "out.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "file,part,role,bars,beat,pitch,version",
        "turn.krn,Flute,accompaniment,,,,2",
        "turn.krn,Flute,melody,1,,,2",
        "turn.krn,Flute,melody,2,,C5,2",
        "turn.krn,Cello,accompaniment,,,,2",
        'turn.krn,Cello,melody,2,"1, 2, 3",C3 G3,2',
    ]
