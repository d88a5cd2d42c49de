"""The readers of notation on the corpora, and against music21."""

import numpy as np
import pytest

import melodicity
from research.benchmarks.notation import CORPORA, compare, files
from research.fuzzing.soundness import check_soundness

ILL_FORMED = "32ad-Notations5"  # a <measure> is never closed
SAMPLES = {"suite": None, "kern quartets": 15, "MusicXML quartets": 1, "hauptstimme": 1, "lieder": 20}

# Where music21 reads other notes: what MusicXML says, and how many notes only we and only music21 have.
SETTLED = {
    "A note with no <staff> is on the first staff; music21 copies it to both": {"02e-Rests-NoType": (0, 1)},
    "<alter> gives the pitch, and <accidental> only the sign": {"32c-MultipleNotationChildren": (3, 3)},
    "A quarter tone lies between two MIDI pitches, and either will do": {"01d-Pitches-Microtones": (2, 2)},
    "<chord> joins the note before, whatever stands between": {"21f-Chord-ElementInBetween": (2, 2)},
    "A note with <cue> is silent": {"lc6753349": (0, 2), "lc6151337": (0, 2), "lc6603244": (0, 1)},
    "A tie with no mark at its end goes to the next note": {"33i-Ties-NotEnded": (2, 4)},
    "A slash has no pitch": {
        "22a-Noteheads": (0, 5),
        "22b-Staff-Notestyles": (0, 4),
        "22c-Noteheads-Chords": (0, 1),
    },
    "A note under a percussion clef is a drum": {"12ab-Clefs-Percussion-NonTrad": (0, 1)},
    "A tie joins its two ends, even over other notes": {
        "lc4987672": (10, 20),
        "lc6351349": (7, 14),
        "lc6762513": (45, 50),
        "lc6207007": (2, 4),
    },
    "A measure starts in all parts at once; music21 lets them drift apart after an irregular one": {
        "lc6199576": (42, 42),
        "lc6480111": (195, 195),
    },
}


@pytest.mark.parametrize("corpus", CORPORA)
def test_every_well_formed_score_loads(corpora, corpus):
    paths = [path for path in files(corpus) if path.stem != ILL_FORMED]
    assert len(paths) > 10
    for path in paths:
        score = melodicity.load(path)
        check_soundness(score)
        assert len(score.notes) > 20 or corpus == "suite", path


@pytest.mark.parametrize("corpus", SAMPLES)
def test_the_notes_are_those_that_music21_reads(corpora, corpus):
    pytest.importorskip("music21")
    settled = {name: counts for cases in SETTLED.values() for name, counts in cases.items()}
    for path in files(corpus, SAMPLES[corpus]):
        if path.stem != ILL_FORMED:
            result = compare(path, melodicity.load(path))
            assert (len(result.only_ours), len(result.only_music21)) == settled.get(path.stem, (0, 0)), path


@pytest.mark.parametrize(
    "name", ["op76n2-01", "op76n6-01", "op01n0-03", "op09n3-01", "op20n6-01", "op33n3-04"]
)
def test_a_quartet_with_extra_spines_has_four_parts(corpora, name):
    assert len(melodicity.load(corpora / f"quartets/kern/haydn/{name}.krn").parts) == 4


def test_the_mei_samples_keep_every_note_on_its_beat(corpora):
    paths = sorted((corpora / "formats/mei-sample-encodings").glob("*.mei"))
    scores = {path.stem: melodicity.load(path) for path in paths}
    for name, score in scores.items():
        check_soundness(score)
        assert len(score.source.note) == score.source.data.partition(b"<music")[2].count(b" pname="), name
        if name != "Chopin_Etude_Op10_No9":  # which has quintuplets
            steps = 48 * np.append(score.notes.onset, score.notes.end)
            assert np.allclose(steps, steps.round()), name
    assert scores["Haydn_StringQuartet_Op1_No1"].part_names == ("Violino I", "Violino II", "Viola", "Violone")
    assert [len(scores[name].parts) for name in ("Joplin_Maple_leaf_Rag", "Schubert_Lindenbaum")] == [1, 2]


def test_the_abc_samples_join_only_the_voices_of_keyboards(corpora):
    pytest.importorskip("lytk")
    scores = {path.stem: melodicity.load(path) for path in (corpora / "formats/abc").glob("*/*.abc")}
    for score in scores.values():
        check_soundness(score)
    piano = scores["schumann-allegro-grazioso"]
    assert (len(piano.parts), piano.notes.staff.max(), piano.notes.voice.max()) == (1, 1, 2)
    assert len(scores) == 8 and len(scores["candlemas-eve"].parts) == 4
    reel = scores["cuckoos-nest"].notes
    assert reel.pitch[reel.part == 0][:7].tolist() == [62, 62, 64, 62, 60, 57, 60]
    assert np.array_equal(reel.pitched, reel.part == 0)  # the second voice is on the drum channel
