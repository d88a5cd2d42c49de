"""Textures of very many parts, and the 137 features of very many held notes, as whole processes.

python -m research.benchmarks.speed.textures [PARTS ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import symusic

from research.benchmarks.markdown import table
from research.benchmarks.speed.meters import run_command

_NOTES_PER_PART = 200
_TICKS = 480
_SCALE = np.array([60, 62, 64, 65, 67, 69, 71, 72])
WRITING = ("one rhythm", "unison", "free", "canon")


def many_parts(path: Path, parts: int, writing: str) -> Path:
    """Random tunes in quarter notes, one tune in all parts, random rhythms too, or one tune in canon."""
    random = np.random.default_rng(0)
    shape = (1 if writing in ("unison", "canon") else parts, _NOTES_PER_PART)
    pitch = random.choice(_SCALE, shape)
    length = random.choice([0.5, 1, 2] if writing == "free" else [1], shape)
    delay = np.arange(parts)[:, None] % 16 * (writing == "canon")
    return _write(path, *np.broadcast_arrays(length.cumsum(1) - length + delay, length, pitch))


def held_notes(path: Path, count: int) -> Path:
    """A note on every beat, each held to the end."""
    onset = np.arange(count)[None]
    return _write(path, onset, count - onset, 36 + onset * 7 % 60)


def _write(path: Path, onset: np.ndarray, length: np.ndarray, pitch: np.ndarray) -> Path:
    score = symusic.Score(_TICKS)
    for starts, lengths, pitches in zip(onset * _TICKS, length * _TICKS, pitch, strict=True):
        notes = [symusic.Note(*map(int, row), 80) for row in zip(starts, lengths, pitches, strict=True)]
        score.tracks.append(symusic.Track(notes=notes))
    score.dump_midi(path)
    return path


def main(sizes: list[int]) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def measure(title: str, *arguments: object) -> None:
            cost = run_command(folder, *arguments)
            rows.append([title, f"{cost.cpu:.1f}", f"{cost.megabytes:,.0f}"])

        for parts in sizes:
            for writing in WRITING:
                path = many_parts(folder / "parts.mid", parts, writing)
                measure(f"`textures`, {parts:,} parts, {writing}", "textures", path)
                measure(f"`report`, {parts:,} parts, {writing}", "report", path, "-o", "report.html")
        path = held_notes(folder / "held.mid", 20_000)
        measure("`features`, 20,000 held notes", "features", path, "--set", "soum-fontez", "-o", "held.csv")
    print(table(["Command", "CPU seconds", "Peak MB"], rows))


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [50, 100, 400, 1000])
