"""Writes the head and its UfC as one ONNX graph, which `engine/src/model/geometry.rs` reads."""

from pathlib import Path

import torch
from torch import nn

from tools.heads.backbone import WIDTH
from tools.heads.geometry.fronts import Fronts
from tools.heads.geometry.network import LOG_ERRORS, Geometry
from tools.heads.geometry.ufc import Ufc, signals


class WithErrors(nn.Module):  # type: ignore[misc]
    """A cell's outputs: the head's first nine, and then UfC's four."""

    def __init__(self, network: Geometry, ufc: Ufc) -> None:
        super().__init__()
        self.network = network
        self.ufc = ufc
        self.fronts = Fronts()

    def forward(self, cells: torch.Tensor) -> torch.Tensor:
        outputs = self.network(cells, self.fronts(cells))
        return torch.cat([outputs[..., : LOG_ERRORS.start], self.ufc(signals(outputs))], dim=-1)


def export(network: Geometry, ufc: Ufc, path: Path) -> None:
    sides = {1: "rows", 2: "columns"}
    torch.onnx.export(
        WithErrors(network, ufc).eval(),
        (torch.zeros(1, 35, 46, WIDTH),),
        path,
        input_names=["cells"],
        output_names=["outputs"],
        dynamic_axes={"cells": sides, "outputs": sides},
        opset_version=17,
        dynamo=False,
    )
