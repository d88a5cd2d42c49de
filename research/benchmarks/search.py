"""How often search finds the tune, and how well `duplicates` groups Lakh, as Markdown.

    python -m research.benchmarks.search

The files are indexed by `batch`, and the queries go through `search`. A later run reuses the indexes.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

import mido
import numpy as np

from melodicity import Role, analyze, batch
from melodicity.collection.duplicates import duplicates
from melodicity.collection.search import search
from melodicity.collection.search.candidates import candidate_lines
from melodicity.collection.search.index import IndexReader
from melodicity.collection.search.lines import MAX_LINES, TICKS_PER_QUARTER, Line, line_of
from melodicity.collection.search.ngrams import ngrams
from melodicity.collection.search.query import query_line
from melodicity.collection.similarity import similarity
from melodicity.score import Notes, Part, Score
from melodicity.score.bars import bars_from_metres
from research.benchmarks.markdown import table
from research.corpora import corpus_folder, work_folder
from research.corpora import search as corpus
from research.corpora.search import OPENING_NOTES, KnownQuery, name_of

_LIKELY, _SURE = 0.5, 0.9
_MOST_FILE_QUERIES = 60
_SIMILARITY_QUERIES = 6
_NOTE_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")


def as_score(line: Line) -> Score:
    onset = (line.tick - line.tick[0]) / TICKS_PER_QUARTER
    notes = Notes.of(onset=onset, duration=np.diff(onset, append=onset[-1] + 1), pitch=line.pitch)
    return Score(notes, (Part(),), bars_from_metres(onset[-1] + 1))


def as_typed(line: Line) -> str:
    return " ".join(_NOTE_NAMES[pitch % 12] for pitch in line.pitch)


def _in_another_rhythm(line: Line) -> Line:
    lengths = np.random.default_rng(len(line)).choice([24, 48, 72, 96], len(line))
    return replace(line, tick=np.cumsum(lengths))


QUERY_FORMS: dict[str, Callable[[Line], Score | str]] = {
    "Whole section": as_score,
    "Its first 16 notes": lambda line: as_score(line[:OPENING_NOTES]),
    "Their pitches alone, typed": lambda line: as_typed(line[:OPENING_NOTES]),
}
_ALTERED_FORMS: dict[str, Callable[[Line], Score | str]] = {
    "Whole section, 18% of its notes wrong, missing or added": lambda line: as_score(
        corpus.misremembered(line, np.random.default_rng(len(line)))
    ),
    "Whole section in a random rhythm": lambda line: as_score(_in_another_rhythm(line)),
}


def lakh_index(folder: Path) -> Path:
    _index(corpus_folder("lakh") / "midi", folder / "lakh")
    return folder / "lakh"


def _folk_index(folder: Path) -> Path:
    files = folder / "folk-tunes"
    files.mkdir(exist_ok=True)
    for name, line in corpus.folk_tunes().items():
        track = mido.MidiTrack()
        for pitch, length in zip(line.pitch, np.diff(line.tick, append=line.tick[-1] + 96), strict=True):
            track += [mido.Message("note_on", note=pitch), mido.Message("note_off", note=pitch, time=length)]
        mido.MidiFile(ticks_per_beat=TICKS_PER_QUARTER, tracks=[track]).save(files / f"{name}.mid")
    _index(files, folder / "folk")
    return folder / "folk"


def _index(files: Path, folder: Path) -> None:
    # Lakh's track names and lyrics are seen, as they are for users: no answer here was derived from them.
    for _ in batch(files, folder, index=True):
        pass


def _sections(folder: Path) -> str:
    tuning, held_out = corpus.sections(held_out=False), corpus.sections(held_out=True)
    queries = tuning + held_out
    is_held_out = np.arange(len(queries)) >= len(tuning)
    is_answerable = np.array([query.answers.isdisjoint(corpus.OTHER_SONGS) for query in queries])
    rows, firsts, absent = [], [], []
    for title, form in (QUERY_FORMS | _ALTERED_FORMS).items():
        right, by_ngrams = [], []
        for query in queries:
            hits = search(folder, form(query.line))
            right.append(name_of(hits[0].path) in query.answers)
            by_ngrams.append(_first_by_ngrams(folder, form(query.line)) in query.answers)
            if title in QUERY_FORMS:
                firsts.append((hits[0].score, right[-1]))
                absent.append(next(hit.score for hit in hits if name_of(hit.path) not in query.answers))
        hit = np.array(right)
        shares = by_ngrams, hit, hit[~is_held_out], hit[is_held_out], hit[is_answerable]
        rows.append([title, *(f"{np.mean(share):.1%}" for share in shares)])
    counts = len(queries), len(tuning), len(held_out), is_answerable.sum()
    sets = [
        f"{name} ({count})"
        for name, count in zip(("All", "Tuning", "Held out", "Answerable"), counts, strict=True)
    ]
    accuracy = table(["The first hit is right", "N-grams alone", *sets], rows)
    return f"{accuracy}\n\n{_calibration(np.array(firsts), np.array(absent))}"


def _first_by_ngrams(folder: Path, query: Score | str) -> str:
    """The baseline: the first stage of search, with no alignment."""
    with IndexReader(folder) as index:
        return name_of(index.path(int(candidate_lines(index, ngrams(query_line(query)), 1)[0]) // MAX_LINES))


def _calibration(firsts: np.ndarray, absent: np.ndarray) -> str:
    score, right = firsts.T
    rows = []
    for low, high in ((0, 0.1), (0.1, _LIKELY), (_LIKELY, _SURE), (_SURE, 1)):
        inside, if_absent = (score > low) & (score <= high), (absent > low) & (absent <= high)
        rows.append(
            [f"{low}–{high}", f"{inside.sum()}", f"{right[inside].mean():.0%}", f"{if_absent.mean():.1%}"]
        )
    return table(
        ["Score of the first hit", "Queries", "Right", "Share of queries, with the answers taken away"], rows
    )


def _average_precision(names: Sequence[str], query: KnownQuery) -> float:
    right = np.array([name in query.answers for name in names if name != query.source])
    return (np.cumsum(right) / np.arange(1, len(right) + 1))[right].sum() / len(query.answers)


def _families(folder: Path) -> str:
    tunes = {name: as_score(line) for name, line in corpus.folk_tunes().items()}
    halves = corpus.families(held_out=False), corpus.families(held_out=True)

    def by_search(query: KnownQuery) -> float:
        hits = search(folder, tunes[query.source], len(tunes))
        return _average_precision([name_of(hit.path) for hit in hits], query)

    def by_similarity(query: KnownQuery) -> float:
        names = sorted(tunes, key=lambda name: -similarity(tunes[query.source], tunes[name]).score)
        return _average_precision(names, query)

    tuning, held_out = ([by_search(query) for query in half] for half in halves)
    sample = halves[1][:: len(halves[1]) // _SIMILARITY_QUERIES][:_SIMILARITY_QUERIES]
    rows = [
        ["`search`", *(f"{np.mean(values):.3f}" for values in (tuning + held_out, tuning, held_out))],
        [f"`similarity`, {len(sample)} queries", "", "", f"{np.mean([*map(by_similarity, sample)]):.3f}"],
    ]
    return table(["Tune families: mean average precision", "All 13", "Tuning (7)", "Held out (6)"], rows)


def _whole_files(folder: Path) -> str:
    lakh, ranks = corpus_folder("lakh"), []
    songs = [
        (source, answers)
        for source, answers in corpus.arrangements(held_out=True)
        if any(Path(answer).parent == Path(source).parent for answer in answers)
    ]
    for source, answers in songs[:_MOST_FILE_QUERIES]:
        names = [
            name_of(hit.path) for hit in search(folder, lakh / source, 11) if name_of(hit.path) != source
        ]
        ranks.append(next((1 / rank for rank, name in enumerate(names, 1) if name in answers), 0))
    found = [
        any(name_of(hit.path) == path and hit.score > _LIKELY for hit in search(folder, as_score(line), 3))
        for path, line in islice(_countermelodies(), _MOST_FILE_QUERIES)
    ]
    rows = [
        [
            "A whole file finds another of its song and artist: mean reciprocal rank",
            f"{len(ranks)}",
            f"{np.mean(ranks):.3f}",
        ],
        [
            "24 notes that the model took for a countermelody find their file",
            f"{len(found)}",
            f"{np.mean(found):.0%}",
        ],
    ]
    return table(["Other queries", "Count", "Result"], rows)


def _countermelodies() -> Iterator[tuple[str, Line]]:
    for path in list(corpus.lakh_songs())[::20]:
        analysis = analyze(corpus_folder("lakh") / path)
        part, is_counter = analysis.score.notes.part, analysis.note_roles == Role.COUNTERMELODY
        busiest = np.bincount(part, is_counter).argmax()
        line = line_of(analysis.score, is_counter & (part == busiest))[:24]
        if len(line) == 24 and len(set(line.pitch % 12)) > 3:
            yield path, line


def _pairs(group_of: Mapping[str, int]) -> set[tuple[str, str]]:
    members = defaultdict(list)
    for path in sorted(group_of):
        members[group_of[path]].append(path)
    return {pair for paths in members.values() for pair in combinations(paths, 2)}


def _duplicates(folder: Path) -> str:
    songs = corpus.lakh_songs()
    found, wanted = _pairs({name_of(file.path): file.group for file in duplicates(folder)}), _pairs(songs)
    # The groups go by title, so they also join different songs of one name, which are by different artists.
    doubtful = {pair for pair in wanted if Path(pair[0]).parent != Path(pair[1]).parent}
    subsets: dict[str, Callable[[tuple[str, str]], bool]] = {
        "All": lambda pair: True,
        "Held-out songs": lambda pair: songs[pair[0]] % 2 == 1,
        "Without the pairs that join two artists' files": lambda pair: pair not in doubtful,
    }
    rows = []
    for title, is_counted in subsets.items():
        ours, theirs = set(filter(is_counted, found)), set(filter(is_counted, wanted))
        right = len(ours & theirs)
        figures = right / len(ours), right / len(theirs), 2 * right / (len(ours) + len(theirs))
        rows.append([title, f"{len(theirs)}", *(f"{figure:.3f}" for figure in figures)])
    return table(["Duplicates, against Lakh's `song` groups", "Pairs", "Precision", "Recall", "F1"], rows)


def main() -> None:
    parts = {"sections": _sections, "families": _families, "files": _whole_files, "duplicates": _duplicates}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--folder", type=Path, default=work_folder("search"), help="for the indexes")
    options = parser.parse_args()
    for name in options.only:
        index = _folk_index(options.folder) if name == "families" else lakh_index(options.folder)
        print(parts[name](index), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
