"""A whole opera loads, input past a limit is refused cheaply, and XML opens nothing else."""

import io
import os
import socket
import struct
import tracemalloc
import zipfile

import pytest

import melodicity
from melodicity import InputError
from melodicity.formats import limits, loads
from tests.formats.notation import HYMN, kern, mei, musicxml, mxl, names, notes
from tests.midi import chunk, line, meta, midi, note

MEGABYTE = 2**20
MEI = mei('<staff n="1"><layer><note pname="c" oct="4" dur="1"/></layer></staff>')


def repeated_notes(count):
    track = b"\0\x90\x3c\x50" + b"\1\x3c\0\0\x3c\x50" * (count - 1) + b"\1\x3c\0" + b"\0\xff\x2f\0"
    return midi(chunk(track), division=4)


def bomb(unit, megabytes):
    archive = io.BytesIO()
    with (
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
        file.open("score.xml", "w") as member,
    ):
        member.write(b"<score-partwise>")
        for _ in range(megabytes):
            member.write(unit * (MEGABYTE // len(unit)))
        member.write(b"</score-partwise>")
    return archive.getvalue()


def declaring(size, archive):
    """The archive with another unpacked size in its directory."""
    at = archive.rindex(b"PK\1\2") + 24
    return archive[:at] + struct.pack("<I", size) + archive[at + 4 :]


def refusal_and_peak(load, argument):
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as raised:
            load(argument)
        return str(raised.value), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


PAST_A_LIMIT = {
    "MIDI: quarter notes": lambda: midi(note(0, 1, 60) + note(250_000_000, 1, 62), division=1),
    "MIDI: bars": lambda: midi(meta(0, 0x58, b"\1\6\0\0") + note(0, 900_000, 60), division=1),
    "MIDI: parts": lambda: midi(*[line([60])] * (limits.MAX_PARTS + 1)),
    "MIDI: bars in all parts": lambda: midi(*[note(0, 40_000, 60)] * 300, division=1),
    "MIDI: notes": lambda: repeated_notes(limits.MAX_NOTES + 1),
    "MIDI: bytes of MIDI": lambda: midi(chunk(bytes(limits.MAX_MIDI_BYTES))),
    "MusicXML: quarter notes": lambda: musicxml([notes("C4:1 r:250000000 D4:1")]),
    "MusicXML: parts": lambda: musicxml(*[[notes("C4")]] * (limits.MAX_PARTS + 1)),
    "MusicXML: bars in all parts": lambda: musicxml([""] * 3000, *[[""]] * 900),
    "MusicXML: XML entities": lambda: (
        b'<!DOCTYPE a SYSTEM "a"><score-partwise>%b</score-partwise>' % (b"&eacute;" * 20_000)
    ),
    "mxl: bytes when unpacked": lambda: declaring(4_000_000_000, bomb(b" ", 1)),
    "mxl: notes": lambda: bomb(b"<note></note>", 16),
    "mxl: bars in all parts": lambda: bomb(b"<measure/>", 24),
    "mxl: XML elements": lambda: bomb(b"<a/>", 100),
    "mxl: XML elements and attributes in one bar": lambda: bomb(b"<a/>", 20),
    "kern: quarter notes": lambda: kern("**kern; 4c; 1%62500000r; 4d"),
    "kern: spines": lambda: kern("  ".join(["**kern"] * (limits.MAX_PARTS + 1))),
    "kern: lines": lambda: kern("**kern") + b"\n" * limits.MAX_LINES,
    "kern: bytes of text": lambda: kern("**kern") + b"!" * limits.MAX_TEXT_BYTES,
    "MEI: bars": lambda: mei(
        *map('<staff n="1"><layer><multiRest num="{}"/></layer></staff>'.format, (9, 249_999))
    ),
    "ABC: voices": lambda: b"X:1\nK:C\n" + b"".join(b"V:%d\nC|\n" % voice for voice in range(2000)),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_in_little_memory(case):
    message, peak = refusal_and_peak(loads, PAST_A_LIMIT[case]())
    assert "too large: " in message and case.partition(": ")[2] in message
    assert peak < 200 * MEGABYTE


@pytest.mark.parametrize("declared", [None, 5000], ids=["true size", "false size"])
def test_an_archive_of_blanks_is_never_unpacked_whole(declared):
    archive = bomb(b" ", 120)
    assert refusal_and_peak(loads, declaring(declared, archive) if declared else archive)[1] < 60 * MEGABYTE


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.mid").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)  # sparse
    message, peak = refusal_and_peak(melodicity.load, tmp_path / "huge.mid")
    assert "huge.mid: too large" in message and peak < MEGABYTE


@pytest.mark.parametrize(
    ("make", "count"),
    [
        (lambda: repeated_notes(600_000), 600_000),
        (lambda: mxl(musicxml(*[[notes("C4:2 D4"), notes("r:4")] * 4000] * 30)), 240_000),
        (lambda: kern(";".join("  ".join([x] * 30) for x in ["**kern", *["2c", "2d", "="] * 8000])), 480_000),
    ],
    ids=["MIDI", "MusicXML", "kern"],
)
def test_a_whole_opera_loads(make, count):
    assert len(loads(make()).notes) == count


def with_doctype(document, declarations, name=b"Soprano"):
    body = document[document.index(b"<score-partwise" if document is HYMN else b"<mei") :]
    return f"<!DOCTYPE score {declarations}>".encode() + body.replace(b"Soprano", name).replace(b"tude", name)


def test_entities_that_are_plain_text_are_spelt_out():
    assert names(loads(with_doctype(HYMN, 'SYSTEM "partwise.dtd"', b"Fl&ucirc;te I")))[0] == "Flûte I"
    assert names(loads(with_doctype(HYMN, '[<!ENTITY n "I">]', b"Flute &n;")))[0] == "Flute I"


def test_entities_that_multiply_are_refused():
    nested = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    assert refusal_and_peak(loads, with_doctype(HYMN, f'[<!ENTITY e0 "la">{nested}]', b"&e10;"))[1] < MEGABYTE


@pytest.fixture(params=["file", "address"])
def outside(request, tmp_path):
    """Something of the test's own that a document may point at. Opening it fails the test."""
    if request.param == "file":
        (path := tmp_path / "other.dtd").write_text("<!ENTITY broken")
        os.utime(path, (0, path.stat().st_mtime))
        yield path.as_uri()
        assert path.stat().st_atime == 0
    else:
        with socket.create_server(("127.0.0.1", 0)) as server:
            yield f"http://127.0.0.1:{server.getsockname()[1]}/other.dtd"
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                server.accept()


@pytest.mark.parametrize("document", [HYMN, MEI], ids=["MusicXML", "MEI"])
def test_xml_opens_no_other_file_or_address(document, outside):
    expected = len(loads(document).notes)
    for declarations in (f'SYSTEM "{outside}"', f'[<!ENTITY % more SYSTEM "{outside}"> %more;]'):
        assert len(loads(with_doctype(document, declarations)).notes) == expected
    include = f'<include xmlns="http://www.w3.org/2001/XInclude" href="{outside}"/><measure'.encode()
    assert len(loads(document.replace(b"<measure", include)).notes) == expected
    with pytest.raises(InputError, match="entity &more;"):
        loads(with_doctype(document, f'[<!ENTITY more SYSTEM "{outside}">]', b"&more;"))
