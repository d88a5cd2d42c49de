"""version-1/ holds the model of release 0.1.0, and the note probabilities that that release gave."""

import io
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from melodicity import InputError, Model, analyze
from melodicity.methods import model_file, shipped_model
from melodicity.methods.default.inputs import all_input_names
from tests.methods.default.pieces import EXAMPLES, FAULTS

VERSION_1 = Path(__file__).with_name("version-1")
SONG = EXAMPLES / "song.mid"


def test_a_model_of_version_1_gives_its_old_probabilities(tmp_path):
    Model.read(VERSION_1 / "model.npz").save(tmp_path / "saved-again.npz")
    with np.load(VERSION_1 / "probabilities.npz") as old:
        for name in old:
            path = EXAMPLES / name if (EXAMPLES / name).is_file() else FAULTS / "tunes" / name
            analysis = analyze(path, model=tmp_path / "saved-again.npz")
            assert analysis.prediction.probability == pytest.approx(old[name], abs=1e-4), name
            assert analysis.confidence is None and analysis.has_tune


def test_an_analysis_by_a_model_of_ones_own_can_be_pickled():
    analysis = analyze(SONG, model=VERSION_1 / "model.npz")
    assert pickle.loads(pickle.dumps(analysis)).explain() == analysis.explain()


def test_the_shipped_model_names_inputs_that_exist():
    for table, names in shipped_model("default").settings["inputs"].items():
        assert names and set(names) <= set(all_input_names()[table])


def with_settings(**settings):
    model = shipped_model("default")
    return replace(model, settings=model.settings | settings)


def with_note_inputs(names):
    return with_settings(inputs=shipped_model("default").settings["inputs"] | {"notes": names})


def with_weights_that_are_no_numbers():
    model = shipped_model("default")
    graph = model.arrays["ensemble"].copy()
    graph[len(graph) // 2 :][:64] = 255
    return replace(model, arrays=model.arrays | {"ensemble": graph})


@pytest.mark.parametrize(
    "damaged",
    [
        lambda: with_settings(note_scale=float("nan")),
        lambda: with_settings(part_calibration=[1]),
        lambda: with_settings(confidence={"unheard_of": 1.0}),
        lambda: with_settings(inputs=7),
        lambda: with_note_inputs(["pitch"]),
        lambda: with_note_inputs(["unheard_of", *all_input_names()["notes"][1:]]),
        with_weights_that_are_no_numbers,
    ],
)
def test_a_damaged_model_is_refused(damaged, tmp_path):
    damaged().save(tmp_path / "model.npz")
    with pytest.raises(InputError, match=r"model\.npz: .*damaged"):
        analyze(SONG, model=tmp_path / "model.npz")


def test_an_array_that_claims_to_be_huge_is_refused(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**13,)})
    with zipfile.ZipFile(tmp_path / "model.npz", "w") as archive:
        archive.writestr("header.npy", header.getvalue())
    with pytest.raises(InputError, match="damaged"):
        Model.read(tmp_path / "model.npz")


def test_a_model_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 1 << 20)
    np.savez_compressed(tmp_path / "model.npz", zeros=np.zeros(1 << 20))
    with pytest.raises(InputError, match="the limit for a model is 1 MB"):
        Model.read(tmp_path / "model.npz")
