"""What the server answers, keeps and refuses."""

import io
import json
import os
import shutil
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import melodicity
from melodicity import InputError
from melodicity.formats.limits import MAX_FILE_BYTES
from melodicity.web.workers import Workers
from tests.midi import SONG
from tests.web.serving import roles_in, serving

HYMN = SONG.with_name("hymn.musicxml")
TENOR = {"role": "melody", "part": 2, "staff": None, "bars": None}
BASS_IN_TWO_BARS = {"role": "melody", "part": 3, "staff": None, "bars": [3, 4]}


def add(server, path, name=None):
    (piece,) = server.post(
        "/api/pieces", params={"name": name or path.name}, content=path.read_bytes()
    ).json()["added"]
    return piece


def correct(server, piece, *steps):
    for step in steps:
        server.post(f"/api/pieces/{piece}/corrections", json=step).raise_for_status()


def download(server, pieces, outputs, **more):
    return server.post("/api/downloads", json={"pieces": pieces, "outputs": outputs.split(), **more})


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(server, store, headers):
    assert server.get("/api/pieces", headers=headers).status_code == 403
    assert server.post("/api/examples/song.mid", headers=headers).status_code == 403
    assert not list(store.iterdir())


def test_the_page_may_load_nothing_from_elsewhere_and_works_as_localhost(server):
    own = f"localhost:{server.base_url.port}"
    response = server.get("/", headers={"Host": own, "Origin": f"http://{own}"})
    assert response.status_code == 200 and "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_no_path_that_a_request_names_is_read_or_written(server, store, tmp_path):
    shutil.copy(HYMN, other := tmp_path / "other.musicxml")
    for address in (
        "/web/assets/..%2Froutes.py",
        "/web/routes.py",
        "/api/pieces/..%2Fother",
        "/api/pieces/other",
    ):
        assert server.get(address).status_code == 404
    assert server.post("/api/examples/..%2F__init__.py").status_code == 404
    assert server.post("/api/search", json={"notes": str(other)}).status_code == 400
    labels = server.post("/api/labels?name=a.csv", content=f"file,part,role\n{other},Alto,melody").json()
    assert labels == {
        "corrected": [],
        "problems": ["a.csv: open other.musicxml first, and then these labels again"],
    }

    piece = add(server, SONG, f"../{tmp_path.name}/song.mid")
    assert {path.stem for path in store.iterdir()} == {piece} and list(tmp_path.iterdir()) == [other]
    assert server.get("/api/pieces").json()["pieces"][0]["name"] == "song.mid"


def test_a_body_over_the_limit_is_refused_before_it_is_sent(server):
    host, port = server.base_url.host, server.base_url.port
    with socket.create_connection((host, port)) as connection:
        headers = f"Host: {host}:{port}\r\nContent-Length: {MAX_FILE_BYTES + 1}"
        connection.sendall(f"POST /api/pieces HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    "step",
    [[], {}, TENOR | {"part": 9}, TENOR | {"part": -1}, TENOR | {"role": "lead"}, TENOR | {"bars": [0, 99]},
     TENOR | {"staff": "x"}, {"role": "bass", "notes": [[0, 0.123, 1]]}, {"labels": "part,role"}],
    ids=str,
)  # fmt: skip
def test_a_bad_correction_gets_one_line_and_is_not_kept(server, step):
    piece = add(server, HYMN)
    response = server.post(f"/api/pieces/{piece}/corrections", json=step)
    assert response.status_code == 400 and "\n" not in response.text and "failed" not in response.text
    assert server.get(f"/api/pieces/{piece}").json()["history"] == {"undo": "", "redo": "", "count": 0}


def test_a_job_that_hangs_or_crashes_costs_only_itself():
    with closing(Workers(time.time)) as workers, ThreadPoolExecutor() as threads:
        hanging = threads.submit(workers.run, "endless.mid", time.sleep, 600)
        with pytest.raises(InputError, match=r"^fatal\.mid: .*crashed"):
            workers.run("fatal.mid", os.abort)
        with pytest.raises(InputError, match=r"^slow\.mid: .*took over"):
            workers.run("slow.mid", time.sleep, 600, timeout=0.2)
        assert workers.run("good.mid", abs, -1) == 1 and not hanging.done()
        workers.close()
        assert isinstance(hanging.exception(), InputError)


def test_downloads_are_what_the_commands_write_with_the_saved_labels(server, tmp_path):
    piece = add(server, HYMN)
    correct(server, piece, TENOR, BASS_IN_TWO_BARS, {"role": "countermelody", "notes": [[0, 0, 67]]})
    options = {"transpose": -2, "with_doublings": True, "range": "C4-C6"}
    suffixes = {"melody": ".musicxml", "roles": ".musicxml"}
    response = download(
        server,
        [piece],
        "melody rest roles enhanced report corrections",
        options=options,
        suffixes=suffixes,
        mood="sad",
    )
    zipfile.ZipFile(io.BytesIO(response.content)).extractall(tmp_path)

    analysis = melodicity.analyze(tmp_path / "hymn.musicxml", labels=tmp_path / "hymn - corrections.csv")
    assert analysis.notes["role"] == roles_in(server, piece) and analysis.notes["role"][0] == "countermelody"
    melodicity.extract(analysis, tmp_path / "tune.musicxml", rest=tmp_path / "backing.mid", **options)
    melodicity.annotate(analysis, tmp_path / "roles.musicxml")
    melodicity.enhance(analysis, tmp_path / "sad.mid", mood="sad")
    for name in ("tune.musicxml", "backing.mid", "roles.musicxml", "sad.mid"):
        assert (tmp_path / f"hymn - {name}").read_bytes() == (tmp_path / name).read_bytes()
    assert "Main part: Tenor" in (tmp_path / "hymn - report.html").read_text(encoding="utf-8")
    assert melodicity.read_labels(tmp_path / "hymn - corrections.csv")


def test_in_a_zip_of_many_each_piece_has_a_folder_and_a_format_that_it_can_take(server):
    pieces = [add(server, HYMN, "a.xml"), add(server, SONG, "A.mid")]
    archive = zipfile.ZipFile(io.BytesIO(download(server, pieces, "rest", suffixes={"rest": ".mxl"}).content))
    assert archive.namelist() == ["a/a - backing.mxl", "A (2)/A - backing.mid", "remarks.txt"]
    assert download(server, pieces, "rest", options={"range": "high"}).text.startswith(
        "cannot read the range"
    )


def test_each_tune_of_a_book_is_a_piece_whose_labels_name_it(server, tmp_path):
    (book := tmp_path / "book.abc").write_text("X:4\nK:C\nCDEF|\n\nX:7\nK:C\nGABc|\n")
    pieces = server.post("/api/pieces?name=book.abc", content=book.read_bytes()).json()["added"]
    assert [piece["name"] for piece in server.get("/api/pieces").json()["pieces"]] == [
        "book.abc#4",
        "book.abc#7",
    ]
    correct(server, pieces[1], {"role": "bass", "notes": [[0, 0, 67]]})
    labels = download(server, pieces[1:], "corrections").content
    assert melodicity.analyze(book, tune=7, labels=labels).notes["role"][0] == "bass"
    assert server.post("/api/labels?name=a.csv", content=labels).json()["corrected"] == ["book.abc#7"]


def test_corrections_and_their_history_outlast_the_server_and_the_list(server, store):
    piece = add(server, HYMN)
    correct(server, piece, TENOR, BASS_IN_TWO_BARS)
    both = roles_in(server, piece)
    server.post(f"/api/pieces/{piece}/undo")
    server.delete(f"/api/pieces/{piece}")
    assert server.get("/api/pieces").json() == {"pieces": []} and add(server, HYMN) == piece
    with serving(store) as another:
        assert roles_in(another, piece) == melodicity.analyze(HYMN, part="Tenor").notes["role"] != both
        another.post(f"/api/pieces/{piece}/redo")
        assert roles_in(another, piece) == both


def test_a_record_of_the_first_format_opens_and_one_of_a_later_format_is_left_alone(server, store):
    record = store / f"{(piece := add(server, HYMN))}.json"
    shutil.copy(Path(__file__).with_name("record-1.json"), record)
    view = server.get(f"/api/pieces/{piece}").json()
    assert view["verdict"].startswith("Main part: Alto") and view["history"]["count"] == 3
    assert roles_in(server, piece)[0] == "effect" and view["history"]["redo"]

    record.write_text(record.read_text().replace("Alto", "Tuba"))
    assert "no longer fit" in server.get(f"/api/pieces/{piece}").json()["markup"]

    record.write_text(later := json.dumps({"version": 2}))
    assert (
        "a newer melodicity" in server.post("/api/examples/hymn.musicxml").text
        and record.read_text() == later
    )


def test_a_port_in_use_or_a_folder_with_no_index_is_one_line(server, cli, tmp_path):
    for options, words in [
        (["--port", server.base_url.port], "cannot use port"),
        (["--port", 0, "--index", tmp_path], "index"),
    ]:
        done = cli("serve", "--no-browser", "--store", tmp_path, *options)
        assert done.returncode and words in done.stderr and done.stderr.count("\n") == 1
