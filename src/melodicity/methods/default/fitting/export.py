"""From a trained network to a `Model` that runs without PyTorch, and back."""

import io
import warnings
from typing import Any

import numpy as np
import torch
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from melodicity.methods import Model
from melodicity.methods.default.fitting.network import NOTE_WIDTH, Network


def to_model(network: Network, settings: dict[str, Any]) -> Model:
    def table(name: str) -> torch.Tensor:
        return torch.zeros(2, len(network.input_names[name]))

    def index(*shape: int) -> torch.Tensor:
        return torch.zeros(2, *shape, dtype=torch.int64)

    ensemble = {"notes": table("notes"), "note_cell": index()}
    ensemble |= {"note_figure": index(), "note_unison": index(), "cells": table("cells")}
    ensemble |= {"cell_program": index(), "cell_part": index(), "cell_column": index()}
    ensemble |= {"parts": table("parts"), "part_piece": index()}
    voices = {"notes": table("notes"), "state": torch.zeros(2, NOTE_WIDTH), "voices": table("voices")}
    arrays = {
        "ensemble": _onnx(network.ensemble, ensemble, ["logits", "state", "main"]),
        "voices": _onnx(network.voices, voices | {"recurrences": index(2)}, ["logits"]),
        # For fine-tuning: export rearranges the weights, so they cannot be read back from the graphs.
        "parameters": parameters_to_vector(network.parameters()).detach().half().numpy(),
    }
    return Model("default", arrays, settings | {"inputs": network.input_names})


def to_network(model: Model) -> Network:
    network = Network(model.settings["inputs"])
    vector_to_parameters(torch.from_numpy(model.arrays["parameters"]).float(), network.parameters())
    return network


def _onnx(module: torch.nn.Module, inputs: dict[str, torch.Tensor], outputs: list[str]) -> np.ndarray:
    graph: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that this exporter is the older one, which alone keeps LSTMs whole
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            graph,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: f"{name}_rows"} for name in (*inputs, *outputs)},
            opset_version=17,
            dynamo=False,
        )
    return np.frombuffer(graph.getvalue(), np.uint8)
