"""Music whose beats are known: played (POP909, ASAP, Batik's Mozart) or read from a file's own bars."""

import json
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from melodicity.formats import load
from melodicity.score import Bars, Notes, Part, Score
from melodicity.score.bars import bars_from_metres, positions_in_runs
from research.corpora import corpus_folder

_MATCHED_NOTE = re.compile(
    r"snote\(.*?,([-\d.]+),[-\d.]+,\[.*?\]\)-note\(\w+,\[(\w),(\S+?)\],(\d),(\d+),(\d+),\d+,(\d+)\)"
)
_ALSO_IN_ASAP = ("kv310", "kv331", "kv332", "kv475")
_SPLITS = ("train", "train", "valid", "test", "test")


class Beaten(NamedTuple):
    """A piece and its beats."""

    name: str
    score: Score
    beats: np.ndarray
    """Seconds."""
    is_downbeat: np.ndarray
    compound: bool | None = None
    """Whether the beats divide in three; None if unknown."""


def pop909(split: str) -> Iterator[Beaten]:
    folder = corpus_folder("pop909")
    for name in json.loads((folder / "split.json").read_text())[split]:
        beats = np.loadtxt(folder / name / "beat_midi.txt")
        yield Beaten(name, load(folder / name / f"{name}.mid"), beats[:, 0], beats[:, 2] > 0)


def performances(split: str) -> Iterator[Beaten]:
    """ASAP's concert performances. A sonata's movements, and a prelude and its fugue, are in one split."""
    for path in sorted(corpus_folder("performances").glob("*.mid")):
        piece = re.sub("Fugue|Prelude_bwv|_bwv", "", path.stem.rpartition("_")[0])
        work = re.sub(r"-.*|(?<=Sonata_\d).*|(?<=Kreisleriana).*", "", piece)
        if _SPLITS[zlib.crc32(work.encode()) % len(_SPLITS)] == split:
            rows = [line.split("\t") for line in path.with_suffix(".beats.txt").read_text().splitlines()]
            beats = np.array([float(row[0]) for row in rows])
            yield Beaten(path.stem, load(path), beats, np.array([row[2].startswith("db") for row in rows]))


def batik() -> Iterator[Beaten]:
    """Mozart's sonatas as Roland Batik played them, but for those that `performances` has too."""
    for path in sorted(corpus_folder("mozart-piano").glob("match/*.match")):
        if path.stem.startswith(_ALSO_IN_ASAP):
            continue
        text = path.read_text(encoding="latin-1")
        (numerator,) = map(int, re.findall(r"timeSignature,(\d+)", text))
        count, step, accidental, octave, *played = zip(*_MATCHED_NOTE.findall(text), strict=True)
        pitch = np.array(["c d ef g a b".index(letter.lower()) for letter in step]) + 12 * np.array(
            octave, int
        )
        pitch += [12 + sign.count("#") - sign.count("b") for sign in accidental]
        on, off, velocity = np.array(played, float)
        notes = Notes.of(onset=on / 480, duration=(off - on) / 480, pitch=pitch, velocity=velocity)
        score = Score(notes, (Part(),), bars_from_metres(notes.end.max()), engraved=False).in_order()
        counts, of_note = np.unique(np.array(count, float), return_inverse=True)
        seconds = [np.median(on[of_note == index]) / 960 for index in range(len(counts))]
        beats = np.arange(0, counts[-1], 3 if numerator == 6 else 1)
        yield Beaten(
            path.stem, score, np.interp(beats, counts, seconds), beats % numerator == 0, numerator == 6
        )


def as_barred(name: str, score: Score) -> Beaten:
    """The beats that a file's own bars and tempo give. A bar of 3/8 has three."""
    bars = score.bars
    beats, is_downbeat = _counted(bars)
    compound = np.median(bars.numerator) in (6, 9, 12)
    return Beaten(name, score, score.tempo.seconds(beats), is_downbeat, compound)


def _counted(bars: Bars) -> tuple[np.ndarray, np.ndarray]:
    length = np.where(bars.numerator == 3, 4 / bars.denominator, bars.beat)
    count = np.ceil((bars.edges[1:] - bars.downbeat) / length - 1e-6).astype(int)
    bar, position = np.repeat(np.arange(len(bars)), count), positions_in_runs(count)
    time = bars.downbeat[bar] + position * length[bar]
    in_bar = time > bars.onset[bar] - 1e-6
    return time[in_bar], position[in_bar] == 0
