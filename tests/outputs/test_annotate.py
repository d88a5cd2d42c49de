import random
import re
import zipfile
from dataclasses import replace

import mido
import numpy as np
import pytest
from lxml import etree

import melodicity
from melodicity import OutputError, Role, UsageError
from melodicity.formats import musicxml
from melodicity.formats.musicxml import mxl
from melodicity.methods import Prediction
from melodicity.score.palette import ROLE_COLOURS
from tests.music import score_of

KERN = b"""!!!OTL: Caf\xe9
**kern\t**kern\t**text
*I"Cello\t*I"Flute\t*
*M4/4\t*M4/4\t*
=1\t=1\t=1
2C 2G\t8ccL\tZo@e
.\t8ddJ\t.
.\t4ee\t.
2r\t[2ff\t.
=2\t=2\t=2
4D\t4ff]\t.
4D\t4gg\t.
4D\t4aa\t.
4D\t4bb\t.
==\t==\t==
*-\t*-\t*-
"""


def note(step, octave, extra=""):
    pitch = f"<pitch><step>{step}</step><octave>{octave}</octave></pitch>"
    return f"<note default-x='1'>{pitch}<duration>2</duration>{extra}</note>\r\n"


MUSIC = {
    ("P1", 1): "<!-- <note> --> " + note("C", 5) + "<note><rest/><duration>2</duration></note>",
    ("P1", 2): note("D", 5, "<tie type='start'/>") + note("D", 5, "<tie type='stop'/>"),
    ("P2", 1): note("C", 3, "<lyric><text><![CDATA[<note>é]]></text></lyric>") + note("E", 3),
    ("P2", 2): note("G", 2) + note("B", 2),
}


def xml(kind="partwise", encoding="UTF-8", namespace=""):
    parts, bars = ("P1", "P2"), (1, 2)
    if kind == "partwise":
        inner = {p: "".join(f"<measure number='{b}'>{MUSIC[p, b]}</measure>" for b in bars) for p in parts}
        body = "".join(f"<part id='{p}'>{inner[p]}</part>" for p in parts)
    else:
        inner = {b: "".join(f"<part id='{p}'>{MUSIC[p, b]}</part>" for p in parts) for b in bars}
        body = "".join(f"<measure number='{b}'>{inner[b]}</measure>" for b in bars)
    listed = "".join(f"<score-part id='{p}'><part-name>{p}</part-name></score-part>" for p in parts)
    return (
        f"<?xml version='1.0' encoding='{encoding}'?>\r\n<!DOCTYPE score-{kind} SYSTEM 'score.dtd'>"
        f"<score-{kind}{namespace}><part-list>{listed}</part-list>{body}</score-{kind}>"
    ).encode(encoding)


def analysis_of(path, data=None, shift=0):
    """The notes take the roles in turn, so that a colour on the wrong note shows."""
    if data is not None:
        path.write_bytes(data)
    analysis = melodicity.analyze(path, method="skyline")
    roles = ((np.arange(len(analysis.score.notes)) + shift) % len(Role)).astype(np.int8)
    return replace(analysis, prediction=Prediction(roles, roles * 0.0, analysis.prediction.part_probability))


def annotated(analysis, path):
    melodicity.annotate(analysis, path)
    return path.read_bytes()


def expected_colours(analysis):
    return [ROLE_COLOURS[Role(role)] for role in analysis.note_roles[analysis.score.source.note]]


def musicxml_colours(analysis, data):
    notes = list(musicxml.document(data).iter("note"))
    return [notes[place].get("color") for place in analysis.score.source.place[:, 0]]


def without_marks(kern):
    signs = b"".join(re.findall(rb"kern: (.) = marked.*melodicity", kern))
    lines = [line for line in kern.splitlines(keepends=True) if b"melodicity" not in line]
    return b"".join(lines).translate(None, signs), signs


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"kind": "timewise"},
        {"encoding": "UTF-16"},
        {"encoding": "ISO-8859-1"},
        {"namespace": " xmlns='urn:x'"},
    ],
)
def test_musicxml_gains_colours_and_nothing_else(tmp_path, form):
    analysis = analysis_of(tmp_path / "in.xml", xml(**form))
    result = annotated(analysis, tmp_path / "out.musicxml")
    assert musicxml_colours(analysis, result) == expected_colours(analysis)
    encoding = form.get("encoding", "UTF-8")
    plain, count = re.subn(' color="#[0-9A-F]{6}"', "", result.decode(encoding))
    assert (plain.encode(encoding), count) == (xml(**form), 7)


def test_a_coloured_notehead_takes_the_role_s_colour(tmp_path):
    data = xml().replace(b"<tie type='stop'/>", b"<tie type='stop'/><notehead color = '#000000'>x</notehead>")
    head = musicxml.document(annotated(analysis_of(tmp_path / "in.xml", data), tmp_path / "out.xml")).find(
        ".//notehead"
    )
    assert head.get("color") == head.getparent().get("color") != "#000000"


def test_compressed_musicxml_goes_in_and_out_and_keeps_its_other_files(tmp_path):
    plain = annotated(analysis_of(tmp_path / "in.xml", xml()), tmp_path / "out.xml")
    assert mxl.unpack(annotated(analysis_of(tmp_path / "in.xml"), tmp_path / "packed.MXL")) == plain
    with zipfile.ZipFile(tmp_path / "packed.MXL", "a") as archive:
        archive.writestr("cover.png", b"picture")
    assert annotated(analysis_of(tmp_path / "packed.MXL"), tmp_path / "again.xml") == plain
    assert mxl.unpack(annotated(analysis_of(tmp_path / "packed.MXL"), tmp_path / "again.mxl")) == plain
    assert zipfile.ZipFile(tmp_path / "again.mxl").read("cover.png") == b"picture"


@pytest.mark.parametrize("data", [KERN, b"\xef\xbb\xbf" + KERN.replace(b"\n", b" \r\n")])
def test_kern_gains_signs_and_their_records_and_nothing_else(tmp_path, data):
    result = annotated(analysis_of(tmp_path / "in.krn", data), tmp_path / "out.krn")
    plain, signs = without_marks(result)
    assert len(signs) == len(Role)
    assert plain == data.translate(None, signs)
    assert b"\tZo@e" in result
    assert b"\t*-" + data.rpartition(b"*-")[2] + b"!!!RDF" in result


@pytest.mark.parametrize("own", [b"", b"@+", b"@+|"])
def test_verovio_draws_the_kern_colours_whatever_signs_the_file_uses(tmp_path, own):
    import verovio

    analysis = analysis_of(tmp_path / "in.krn", KERN.replace(b"4ee", b"4ee" + own).rstrip())
    toolkit = verovio.toolkit()
    toolkit.loadData(annotated(analysis, tmp_path / "out.krn").decode("latin-1"))
    drawn = {
        tuple(map(int, re.findall(r"\d+", element.get("id") + "S1")[:3])): element.get(
            "color", ROLE_COLOURS[Role.ACCOMPANIMENT]
        )
        for element in etree.fromstring(toolkit.renderToSVG(1).encode()).xpath(
            "//*[starts-with(@class, 'note') and @id]"
        )
    }
    assert [drawn[tuple(place + 1)] for place in analysis.score.source.place] == expected_colours(analysis)


@pytest.mark.parametrize(("suffix", "data"), [(".krn", KERN), (".xml", xml())])
def test_annotating_again_replaces_the_earlier_colours(tmp_path, suffix, data):
    source, first, second = (tmp_path / f"{name}{suffix}" for name in ("source", "first", "second"))
    earlier = annotated(analysis_of(source, data), first)
    assert (
        annotated(analysis_of(first, shift=1), second)
        == annotated(analysis_of(source, shift=1), first)
        != earlier
    )


def test_pydez_loads_the_layers_and_textures(tmp_path):
    import pydez

    score = score_of("C5 D5 E5 F5 | r:4", "r:4 | G3:1/2 G3 G3 G3 G3 G3 G3 G3", names=["Flute", "Cello"])
    analysis = melodicity.analyze(score, method="skyline")
    melodicity.annotate(analysis, tmp_path / "out.dez")
    labels = [label.dump() for label in pydez.Analysis.load(tmp_path / "out.dez")]
    found = {(label["type"], label["start"], label["duration"], label.get("staff")) for label in labels}
    assert found >= {("Melody", 0, 4, 1), ("Melody", 4, 4, 2), ("Repeated", 4, 4, 2)}
    assert [label["tag"] for label in labels if label["type"] == "Layers"] == analysis.layers


def test_midi_and_labels_hold_every_role(tmp_path):
    analysis = analysis_of(tmp_path / "in.krn", KERN)
    melodicity.annotate(analysis, tmp_path / "out.mid")
    assert [track.name for track in mido.MidiFile(tmp_path / "out.mid").tracks[1:]] == list(map(str, Role))
    melodicity.annotate(analysis, tmp_path / "out.csv")
    (piece,) = melodicity.read_labels(tmp_path / "out.csv").pieces
    assert piece.allowed.tolist() == (1 << analysis.note_roles).tolist()


@pytest.mark.parametrize(
    ("name", "error", "words"),
    [
        ("out.musicxml", UsageError, "only a MusicXML file can be coloured as MusicXML; .* as .krn, .mid"),
        ("out.pdf", UsageError, "must end in"),
        ("in.krn", OutputError, "is an input file"),
    ],
)
def test_a_wrong_output_is_refused_and_nothing_is_written(tmp_path, name, error, words):
    with pytest.raises(error, match=words):
        melodicity.annotate(analysis_of(tmp_path / "in.krn", KERN), tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [KERN]


def test_the_command(cli, tmp_path):
    (tmp_path / "in.krn").write_bytes(KERN)
    done = cli("annotate", tmp_path / "in.krn", "-o", tmp_path / "out.krn", "--method", "skyline")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert b"4ee@" in (tmp_path / "out.krn").read_bytes()


def test_real_files_get_the_right_colours(corpora, tmp_path):
    suite = sorted(corpora.glob("formats/**/*.xml")) + sorted(corpora.glob("lieder/**/*.mxl"))[::20]
    for path in random.Random(0).sample([path for path in suite if "invalid" not in path.name], 25):
        analysis = analysis_of(path)
        assert musicxml_colours(analysis, annotated(analysis, tmp_path / "out.mxl")) == expected_colours(
            analysis
        )
