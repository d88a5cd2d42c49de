"""How long a correction takes: python -m research.benchmarks.speed.corrections

The page should show one within 200 ms.
"""

import time

import numpy as np

from melodicity.analysis import Analysis, Correction, analyze
from research.benchmarks.markdown import print_markdown
from research.benchmarks.speed.inputs import FORMATS, ORCHESTRAL, sample


def _corrections(analysis: Analysis) -> dict[str, Correction]:
    notes = analysis.score.notes
    busiest = int(np.bincount(notes.part[notes.pitched]).argmax())
    return {
        "the busiest part is the melody": Correction("melody", [busiest]),
        "the same, in eight bars": Correction("melody", [busiest], range(min(8, len(analysis.score.bars)))),
        "the main part accompanies": Correction("accompaniment", analysis.ranking[:1]),
        "one note is the melody": Correction("melody", notes=[int(notes.pitched.argmax())]),
    }


def _milliseconds(analysis: Analysis, correction: Correction) -> float:
    start = time.process_time()
    assert analysis.corrected(correction).bars
    return 1000 * (time.process_time() - start)


def main() -> None:
    rows = []
    for title, corpus, count in (
        ("Lakh songs", FORMATS["MIDI"], 30),
        ("orchestral movements", ORCHESTRAL, 5),
    ):
        times: dict[str, list[float]] = {}
        for analysis in map(analyze, sample(corpus.by_size(), count)):
            for name, correction in _corrections(analysis).items():
                times.setdefault(name, []).append(_milliseconds(analysis, correction))
        rows += [
            {
                "Music": f"{count} {title}",
                "Correction": name,
                "Median CPU ms": f"{np.median(each):.0f}",
                "Slowest": f"{max(each):.0f}",
            }
            for name, each in times.items()
        ]
    print_markdown(rows)


if __name__ == "__main__":
    main()
