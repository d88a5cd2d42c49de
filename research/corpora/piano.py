"""Piano music with labelled melody notes: POP909 (Wang et al. 2020) and Mozart (Simonetta et al. 2019)."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from melodicity.formats import load
from melodicity.score import Notes, Part, Role, Score, Tempo
from melodicity.score.bars import bars_from_metres
from melodicity.score.labelled import MELODY, NOT_MELODY, LabelledScore, role_set
from research.corpora import corpus_folder
from research.corpora.one_track import as_piano, through_midi, with_pedal_written_in

_TRACK_ROLES = {
    "MELODY": MELODY,
    "BRIDGE": role_set(Role.COUNTERMELODY),
    "PIANO": role_set(Role.DOUBLING, Role.ACCOMPANIMENT, Role.BASS),
}
_HELD_OUT_SONATAS = {"kv282": "test", "kv332": "test", "kv457": "test", "kv280": "valid"}
_MATCHED_NOTE = re.compile(
    r"snote\(\w+,\[(\w),(\S+?)\],(\d),(\d+):\S+?,\S+?,([\d/]+),([-\d.]+),([-\d.]+),\[(.*?)\]\)"
    r"-note\(\w+,\S+?\],\d,(\d+),(\d+),\d+,(\d+)\)"
)


def pop909_tracks(split: str, *, quantised: bool) -> Iterator[LabelledScore]:
    """The songs with their three tracks still apart."""
    folder = corpus_folder("pop909")
    for name in json.loads((folder / "split.json").read_text())[split]:
        score = load(folder / name / f"{name}.mid")
        allowed = np.array([_TRACK_ROLES[part.name] for part in score.parts], np.uint8)[score.notes.part]
        if quantised:
            score = _quantised(score, np.loadtxt(folder / name / "beat_midi.txt"))
        yield LabelledScore(name, score, allowed, group=name)


def pop909(split: str, *, quantised: bool, pedalled: bool = False) -> Iterator[LabelledScore]:
    """The songs as MIDI files of one track. If `pedalled`, the piano's pedal holds every note."""
    for song in pop909_tracks(split, quantised=quantised):
        yield through_midi(as_piano(with_pedal_written_in(song) if pedalled else song))


def _quantised(score: Score, beats: np.ndarray) -> Score:
    """Sixteenths on the song's own beat grid, with one velocity. The notes keep their order."""
    time, beat = beats[:, 0], float(np.median(np.diff(beats[:, 0])))
    grid = np.concatenate([[time[0] - 400 * beat], time, [time[-1] + 400 * beat]])
    count = np.concatenate([[-400], np.arange(len(time)), [len(time) + 399]]) - beats[:, 2].argmax()
    start, end = (np.interp(seconds, grid, count) for seconds in score.seconds)
    onset, duration = np.rint(4 * start) / 4, np.maximum(np.rint(4 * (end - start)), 1) / 4
    onset -= 4 * np.floor(onset.min() / 4)
    notes = Notes.of(
        part=score.notes.part, onset=onset, duration=duration, pitch=score.notes.pitch, program=0
    )
    return replace(_piano_score(notes, 60 / beat), parts=score.parts)


def _piano_score(notes: Notes, qpm: float = 120) -> Score:
    tempo = Tempo(np.zeros(1), np.full(1, qpm))
    return Score(notes, (Part(),), bars_from_metres(notes.end.max()), tempo, engraved=False)


def _labelled(name: str, score: Score, is_melody: np.ndarray) -> LabelledScore:
    order = np.lexsort((score.notes.pitch, score.notes.onset))
    allowed = np.where(is_melody, MELODY, NOT_MELODY).astype(np.uint8)
    return LabelledScore(name, score.select(order), allowed[order], group=name[:5])


def mozart(split: str) -> Iterator[LabelledScore]:
    """The note lists as they are: beats taken for quarter notes, with no metre, tempo or dynamics."""
    for path in sorted(corpus_folder("mozart-piano").glob("notes/*.csv")):
        if _HELD_OUT_SONATAS.get(path.stem[:5], "train") == split:
            pitch, onset, duration, melody = np.loadtxt(path, delimiter=",", skiprows=1).T
            onset -= np.floor(onset.min())
            notes = Notes.of(onset=onset, duration=duration, pitch=pitch, program=0)
            yield _labelled(path.stem, _piano_score(notes), melody > 0)


def mozart_matches() -> Iterator[LabelledScore]:
    """The training sonatas twice more: with their bars and tempo, and as Roland Batik played them."""
    for path in sorted(corpus_folder("mozart-piano").glob("match/*.match")):
        if path.stem[:5] in _HELD_OUT_SONATAS:
            continue
        rows = _MATCHED_NOTE.findall(path.read_text(encoding="latin-1"))
        step, accidental, octave, bar, value, *beats, flags, on, off, velocity = zip(*rows, strict=True)
        alter = [sign.count("#") + 2 * sign.count("x") - sign.count("b") for sign in accidental]
        pitch = (
            np.array(["c d ef g a b".index(s.lower()) for s in step])
            + alter
            + 12 * np.array(octave, int)
            + 12
        )
        is_melody = np.array(["s" in flag.split(",") for flag in flags])
        start, end = np.array([on, off], float) / 480
        played = Notes.of(
            onset=start, duration=end - start, pitch=pitch, velocity=np.array(velocity, int), program=0
        )
        yield _labelled(path.stem, _piano_score(played), is_melody)

        first, last = np.array(beats, float)
        lengths = [
            (4 * Fraction(v), b)
            for v, b in zip(value, last - first, strict=True)
            if b > 0 and v.count("/") == 1
        ]
        beat = float(np.median([float(quarters) / length for quarters, length in lengths]).round(2))
        per_bar = round(float(np.median(np.diff(first[np.unique(np.array(bar, int), return_index=True)[1]]))))
        onset = (first + per_bar * (first.min() < 0)) * beat
        written = Notes.of(onset=np.abs(onset), duration=(last - first) * beat, pitch=pitch, program=0)
        score = _piano_score(written, 120 * np.ptp(onset) / np.ptp(start))
        bars = bars_from_metres(written.end.max(), [(0, per_bar, round(4 / beat))])
        yield _labelled(path.stem, replace(score, bars=bars, engraved=True), is_melody)
