"""MEI, which is timed by verovio."""

import pytest

from melodicity import InputError
from melodicity.formats import limits, loads
from melodicity.formats.verovio_process import Verovio
from melodicity.score import Lyric
from tests.formats.notation import bars, mei, names, rows


def note(name, value=4, more="", inside=""):
    return f'<note pname="{name[0]}" oct="{name[1]}" dur="{value}" {more}>{inside}</note>'


def staff(*layers, n=1):
    return (
        f'<staff n="{n}">'
        + "".join(f'<layer n="{i}">{x}</layer>' for i, x in enumerate(layers, 1))
        + "</staff>"
    )


def test_chords_layers_ties_and_grace_notes():
    chord = '<chord dur="2"><note pname="c" oct="5"/><note pname="e" oct="5" tie="i"/></chord>'
    first = staff(note("b4", 8, 'grace="acc"') + note("a4") + '<rest dur="4"/>' + chord, note("c4", 1))
    score = loads(mei(first, staff(note("e5", 1, 'tie="t"'))))
    assert rows(score) == [(0, 4, 60), (0, 1, 69), (0, 0, 71), (2, 2, 72), (2, 6, 76)]
    assert score.notes.voice.tolist() == [1, 0, 0, 0, 0] and score.title == "Étude"


def test_grace_notes_leave_the_time_of_other_notes_alone():
    grace = note("d5", 16, 'grace="unacc"')
    bar = staff(grace * 3 + note("c4", 2) + grace + note("c4", 4) + '<rest dur="4"/>')
    score = loads(mei(bar, bar))
    timed = [row[:2] for row in rows(score) if row[2] == 60]
    assert timed == [(0, 2), (2, 1), (4, 2), (6, 1)] and set(score.notes.onset.tolist()) == {0, 2, 4, 6}


def test_tuplets_however_they_are_written():
    def three(*marks):
        return "".join(note("c4", 8, mark) for mark in marks)

    music = f'<tuplet num="3" numbase="2">{three("", "", "")}</tuplet>'
    music += three('tuplet="i1"', 'tuplet="m1"', 'tuplet="t1"') + three('xml:id="a"', "", 'xml:id="b"')
    span = '<tupletSpan staff="1" num="3" numbase="2" startid="#a" endid="#b"/>'
    assert (3 * loads(mei(staff(music + note("d4")) + span)).notes.onset).round(6).tolist() == list(range(10))


def test_the_key_and_accidentals_apply_as_in_print():
    first = staff(note("f4") + note("c5", 4, 'accid="s"') + note("c5") + note("f4", 4, 'accid="n"'))
    score = loads(mei(first, staff(note("c5", 2) + note("f4", 2)), signatures='keysig="1s"'))
    assert score.notes.pitch.tolist() == [66, 73, 73, 65, 72, 66] and score.bars.key.tolist() == [1, 1]


def test_parts_transposition_and_a_two_staff_piano():
    staves = (
        '<staffDef n="1" lines="5" trans.semi="-2" trans.diat="-1"><label>Clarinet</label></staffDef>'
        '<staffGrp symbol="brace"><label>Piano</label><staffDef n="2" lines="5"/><staffDef n="3" lines="5"/>'
        "</staffGrp>"
    )
    music = "".join(staff(note(name, 1), n=n) for n, name in enumerate(("d5", "e4", "c3"), 1))
    score = loads(mei(music, staves=staves))
    assert names(score) == ["Clarinet", "Piano"]
    assert rows(score, "part", "staff", "pitch") == [(0, 0, 72), (1, 1, 48), (1, 0, 64)]


def test_pickup_lyrics_dynamics_and_slurs():
    begin, end = (
        f'<verse n="1"><syl wordpos="{at}">{text}</syl></verse>' for at, text in ("iA", ("t", "men"))
    )
    marks = '<dynam staff="1" tstamp="1">p</dynam><slur staff="1" startid="#a" endid="#b"/>'
    second = staff(note("c5", 2, 'xml:id="a"', end) + note("d5", 2, 'xml:id="b"')) + marks
    score = loads(mei(staff(note("g4", 4, inside=begin)), second))
    assert bars(score) == [("1", 0, 1, 4, 4), ("2", 1, 4, 4, 4)]
    assert rows(score, "velocity", "slurred") == [(80, 0), (49, 1), (49, 0)]
    assert score.lyrics == (Lyric(0, "A", 0, True), Lyric(1, "men", 0, False))


def test_only_one_editorial_reading_sounds():
    readings = f"<app><lem>{note('c4', 1)}</lem><rdg>{note('d4', 1)}</rdg></app>"
    assert rows(loads(mei(staff(readings)))) == [(0, 4, 60)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(mei(staff(note("c4")))[:-60], "is cut off"), (b"<mei><meiHead/></mei>", "no <music>"), (mei(), "no ")],
    ids=["cut off", "a header alone", "no measures"],
)
def test_a_faulty_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        loads(data)


def test_a_library_that_hangs_costs_one_error():
    with Verovio(timeout=0) as verovio, pytest.raises(InputError, match="verovio took over 0 s"):
        verovio.call("getVersion")


def test_signs_for_the_same_again_are_played():
    first, second = staff(note("c4", 2) + note("d4", 2)), staff(note("e4") + "<beatRpt/><halfmRpt/>")
    score = loads(mei(first, staff("<mRpt/>"), second, staff("<mRpt2/>"), staff("<mSpace/>")))
    assert score.notes.pitch.tolist() == [60, 62] * 2 + [64] * 4 + [60, 62] + [64] * 4
    assert score.bars.end == 20 and len(set(score.source.place[:, 0])) == len(score.notes)


def test_copies_cannot_multiply_without_end(monkeypatch):
    monkeypatch.setattr(limits, "MAX_COPIED_ELEMENTS", 5000)
    layers = "".join(
        f'<beam xml:id="b{n + 1}">' + f'<beam copyof="#b{n}"/>' * 30 + "</beam>" for n in range(6)
    )
    with pytest.raises(InputError, match="too large"):
        loads(mei(staff(f'<beam xml:id="b0">{note("c4")}</beam>{layers}')))


def test_a_bar_with_no_number_takes_no_other():
    whole, short = staff(note("c4", 1)), staff(note("c4"))
    data = mei(short, whole, short, whole, whole)
    for old, new in ((1, ""), (2, 'n="1"'), (3, ""), (4, 'n="2"'), (5, "")):
        data = data.replace(f'<measure n="{old}"'.encode(), f"<measure {new} ".encode(), 1)
    assert loads(data).bars.number == ("0", "1", "1a", "2", "3")


def test_verses_chords_pedal_ossia_and_a_stray_rest():
    verses = '<verse n="1"><syl>one</syl></verse><verse n="2"><syl>two</syl></verse>'
    marks = '<harm staff="1" tstamp="3">G7</harm><pedal staff="1" tstamp="1" dir="down"/>'
    music = staff(note("c5", 1, inside=verses), note("c4", 1) + '<rest dur="4"/>') + marks
    ossia = f"<ossia>{staff(note('g5', 1)).replace('staff', 'oStaff')}{staff(note('d5', 1))}</ossia>"
    score = loads(mei(music, ossia))
    assert rows(score) == [(0, 4, 60), (0, 4, 72), (4, 4, 74)] and "bar 1: " in score.warnings[0]
    assert [verse[0].text for verse in score.verses] == ["one", "two"]
    assert (score.chords[0].onset, str(score.chords[0]), score.pedal.end.tolist()) == (2, "G7", [4])
