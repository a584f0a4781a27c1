"""A small U-Net. For each cell of a crop it gives a handle's heat, the way to its centre, its shape and its ends."""

from pathlib import Path

import torch
from torch import nn

from ..backbone import DEVIATION, MEAN

SIDE = 64
STRIDE = 2
# The heat's logit; x and y to the centre, in cells; the logit of a bar; the logarithm of its half-length over 8 pixels;
# the cosine and sine of twice its angle.
OUTPUTS = 7
WIDTHS = (16, 32, 64, 80)
# A crop's contrast is raised as if it had at least this much, so that a bare front's noise stays small.
MIN_CONTRAST = 0.02


def layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):  # type: ignore[misc]
    """Takes `[batch, 3, SIDE, SIDE]`, RGB from 0 to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.shrink = nn.ModuleList(
            layer(inputs, outputs, 2, 5 if inputs == 3 else 3)
            for inputs, outputs in zip((3, *WIDTHS), WIDTHS, strict=False)
        )
        self.deepen = nn.ModuleList(layer(width, width) for width in WIDTHS)
        self.narrow = nn.ModuleList(
            layer(wide, narrow, kernel=1) for narrow, wide in zip(WIDTHS, WIDTHS[1:], strict=False)
        )
        self.blend = nn.ModuleList(layer(width, width) for width in WIDTHS[:-1])
        self.head = nn.Conv2d(WIDTHS[0], OUTPUTS, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0] + [0.0] * (OUTPUTS - 1)))

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        centred = crops - crops.mean(dim=(2, 3), keepdim=True)
        state = centred / (centred.abs().mean(dim=(1, 2, 3), keepdim=True) + MIN_CONTRAST)
        skips = []
        for shrink, deepen in zip(self.shrink, self.deepen, strict=True):
            state = shrink(state)
            state = state + deepen(state)
            skips.append(state)
        for level in reversed(range(len(self.blend))):
            coarse = nn.functional.interpolate(self.narrow[level](state), scale_factor=2.0)
            state = self.blend[level](skips[level] + coarse)
        return self.head(state)


class Normalised(nn.Module):  # type: ignore[misc]
    """Takes a crop with ImageNet's normalisation, as the engine gives it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, crop: torch.Tensor) -> torch.Tensor:
        return self.network(crop * torch.tensor(DEVIATION).view(3, 1, 1) + torch.tensor(MEAN).view(3, 1, 1))


def export(network: Network, path: Path) -> None:
    crop = torch.zeros(1, 3, SIDE, SIDE)
    torch.onnx.export(Normalised(network).eval(), (crop,), path, input_names=["crop"], dynamo=False)
