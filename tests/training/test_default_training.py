from dataclasses import replace

import numpy as np
import pytest

from melodicity import Role, analyze, load
from melodicity.methods import Model, shipped_model_path
from melodicity.methods.default.features.layout import lay_out
from melodicity.methods.default.fitting.examples import Example, handed_over, merged, varied
from melodicity.methods.default.fitting.teaching import DOUBLING, as_one_line, with_doublings
from melodicity.methods.default.inputs import ensemble_inputs, readable_rows
from melodicity.methods.default.network import Network
from melodicity.score.labelled import MELODY, NOT_MELODY, LabelledScore
from melodicity.training.fitting import fit
from research.corpora.piano import as_piano
from tests.midi import SONG
from tests.music import score_of

torch = pytest.importorskip("torch")


def labelled(score, part):
    allowed = np.where(score.notes.part == part, MELODY, NOT_MELODY).astype(np.uint8)
    return LabelledScore("piece", score, allowed, (part,))


def shipped_network():
    from melodicity.methods.default.fitting.export import to_network

    return to_network(Model.read(shipped_model_path("default")))


def test_fine_tuning_learns_a_convention_that_the_shipped_model_does_not_have(tmp_path):
    song = load(SONG)
    strings = song.part_names.index("Strings")
    assert analyze(song, blind=True).main_part != strings
    fit("default", [labelled(song, strings)]).save(tmp_path / "mine.npz")
    analysis = analyze(song, model=tmp_path / "mine.npz", blind=True)
    assert analysis.main_part == strings
    assert (analysis.note_roles[song.notes.part == strings] == Role.MELODY).mean() > 0.9


def test_the_stored_parameters_and_the_stored_graph_are_one_network():
    song = load(SONG)
    rows = readable_rows(song)
    layout = lay_out(song, rows)
    inputs = {name: torch.tensor(table) for name, table in ensemble_inputs(layout).items()}
    main = shipped_network().ensemble.eval()(**inputs)[2].detach().numpy()
    reading = Network(Model.read(shipped_model_path("default"))).read(song, rows)
    assert main == pytest.approx(reading.main[layout.parts], abs=0.1)


def test_an_interrupted_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    from melodicity.methods.default.fitting import loop

    monkeypatch.setattr(loop, "_CHECKPOINT_EVERY", 2)
    example = Example.of(labelled(load(SONG), 0))

    def run(**options):
        network = shipped_network()
        loop.optimise(network, lambda random: [varied(example, random)], steps=4, rate=1e-3, **options)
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


def test_merging_keeps_one_note_of_a_unison_and_calls_it_melody():
    piano = merged(Example.of(labelled(score_of("C4 E4", "C4 D4"), 1)))
    assert piano.notes.pitch.tolist() == [60, 62, 64]
    assert (piano.allowed == MELODY).tolist() == [True, True, False]


def test_the_benchmarks_merged_notes_do_not_depend_on_the_labels():
    score = score_of("C4:1 E4", "C4:2")
    for melody in (0, 1):
        assert as_piano(labelled(score, melody)).score.notes.duration.tolist() == [2, 1]


@pytest.mark.parametrize("seed", range(8))
def test_disguises_leave_the_labels_on_the_tune(seed):
    random, song = np.random.default_rng(seed), load(SONG)
    # The spelling is not read by the network, so it can carry a mark through the changes.
    marked = replace(song, notes=replace(song.notes, diatonic=(song.notes.part == 0).astype(np.int32)))
    example = Example.of(labelled(marked, 0))
    changed = varied(handed_over(example, random, to=2, exchange=True), random)
    assert len(changed.notes) == len(example.notes)
    assert ((changed.allowed == MELODY) == (changed.notes.diatonic == 1)).all()
