from importlib.resources import files

import numpy as np
import pytest

from melodicity import UsageError, load
from melodicity.collection.similarity import similarity
from tests.library import ODE_WHOLE, piece, tune
from tests.music import score_of


@pytest.mark.parametrize("count", [6, 12, 60, 250])
@pytest.mark.parametrize("seed", range(3))
def test_a_copy_in_another_key_and_tempo_scores_1_and_aligns_note_for_note(seed, count):
    onset, pitch = tune(seed, count)
    result = similarity(piece((onset, pitch)), piece((2 * onset, pitch + 14)))
    assert float(result) == pytest.approx(1, abs=0.001)
    assert result.transposition == 2
    assert result.pairs.tolist() == [[note, note] for note in range(count)]


def test_each_repeat_is_aligned_with_its_own_counterpart():
    verses = score_of(" ".join([ODE_WHOLE] * 5))
    pairs = similarity(verses, verses).pairs
    assert pairs[:, 0].tolist() == pairs[:, 1].tolist() == list(range(len(verses.notes)))


def test_the_score_falls_as_a_variant_departs():
    onset, pitch = tune(1)
    original = piece((onset, pitch))
    variants = [piece((onset, pitch + (np.arange(60) % every == 2))) for every in (20, 8, 4)]
    scores = [similarity(original, other).score for other in (original, *variants, piece(tune(2)))]
    assert (np.diff(scores) < 0).all()
    assert scores[-1] < 0.1


def test_an_added_note_is_left_out_and_the_order_of_the_two_only_swaps_the_columns():
    plain, adorned = "C D E G A G E C D F B D C", "C D E G A G F# E C D F B D C"
    forward, backward = similarity(plain, adorned), similarity(adorned, plain)
    assert forward.score == backward.score
    assert forward.pairs[:, 1].tolist() == [0, 1, 2, 3, 4, 5, *range(7, 14)]
    assert forward.pairs.tolist() == backward.pairs[:, ::-1].tolist()


def test_a_tune_is_found_within_a_file_and_the_pairs_are_its_rows():
    hymn = files("melodicity") / "examples" / "hymn.musicxml"
    notes = load(hymn).notes
    soprano = notes[notes.part == 0][:16]
    result = similarity(hymn, piece((soprano.onset, soprano.pitch)))
    assert result.score > 0.8
    assert notes.pitch[result.pairs[:, 0]].tolist() == result.notes["pitch_b"].tolist()
    assert notes.onset[result.pairs[:, 0]].tolist() == result.notes["onset_a"].tolist()


def test_tunes_with_nothing_in_common():
    result = similarity("C D E F# G# A#", "C G D A E B")
    assert (result.score, result.pairs.shape) == (0, (0, 2))


def test_too_few_notes():
    with pytest.raises(UsageError, match="too short"):
        similarity("C D E F G A", "C D")
