from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import melodicity
from melodicity.score import NO_SPELLING
from melodicity.score.bars import bars_from_metres
from melodicity.theory.textures import KINDS, find_textures
from tests.music import score_of

SUBJECT = "C4:1 G4:1/2 F4 E4:1 A4 D4:1/2 B4 G4:1 C5:2"


def found(kind, *lines, **options):
    """(parts, onset, duration), and the detail where there is one."""
    textures = find_textures(score_of(*lines, **options))
    return [
        (t.parts, t.onset, t.duration, *([t.detail] if t.detail else [])) for t in textures if t.kind == kind
    ]


def played(score, seed):
    """As from a keyboard: up to 25 ms early or late, detached or overlapping, and with no spelling."""
    random, notes = np.random.default_rng(seed), score.notes
    onset = np.maximum(notes.onset + random.uniform(-0.05, 0.05, len(notes)), 0)
    duration = notes.duration * random.uniform(0.82, 1.0, len(notes)) + 0.02
    notes = replace(notes, onset=onset, duration=duration, diatonic=np.full(len(notes), NO_SPELLING))
    return replace(score, notes=notes, engraved=False).in_order()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("C4:1/2 C4 C4 D4", [((0,), 0, 1.5)]),
        ("C4:1 C4 D4", []),
        ("C4:1/4 C4 C4 C4 C4 D4", []),
        ("C4:1 C4:1/2 C4:1 C4:1/2", []),
        ("C4:1 r C4 r C4", [((0,), 0, 5)]),
        ("C4:1/2 r:3/2 C4:1/2 r:3/2 C4:1/2", []),
        ("C4:1/2 C4 C4 D4 D4 D4", [((0,), 0, 1.5), ((0,), 1.5, 1.5)]),
        ("C4+E4+G4:1 C4+E4+G4 C4+E4+G4", [((0,), 0, 3)]),
        ("C4+E4:1 C4+F4 C4+G4", [((0,), 0, 3)]),
    ],
)
def test_repeated_notes(line, expected):
    assert found("repeated", line) == expected


def test_repeated_notes_are_measured_in_the_metres_beats():
    assert found("repeated", "C4:1/2 C4 C4 C4", metre=(6, 8)) == []
    assert found("repeated", "C4:1/2 C4 C4 C4 C4", metre=(6, 8)) == [((0,), 0, 2.5)]
    assert found("repeated", "C4:1/2 C4 C4 C4 C4", metre=(2, 2)) == []


@pytest.mark.parametrize(
    ("metre", "line", "onsets"),
    [
        ((4, 4), "C4:1 D4:2 E4:1", [1]),
        ((4, 4), "C4:2 D4:3 E4:3", [5]),
        ((4, 4), "C4:1/2 D4:1 E4:1/2 F4:1 G4", [0.5]),
        ((4, 4), "C4:3 D4:2", [3]),
        ((4, 4), "C4:1/4 D4:1 E4:3/4", []),
        ((4, 4), "C4:3/2 D4:1/2 E4:2", []),
        ((3, 4), "C4:2 D4:2 E4:2", [2, 4]),
        ((2, 2), "C4:1 D4:2 E4:1", [1]),
        ((6, 8), "C4:1 D4:1/2 E4:3/2 F4:3", []),
        ((6, 8), "C4:1 D4 E4", [1]),
        ((6, 8), "C4:3/2 D4:2", [1.5]),
        ((12, 8), "C4:3 D4:3", []),
    ],
)
def test_syncopes(metre, line, onsets):
    assert [onset for _, onset, _ in found("syncope", line, metre=metre)] == onsets


def test_beats_are_counted_back_from_the_end_of_an_upbeat():
    score = score_of("C4:1 D4:2 E4:2")
    bars = replace(score.bars, onset=np.array([0.0, 1.0]), duration=np.array([1.0, 4.0]))
    assert [t.kind for t in find_textures(score)] == ["syncope", "syncope"]
    assert find_textures(replace(score, bars=bars)) == []


@pytest.mark.parametrize(
    ("lower", "expected"),
    [
        ("C3:1 B2:1/2 A2 G2:1 F2:1/2 E2", [((0, 1), 0, 3)]),
        ("C3:1 B2:1/2 A2 G2:1/2 F2 E2:1", []),
        ("C3:1/2 r B2 A2 G2:1 F2:1/2 E2", []),
        ("C3+G3:1 B2+G3:1/2 A2 G2+D3:1 F2", [((0, 1), 0, 4)]),
    ],
)
def test_homorhythm(lower, expected):
    assert found("homorhythm", "C5:1 D5:1/2 E5 F5:1 G5", lower) == expected


def test_homorhythm_spans_a_shared_rest_but_not_a_silent_bar():
    assert found("homorhythm", "C5:1 r E5", "C3:1 r G2") == [((0, 1), 0, 3)]
    assert found("homorhythm", "C5:1 r:4 E5:1", "C3:1 r:4 G2:1") == []


def test_homorhythm_needs_three_compound_beats():
    assert found("homorhythm", "C5:1 D5:1/2 E5:3/2", "C3:1 B2:1/2 G2:3/2", metre=(6, 8)) == []
    assert found("homorhythm", "C5:3/2 D5 E5", "C3:3/2 B2 G2", metre=(6, 8)) == [((0, 1), 0, 4.5)]


def test_a_tutti_is_one_entry():
    lines = ["C5:1 D5 E5 F5"] * 12 + ["C3:4"]
    assert found("homorhythm", *lines) == [(tuple(range(12)), 0, 4)]
    assert found("parallel", *lines) == [(tuple(range(12)), 0, 4, "unison")]


def test_each_staff_of_a_piano_is_a_line():
    score = score_of("C5:1 D5 E5 F5", "C4:1 D4 E4 F4", "C3:1/2 G3 C3 G3 C3 G3 C3 G3")
    notes = replace(score.notes, part=np.minimum(score.notes.part, 1), staff=score.notes.part // 2)
    textures = find_textures(replace(score, notes=notes, parts=score.parts[:2]))
    assert [(t.kind, t.parts) for t in textures] == [("homorhythm", (0, 1)), ("parallel", (0, 1))]


@pytest.mark.parametrize(
    ("lower", "expected"),
    [
        ("E5 F5 G5 A5", [(4, "unison")]),
        ("E3 F3 G3 A3", [(4, "octave")]),
        ("E3 E#3 G3 A3", [(4, "octave")]),
        ("C5 D5 E5 F5", [(4, "third")]),
        ("C4 D4 E4 C4", [(3, "third")]),
        ("G4 A4 B4 C5", [(4, "sixth")]),
        ("C5 D5 B4 C5", []),
        ("C5 B4 A4 G4", []),
        ("E3 F#3 G3 Ab3", []),
    ],
)
def test_parallel_moves(lower, expected):
    assert [entry[2:] for entry in found("parallel", "E5 F5 G5 A5", lower)] == expected


def test_parallel_moves_need_homorhythm():
    assert found("parallel", "E5:1/2 F5 G5 A5:2", "C5:1/2 D5 E5 r") == []


@pytest.mark.parametrize(
    ("copy", "detail"),
    [
        (SUBJECT, "exact"),
        ("G3:1 D4:1/2 C4 B3:1 E4 A3:1/2 F4 D4:1 G4:1", "exact"),
        ("C4:1 G4:1/2 F4 E4:1 C5 D4:1/2 B4 G4:1 C5:2", "approximate"),
        ("C4:1 G4:1/2 F4 E4:1 A4:1/2 G4 D4 B4 G4:1 C5:2", "approximate"),
        ("C4:1 G4 E4 A4 D4:1/2 B4 G4:1 C5:2", "approximate"),
        ("G3:1 C4:1/2 B3 A3:1 D4 G3:1/2 E4 C4:1 F4:2", "exact"),
    ],
    ids=["same", "transposed", "wrong note", "added note", "missing note", "tonal answer"],
)
def test_imitation(copy, detail):
    ((parts, onset, duration, how),) = found("imitation", f"r:4 {copy}", SUBJECT)
    assert (parts, how) == ((1, 0), detail)
    assert onset <= 1 and onset + duration >= 11


def test_imitation_takes_five_exact_notes_or_more_approximate_ones():
    assert found("imitation", "C4 D4 E4 F4 G4", "r:2 G3:1 A3 B3 C4 D4") == [((0, 1), 0, 7, "exact")]
    assert found("imitation", "C4 D4 E4 F4", "r:2 G3:1 A3 B3 C4") == []
    assert found("imitation", "C4 E4 D4 G4 C5", "r:4 C4:1 E4 D4 A4 C5") == []
    assert found("imitation", "C4 E4 D4 G4 C5 F4", "r:4 C4:1 E4 D4 A4 C5 F4") == [
        ((0, 1), 0, 10, "approximate")
    ]


@pytest.mark.parametrize(
    "lines",
    [
        (SUBJECT, SUBJECT),
        (f"{SUBJECT} {SUBJECT}", "C3:16"),
        (SUBJECT, f"r:20 {SUBJECT}"),
        (SUBJECT, "r:4 C4:1/2 G4:1 F4 E4:1/2 A4 D4:1 B4 G4:1/2 C5"),
        ("C4:1 " * 8, "r:2 " + "E4:1 " * 8),
        ("C4:1/2 G4 E4 G4 " * 8, "C3:1/2 G3 E3 G3 " * 8),
    ],
    ids=["no delay", "same part", "too late", "other rhythm", "one pitch", "shared ostinato"],
)
def test_what_is_not_imitation(lines):
    assert found("imitation", *lines) == []


def test_a_long_canon_is_one_imitation():
    random = np.random.default_rng(0)
    tune = " ".join(f"{random.choice(list('CDEFGAB'))}4:{random.choice(['1', '1/2'])}" for _ in range(300))
    score = score_of(tune, f"r:4 {tune}")
    canon = max((t for t in find_textures(score) if t.kind == "imitation"), key=lambda t: t.duration)
    assert (canon.parts, canon.detail, len(canon.notes)) == ((0, 1), "exact", 600)


@given(st.integers(0, 1000))
def test_human_timing_gives_the_written_textures(seed):
    score = score_of(
        "C5:1 G5:1/2 F5 E5:1 A5 | D5:1/2 B5 G5:1 C6:2",
        "A4:1 E5:1/2 D5 C5:1 F5 | B4:1/2 G5 E5:1 A5:2",
        "r:8 | C4:1 G4:1/2 F4 E4:1 A4 | D4:1/2 B4 G4:1 C5:2",
        "C3+G3:1/2 C3+G3 C3+G3 C3+G3 r:2 | F2:1/2 G2:1 A2:1/2 r:2",
    )

    def summary(music):
        return sorted((t.kind, t.parts, t.detail, len(t.notes)) for t in find_textures(music))

    assert {entry[0] for entry in summary(score)} == set(KINDS)
    assert summary(played(score, seed)) == summary(score)


def test_the_beat_follows_a_change_of_metre():
    score = score_of("C4:1/2 C4 C4 r:5/2 | D4:1/2 D4 D4 r:3/2")
    score = replace(score, bars=bars_from_metres(7, [(0, 4, 4), (4, 6, 8)]))
    assert [(t.kind, t.onset) for t in find_textures(score)] == [("repeated", 0)]


def test_drums_and_grace_notes_have_no_texture():
    score = score_of("C4 C4 C4 C4", "C4 C4 C4 C4")
    assert find_textures(replace(score, notes=replace(score.notes, pitched=np.zeros(8, bool)))) == []
    assert find_textures(replace(score, notes=replace(score.notes, duration=np.zeros(8)))) == []


_TOKENS = st.sampled_from(
    [f"{n}:{d}" for n in ("C4", "D4", "E4", "C4+G4", "r") for d in ("1/3", "1/2", "1", "2")]
)


@given(st.lists(st.lists(_TOKENS, max_size=30).map(" ".join), min_size=1, max_size=4), st.booleans())
def test_every_texture_holds_notes_of_its_parts_and_its_time(lines, as_played):
    score = score_of(*lines, lines[0], f"r:2 {lines[-1]}")
    score = played(score, 0) if as_played else score
    for texture in melodicity.textures(score):
        notes = score.notes[texture.notes]
        assert set(notes.part.tolist()) == set(texture.parts)
        assert (len(texture.parts) == 1) == (texture.kind in ("repeated", "syncope"))
        assert notes.onset.min() == texture.onset
        assert notes.onset.max() < texture.onset + texture.duration


def test_figure_2_of_the_paper(corpora):
    """Haydn op. 33/1, bars 19-23. This file's bar numbers are one lower."""
    score = melodicity.load(corpora / "quartets/kern/haydn/op33n1-01.krn")
    number = np.array(score.bars.number)[score.bars.at(score.notes.onset)]

    def has(kind, detail, *places):
        """Whether one texture holds most notes of each (part, bar)."""
        cells = [np.flatnonzero((score.notes.part == part) & (number == str(bar))) for part, bar in places]
        textures = [t for t in find_textures(score) if t.kind == kind and detail in (None, t.detail)]
        return any(all(np.isin(cell, t.notes).mean() > 0.7 for cell in cells) for t in textures)

    assert has("parallel", "sixth", (1, 20), (2, 20), (1, 21), (2, 21))
    assert has("homorhythm", None, (1, 18), (2, 18))
    assert has("imitation", None, (0, 18), (0, 19), (1, 20), (1, 21))
    assert has("imitation", None, (0, 18), (0, 19), (2, 20), (2, 21))
    repeating = {t.parts for t in find_textures(score) if t.kind == "repeated" and "22" in number[t.notes]}
    assert repeating == {(3,)}
    assert not has("homorhythm", None, (0, 21), (1, 21))
