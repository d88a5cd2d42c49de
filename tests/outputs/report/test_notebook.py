"""An analysis in a notebook: its display and its data frames."""

import sys
from dataclasses import replace

import pytest
from lxml import html

import melodicity
from melodicity import MissingExtraError, Role, UsageError
from melodicity.formats import loads
from melodicity.score import Part
from tests.midi import line, midi, tempo
from tests.music import score_of
from tests.outputs.analyses import analysis_of, quartet, song


def texts(analysis, kind):
    return [element.text_content() for element in html.fromstring(analysis._repr_html_()).find_class(kind)]


def test_an_analysis_displays_its_ranking_and_map_and_styles_nothing_else(visit, tmp_path):
    cell = f"<p class='melody key warning' id='other'>Another cell</p>{quartet()._repr_html_()}"
    (tmp_path / "notebook.html").write_text(f"<!DOCTYPE html><meta charset='utf-8'>{cell}", encoding="utf-8")
    page = visit((tmp_path / "notebook.html").as_uri())
    names = [quartet().score.part_names[part] for part in quartet().ranking]
    assert page.locator(".ranking .name").all_inner_texts() == names
    assert page.locator(".run.melody").bounding_box()["width"] > 300 and not page.locator("script").count()
    assert page.eval_on_selector("#other", "cell => getComputedStyle(cell).borderLeftWidth") == "0px"


def test_names_and_warnings_stay_text():
    words = '"><img src=x onerror=alert(1)>'
    analysis = analysis_of(replace(score_of("C4", names=[words]), warnings=(words,)), [Role.MELODY])
    assert texts(analysis, "name") == [words] and texts(analysis, "warning") == [f"Warning: {words}"]
    assert not html.fromstring(analysis._repr_html_()).xpath("//img | //@onerror")


def test_a_solo_piano_s_map_has_a_row_for_each_hand():
    score = score_of("C5:4", "C3:4")
    notes = replace(score.notes, staff=score.notes.part, part=0 * score.notes.part)
    analysis = analysis_of(replace(score, notes=notes, parts=(Part("Piano"),)), [Role.MELODY, Role.BASS])
    assert texts(analysis, "names") == ["Right handLeft hand"]


@pytest.mark.parametrize("data", [midi(line([36, 38], 9)), midi(tempo(0, 90))], ids=["drums", "no notes"])
def test_music_without_a_tune_displays_and_converts(data):
    analysis = melodicity.analyze(loads(data), method="skyline")
    assert "No tune" in analysis._repr_html_()
    assert len(analysis.to_pandas()) == len(analysis.to_polars()) == len(analysis.score.notes)
    assert len(analysis.to_pandas("bars")) == len(analysis.to_polars("bars")) == 1


@pytest.mark.parametrize("table", ["notes", "bars", "parts"])
@pytest.mark.parametrize("music", [song, quartet])
def test_data_frames_hold_what_the_json_holds(music, table):
    rows = music().to_dict()[table]
    assert music().to_pandas(table).to_dict("records") == rows
    assert music().to_polars(table).to_dicts() == rows


def test_an_unknown_table_or_a_missing_library_is_named(monkeypatch):
    with pytest.raises(UsageError, match="notes, bars, parts"):
        song().to_pandas("score")
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(MissingExtraError, match=r"\[polars\]"):
        song().to_polars()
