"""The accuracy benchmarks: which pieces, and which figure. Every piece is analysed blind."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from melodicity.analysis import Analysis, analyze
from melodicity.evaluation import metrics
from melodicity.evaluation.baselines import FIRST_PART, OnePart
from melodicity.evaluation.metrics import Counts, Estimate
from melodicity.score import Role
from melodicity.score.labelled import MELODIC, MELODY, LabelledScore
from research.corpora.bands import bands
from research.corpora.chorales import chorales
from research.corpora.cmu import cmu_bars
from research.corpora.fugues import fugues
from research.corpora.one_track import as_piano, through_midi
from research.corpora.orchestration import orchestration
from research.corpora.piano import mozart, pop909
from research.corpora.quartets import masq
from research.corpora.symphonies import hauptstimme

OWN_BARS = "file"
"""The `metre` for analyses that are scored against labels of the file's own bars."""

Results = Sequence[tuple[LabelledScore, Analysis]]
Figure = Callable[[Results], Estimate]


def main_part(results: Results) -> Estimate:
    return metrics.accuracy(metrics.part_counts(*result) for result in results)


def surest_main_part(results: Results) -> Estimate:
    ranked = sorted(results, key=lambda result: -result[1].prediction.part_probability.max())
    return main_part(ranked[: round(0.8 * len(ranked))])


def note_f1(results: Results) -> Estimate:
    return metrics.f1(metrics.note_counts(*result) for result in results)


def sung_note_f1(results: Results) -> Estimate:
    """Labels that mark only a singer say nothing against the interludes, so those are left out."""
    return note_f1([(piece, _without_interludes(found)) for piece, found in results])


def _without_interludes(found: Analysis) -> Analysis:
    roles = np.where(found.interlude, Role.COUNTERMELODY, found.note_roles).astype(np.int8)
    return replace(found, prediction=replace(found.prediction, roles=roles))


def note_accuracy(results: Results) -> Estimate:
    return metrics.accuracy(metrics.note_counts(*result) for result in results)


def part_bars(results: Results) -> Estimate:
    return metrics.accuracy(metrics.bar_counts(*result) for result in results)


def whole_bars(results: Results) -> Estimate:
    return metrics.accuracy(metrics.whole_bar_counts(*result) for result in results)


def difficult_part_bars(results: Results) -> Estimate:
    """Those in which "the first violin has the tune" is wrong."""
    return metrics.accuracy(
        metrics.bar_counts(
            piece,
            found,
            where=metrics.wrong_bars(piece, analyze(piece.score, method=FIRST_PART, metre=OWN_BARS)),
        )
        for piece, found in results
    )


def layers(results: Results) -> Estimate:
    return metrics.accuracy(metrics.bar_counts(*result, positive=MELODIC) for result in results)


def main_line_f1(results: Results) -> Estimate:
    """Over (onset, pitch class), since the labels pick one of the parts that play the line."""
    counts = []
    for piece, found in results:
        notes = piece.score.notes
        key = np.rint(notes.onset * 960).astype(np.int64) * 12 + notes.pitch % 12
        counted = piece.is_known(MELODY) & (notes.duration > 0)
        labelled, chosen = (
            set(key[rows & counted]) for rows in (piece.is_in(MELODY), found.note_roles == Role.MELODY)
        )
        counts.append(
            Counts(len(labelled & chosen), len(chosen - labelled), len(labelled - chosen), group=piece.group)
        )
    return metrics.f1(counts)


def melody_channel_bars(results: Results) -> Estimate:
    """Of the bars in which the labelled channel sounds, those in which it has the melody."""
    return metrics.recall(metrics.bar_counts(*result) for result in results)


def first_violin(piece: LabelledScore) -> OnePart:
    """The one baseline that may see names. Without them it takes the first part that sounds like violins."""
    score = piece.score
    named = [index for index, part in enumerate(score.parts) if part.name.startswith(("Vln1", "Violin I"))]
    strings = np.unique(score.notes.part[np.isin(score.notes.program, (40, 48, 49))]).tolist()
    return OnePart("first violin", lambda _: [*named, *strings, 0][0])


@dataclass(frozen=True)
class Task:
    music: str
    """Bands, piano or ensembles: each has its own baselines."""
    pieces: Callable[[str], Iterable[LabelledScore]]
    """Takes the split, valid or test."""
    figures: dict[str, Figure]
    has_validation: bool = False
    labels_every_note: bool = False
    by_folds: bool = False
    """The shipped models have seen these pieces, so each is scored by a model trained without it."""


def _as_midi(pieces: Iterable[LabelledScore]) -> Iterable[LabelledScore]:
    return (through_midi(as_piano(piece)) for piece in pieces)


_note_task = partial(Task, has_validation=True, labels_every_note=True)
_song_task = partial(Task, has_validation=True)

TASKS = {
    "lakh": Task(
        "bands",
        partial(bands, "lakh"),
        {"Lakh: main part": main_part, "Lakh: the surest 80%": surest_main_part},
        has_validation=True,
    ),
    "web": Task("bands", partial(bands, "web"), {"Web: main part": main_part}),
    "cmu": Task("bands", partial(bands, "cmu"), {"CMU: main part": main_part}),
    "cmu-bars": Task("bands", lambda _: cmu_bars(), {"CMU: bars": melody_channel_bars}),
    "pop-quantised": _song_task(
        "piano", partial(pop909, quantised=True), {"Pop, quantised: F1": sung_note_f1}
    ),
    "pop-played": _song_task("piano", partial(pop909, quantised=False), {"Pop, as played: F1": sung_note_f1}),
    "pop-pedalled": _song_task(
        "piano", partial(pop909, quantised=False, pedalled=True), {"Pop, pedal written in: F1": sung_note_f1}
    ),
    "mozart": _note_task("piano", lambda split: _as_midi(mozart(split)), {"Mozart: F1": note_f1}),
    "merged-fugues": Task(
        "piano",
        lambda split: _as_midi(fugues(split)),
        {"Fugue entries in one track: F1": note_f1},
        has_validation=True,
    ),
    "merged-quartets": Task(
        "piano",
        lambda _: _as_midi(masq()),
        {"Quartets as one track: notes": note_accuracy, "Quartets as one track: F1": note_f1},
        by_folds=True,
    ),
    "quartets": Task(
        "ensembles",
        lambda _: masq(),
        {
            "Quartets: all part-bars": part_bars,
            "Quartets: whole bars": whole_bars,
            "Quartets: difficult part-bars": difficult_part_bars,
        },
        labels_every_note=True,
        by_folds=True,
    ),
    "chorales": Task("ensembles", chorales, {"Chorales: F1": note_f1}, has_validation=True),
    "fugues": Task("ensembles", fugues, {"Fugue entries: F1": note_f1}, has_validation=True),
    "layers": Task("ensembles", orchestration, {"Orchestra, layers": layers}, has_validation=True),
    "main-line": _note_task("ensembles", hauptstimme, {"Orchestra, main line: F1": main_line_f1}),
}
