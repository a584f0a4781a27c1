"""Writes the heads' mean and its UfC as one ONNX graph, which `engine/src/model/geometry.rs` reads."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from tools.heads.backbone import WIDTH
from tools.heads.geometry.fronts import Fronts
from tools.heads.geometry.network import LOG_ERRORS, Geometry
from tools.heads.geometry.ufc import Ufc, signals


class WithErrors(nn.Module):  # type: ignore[misc]
    """A cell's outputs: the heads' first nine, and then UfC's four."""

    def __init__(self, networks: list[Geometry], ufc: Ufc) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)
        self.ufc = ufc
        self.fronts = Fronts()

    def forward(self, cells: torch.Tensor) -> torch.Tensor:
        cues = self.fronts(cells)
        outputs = torch.stack([network(cells, cues) for network in self.networks]).mean(dim=0)
        return torch.cat([outputs[..., : LOG_ERRORS.start], self.ufc(signals(outputs))], dim=-1)


def halve(path: Path) -> None:
    """Stores the matrices in float16, for a file half as large. They are widened as it loads."""
    model = onnx.load(path)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1:
            name = weights.name
            weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights).astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)


def export(networks: list[Geometry], ufc: Ufc, path: Path) -> None:
    sides = {1: "rows", 2: "columns"}
    torch.onnx.export(
        WithErrors(networks, ufc).eval(),
        (torch.zeros(1, 35, 46, WIDTH),),
        path,
        input_names=["cells"],
        output_names=["outputs"],
        dynamic_axes={"cells": sides, "outputs": sides},
        opset_version=17,
        dynamo=False,
    )
    halve(path)
