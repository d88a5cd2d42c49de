"""The report as a reader uses it, in Chromium."""

import numpy as np
import pytest

import melodicity
from melodicity import Role
from melodicity.score.palette import ROLE_COLOURS
from melodicity.theory.textures.detect import KINDS
from tests.music import score_of
from tests.outputs.analyses import analysis_of, quartet, song

# Keeps the MIDI pitch of each tone that is started, and taps what goes to the loudspeakers.
EAVESDROP = """() => {
  Object.assign(window, { heard: [], tap: null });
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (...when) {
    if (this.type === "custom") heard.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440)));
    start.apply(this, when);
  };
  const { connect } = AudioNode.prototype;
  AudioNode.prototype.connect = function (target) {
    if (target === this.context.destination) connect.call(this, (tap = new AnalyserNode(this.context)));
    return connect.call(this, target);
  };
  window.peak = () => {
    const samples = new Float32Array(2048);
    tap.getFloatTimeDomainData(samples);
    return Math.max(...samples);
  };
}"""


def playing(page):
    return page.get_attribute("body", "data-playing") == "true"


def click_map(page, bar, bars):
    box = page.locator(".plot").bounding_box()
    page.locator(".plot").click(position={"x": box["width"] * (bar + 0.5) / bars, "y": 5})


def box_of(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]


def test_each_note_has_its_role_s_colour_in_the_score_and_in_the_roll(show):
    analysis = quartet()
    page = show(analysis)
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


def test_the_parts_are_ranked_with_confidence_and_a_reason(show):
    analysis = melodicity.analyze(song().score, method="friberg")
    page = show(analysis)
    names, chances = analysis.score.part_names, analysis.prediction.part_probability
    assert page.locator(".ranking .name").all_inner_texts() == [names[part] for part in analysis.ranking]
    assert page.locator(".chance").all_inner_texts() == [f"{chances[part]:.0%}" for part in analysis.ranking]
    assert page.inner_text("#reason") == analysis.explain().summary
    assert page.locator("#shares li").count() == len(analysis.explain().shares) > 0


def test_the_map_shows_where_the_tune_is_and_a_click_goes_there(show):
    analysis = quartet()
    page = show(analysis)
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


def test_playing_moves_the_cursor_pauses_and_stops_at_the_end(show):
    page = show(quartet())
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


def test_the_keyboard_alone_works_the_page(show):
    page = show(quartet())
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
def test_each_texture_has_its_own_switch(show, view):
    page = show(quartet())
    page.set_viewport_size({"width": 500, "height": 1200})
    page.check(f"[name=view][value={view}]")
    page.uncheck("[value=parallel]")
    assert {texture.kind for texture in melodicity.textures(quartet().score)} == set(KINDS)
    for kind in KINDS:
        page.check(f"[value={kind}]")
        page.wait_for_selector(f"#{view} .mark.{kind}")
        assert page.locator(f"#{view} .mark:not(.{kind})").count() == 0
        page.uncheck(f"[value={kind}]")


def test_a_texture_s_box_holds_its_notes(show):
    analysis = quartet()
    page = show(analysis)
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


def test_a_phone_needs_no_sideways_scrolling_and_can_always_pause(show):
    page = show(song())
    page.set_viewport_size({"width": 360, "height": 400})
    overflow = "elements => elements.map(element => element.scrollWidth - element.clientWidth)"
    assert page.eval_on_selector_all("html, .scroller", overflow) == [0, 0]
    page.click("#play")
    page.evaluate("scrollTo(0, 1e6)")
    assert 0 < box_of(page, "#play")[1] < 400


def test_print_has_every_line_and_no_buttons(show):
    analysis = analysis_of(score_of("C5:1 D5 E5 F5 " * 200), [Role.MELODY])
    page = show(analysis)
    assert page.locator("#roll .note").count() < 800
    assert page.pdf().startswith(b"%PDF")
    assert page.locator("#roll .note").count() == 800
    page.emulate_media(media="print")
    assert page.is_hidden("#play") and page.is_visible("#controls .legend") and page.is_visible(".map")
