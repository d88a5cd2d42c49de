from dataclasses import replace

import numpy as np
import pytest

from melodicity.analysis.layers import layers
from melodicity.score import SILENT, Role
from melodicity.theory.textures import find_textures
from tests.music import score_of
from tests.outputs.analyses import analysis_of

ROLES = {str(role)[0]: role for role in reversed(Role)} | {"-": SILENT}
QUARTET = ["Violino I", "Violino II", "Viola", "Violoncello"]


def roles_of(*bars):
    """Each bar as the initials of its parts' roles."""
    return np.array([[ROLES[letter] for letter in bar] for bar in bars], np.int8)


@pytest.mark.parametrize(
    ("bar", "expected"),
    [
        ("maab", "mel (Vln1) / acc"),
        ("amdb", "mel (Vln2, Vla) / acc"),
        ("cama", "mel (Vla) / mel (Vln1) / acc"),
        ("mddd", "mel (Vln1, Vln2, Vla, Vc)"),
        ("--ab", "acc"),
        ("----", ""),
    ],
)
def test_the_papers_notation(bar, expected):
    assert layers(score_of("C5", "C4", "C4", "C3", names=QUARTET), roles_of(bar)) == [expected]


def test_other_parts_keep_their_names():
    score = score_of("C5", "C4", "C3", names=["Flute", "", "Horn"])
    assert layers(score, roles_of("mda")) == ["mel (Flute, Part 2) / acc"]


def test_each_layer_is_tagged_with_the_textures_of_its_own_parts_in_that_bar():
    lines = "A5:4 G5:2 G5", "E5:1 F5 G5 A5 B5:4", "G4:1 A4 B4 C5 r:4", "C3:1/2 " * 8 + "C3:1 G2:2 C3:1"
    score = score_of(*lines, names=QUARTET)
    assert layers(score, roles_of("amdb", "ma-b"), find_textures(score)) == [
        "mel (Vln2, Vla) [h p] / acc [r]",
        "mel (Vln1) / acc [s]",
    ]


@pytest.mark.parametrize("has_staves", [True, False])
def test_a_pianos_layers_name_its_hands(has_staves):
    right, left = "E5:1 D5 C5 D5 | G4+E5:2 G4+C5 | E5+G5:4", "C3:2 G2 | C3:4 | C3:1 D3 E3 C3"
    hands = score_of(right, left)
    notes = replace(hands.notes, part=0 * hands.notes.part, staff=hands.notes.part * has_staves)
    piano = replace(hands, notes=notes, parts=hands.parts[:1])
    is_melody = np.where(notes.onset < 8, notes.pitch > 70, notes.pitch < 60)
    roles = np.where(is_melody, Role.MELODY, Role.ACCOMPANIMENT)
    assert analysis_of(piano, roles).layers == [
        "mel (RH) / acc (LH)",
        "mel (RH) / acc (RH, LH)",
        "mel (LH) / acc (RH)",
    ]


def test_a_guitar_accompanies_itself_and_has_no_hands():
    score = score_of("E2+E5:2 E2+D5")
    guitar = replace(score, notes=replace(score.notes, program=np.full(4, 24)))
    assert analysis_of(guitar, [Role.BASS, Role.MELODY]).layers == ["mel (Part 1) / acc"]
