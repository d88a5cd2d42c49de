"""The report at the width of a laptop, a phone and a sheet of paper."""

import random
import re

import numpy as np
import pytest

import melodicity
from melodicity import Role
from tests.browser import LAPTOP, PHONE, box_of, is_in_reach, press, scrolls_sideways
from tests.midi import SONG, meta, midi, note
from tests.outputs.analyses import analysis_of, song

# For each line of the roll: its width, where its notes start, and where its syllables start and end.
ROLL_LINES = """() => page.view.refresh(page.view.lines) ?? [...document.querySelectorAll(".roll")].map(
(roll) => ({
  width: roll.viewBox.baseVal.width,
  notes: [...roll.querySelectorAll(".note")].map((note) => note.x.baseVal.value),
  words: [...roll.querySelectorAll(".lyric")].map((word) => {
    const x = Number(word.getAttribute("x"));
    return [x, x + Math.max(...[...word.children].map((row) => row.getComputedTextLength()))];
  }),
}))"""


def patter_song(seed):
    """Fast notes with long syllables that are lit a little early, and one whole sentence on a note."""
    pick, messages, tick = random.Random(seed), [], 60
    for index in range(120):
        words = "and so on " * 12 if index == 50 else "m" * pick.randint(1, 9)
        length = pick.choice([120, 120, 240, 960])
        messages += note(tick, length, pick.randint(60, 72)) + meta(
            tick - pick.randint(0, 50), 5, f"{words} ".encode()
        )
        tick += length
    return melodicity.analyze(midi(messages), method="skyline", metre="file")


@pytest.mark.parametrize(("seed", "device"), [(0, LAPTOP), (1, PHONE)], ids=["laptop", "phone"])
def test_each_syllable_stands_at_its_note_clear_of_the_next_and_on_the_page(show, seed, device):
    page = show(patter_song(seed), device)
    page.add_style_tag(content=".sheet { content-visibility: visible }")
    lines = page.evaluate(ROLL_LINES)
    assert sum(len(line["words"]) for line in lines) == 120
    for line in filter(lambda line: line["words"], lines):
        starts, ends = np.array(line["words"]).T
        assert np.abs(starts[:, None] - line["notes"]).min(1).max() < 0.5
        assert (ends <= [*starts[1:], line["width"]]).all()


@pytest.mark.parametrize(("name", "words"), [("song.mid", ".lyric"), ("hymn.musicxml", ".verse text")])
def test_a_phone_gets_music_that_it_can_read_and_controls_that_it_can_reach(show, name, words):
    page = show(melodicity.analyze(SONG.with_name(name), method="skyline"), PHONE)
    assert is_in_reach(page, "#play") and not scrolls_sideways(page)
    page.get_by_label("Bar", exact=True).fill("5")
    page.wait_for_selector(words)
    _, top, _, bottom = box_of(page, words)
    assert bottom - top >= 11
    for _ in ("play", "pause"):
        page.tap("#play")
        assert all(is_in_reach(page, control) for control in ("#play", "[value=rest]", "[name=bar]"))
    assert box_of(page, "#controls")[3] < 100
    page.tap("#more")
    assert is_in_reach(page, "[value=roll]") and not scrolls_sideways(page)


def test_the_music_is_laid_out_again_when_the_window_changes(show):
    page = show(song())
    lines = page.locator("#roll .line").count()
    page.set_viewport_size(PHONE["viewport"])
    page.wait_for_function("lines => roll.children.length > 2 * lines", arg=lines)


@pytest.fixture(scope="module")
def orchestra():
    """24 staves, through which the tune wanders a bar at a time."""
    leaders = [0, 23, 11, 2, 20, 12]
    rows = ["**kern", "*clefG2", *["1cc", "="] * len(leaders), "*-"]
    score = melodicity.load("\n".join("\t".join([row] * 24) for row in rows).encode())
    has_tune = score.notes.part == np.array(leaders)[score.bars.at(score.notes.onset)]
    return analysis_of(score, np.where(has_tune, Role.MELODY, Role.ACCOMPANIMENT))


def test_going_to_a_bar_shows_the_staff_that_has_the_tune(show, orchestra):
    page = show(orchestra, {"viewport": {"width": 1280, "height": 500}})
    for row in np.flatnonzero(orchestra.note_roles == Role.MELODY)[1:]:
        press(page, "ArrowRight")
        _, top, _, bottom = box_of(page, f'[data-note="{row}"]')
        assert box_of(page, ".heading")[3] < top and bottom < 500


def test_a_system_fits_a_sheet_that_lies_on_its_side(show, orchestra):
    page = show(orchestra)

    def sheets():
        return len(re.findall(rb"/Type\s*/Page\b", page.pdf(landscape=True, format="A4")))

    page.add_style_tag(content="#title, .overview, footer { display: none }")
    assert sheets() == page.locator("#score .line").count()
