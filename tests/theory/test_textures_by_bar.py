"""Textures by bar and as a table, and textures of very many parts."""

from melodicity.theory.textures import find_textures, pairs, texture_table
from melodicity.theory.textures.by_bar import textures_by_bar
from tests.music import score_of
from tests.theory.test_textures import SUBJECT, played


def by_bar(score, kind):
    bars = textures_by_bar(score, find_textures(score))
    return [[(t.detail, t.players("ABCD")) for t in bar if t.kind == kind] for bar in bars]


def test_each_bar_names_its_own_partners():
    score = score_of(
        "E5:1 F5 G5 A5 | A5 C5 B5 D5", "C5:1 D5 E5 F5 | G4 A4 B4 C5", "C3:1 A2 G3 F2 | G2 A2 B2 C3"
    )
    assert by_bar(score, "parallel") == [[("third", "A + B")], [("octave", "B + C")]]


def test_a_smaller_group_is_merged_into_the_one_that_holds_it():
    score = score_of("C5:1 D5 E5 F5", "C4:1 D4 E4 F4", "C3:1 D3 E3 r")
    (bar,) = textures_by_bar(score, find_textures(score))
    (group,) = (texture for texture in bar if texture.kind == "homorhythm")
    assert (group.parts, group.notes.tolist()) == ((0, 1, 2), list(range(11)))


def test_an_imitation_says_who_leads():
    score = score_of(f"r:4 {SUBJECT}", f"r:4 {SUBJECT}", SUBJECT)
    assert by_bar(score, "imitation")[0] == [("exact", "C > A + B")]
    table = texture_table(score)
    row = table["kind"].index("imitation")
    assert [column[row] for column in table.values()] == ["imitation", "exact", "2>0+1", "1", 0, 12, 27]


def test_two_parts_may_each_lead_an_imitation_in_one_bar():
    answer = "E5:1/2 E5 C5 A5 F5 F5 B4 C5"
    score = score_of(f"r:2 {SUBJECT} r:2 {answer}", f"r:3 {SUBJECT} {answer}")
    assert by_bar(score, "imitation")[2] == [("exact", "A > B"), ("exact", "B > A")]


def test_a_table_of_no_textures_has_its_columns():
    table = texture_table(score_of("C4"))
    assert list(table) == ["kind", "detail", "parts", "bar", "onset", "duration", "notes"]
    assert not any(map(len, table.values()))


def test_a_tutti_of_more_parts_than_are_compared_is_one_texture():
    count = 2 * pairs.NEAREST_PARTS + 5
    found = find_textures(score_of(*["C5:1 D5 E5 F5"] * count))
    assert [(t.kind, t.parts) for t in found] == [
        (kind, tuple(range(count))) for kind in ("homorhythm", "parallel")
    ]


def test_the_size_of_the_blocks_changes_nothing(monkeypatch):
    score = played(score_of(*(f"r:{part % 3 + 1} {SUBJECT}" for part in range(9))), seed=1)
    whole = [texture.to_dict() for texture in find_textures(score)]
    monkeypatch.setattr(pairs, "_PAIRS_PER_BLOCK", 100)
    assert [texture.to_dict() for texture in find_textures(score)] == whole != []


def test_a_written_run_of_sixty_fourths_is_followed_note_by_note():
    score = score_of(*(f"C{o}:1/16 E{o} D{o} G{o} F{o} A{o} " * 9 for o in (4, 5)), "C3:4")
    (octaves,) = (texture for texture in find_textures(score) if texture.kind == "parallel")
    assert len(octaves.notes) == 108
