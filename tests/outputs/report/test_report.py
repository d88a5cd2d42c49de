"""The report of every kind of input."""

import random
import re
from dataclasses import replace
from html import escape

import numpy as np
import pytest

import melodicity
from melodicity import OutputError, Role, UsageError
from melodicity.formats import loads
from melodicity.formats.child_process import Child, ChildCrash
from melodicity.formats.musicxml import mxl
from melodicity.outputs.report import documents, page
from melodicity.outputs.report.engraving import engrave
from tests.midi import SONG, line, meta, midi, name, tempo
from tests.outputs.analyses import analysis_of, quartet, song

HYMN = SONG.with_name("hymn.musicxml").read_bytes()
HOSTILE = """</title></script></svg>"'><img src=x onerror=alert(1)> $style &amp; <!--"""


def mei(words="la", extra=""):
    return f"""<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0">
    <meiHead><fileDesc><titleStmt><title>{words}</title></titleStmt></fileDesc></meiHead>
    <music><body><mdiv><score>
    <scoreDef meter.count="2" meter.unit="4"><staffGrp>
      <staffDef n="1" lines="5" clef.shape="G" clef.line="2"><label>{words}</label></staffDef>
    </staffGrp></scoreDef>
    <section><measure n="1"><staff n="1"><layer>
      <note dur="4" oct="5" pname="c"><verse><syl>{words}</syl></verse></note>
      <note dur="4" oct="5" pname="d"/>
    </layer></staff>{extra}</measure></section>
    </score></mdiv></body></music></mei>""".encode()


def musicxml(words):
    return f"""<score-partwise><work><work-title>{words}</work-title></work>
    <part-list><score-part id="P"><part-name>{words}</part-name></score-part></part-list>
    <part id="P"><measure number="{words}"><attributes><divisions>1</divisions></attributes>
      <direction><direction-type><words>{words}</words></direction-type></direction>
      <note><pitch><step>C</step><octave>5</octave></pitch><duration>4</duration><type>whole</type>
        <lyric><text>{words}</text></lyric></note>
    </measure></part></score-partwise>""".encode()


def skyline(data):
    return melodicity.analyze(loads(data), method="skyline")


def drawn_rows(html):
    return set(map(int, re.findall(r'data-note="(\d+)"', html)))


@pytest.mark.parametrize(
    "data",
    [
        HYMN,
        mxl.pack(HYMN),
        HYMN.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
        b"\xef\xbb\xbf**kern\t**kern\r\n\r\n4C 4G \t4cc\r\n4D\t[4ee\r\n=\t=\r\n2C\t2ee]\r\n*-\t*-\r\n",
        mei(),
        b"X:1\nT:Two voices\nM:2/4\nL:1/4\nK:C\nV:1\ncd|e2|]\nV:2\nCG,|C2|]\n",
    ],
    ids=["MusicXML", "compressed", "UTF-16", "untidy kern", "MEI", "ABC"],
)
def test_every_notated_format_is_engraved_and_has_a_roll(show, data):
    analysis = skyline(data)
    shown, rows = show(analysis), set(range(len(analysis.score.notes)))
    assert shown.is_visible("#score .engraving >> nth=0") and drawn_rows(shown.inner_html("#score")) == rows
    shown.keyboard.press("v")
    shown.wait_for_selector("#roll .note")
    assert drawn_rows(shown.inner_html("#roll")) == rows


CELLO_IN_C = b"**kern\t**kern\t**kern\t**kern\n*clefC\t*clefF\t*clefG\t*clefG\n1B\t1d\t1g\t1b\n*-\t*-\t*-\t*-"


def kern_chord(clefs):
    line = "\t".join(f"*clef{clef}" for clef in clefs.split())
    return f"**kern\t**kern\t**kern\n{line}\n1C\t1d\t1gg\n*-\t*-\t*-\n".encode()


@pytest.mark.parametrize(
    ("data", "clefs"),
    [
        (kern_chord("C F F"), "GCF"),
        (kern_chord("C F G").replace(b"1C", b"1c"), "GCG"),
        (b"!!!OTL: String Quartet\n" + CELLO_IN_C, "GGCF"),
        (kern_chord("F4 F F"), "GGF"),
        (kern_chord("G2 F4 F4"), "FFG"),
        (b"X:1\nL:1/1\nK:C\nV:1\nc|]\nV:2\nC,|]\n", "GF"),
        (musicxml("la"), "G"),
    ],
)
def test_a_missing_or_vague_clef_is_made_to_fit_the_notes(data, clefs):
    (system,) = engrave(skyline(data), ["wide"]).systems["wide"]
    signs = {"E050": "G", "E05C": "C", "E062": "F"}
    assert "".join(signs.get(glyph, "") for glyph in re.findall('href="#(\\w+)"', system.svg)) == clefs


def test_kern_staves_get_their_parts_names_also_where_spines_are_split():
    rows = ["**kern **kern", "*Icello *Iflt", "*^ *", "1C 1G 1gg", "*v *v *", "*- *-"]
    analysis = skyline("\n".join(rows).replace(" ", "\t").encode())
    (system,) = engrave(analysis, ["wide"]).systems["wide"]
    assert re.findall(r">([^<]+)</tspan>", system.svg) == list(analysis.score.part_names)
    assert drawn_rows(system.svg) == {0, 1, 2}


def test_the_last_word_of_a_line_is_not_cut_off(show):
    shown = show(skyline(midi(line([60, 62, 64, 65]) + meta(1800, 5, b"everlastingly"))))
    word, sheet = (shown.locator(f"#roll {what}").bounding_box() for what in (".lyric", ".sheet"))
    assert word["x"] + word["width"] <= sheet["x"] + sheet["width"]


def test_midi_opens_on_the_roll_with_its_lyrics(show):
    shown = show(song())
    shown.wait_for_selector("#roll .note.melody")
    assert shown.is_disabled("[value=score]") and not shown.locator(".warning").count()
    assert shown.locator("#roll .lyric").first.text_content().rstrip("-") == song().score.lyrics[0].text


@pytest.mark.parametrize(
    "data", [midi(line([36, 38, 36, 38], 9)), midi(tempo(0, 90))], ids=["drums only", "no notes"]
)
def test_music_without_a_tune_still_gets_a_page_that_plays(show, data):
    analysis = skyline(data)
    shown = show(analysis)
    shown.wait_for_selector("#roll svg")
    assert shown.inner_text("#parts h2").startswith("No tune") and "no pitched note" in shown.inner_text(
        "main"
    )
    assert shown.locator("#roll .note.drums").count() == len(analysis.score.notes)
    assert shown.eval_on_selector("#play", "button => (button.click(), button.textContent)") == "Pause"


@pytest.mark.parametrize(
    "data",
    [
        midi(name(HOSTILE.encode()), name(HOSTILE.encode()) + meta(0, 5, HOSTILE.encode()) + line([60, 62])),
        musicxml(escape(HOSTILE)),
        mei(escape(HOSTILE)),
        f'!!!OTL: {HOSTILE}\n**kern\t**text\n*I"{HOSTILE}\t*\n1c\t{HOSTILE}\n*-\t*-\n'.encode(),
    ],
    ids=["MIDI", "MusicXML", "MEI", "kern"],
)
def test_titles_names_and_lyrics_stay_text(show, data):
    analysis = skyline(data)
    score, shown = analysis.score, show(analysis)
    assert "<img" in score.title and "<img" in score.part_names[0]
    assert shown.title() == shown.inner_text("h1") == score.title
    assert shown.text_content(".ranking .name") == score.part_names[0]
    assert shown.text_content("#now-layers") == f"mel ({score.part_names[0]})"
    shown.check("[value=roll]")
    shown.wait_for_selector("#roll .note")
    assert shown.locator("#roll .lyric").count() == len(score.lyrics)
    assert not shown.locator("img, .warning").count() and shown.locator("script").count() == 2


def test_an_mei_file_s_own_drawings_bring_nothing_but_shapes(tmp_path):
    drawing = """<dir staff="1" tstamp="1"><fig><svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">
      <script>alert(1)</script><image href="picture.png"/><rect width="7777" height="9" onclick="alert(1)"/>
    </svg></fig></dir>"""
    assert melodicity.report(skyline(mei(extra=drawing)), tmp_path / "page.html") == []
    assert not re.search(r"alert\(|picture\.png", (tmp_path / "page.html").read_text(encoding="utf-8"))


def test_if_the_engraver_dies_the_page_has_the_roll_and_the_reason(show, monkeypatch, tmp_path):
    def crash(child, *request):
        raise ChildCrash("verovio crashed")

    monkeypatch.setattr(Child, "call", crash)
    (warning,) = melodicity.report(quartet(), tmp_path / "page.html")
    assert "verovio crashed" in warning
    shown = show(quartet())
    shown.wait_for_selector("#roll .note.melody")
    assert warning in shown.inner_text("#music .warning") and shown.is_disabled("[value=score]")


def test_a_long_score_is_engraved_in_sections_and_drawn_as_it_comes_into_view(show, monkeypatch, tmp_path):
    monkeypatch.setattr(documents, "_MOST_MEASURES_AT_ONCE", 0)
    monkeypatch.setattr(page, "_PLAIN_CHARACTERS", 0)
    head, body, tail = re.fullmatch(
        r"(.*?)(<measure.*</measure>)(.*)", musicxml("la").decode(), re.S
    ).groups()
    analysis, steps = skyline((head + body * 200 + tail).encode()), []
    melodicity.report(analysis, tmp_path / "page.html", progress=lambda *step: steps.append(step))
    assert steps[0] == (0, 200) and steps[-1] == (200, 200) and len(set(steps)) > 10

    shown = show(analysis)
    shown.wait_for_selector('#score [data-note="0"]')
    assert 199 not in drawn_rows(shown.inner_html("#score"))
    shown.get_by_label("Bar", exact=True).fill("199")
    shown.wait_for_selector('#score [data-note="199"]')
    shown.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert re.findall(r'data-note="(\d+)"', shown.inner_html("#score")) == list(map(str, range(200)))


def test_an_unnamed_quartet_s_parts_are_called_what_its_layers_call_them():
    score = replace(quartet().score.blind(), title="String Quartet")
    roles = np.where(score.notes.part == 0, Role.MELODY, Role.ACCOMPANIMENT)
    assert "Main part: Vln1" in analysis_of(score, roles)._repr_html_()


@pytest.mark.parametrize(
    ("target", "error"), [("song.mid", OutputError), ("other.mid", UsageError), ("no/page.html", OutputError)]
)
def test_a_bad_output_is_refused(tmp_path, target, error):
    (tmp_path / "song.mid").write_bytes(SONG.read_bytes())
    with pytest.raises(error):
        melodicity.report(song(tmp_path / "song.mid"), tmp_path / target)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [SONG.read_bytes()]


def test_the_command(cli, tmp_path):
    done = cli("report", SONG.with_name("quartet.krn"), "-o", tmp_path / "page.html", "--method", "skyline")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert len(drawn_rows((tmp_path / "page.html").read_text(encoding="utf-8"))) == len(quartet().score.notes)


def test_the_command_obeys_corrections_and_spares_a_label_file(cli, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("part,role\nBass,melody\n")
    assert cli("report", SONG.with_name("hymn.musicxml"), "-o", labels).returncode == 1
    assert not cli(
        "report", SONG.with_name("hymn.musicxml"), "-o", tmp_path / "a.html", "--labels", labels
    ).returncode
    assert "Main part: Bass" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_thousand_parts_in_unison_get_a_page(tmp_path):
    analysis = skyline(midi(*[line([60, 62, 64, 65, 67, 65, 64, 62])] * 1000))
    assert melodicity.report(analysis, tmp_path / "page.html") == []
    assert (tmp_path / "page.html").stat().st_size < 1_000_000


def test_a_symphony_movement_shows_progress(cli, corpora, tmp_path):
    symphony = corpora / "hauptstimme" / "Beethoven_Op.21_3.mxl"
    done = cli("report", symphony, "-o", tmp_path / "page.html", "--method", "skyline")
    assert done.returncode == 0 and "Engraving bars" in done.stderr and "100%" in done.stderr


def test_real_scores_have_each_note_on_the_line_of_its_time(corpora):
    pick = random.Random(0).sample
    for pattern in ("quartets/kern/*/*.krn", "lieder/**/*.mxl", "formats/mei*/*.mei"):
        for path in pick(sorted(corpora.glob(pattern)), 2):
            analysis = melodicity.analyze(path, method="skyline")
            notes, seen = analysis.score.notes, set()
            for system in engrave(analysis, ["narrow"]).systems["narrow"]:
                rows = np.array([head[0] for head in system.heads], int)
                assert (notes.onset[rows] <= system.times[-1]).all() and (
                    notes.end[rows] >= system.times[0]
                ).all()
                seen.update(rows.tolist())
            assert len(seen) >= 0.99 * len(notes), path
