"""The app's jobs in Chromium: with a mouse, on a phone, and by keyboard alone."""

import base64

import numpy as np
import pytest

import melodicity
from melodicity.formats.labels.cells import pitch_name
from tests.browser import (
    EAVESDROP,
    LAPTOP,
    PHONE,
    box_of,
    chromium,
    is_in_reach,
    press,
    scrolls_sideways,
    visitor,
)
from tests.midi import SONG, line, midi, name

HYMN, QUARTET = SONG.with_name("hymn.musicxml"), SONG.with_name("quartet.krn")
DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, data] of files) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], name));
  }
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_app(browser, server):
    with visitor(browser) as visit:

        def opened(device=LAPTOP):
            page = visit(str(server.base_url), device)
            page.wait_for_selector("body[data-ready]")
            return page

        yield opened


def drop(page, files):
    page.evaluate(DROP, [(name, base64.b64encode(data).decode()) for name, data in files.items()])


def told(page, words):
    page.locator("#toast").get_by_text(words).wait_for()


def drawn_as(page, role):
    rows = page.eval_on_selector_all(
        f".view:not([hidden]) .note.{role}", "all => all.map(n => n.dataset.note)"
    )
    return set(map(int, rows))


def rows_of(path, part):
    return set(np.flatnonzero(melodicity.load(path).notes.part == part).tolist())


def downloaded(page, act):
    with page.expect_download() as download:
        act()
    return download.value.suggested_filename, download.value.path().read_bytes()


def tab_to(page, selector):
    for _ in range(50):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        press(page, "Tab")
    pytest.fail(f"Tab does not reach {selector}")


def test_many_files_arrive_and_each_that_fails_gets_a_line(open_app):
    page, hostile = open_app(), "<img src=x onerror=alert(1)>"
    tunes = {
        f"{hostile}{key}.mid": midi(name(hostile.encode()) + line([key, 62, 64])) for key in range(50, 67)
    }
    drop(page, tunes | {"hymn.musicxml": HYMN.read_bytes(), "empty.mid": b"", "a.pdf": b"%PDF-1.4"})
    page.wait_for_selector("#progress progress[max='20']")
    page.wait_for_selector("#progress", state="hidden")
    assert page.locator("#pieces li").count() == 18
    first, second = sorted(page.locator("#problems span").all_inner_texts())
    assert first.startswith("a.pdf: this is a PDF document") and second == "empty.mid: the file is empty"

    page.click("#download-all")
    assert downloaded(page, page.get_by_label("Download the tune", exact=True).click)[0] == "melodicity.zip"
    press(page, "Escape")
    page.get_by_role("link", name="50.mid").click()
    page.wait_for_selector("#roll .note")
    assert page.inner_text(".ranking .name") == hostile and page.locator("img").count() == 1


def test_a_part_is_made_the_tune_and_colours_and_sound_follow_through_undo_redo_and_reload(open_app):
    page = open_app()
    drop(page, {"hymn.musicxml": HYMN.read_bytes()})
    page.wait_for_selector("#score .note")
    before = drawn_as(page, "melody")
    page.get_by_label("Make Bass the tune").click()
    told(page, "Made Bass the tune")
    assert before != drawn_as(page, "melody") <= rows_of(HYMN, 3)
    page.evaluate(EAVESDROP)
    press(page, "2 Space Space")
    assert page.evaluate("heard")[0] == melodicity.load(HYMN).notes.pitch[3]

    page.click("#undo")
    told(page, "Undone")
    assert page.inner_text("#parts h2") == "Main part: Soprano" and drawn_as(page, "melody") >= before
    page.reload()
    page.click("#redo")
    page.get_by_text("Main part: Bass").wait_for()


def test_dragged_bars_and_notes_are_corrected_saved_and_opened_again(open_app):
    page = open_app()
    page.get_by_text("A string quartet").click()
    page.wait_for_selector("#score .note")

    def drag(start, end):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=2)
        page.mouse.up()

    left, top, right, bottom = box_of(page, ".plot")
    drag(*[(left + (right - left) * (bar + 0.5) / 20, top + (bottom - top) * 3.5 / 4) for bar in (2, 1)])
    page.get_by_text("Apply").click()
    told(page, "Made Violoncello the tune in bars 2 to 3")

    press(page, "0")
    first, second = (box_of(page, f'[data-note="{row}"] use') for row in sorted(rows_of(QUARTET, 2))[:2])
    drag((first[0] - 2, (first[1] + first[3]) / 2 - 4), (second[2], (second[1] + second[3]) / 2 + 4))
    page.get_by_role("button", name="effect").click()
    told(page, "Made 2 notes effect")
    assert drawn_as(page, "effect") == set(sorted(rows_of(QUARTET, 2))[:2])

    roles = page.evaluate("app.open.page.piece.answer.role")
    file_name, labels = downloaded(page, page.get_by_text("Save as a label file").click)
    assert melodicity.analyze(QUARTET, labels=labels).note_roles.tolist() == roles
    page.get_by_text("Start afresh").click()
    told(page, "taken back")
    assert not drawn_as(page, "effect")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Open a label file").click()
    chooser.value.set_files({"name": file_name, "mimeType": "text/csv", "buffer": labels})
    told(page, "was applied to quartet.krn")
    assert page.evaluate("app.open.page.piece.answer.role") == roles

    drop(page, {"wrong.csv": b"part,role\nTuba,melody"})
    assert page.inner_text("#problems span").startswith("wrong.csv: row 2")


def test_the_keyboard_alone_opens_corrects_and_downloads(open_app):
    page = open_app()
    tab_to(page, "[data-example='hymn.musicxml']")
    press(page, "Enter")
    page.wait_for_selector("#score .note")
    tab_to(page, "[name=row]")
    press(page, "ArrowDown Tab Tab Tab Home ArrowDown Tab Enter")
    told(page, "Made Alto the tune in bars 0 to 1")
    press(page, ". Shift+ArrowRight c")
    told(page, "Made 2 notes countermelody")
    press(page, "Control+z")
    told(page, "Undone: Made 2 notes")

    tab_to(page, "#download")
    press(page, "Enter")
    tab_to(page, "[name=transpose]")
    press(page, "2")
    tab_to(page, "button[value=melody]")
    file_name, tune = downloaded(page, lambda: press(page, "Enter"))
    assert file_name == "hymn - tune.mid"
    assert melodicity.load(tune).notes.pitch[0] == melodicity.load(HYMN).notes.pitch[1] + 2


def test_a_phone_corrects_by_touch_and_downloads(open_app):
    page = open_app(PHONE)
    assert not scrolls_sideways(page)
    page.get_by_text("A pop song").tap()
    page.wait_for_selector("#roll .line")
    assert not scrolls_sideways(page) and is_in_reach(page, "#play") and is_in_reach(page, "#undo")
    page.get_by_label("Bar", exact=True).fill("4")
    notes = page.locator(".line:has(.cursor) .note.melody")
    notes.nth(0).tap()
    page.get_by_label("Choose several").check()
    notes.nth(1).tap()
    page.get_by_role("button", name="interlude").tap()
    told(page, "Made 2 notes interlude")
    page.tap("#download")
    assert downloaded(page, page.get_by_label("Download the backing").tap)[0] == "song - backing.mid"


def test_a_tune_is_found_by_keys_by_typing_or_by_a_passage_and_opens_at_its_bar(open_app):
    page = open_app()
    page.click("#find")
    for key in ("G4", "E4"):
        page.get_by_role("button", name=key, exact=True).click()
    assert page.input_value("[name=notes]") == "G4 E4 "

    notes = melodicity.load(HYMN).notes
    passage = notes.pitch[(notes.part == 0) & (notes.onset >= 17)]
    page.fill("[name=notes]", " ".join(map(pitch_name, passage.tolist())))
    press(page, "Enter")
    assert page.inner_text("#hits b").endswith("hymn.musicxml")
    page.click("#hits button")
    page.wait_for_selector("#score .note")
    assert page.inner_text("#now-bar") == "Bar 5"

    page.get_by_label("First bar").select_option("3")
    page.click("#find-bars")
    page.get_by_text("like bars 3 to 8 of hymn.musicxml").wait_for()
    assert page.inner_text("#hits span").startswith("bar 3")
