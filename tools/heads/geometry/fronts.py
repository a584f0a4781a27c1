"""The built-in parts head, frozen. How large a front looks is the best cue to its distance."""

import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn.functional import conv2d

DILATIONS = (1, 2, 4, 8, 1)
DISTANCE_OFFSET = 1.5
CUES = 10


class Fronts(nn.Module):  # type: ignore[misc]
    """From `[1, rows, columns, WIDTH]` to `[1, rows, columns, CUES]`. The first cue is the score of a panel."""

    def __init__(self, path: str = "static/models/parts.safetensors") -> None:
        super().__init__()
        layers = load_file(path)
        self.layers = nn.ParameterList([layers[f"layer{index}"] for index in range(len(layers))]).requires_grad_(False)

    def forward(self, cells: torch.Tensor) -> torch.Tensor:
        first, *blocks, last = self.layers
        state = (cells @ first[:-1] + first[-1]).permute(0, 3, 1, 2)
        for block, dilation in zip(blocks, DILATIONS, strict=True):
            kernel = block[:-1].reshape(3, 3, -1, block.shape[1]).permute(3, 2, 0, 1)
            state = state + conv2d(state.relu(), kernel, block[-1], padding=dilation, dilation=dilation)
        outputs = (state.relu().permute(0, 2, 3, 1) @ last[:-1] + last[-1]).float()
        score, handle = outputs[..., :1].sigmoid(), outputs[..., 5:6].sigmoid()
        reaches = outputs[..., 1:5].clamp(max=5).exp() - DISTANCE_OFFSET
        sides = (reaches[..., :2] + reaches[..., 2:]).clamp(min=0.5).log() - 1.6
        own = torch.cat([score, score * sides, score * sides[..., 1:].square(), handle], dim=-1)
        share = score.square()
        usual = (own * score).mean(dim=(1, 2), keepdim=True) / (share.mean(dim=(1, 2), keepdim=True) + 1e-3)
        return torch.cat([own, usual + 0 * own], dim=-1)
