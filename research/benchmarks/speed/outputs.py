"""How long each output takes, once the file is analysed.

python -m research.benchmarks.speed.outputs
"""

import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

import melodicity
from melodicity.outputs.annotate import annotation_bytes
from melodicity.outputs.enhance import enhanced_bytes
from melodicity.outputs.extract import ExtractOptions, melody_bytes, rest_bytes, rest_suffixes
from research.benchmarks.markdown import table
from research.corpora import corpus_folder

_TRIES = 2


def inputs() -> dict[str, Path]:
    def by_size(corpus: str, pattern: str) -> list[Path]:
        return sorted(corpus_folder(corpus).glob(pattern), key=lambda path: (path.stat().st_size, path))

    songs, lieder = by_size("lakh", "**/*.mid"), by_size("lieder", "**/*.mxl")
    return {
        "Bundled hymn": Path(str(files("melodicity") / "examples" / "hymn.musicxml")),
        "Median band MIDI": songs[len(songs) // 2],
        "Largest band MIDI": songs[-1],
        "Median song with piano": lieder[len(lieder) // 2],
        "Largest orchestral score": by_size("hauptstimme", "**/*.mxl")[-1],
    }


def milliseconds(write: Callable[[], bytes]) -> str:
    """The least processor time of a few tries."""
    times = []
    for _ in range(_TRIES):
        start = time.process_time()
        write()
        times.append(time.process_time() - start)
    return f"{1000 * min(times):,.0f}"


def main() -> None:
    plain, karaoke = ExtractOptions(), ExtractOptions(karaoke=True, transpose=2)
    outputs = {
        "Melody": partial(melody_bytes, options=plain),
        "Karaoke, transposed": partial(rest_bytes, options=karaoke),
        "Single line in a range": partial(
            melody_bytes, options=ExtractOptions(single_line=True, range="C4-C6")
        ),
        "Part": partial(melody_bytes, options=plain, suffix=".musicxml"),
        "Role tracks": partial(annotation_bytes, path="roles.mid"),
        "`enhance`": enhanced_bytes,
    }
    rows = []
    for name, path in inputs().items():
        analysis = melodicity.analyze(path)
        row = [milliseconds(partial(write, analysis)) for write in outputs.values()]
        as_score = partial(rest_bytes, analysis, karaoke, ".musicxml")
        row.append(milliseconds(as_score) if ".musicxml" in rest_suffixes(analysis) else "")
        rows.append([name, f"{len(analysis.score.notes):,}", *row])
    print(table(["Milliseconds", "Notes", *outputs, "Karaoke as MusicXML, transposed"], rows))


if __name__ == "__main__":
    main()
