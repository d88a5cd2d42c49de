import numpy as np
import pytest

from melodicity.collection.search.alignment import JUMP, Aligner
from melodicity.collection.search.lines import Line, ticks
from melodicity.collection.search.seeds import Pool, likely_places
from melodicity.collection.search.traits import Windows
from melodicity.collection.search.weights import shipped_weights
from research.corpora.search import misremembered
from research.recipes.search import as_vector, event_counts
from tests.library import tune


def line(seed, count):
    onset, pitch = tune(seed, count)
    return Line(ticks(onset), pitch)


@pytest.mark.parametrize("weights", shipped_weights(), ids=["pitch", "rhythm"])
@pytest.mark.parametrize("seed", range(4))
def test_the_evidence_is_the_sum_of_the_weights_along_the_chain(weights, seed):
    source = line(seed, 90)
    with_a_cut = Line(source.tick[:40], source.pitch[np.r_[10:30, 38:58]])
    query = misremembered(with_a_cut, np.random.default_rng(seed))
    pool = Pool([source, line(seed + 10, 20), line(seed + 20, 200)], [0, 1, 0])
    windows = Windows(pool, likely_places(query, pool, 30), len(query))
    aligner = Aligner(query, windows, weights)
    chains = aligner.chains()
    summed = event_counts(query, windows, chains, rhythm=weights.rhythm) @ as_vector(weights)
    assert summed == pytest.approx(aligner.evidence(), abs=0.01)
    assert weights.rhythm or JUMP in chains[summed.argmax()].arrival
