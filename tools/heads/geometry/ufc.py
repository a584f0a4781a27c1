"""UfC for the head: with the head frozen, a small network learns its errors on rooms that it was not trained on."""

import torch
from torch import nn
from torch.nn.functional import normalize

from tools.heads.geometry.network import HEIGHT, LOG_ERRORS, LOG_FOCAL, LOG_FOOTPRINT, NORMAL, UP, Geometry
from tools.heads.geometry.views import Sample

DEGREES_OF_FREEDOM = 4
SIGNALS = 7
HIDDEN = 16
STEPS = 400
CELLS_PER_VIEW = 60
# A few dozen rooms tell little of what the error of scale depends on.
SCALE_PENALTY = 0.01


def signals(outputs: torch.Tensor) -> torch.Tensor:
    """Only the head's outputs, which mean the same in every head, so that the errors of one serve another."""
    tilt = (normalize(outputs[..., NORMAL], dim=-1) * normalize(outputs[..., UP], dim=-1)).sum(dim=-1, keepdim=True)
    plain = [outputs[..., index : index + 1] for index in (LOG_FOOTPRINT, HEIGHT, LOG_FOCAL)]
    return torch.cat([outputs[..., LOG_ERRORS] + 2.5, tilt * tilt, plain[0] + 2.8, plain[1] - 1, plain[2]], dim=-1)


class Ufc(nn.Module):  # type: ignore[misc]
    """The logarithms of four t scales: of a cell's footprint against the others', its normal, its height, and of the
    scale that all share."""

    def __init__(self) -> None:
        super().__init__()
        self.cell = nn.Sequential(nn.Linear(SIGNALS, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 3))
        self.scale = nn.Linear(SIGNALS, 1)
        self.scale.weight.data.zero_()

    def forward(self, signals: torch.Tensor) -> torch.Tensor:
        return torch.cat([self.cell(signals), self.scale(signals)], dim=-1) - 2.5


def errors(outputs: torch.Tensor, sample: Sample) -> torch.Tensor:
    """NaN where there is no truth. The normal's is the chord over the root of 2, which is that of one angle."""
    footprint = outputs[..., LOG_FOOTPRINT] - sample.log_footprint
    scale = footprint.median().expand_as(footprint)
    normal = (normalize(outputs[..., NORMAL], dim=-1) - sample.normal).norm(dim=-1) / 2**0.5
    normal = torch.where(sample.flat > 0, normal, torch.nan)
    return torch.stack([footprint - scale, normal, outputs[..., HEIGHT] - sample.height, scale], dim=-1)


def fit(held_out: list[tuple[Geometry, list[Sample]]]) -> Ufc:
    """By the likelihood of a Student t, whose tails do what trimming the worst tenth does in the paper."""
    torch.manual_seed(0)
    rows = []
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        for network, samples in held_out:
            for sample in samples:
                outputs = network(sample.features.cells()[None], sample.cues)[0]
                both = torch.cat([signals(outputs), errors(outputs, sample)], dim=-1).flatten(0, 1).float()
                rows.append(both[torch.randperm(len(both))[:CELLS_PER_VIEW]])
    inputs, targets = torch.stack(rows).split([SIGNALS, 4], dim=-1)
    ufc = Ufc()
    optimiser = torch.optim.AdamW(ufc.parameters(), lr=0.02, weight_decay=0.02)
    for _ in range(STEPS):
        logs = ufc(inputs)
        logs = torch.cat([logs[..., :3], logs[..., 3:].mean(dim=1, keepdim=True).expand_as(logs[..., 3:])], dim=-1)
        squares = (targets.nan_to_num() / logs.exp()) ** 2
        costs = logs + (DEGREES_OF_FREEDOM + 1) / 2 * torch.log1p(squares / DEGREES_OF_FREEDOM)
        ((costs * targets.isfinite()).mean() + SCALE_PENALTY * ufc.scale.weight.square().sum()).backward()
        optimiser.step()
        optimiser.zero_grad()
    ufc.eval()
    return ufc
