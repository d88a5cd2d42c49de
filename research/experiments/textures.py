"""Precision and recall of the texture detectors against the layers of the orchestration corpus.

    python -m research.experiments.textures [train|valid|test]

Homorhythm and parallel moves are judged for each pair of parts in each bar. The labels say yes when the two
are in one layer whose relation implies the texture, and the detector when it covers half of the notes of
both. Repeated notes are judged for each part-bar, against the role `repeat_note`. Unlabelled, silent and
divided part-bars are left out.
"""

import sys
from collections import defaultdict

import numpy as np

from melodicity.cli.table import print_table
from melodicity.evaluation.metrics import Counts, precision, recall
from melodicity.theory.textures import Texture, find_textures
from research.corpora.orchestration import Movement, movements

_RELATIONS = {
    "homorhythm": ("homorhythm", None, {"u", "p", "h"}),
    "parallel moves": ("parallel", None, {"u", "p"}),
    "parallel moves, in any layer of one rhythm": ("parallel", None, {"u", "p", "h"}),
    "parallel in unison or octaves": ("parallel", ("unison", "octave"), {"u"}),
}
"""The kind and details that the detector must report, and the relations that the labels must give."""


def compare(movement: Movement) -> dict[str, Counts]:
    score, textures = movement.score, find_textures(movement.score)
    cell = score.bars.at(score.notes.onset), score.notes.part
    onsets = np.zeros((len(score.bars), len(score.parts)))
    np.add.at(onsets, cell, 1)
    judged, repeats = np.zeros((2, *onsets.shape), bool)
    for layer in movement.layers:
        whole = [part for part in layer.parts if part not in layer.upper + layer.lower]
        judged[layer.bar, whole] = onsets[layer.bar, whole] > 0
        repeats[layer.bar, whole] |= layer.role == "repeat_note"

    def shared(found: list[Texture]) -> np.ndarray:
        """(bars, parts, parts) whether half of the first part's notes share a texture with the second."""
        with_part = np.zeros((len(score.notes), len(score.parts)))
        for texture in found:
            with_part[np.ix_(texture.notes, texture.parts)] = 1
        covered = np.zeros((*onsets.shape, len(score.parts)))
        np.add.at(covered, cell, with_part)
        return 2 * covered >= onsets[..., None]

    counts = {}
    pairs = np.triu(judged[:, :, None] & judged[:, None], 1)
    for name, (kind, details, relations) in _RELATIONS.items():
        reference = np.zeros_like(pairs)
        for layer in movement.layers:
            reference[layer.bar][np.ix_(layer.parts, layer.parts)] |= layer.relation in relations
        estimate = shared([t for t in textures if t.kind == kind and (not details or t.detail in details)])
        counts[name] = Counts.of(reference[pairs], (estimate & estimate.transpose(0, 2, 1))[pairs])
    estimate = shared([texture for texture in textures if texture.kind == "repeated"]).any(2)
    return counts | {"repeated notes": Counts.of(repeats[judged], estimate[judged])}


def main(split: str | None = None) -> None:
    counts = defaultdict(list)
    for movement in movements(split):
        for name, found in compare(movement).items():
            counts[name].append(found)
    print_table(
        [
            {
                "Texture": name,
                "Labelled yes": str(sum(piece.true_positives + piece.false_negatives for piece in pieces)),
                "Of": str(sum(piece.total for piece in pieces)),
                "Precision": f"{precision(pieces):.1%}",
                "Recall": f"{recall(pieces):.1%}",
            }
            for name, pieces in counts.items()
        ],
        right=("Labelled yes", "Of"),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
