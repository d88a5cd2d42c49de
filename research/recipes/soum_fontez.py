"""Train the shipped Soum-Fontez network: python -m research.recipes.soum_fontez

The paper trains on quartets alone. Orchestras and bands are added here so that the network also has an answer
where there are no voice names to lean on.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from melodicity.methods import Model, shipped_model_path
from melodicity.methods.soum_fontez.fitting import examples_of, fit_examples
from melodicity.methods.soum_fontez.model import NAME
from melodicity.score.bars import sounding_time
from melodicity.score.labelled import MAIN_MELODY, NOT_MELODY, UNKNOWN, LabelledScore
from research.checkpoints import checkpointed
from research.corpora.bands import bands
from research.corpora.orchestration import orchestration
from research.corpora.quartets import masq

EPOCHS = 15
QUARTET_COPIES = 6
SYMPHONY_STEP = 2
BAND_STEP = 140
"""With these, quartets give a little over half of the part-bars."""


def blind(piece: LabelledScore) -> LabelledScore:
    return replace(piece, score=piece.score.blind())


def by_bar(song: LabelledScore) -> LabelledScore:
    """While the labelled melody sounds the other parts are not it; in its rests any of them may be."""
    score = song.score
    is_main = np.isin(np.arange(len(score.parts)), song.main_parts)
    sings = sounding_time(score.notes, score.bars, len(score.parts))[:, is_main].any(1, keepdims=True)
    allowed = np.where(is_main, MAIN_MELODY, np.where(sings, NOT_MELODY, UNKNOWN))
    return replace(song, bar_allowed=allowed.astype(np.uint8))


def train(without: Collection[str] = ()) -> Model:
    """The network, trained without the MASQ movements so named. It is kept, and fitted only once."""
    quartets = [piece for piece in masq() if piece.name not in without]
    examples = examples_of(quartets * QUARTET_COPIES + _other_music())
    arrays = checkpointed(
        f"soum-fontez-{EPOCHS}",
        lambda: fit_examples(examples, max_epochs=EPOCHS).arrays,
        examples.features,
        examples.is_melody,
    )
    return Model(NAME, arrays)


@cache
def _other_music() -> list[LabelledScore]:
    songs = map(by_bar, islice(bands("lakh", "train"), 0, None, BAND_STEP))
    return [blind(piece) for piece in (*orchestration("train")[::SYMPHONY_STEP], *songs)]


def main() -> None:
    train().save(shipped_model_path(NAME))
    print(f"The network is in {shipped_model_path(NAME)}")


if __name__ == "__main__":
    main()
