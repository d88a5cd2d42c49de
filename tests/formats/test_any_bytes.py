"""Any bytes give a sound `Score` that every method can analyse, or a `MelodicityError`."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import melodicity
from melodicity.formats import loads
from melodicity.methods import METHODS
from research import fuzzing
from research.fuzzing.soundness import check_soundness
from tests.formats.notation import attributes, backup, kern, musicxml, notes
from tests.midi import line, meta, midi, note

SEEDS = Path(fuzzing.__file__).with_name("seeds")
ODD = [b"", b"0", b"-1", b"0.5", b"1e-9", b"1e9", b"nan", b"9" * 30, b"*^", b"*v", b"*-", b"\t", b"\xff"]

AWKWARD = {
    "only grace notes": musicxml([notes("C4 D4", "<grace/>")]),
    "only rests": kern("**kern; 1r"),
    "no measure": musicxml([]),
    "bars of no length": musicxml([attributes(divisions=10**11) + notes("C4:1 D4")] * 9),
    "a backup past the barline": musicxml([notes("C4:1") + backup(99) + notes("D4:1")]),
    "extreme metres": musicxml(
        [attributes(metre=metre) + notes("C4:1 D4") for metre in ("999/1024", "999/1")]
    ),
    "pitches beyond MIDI": kern("**kern; 4cccccccccccc###; 4CCCCCCCCCC--"),
    "a key of twelve sharps": kern(f"**kern; *k[{'f#' * 12}]; 1c"),
    "notes of no length": midi([message for tick in range(9) for message in note(480 * tick, 0, 60)]),
    "the slowest tempo": midi(meta(0, 0x51, b"\xff\xff\xff") + line([60, 62], step=900), division=1),
    "the fastest tempo": midi(meta(0, 0x51, b"\0\0\1") + line([60, 62] * 20)),
    "every key at once": midi([message for pitch in range(128) for message in note(0, 480, pitch)]),
}


def check_analysis(score, method):
    check_soundness(score)
    analysis = melodicity.analyze(score, method=method)
    assert (analysis.main_part is None) == (not score.notes.pitched.any())
    json.dumps(analysis.to_dict(), allow_nan=False)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_input_is_analysed(case, method):
    check_analysis(loads(AWKWARD[case]), method)


@pytest.mark.parametrize("seed", sorted(path.name for path in SEEDS.iterdir() if path.suffix != ".csv"))
@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 999), st.sampled_from(ODD)), max_size=3), st.sampled_from(METHODS))
def test_a_file_with_odd_values_gives_a_score_or_an_error(seed, edits, method):
    if seed.endswith(".abc"):
        pytest.importorskip("lytk")
    pieces = re.split(rb"([0-9]+|\*[v^x]|[\x80-\xff].)", (SEEDS / seed).read_bytes())
    for at, value in edits:
        pieces[2 * (at % (len(pieces) // 2)) + 1] = value
    try:
        score = loads(b"".join(pieces), name=seed)
    except melodicity.InputError as error:
        assert edits and "\n" not in str(error)
    else:
        check_analysis(score, method)


@pytest.mark.parametrize("folder", ["musicxml-test-suite", "test-midi-files", "web-midi"])
def test_the_odd_files_of_the_corpora_are_analysed(corpora, folder):
    paths = sorted(
        path for path in (corpora / "formats" / folder).iterdir() if path.suffix[1:2] in ("m", "x")
    )
    analysed = 0
    for index, path in enumerate(paths):
        try:
            score = melodicity.load(path)
        except melodicity.InputError:
            continue
        check_analysis(score, METHODS[index % len(METHODS)])
        analysed += 1
    assert analysed >= len(paths) - 3 > 40
