from dataclasses import replace

import numpy as np
import pytest

from melodicity import Role, analyze, load
from melodicity.methods import get_method, shipped_model
from melodicity.methods.default.fitting.augmentation import augmented
from melodicity.methods.default.fitting.examples import Example
from melodicity.methods.default.fitting.practice import practice_piece
from melodicity.methods.default.fitting.targets import DOUBLING, as_one_line, with_doublings
from melodicity.score.labelled import MELODY, NOT_MELODY, LabelledScore
from melodicity.training.fitting import fit
from research.corpora.one_track import as_piano, through_midi
from research.recipes.default import styles
from tests.methods.default.pieces import ALBERTI, BASS, CHORDS, EXAMPLES, ODE, melody, tune
from tests.midi import SONG
from tests.music import score_of

torch = pytest.importorskip("torch")


def labelled(score, part):
    allowed = np.where(score.notes.part == part, MELODY, NOT_MELODY).astype(np.uint8)
    return LabelledScore("piece", score, allowed, (part,))


def shipped_network():
    from melodicity.methods.default.fitting.export import to_network

    return to_network(shipped_model("default"))


def test_a_lesson_is_learnt_and_other_music_is_kept(tmp_path):
    song = load(SONG)
    strings = song.part_names.index("Strings")
    assert analyze(song, blind=True).main_part != strings
    fit("default", [labelled(song, strings)]).save(tmp_path / "mine.npz")
    analysis = analyze(song, model=tmp_path / "mine.npz", blind=True)
    assert analysis.main_part == strings
    assert (analysis.note_roles[song.notes.part == strings] == Role.MELODY).mean() > 0.9
    assert melody(analyze(score_of(ODE, CHORDS, BASS), model=tmp_path / "mine.npz")) == tune(ODE)
    hymn = EXAMPLES / "hymn.musicxml"
    assert melody(analyze(hymn, model=tmp_path / "mine.npz")) == melody(analyze(hymn))


def test_the_stored_parameters_and_the_stored_graphs_are_one_network():
    from melodicity.methods.default.fitting.batches import Batch, forward

    example = Example.of(as_piano(labelled(score_of(ODE * 4, f"{ALBERTI} " * 4), 0)))
    network = shipped_network().eval()
    batch = Batch.of([example], network.input_names)
    trained = forward(network, batch).final.detach().numpy()
    exported = get_method("default").read(example.score).logits.notes[batch.layouts[0].rows]
    # The last notes hear the padding of the batch.
    assert np.median(np.abs(trained - exported)[: len(trained) // 2]) < 0.05


def test_an_interrupted_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    from melodicity.methods.default.fitting import loop
    from melodicity.methods.default.fitting.loss import loss

    monkeypatch.setattr(loop, "_CHECKPOINT_EVERY", 2)
    example = Example.of(labelled(load(SONG), 0))

    def run(**options):
        network = shipped_network()
        loop.optimise(
            network, lambda random: loss(network, [augmented(example, random)]), steps=4, rate=1e-3, **options
        )
        return torch.nn.utils.parameters_to_vector(network.parameters())

    def interrupt(step, _):
        if step == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(checkpoint=tmp_path / "run.pt", on_step=interrupt)
    steps = []
    resumed = run(checkpoint=tmp_path / "run.pt", on_step=lambda step, _: steps.append(step))
    assert steps == [3, 4] and torch.allclose(resumed, run(), atol=1e-5)


def test_only_the_top_of_labelled_chords_is_melody():
    example = as_one_line(Example.of(labelled(score_of("C4+E4 D4+F4"), 0)))
    assert example.notes.pitch[example.allowed == MELODY].tolist() == [64, 65]


def test_octaves_and_thirds_double_the_tune_and_a_drone_does_not():
    lines = "C5 D5 E5 F5 G5 F5 E5 D5", "C4 D4 E4 F4 G4 F4 E4 D4", "A4 B4 C5 D5 E5 D5 C5 B4", "C3 " * 8
    example = with_doublings(Example.of(labelled(score_of(*lines), 0)))
    assert np.bincount(example.notes.part, example.allowed == DOUBLING).tolist() == [0, 8, 8, 0]


def test_a_merged_unison_is_one_note_that_does_not_depend_on_the_labels():
    score = score_of("C4:1 E4", "C4:2")
    for part, labels in enumerate(([True, True], [True, False])):
        piano = through_midi(as_piano(labelled(score, part)))
        assert piano.score.notes.duration.tolist() == [2, 1]
        assert (piano.allowed == MELODY).tolist() == labels


@pytest.mark.parametrize(
    "style", [styles.band, styles.game, styles.typed_in, styles.known_tune, styles.piano_cover]
)
@pytest.mark.parametrize("seed", range(6))
def test_augmentation_leaves_the_labels_on_the_tune(style, seed):
    random, song = np.random.default_rng(seed), load(SONG)
    sax = song.part_names.index("Alto Sax")
    example = Example.of(labelled(song, sax))
    example = replace(example, interlude=(example.allowed != MELODY).astype(np.int8))
    changed = augmented(style(example, random), random)
    assert ((changed.allowed == MELODY) == (changed.interlude == 0)).all()
    assert (np.diff(changed.notes.onset) >= 0).all() and (changed.notes.duration > 0).all()


@pytest.mark.parametrize("seed", range(10))
def test_practice_pieces_are_music_with_a_tune(seed):
    score = practice_piece(np.random.default_rng(seed)).score
    analysis = analyze(score)
    assert analysis.has_tune
    assert (score.notes.voice[analysis.note_roles == Role.MELODY] == 0).mean() > 0.5
