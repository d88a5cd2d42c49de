"""Found bars, from MIDI files through `analyze`.

python -m research.benchmarks.downbeats [valid|test]
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import symusic

import melodicity
from melodicity.score import Score
from melodicity.theory.beats import FoundBars
from research.benchmarks.markdown import print_markdown
from research.corpora import beats, corpus_folder
from research.corpora.bands import entries
from research.corpora.beats import Beaten
from research.recipes.beats.examples import SONGS_KEPT_BACK, shuffled_lieder

WINDOW = 0.07  # seconds
_TICKS = 480
_ON_GRID, _ON_GRID_SHARE = 0.03, 0.7  # quarter notes from a sixteenth or a triplet, and the share of notes


def f_measure(reference: np.ndarray, estimate: np.ndarray) -> float:
    """The harmonic mean of precision and recall, matching times one to one within `WINDOW`."""
    nearest = np.searchsorted((estimate[1:] + estimate[:-1]) / 2, reference)
    hits = len(np.unique(nearest[np.abs(estimate[nearest] - reference) <= WINDOW]))
    return 2 * hits / (len(reference) + len(estimate))


def write_midi(
    path: Path, score: Score, onset: np.ndarray, end: np.ndarray, *, own_metre: bool = False
) -> Path:
    """The notes in one track, at these quarter notes: at 120 in 4/4, or in the score's tempo and metre."""
    midi, notes = symusic.Score(_TICKS), score.notes
    if own_metre:
        midi.tempos.append(symusic.Tempo(0, score.tempo.qpm[0]))
        midi.time_signatures.append(
            symusic.TimeSignature(0, score.bars.numerator[0], score.bars.denominator[0])
        )
    columns = np.rint([onset * _TICKS, (end - onset) * _TICKS, notes.pitch, notes.velocity]).astype(int)
    midi.tracks.append(symusic.Track(notes=[symusic.Note(*row) for row in columns.T.tolist() if row[1] > 0]))
    midi.dump_midi(path)
    return path


def analysed(path: Path, metre: str | None = None) -> Score:
    """The bars do not depend on the method, so the quickest serves."""
    return melodicity.analyze(path, method="skyline", metre=metre).score


def downbeat_row(title: str, pieces: Iterable[tuple[Beaten, Path]]) -> dict[str, str]:
    found = np.array(
        [
            [
                f_measure(piece.beats[piece.is_downbeat], score.tempo.seconds(score.bars.onset))
                for score in (melodicity.load(path), analysed(path))
            ]
            for piece, path in pieces
        ]
    )
    own, ours = found.mean(0)
    margin = 1.96 * found[:, 1].std() / np.sqrt(len(found))
    return {
        "Files": f"{title} ({len(found)})",
        "The file's bars": f"{own:.2f}",
        "Found bars": f"{ours:.3f} ± {margin:.3f}",
    }


def at_120(pieces: Iterable[Beaten], path: Path) -> Iterator[tuple[Beaten, Path]]:
    for piece in pieces:
        start, end = piece.score.seconds
        yield piece, write_midi(path, piece.score, 2 * start, 2 * end)


def band_rows(split: str) -> Iterator[tuple[str, list[bool]]]:
    same_beats, same_bars = [], []
    for entry in entries("lakh", split):
        path = corpus_folder("lakh") / entry["path"]
        score = analysed(path)
        onset = score.notes.onset
        distance = np.minimum(*(np.abs(onset - np.rint(onset * parts) / parts) for parts in (3, 4)))
        if np.mean(distance <= _ON_GRID) >= _ON_GRID_SHARE:
            same_bars.append(not isinstance(score.bars, FoundBars))
            same_beats.append(same_bars[-1] or np.allclose(score.bars.onset, np.rint(score.bars.onset)))
    yield "Lakh files on their own grid keep their beats", same_beats
    yield "… and their bar lines too", same_bars


def upbeat_rows(split: str, path: Path) -> Iterator[tuple[str, list[bool]]]:
    """Songs in one metre, as MIDI with the right bar lines, and with their upbeat at the first tick."""
    kept, mended = [], []
    for source in shuffled_lieder()[-2 * SONGS_KEPT_BACK :][split == "test" :: 2]:
        score = melodicity.load(source)
        notes, bars = score.notes, score.bars
        length = 4 * bars.numerator[0] / bars.denominator[0]
        if np.abs(bars.duration[1:-1] - length).max(initial=0) > 1e-6:
            continue
        for shift, results in ((-bars.downbeat[0], kept), (-notes.onset[0], mended)):
            bar_line = (bars.downbeat[0] + shift) % length
            if results is kept or bar_line > 0:
                found = analysed(
                    write_midi(path, score, notes.onset + shift, notes.end + shift, own_metre=True)
                ).bars
                results.append(np.allclose(found.onset[1:] % length, bar_line))
    yield "Lieder with the right bar lines keep them", kept
    yield "Lieder with an upbeat at the first tick get the right ones", mended


def main(split: str = "test") -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "piece.mid"
        pop = list(beats.pop909(split))
        as_published = ((piece, corpus_folder("pop909") / piece.name / f"{piece.name}.mid") for piece in pop)
        print_markdown(
            [
                downbeat_row("POP909, rewritten at 120", at_120(pop, path)),
                downbeat_row("Performances, rewritten at 120", at_120(beats.performances(split), path)),
                downbeat_row("POP909, as published", as_published),
            ]
        )
        checks = *band_rows(split), *upbeat_rows(split, path)
    print_markdown(
        [{"Check": title, "Files": str(len(ok)), "Share": f"{np.mean(ok):.1%}"} for title, ok in checks]
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
