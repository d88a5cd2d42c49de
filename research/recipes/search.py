"""Fit the weights with which search scores an alignment.

    python -m research.benchmarks.search     # indexes Lakh and the folk tunes, which this needs
    python -m research.recipes.search

The evidence of an alignment is linear in the weights. Each round searches with the present weights, counts
the events in the alignments of the right piece and of its strongest rivals, and fits a conditional logistic
regression in which "none of these" is a choice too. So the evidence is in log odds, whatever the query.
No held-out query, family or song is seen.
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from melodicity.collection.search.alignment import JUMP, STEPS, Aligner, Chain
from melodicity.collection.search.index import IndexReader
from melodicity.collection.search.lines import MAX_LINES, Line
from melodicity.collection.search.matching import LONGEST_WHOLE
from melodicity.collection.search.ranking import candidates_for, pool_of
from melodicity.collection.search.seeds import Places, Pool, likely_places
from melodicity.collection.search.traits import EDGE_NOTES, Windows, note_traits
from melodicity.collection.search.weights import WEIGHTS_FILE, Weights, shipped_weights
from research.corpora import search as corpus
from research.corpora import work_folder
from research.corpora.search import KnownQuery

_PLACES = 400
_RIVALS = 20
_RIDGE = 1.0
"""Draws each weight towards its value in the round before, since the alignments were found with those."""
_TRAIT_RIDGE = 8.0
"""Draws the weights of all traits but "any" towards 0."""
_RULE_PENALTY = 50.0
_LEAST_SIDE_LINE = -2.0
"""The queries are nearly all sung tunes, but a countermelody must be found too."""
_ABSENT_SHARE = 0.02
"""How often a right piece lacks the tune: the arranger left that section out, or the melody was missed."""
_NAMES = [field.name for field in fields(Weights) if field.name != "rhythm"]


class Example(NamedTuple):
    line: Line
    windows: Windows
    piece: np.ndarray
    """(places,)"""
    is_right: np.ndarray


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=work_folder("search"))
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    with IndexReader(options.folder / "lakh") as lakh, IndexReader(options.folder / "folk") as folk:
        examples = [*_examples(lakh, _song_queries(lakh, rng)), *_examples(folk, _folk_queries())]
    print(f"{len(examples)} queries", flush=True)
    fitted = []
    for weights in shipped_weights():
        for _ in range(options.rounds):
            weights = _fit(examples, weights)
        fitted.append(weights)
    _save(fitted)


def _song_queries(index: IndexReader, rng: np.random.Generator) -> list[KnownQuery]:
    sections = corpus.sections(held_out=False)
    whole = [*sections, *corpus.training_passages()]
    queries = [*whole, *(query.opening() for query in whole)]
    for query in [*sections, *sections, *_from_other_arrangements(index, rng)]:
        length = min(int(rng.choice([8, 12, 16, 16, 24, 48, 48, 48])), len(query.line))
        start = rng.integers(len(query.line) - length + 1) if rng.random() < 0.5 else 0
        queries.append(replace(query, line=query.line[start : start + length]))
    for query in rng.choice(whole, len(whole) // 2, replace=False):
        queries.append(replace(query, line=corpus.misremembered(query.line[: rng.integers(14, 40)], rng)))
    return queries


def _from_other_arrangements(index: IndexReader, rng: np.random.Generator) -> Iterator[KnownQuery]:
    """The tune of one arrangement from one of its rests on, to be found in the song's other arrangements."""
    piece_of = {corpus.name_of(path): piece for piece, path in index.paths().items()}
    for source, answers in corpus.arrangements(held_out=False) * 2:
        tune = index.entry(piece_of[source]).line(0)
        if len(tune) > 100:
            rests = np.argsort(-np.diff(tune.tick[:-40]))[:20]
            yield KnownQuery(tune[rng.choice(rests) + 1 :][:60], answers, source)


def _folk_queries() -> Iterator[KnownQuery]:
    held_out = {query.source for query in corpus.families(held_out=True)}
    for query in corpus.families(held_out=False):
        yield replace(query, ignored=frozenset(held_out))


def _examples(index: IndexReader, queries: Iterable[KnownQuery]) -> Iterator[Example]:
    """For each query, the best places in the right pieces and in their strongest rivals."""
    names = {piece: corpus.name_of(path) for piece, path in index.paths().items()}
    for query in queries:
        line, ignored = query.line[:LONGEST_WHOLE], query.ignored | {query.source}
        line_ids = candidates_for(index, [line], 1)
        line_ids = line_ids[[names[piece] not in ignored for piece in line_ids // MAX_LINES]]
        if not len(line_ids):
            continue
        pool = pool_of(index, line_ids)
        places = likely_places(line, pool, _PLACES)
        piece = line_ids[places.line] // MAX_LINES
        is_right = np.array([names[one] in query.answers for one in piece], bool)
        kept = _strongest(line, pool, places, piece, is_right)
        yield Example(line, Windows(pool, places.take(kept), len(line)), piece[kept], is_right[kept])


def _strongest(line: Line, pool: Pool, places: Places, piece: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    windows, kept = Windows(pool, places, len(line)), []
    for weights in shipped_weights():
        best = _best_of_each_piece(Aligner(line, windows, weights).evidence(), piece)
        kept += [best[is_right[best]], best[~is_right[best]][:_RIVALS]]
    return np.unique(np.concatenate(kept))


def _best_of_each_piece(evidence: np.ndarray, piece: np.ndarray) -> np.ndarray:
    order = np.argsort(-evidence)
    return order[np.sort(np.unique(piece[order], return_index=True)[1])]


def event_counts(query: Line, windows: Windows, chains: list[Chain], *, rhythm: bool) -> np.ndarray:
    """(places, weights) what each weight is multiplied by in the evidence of each chain."""
    traits = note_traits(query, rhythm=rhythm)
    place = np.repeat(np.arange(len(chains)), [len(chain.arrival) for chain in chains])
    note, line_note, arrival = map(np.concatenate, zip(*chains, strict=True))
    is_first = np.diff(place, prepend=-1) > 0
    is_last = np.roll(is_first, -1)
    back, line_back = np.array([*STEPS, (0, 0), (0, 0)])[arrival].T

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values.astype(float), np.flatnonzero(is_first))

    def by_trait(values: np.ndarray) -> np.ndarray:
        return total(values[:, None] * traits[note])

    def of_added(values: np.ndarray) -> np.ndarray:
        return total(
            sum((line_back > step) * values[np.maximum(line_note - step, 0), place] for step in (1, 2))
        )

    apart = np.abs((windows.pitch[line_note, place] - query.pitch[note] + 6) % 12 - 6)
    same_interval = windows.interval[line_note, place] == (query.pitch[note] - query.pitch[note - 1]) % 12
    spans = np.array([windows.log_span(step) for step in (1, 2, 3)])[line_back - 1, line_note, place]
    error = np.abs(spans - np.log2(np.maximum(query.tick[note] - query.tick[note - back], 1))).clip(0, 1)
    opens, closes = is_first & (note < EDGE_NOTES), is_last & (note >= len(query) - EDGE_NOTES)
    counts = {
        "paired": total(traits[note]),
        "missing": total(sum((back > step)[:, None] * traits[note - step] for step in (1, 2))),
        "same_pitch": by_trait(apart == 0),
        "near_pitch": by_trait((apart > 0) & (apart <= 2)),
        "same_interval": by_trait(same_interval & (arrival == 0)),
        "timing_error": by_trait(error * (back > 0) * rhythm),
        "paired_repeat": total(windows.is_repeated[line_note, place]),
        "paired_long": total(windows.long[line_note, place]),
        "added": of_added(np.ones(windows.note.shape)),
        "added_repeat": of_added(windows.is_repeated),
        "added_long": of_added(windows.long),
        "jump": total(arrival == JUMP),
        "starts_phrase": total(opens * windows.after_rest[line_note, place]),
        "ends_phrase": total(closes * windows.before_rest[line_note, place]),
        "starts_line": total(opens * windows.starts_line[line_note, place]),
        "ends_line": total(closes * windows.ends_line[line_note, place]),
        "side_line": windows.is_side_line,
        "log_length": windows.log_length,
        "bias": np.ones(len(chains)),
    }
    counts["left_out"] = traits.sum(axis=0) - counts["paired"] - counts["missing"]
    return np.column_stack([counts[name] for name in _NAMES])


def as_vector(weights: Weights) -> np.ndarray:
    return np.hstack([getattr(weights, name) for name in _NAMES])


def _from_vector(vector: np.ndarray, like: Weights) -> Weights:
    values = np.split(vector, np.cumsum([np.size(getattr(like, name)) for name in _NAMES]))
    named = {name: part if len(part) > 1 else part.item() for name, part in zip(_NAMES, values, strict=False)}
    return Weights(like.rhythm, **named)


def _rules(like: Weights) -> tuple[np.ndarray, np.ndarray]:
    """Sums of weights, and the least that each may be: whatever the note, an exact copy must score best."""
    rules = [({"side_line": 1}, _LEAST_SIDE_LINE)]
    for leads, foreseen, echo, long, even in product(range(3), range(3), (0, 1), (-1, 1), (0, 1)):
        if leads == 1 and foreseen:  # a repeated note neither returns nor is fresh
            continue
        timing = long * like.rhythm, even * like.rhythm
        note = np.array([1, leads == 1, leads == 2, foreseen == 1, foreseen == 2, echo, *timing], float)
        exact = {"paired": note, "same_pitch": note, "same_interval": note, "paired_repeat": leads == 1}
        rules += [
            (exact | {"left_out": -note}, 0.3),
            ({"left_out": note, "missing": -note}, -0.3),
            ({"same_pitch": note, "near_pitch": -note}, 0.3),
            ({"same_interval": note}, 0),
            ({"timing_error": -note}, 0.2 * like.rhythm),
        ]
    zero = _from_vector(0 * as_vector(like), like)
    return np.array([as_vector(replace(zero, **sums)) for sums, _ in rules]), np.array(
        [least for _, least in rules]
    )


def _fit(examples: list[Example], weights: Weights) -> Weights:
    start = as_vector(weights)
    right, right_query = [], []
    rivals, is_rival = (
        np.zeros((len(examples), _RIVALS, len(start))),
        np.zeros((len(examples), _RIVALS), bool),
    )
    for number, (line, windows, piece, is_right) in enumerate(examples):
        counts = event_counts(line, windows, Aligner(line, windows, weights).chains(), rhythm=weights.rhythm)
        best = _best_of_each_piece(counts @ start, piece)
        wrong = best[~is_right[best]][:_RIVALS]
        rivals[number, : len(wrong)], is_rival[number, : len(wrong)] = counts[wrong], True
        right.append(counts[best[is_right[best]]])
        right_query += [number] * len(right[-1])
    answers, query = np.concatenate(right), np.array(right_query)
    share = 1 / np.sqrt(np.bincount(query)[query])  # a large family must not count as many queries

    rules, floors = _rules(weights)
    is_trait = np.hstack([np.arange(np.size(getattr(weights, name))) > 0 for name in _NAMES])

    def penalty(vector: np.ndarray) -> tuple[float, np.ndarray]:
        moved, traits, broken = vector - start, vector * is_trait, np.minimum(rules @ vector - floors, 0)
        value = _RIDGE * moved @ moved + _TRAIT_RIDGE * traits @ traits + _RULE_PENALTY * broken @ broken
        return value, 2 * (_RIDGE * moved + _TRAIT_RIDGE * traits + _RULE_PENALTY * broken @ rules)

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        of_rivals = np.where(is_rival, rivals @ vector, -np.inf)
        against = np.logaddexp(logsumexp(of_rivals, axis=1), 0)
        own = answers @ vector
        allowed = np.logaddexp(own, np.log(_ABSENT_SHARE))
        everything = np.logaddexp(own, against[query])
        # Each query is asked twice: with a right piece in the collection, and without, when "none" is right.
        value = share @ (everything - allowed) + against.sum()
        pull = 1 + np.bincount(query, share * np.exp(against[query] - everything), minlength=len(against))
        gradient = (share * (np.exp(own - everything) - np.exp(own - allowed))) @ answers
        gradient += np.einsum("qr,qrw->w", pull[:, None] * np.exp(of_rivals - against[:, None]), rivals)
        cost, slope = penalty(vector)
        return value + cost, gradient + slope

    result = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 300})
    print(f"rhythm={weights.rhythm}: loss {loss(start)[0]:.0f} -> {result.fun:.0f}", flush=True)
    return _from_vector(result.x, weights)


def _save(fitted: list[Weights]) -> None:
    blocks = []
    for weights in fitted:
        values = {"rhythm": weights.rhythm} | {
            name: np.round(getattr(weights, name), 3).tolist() for name in _NAMES
        }
        blocks.append(",\n".join(f'    "{name}": {json.dumps(value)}' for name, value in values.items()))
    WEIGHTS_FILE.write_text("[\n  {\n" + "\n  },\n  {\n".join(blocks) + "\n  }\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
