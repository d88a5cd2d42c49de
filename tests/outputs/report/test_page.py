"""The report as a reader uses it, in Chromium."""

from dataclasses import replace

import numpy as np
import pytest

import melodicity
from melodicity import Role
from melodicity.formats import loads
from melodicity.score import Tempo
from melodicity.score.palette import ROLE_COLOURS
from melodicity.theory.textures.detect import KINDS
from tests.browser import EAVESDROP, box_of, is_in_reach, press
from tests.midi import control, line, midi
from tests.music import score_of
from tests.outputs.analyses import analysis_of, quartet, song


@pytest.fixture(scope="module")
def quartet_report(tmp_path_factory):
    melodicity.report(quartet(), path := tmp_path_factory.mktemp("report") / "quartet.html")
    return path


@pytest.fixture
def page(visit, quartet_report):
    """The quartet's report, which is engraved only once."""
    opened = visit(quartet_report.as_uri())
    opened.wait_for_selector("body[data-ready]")
    return opened


def playing(page):
    return page.get_attribute("body", "data-playing") == "true"


def click_map(page, bar, bars):
    box = page.locator(".plot").bounding_box()
    page.locator(".plot").click(position={"x": box["width"] * (bar + 0.5) / bars, "y": 5})


def test_each_note_has_its_role_s_colour_in_the_score_and_in_the_roll(page):
    analysis = quartet()
    expected = {
        (row, "rgb({}, {}, {})".format(*bytes.fromhex(ROLE_COLOURS[role][1:])))
        for row, role in enumerate(analysis.note_roles.tolist())
    }
    colours = "notes => notes.map(note => [+note.dataset.note, getComputedStyle(note).color])"
    assert set(map(tuple, page.eval_on_selector_all("#score [data-note]", colours))) == expected
    assert page.locator("#controls .legend li").all_inner_texts() == ["melody", "accompaniment", "bass"]

    page.get_by_label("Piano roll").check()
    page.wait_for_selector("#roll .note")
    assert page.is_hidden("#score")
    fills = page.eval_on_selector_all("#roll .melody, #roll .bass", colours.replace(".color", ".fill"))
    assert fills and set(map(tuple, fills)) <= expected


def test_the_parts_are_ranked_with_their_chances_and_a_reason(show):
    analysis = melodicity.analyze(song().score, method="friberg")
    page = show(analysis)
    names, chances = analysis.score.part_names, analysis.prediction.part_probability
    assert page.locator(".ranking .name").all_inner_texts() == [names[part] for part in analysis.ranking]
    assert page.locator(".chance").all_inner_texts() == [f"{chances[part]:.0%}" for part in analysis.ranking]
    assert page.inner_text("#reason") == analysis.explain().summary
    assert page.locator("#shares li").count() == len(analysis.explain().shares) > 0


def test_the_map_shows_where_the_tune_is_and_a_click_goes_there(page):
    analysis = quartet()
    rows_with_tune = """bar => [0, 1, 2, 3].filter(row =>
        document.querySelector(".run.melody").isPointInFill(new DOMPoint(bar + 0.5, row + 0.5)))"""
    assert [page.evaluate(rows_with_tune, bar) for bar in (2, 14)] == [[0], [2]]

    click_map(page, 14, 20)
    assert (page.inner_text("#now-bar"), page.inner_text("#now-layers")) == ("Bar 15", "mel (Vla) / acc")
    first = np.flatnonzero(analysis.score.notes.onset == 56)[0]
    left, top, right, bottom = box_of(page, f'#score [data-note="{first}"]')
    assert box_of(page, "#controls")[3] < top < bottom < 720
    assert left - 5 < box_of(page, "#score .cursor")[0] < right

    page.locator(
        f'#score [data-note="{np.flatnonzero(analysis.score.notes.onset == 52)[0]}"] use'
    ).first.click(force=True)
    assert page.inner_text("#now-bar") == "Bar 14"


@pytest.mark.parametrize(
    ("choice", "pitches"),
    [("Everything", {48, 72, 84}), ("Melody alone", {72}), ("Without the melody", {48})],
)
def test_what_is_heard(show, choice, pitches):
    score = score_of("C5:64", "C6:64", "C3:64")
    page = show(analysis_of(score, [Role.MELODY, Role.DOUBLING, Role.BASS]))
    page.evaluate(EAVESDROP)
    page.get_by_label(choice).check()
    page.click("#play")
    assert set(page.evaluate("heard")) == pitches
    page.wait_for_function("() => peak() > 0.01")


def test_playing_moves_the_cursor_pauses_and_stops_at_the_end(page):
    start = box_of(page, "#score .cursor")[0]
    page.click("#play")
    assert playing(page) and page.inner_text("#play") == "Pause"
    page.wait_for_function(
        "x => document.querySelector('.cursor').getBoundingClientRect().x > x + 5", arg=start
    )
    page.get_by_label("Melody alone").check()
    assert playing(page)

    page.click("#play")
    paused = box_of(page, "#score .cursor")
    page.wait_for_timeout(200)
    assert not playing(page) and box_of(page, "#score .cursor") == paused

    click_map(page, 19, 20)
    page.get_by_label("Speed").select_option("Faster")
    page.click("#play")
    page.wait_for_selector("body[data-playing=false]")
    assert page.inner_text("#now-bar") == "Bar 1"


def test_the_keyboard_alone_works_the_page(page):
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "2", "h"):
        page.keyboard.press(key)
    assert page.inner_text("#now-bar") == "Bar 3"
    page.keyboard.press("Space")
    assert playing(page)
    for key in ("Space", "v"):
        page.keyboard.press(key)
    assert not playing(page)
    assert (
        page.is_checked("[value=melody]")
        and page.is_checked("[value=homorhythm]")
        and page.is_visible("#roll")
    )
    page.keyboard.press("0")
    assert page.inner_text("#now-bar") == "Bar 1"

    reached = set()
    for _ in range(10):
        page.keyboard.press("Tab")
        reached.add(page.evaluate("document.activeElement.name || document.activeElement.id"))
    assert reached >= {"play", "listen", "speed", "bar", "view", "texture"}


@pytest.mark.parametrize("view", ["score", "roll"])
def test_each_texture_has_its_own_switch(page, view):
    page.set_viewport_size({"width": 800, "height": 1600})
    page.check(f"[name=view][value={view}]")
    page.uncheck("[value=parallel]")
    assert {texture.kind for texture in melodicity.textures(quartet().score)} == set(KINDS)
    for kind in KINDS:
        page.check(f"[value={kind}]")
        page.wait_for_selector(f"#{view} .mark.{kind}")
        assert page.locator(f"#{view} .mark:not(.{kind})").count() == 0
        page.uncheck(f"[value={kind}]")


def test_a_texture_s_box_holds_its_notes(page):
    analysis = quartet()
    texture = next(texture for texture in melodicity.textures(analysis.score) if texture.kind == "parallel")
    boxes = [mark.bounding_box() for mark in page.locator("#score .mark.parallel rect").all()]
    for row in texture.notes[[0, -1]]:
        left, top, right, bottom = box_of(page, f'#score [data-note="{row}"] use')
        x, y = (left + right) / 2, (top + bottom) / 2
        assert any(0 < x - box["x"] < box["width"] and 0 < y - box["y"] < box["height"] for box in boxes)


def test_layers_stand_over_their_bars_and_are_cut_short_only_where_narrow(show):
    names = ["A flute with a long name", "An oboe with a longer name", "Bass"]
    score = score_of("C5:4 " * 16, "C6:4 r " + "C6 " * 14, "C3:4 " * 16, metre=(2, 2), names=names)
    page = show(analysis_of(score, np.array([Role.MELODY, Role.DOUBLING, Role.BASS])[score.notes.part]))
    assert page.locator("#roll .layers > span").all_inner_texts()[:3] == [
        f"mel ({names[0]}, …) / acc",
        f"mel ({names[0]}) / acc",
        f"mel ({names[0]}, {names[1]}) / acc",
    ]
    assert page.inner_text("#now-layers") == f"mel ({names[0]}, {names[1]}) / acc"


def test_print_has_every_line_and_no_buttons(show):
    analysis = analysis_of(score_of("C5:1 D5 E5 F5 " * 200), [Role.MELODY])
    page = show(analysis)
    assert page.locator("#roll .note").count() < 800
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#roll .note").count() == 800
    page.emulate_media(media="print")
    assert page.is_hidden("#play") and page.is_visible("#controls .legend") and page.is_visible(".map")


@pytest.mark.parametrize("control", ["[value=melody]", "[value=homorhythm]", "[value=roll]", "[name=speed]"])
def test_after_a_click_on_a_control_the_keys_still_work_the_player(page, control):
    page.click(control)
    if control == "[name=speed]":
        press(page, "Enter")  # closes its list
    settings = "[...new FormData(controls)].filter(([name]) => name !== 'bar').join()"
    before = page.evaluate(settings)
    press(page, "ArrowRight ArrowRight Space")
    assert page.inner_text("#now-bar") == "Bar 3" and playing(page) and page.evaluate(settings) == before


def test_a_control_that_was_reached_with_tab_keeps_its_keys(page):
    page.focus("#play")
    press(page, "Tab ArrowRight")
    assert page.is_checked("[value=melody]") and page.inner_text("#now-bar") == "Bar 1"


def test_the_keys_tell_each_note_s_pitch_role_and_chance(show):
    score = score_of("F#5:1 Gb5", "C3+E3:2", names=["Flute", "Harp"])
    page = show(analysis_of(score, np.array([Role.MELODY, Role.BASS])[score.notes.part]))
    told = []
    for key in (".", ".", "ArrowDown", "ArrowDown"):
        press(page, key)
        told.append(page.inner_text("#chosen-text"))
    assert told == [
        "F♯5 · Flute, bar 1 · melody (chance of melody 100%)",
        "G♭5 · Flute, bar 1 · melody (chance of melody 100%)",
        "E3 · Harp, bar 1 · bass (chance of melody 0%)",
        "C3 · Harp, bar 1 · bass (chance of melody 0%)",
    ]
    assert page.locator(".rings rect").count() == 1
    press(page, "Escape")
    assert page.is_hidden("#chosen") and not page.locator(".rings").count()


def test_midi_parts_show_their_track_and_channel_and_a_muted_one_is_silent(show):
    score = loads(midi([], control(0, 7, 0, 3) + line([72], 3, 9600), line([48], 5, 9600)))
    page = show(analysis_of(score, [Role.MELODY, Role.BASS]))
    places = ["track 1, channel 4 · muted in the file", "track 2, channel 6"]
    assert page.locator(".ranking .place").all_inner_texts() == places
    assert "track 1, channel 4" in page.inner_text("#parts h2") and page.locator(".note.muted").count()
    page.evaluate(EAVESDROP)
    page.click("#play")
    assert page.evaluate("heard") == [48]
    press(page, "2")
    assert page.evaluate("heard") == [48, 72]


def test_repeats_and_endings_are_played_unless_they_are_switched_off(show):
    tune = b"X:1\nM:1/4\nL:1/4\nQ:1/4=400\nK:C\n|: C |1 D :|2 E |]"
    page = show(melodicity.analyze(tune, method="skyline"))
    page.evaluate(EAVESDROP)
    for expected in ([60, 62, 60, 64], [60, 62, 64]):
        page.click("#play")
        page.wait_for_selector("body[data-playing=false]")
        assert page.evaluate("heard.splice(0)") == expected
        page.get_by_label("Repeats").uncheck()


def with_intro(roles):
    """A guitar plays the first bar, and a singer the second."""
    analysis = analysis_of(score_of("E4:4", "r:4 C5:60", names=["Guitar", "Singer"]), roles)
    prediction = replace(analysis.prediction, interlude=np.array([True, False]), confidence=0.62)
    return replace(analysis, prediction=prediction)


def test_interludes_and_the_confidence_are_shown_and_karaoke_keeps_the_interludes(show):
    analysis = with_intro([Role.MELODY])
    page = show(analysis)
    for html in (page.inner_html("main"), analysis._repr_html_()):
        assert "Confidence in the melody: <b>62%</b>. It is unsure" in html and "run melody interlude" in html
    assert page.locator("#roll .note.interlude").count() == 1
    assert page.inner_text("#now-layers").startswith("interlude")
    page.evaluate(EAVESDROP)
    press(page, "4 Space ArrowRight")
    assert page.evaluate("heard") == [64]


def test_a_backing_track_is_called_so_before_all_else(show):
    analysis = with_intro([Role.MELODY, Role.ACCOMPANIMENT])
    page = show(analysis)
    assert page.inner_text("main").startswith("No tune") and "Main part" not in page.inner_text("main")
    assert "</style><p><b>No tune" in analysis._repr_html_()


def test_a_texture_names_the_partners_that_the_command_does_and_an_imitation_its_leader(show):
    # The middle part moves in thirds with the top one, and then with the bottom one.
    score = score_of(
        "E5:1 F5 G5 A5 | C6:4", "C5:1 D5 E5 F5 | G5 F5 E5 D5", "C3:4 | E5:1 D5 C5 B4", names=["A", "B", "C"]
    )
    page = show(analysis_of(score, [Role.MELODY]))
    titles = page.locator(".mark.parallel title").all_text_contents()
    assert sorted(titles) == [
        f"Parallel moves (third): {pair}" for pair in ("A + B", "A + B", "B + C", "B + C")
    ]

    subject = "C5:1 G5:1/2 F5 E5:1 A5 D5:1/2 E5 F5:1 C5:2 "
    page = show(analysis_of(score_of(f"r:8 {subject}", subject, names=["Late", "Early"]), [Role.MELODY]))
    press(page, "i")
    assert set(page.locator(".mark.imitation text").all_text_contents()) == {"i leads", "i follows"}
    assert page.locator(".mark.imitation title").first.text_content().endswith("Early then Late")


def test_play_brings_the_cursor_into_view_and_the_page_turns(show):
    score = score_of(*["C5:1 D5 E5 F5 " * 40] * 30)
    page = show(analysis_of(replace(score, tempo=Tempo(qpm=np.array([3000.0]))), [Role.MELODY]))
    assert box_of(page, ".cursor")[1] > 720 and is_in_reach(page, "#play")
    press(page, "3 Space")
    assert box_of(page, ".cursor")[1] < 360
    page.wait_for_function("start => scrollY > start + 200", arg=page.evaluate("scrollY"))
    assert is_in_reach(page, "#play")
