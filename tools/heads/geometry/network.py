"""The head itself: a 1x1 convolution, then residual blocks that each see their neighbours and the whole picture."""

import torch
from torch import nn
from torch.nn.functional import pad

from tools.heads.backbone import WIDTH
from tools.heads.geometry.fronts import CUES

CHANNELS = 160
# The few cues of size weigh as much as many features.
CUE_GAIN = 4.0
DILATIONS = (1, 3, 6, 1)
# A cell's outputs. The footprint is the width in metres that a cell covers at its depth: depth over focal length.
LOG_FOOTPRINT, NORMAL, UP, HEIGHT, LOG_FOCAL = 0, slice(1, 4), slice(4, 7), 7, 8
# The logarithms of the errors that it expects of the footprint, the normal and the height.
LOG_ERRORS = slice(9, 12)
USUAL = (-2.8, 0, 0, -1, 0, -1, 0, 1, 0.2, -2, -1.5, -2)


class Block(nn.Module):  # type: ignore[misc]
    """Takes a fifth of its channels from each of four neighbours, as S2-MLP does (Yu et al., 2022)."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(CHANNELS)
        self.context = nn.Linear(CHANNELS, CHANNELS)
        self.widen = nn.Linear(CHANNELS, CHANNELS)
        self.narrow = nn.Linear(CHANNELS, CHANNELS)

    def forward(self, state: torch.Tensor) -> torch.Tensor:
        normed = self.norm(state)
        step = self.dilation
        own, left, right, above, below = normed.split(CHANNELS // 5, dim=-1)
        shares = [
            own,
            pad(left, (0, 0, step, 0))[:, :, :-step],
            pad(right, (0, 0, 0, step))[:, :, step:],
            pad(above, (0, 0, 0, 0, step, 0))[:, :-step],
            pad(below, (0, 0, 0, 0, 0, step))[:, step:],
        ]
        shifted = torch.cat(shares, dim=-1)
        wide = self.widen(shifted) + self.context(normed.mean(dim=(1, 2), keepdim=True))
        return state + self.narrow(torch.relu(wide))


class Geometry(nn.Module):  # type: ignore[misc]
    """From features and the cues of `Fronts` to `[1, rows, columns, 12]`. It is told nothing of the lens."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(WIDTH, CHANNELS)
        self.sizes = nn.Linear(CUES, CHANNELS)
        self.blocks = nn.Sequential(*map(Block, DILATIONS))
        self.last = nn.Linear(CHANNELS, len(USUAL))
        self.last.weight.data *= 0.1
        self.last.bias.data = torch.tensor(USUAL)

    def forward(self, cells: torch.Tensor, cues: torch.Tensor) -> torch.Tensor:
        state = self.blocks(self.first(cells) + self.sizes(CUE_GAIN * cues))
        with torch.autocast("cpu", enabled=False):
            return self.last(state.float())
