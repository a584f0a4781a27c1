"""Fits the head on frozen features."""

import random

import torch
from torch.nn.functional import normalize

from tools.heads.backbone import WIDTH
from tools.heads.geometry.network import HEIGHT, LOG_ERRORS, LOG_FOCAL, LOG_FOOTPRINT, NORMAL, UP, Geometry
from tools.heads.geometry.views import Sample

BATCH = 4
LEARNING_RATE = 1.5e-3
WEIGHT_DECAY = 0.1
DROPPED_FEATURES = 0.15
# A cell on a front counts this many times more.
FRONT_WEIGHT = 12


def loss(outputs: torch.Tensor, sample: Sample) -> torch.Tensor:
    """Absolute errors throughout. The expected errors learn by the Laplace likelihood, and steer nothing else."""
    footprint = outputs[..., LOG_FOOTPRINT] - sample.log_footprint
    shape = (footprint - footprint.median()).abs()
    slope = sum(footprint.diff(dim=axis).abs().mean() for axis in (0, 1))
    normal = (normalize(outputs[..., NORMAL], dim=-1) - sample.normal).norm(dim=-1)
    flat = sample.flat + 0.1
    ups = torch.einsum("yxij,yxj->yxi", sample.frames, normalize(outputs[..., UP], dim=-1) - sample.up)
    up = ups.norm(dim=-1).mean() + ups.mean(dim=(0, 1)).norm()
    focal = (outputs[..., LOG_FOCAL].mean() - sample.log_focal).abs()
    has_floor = sample.height.isfinite()
    height = (outputs[..., HEIGHT] - sample.height.nan_to_num()).abs() * has_floor
    errors = torch.stack([shape, normal, height], dim=-1).detach()
    counted = torch.stack([torch.ones_like(flat), flat, has_floor], dim=-1)
    expected = ((errors * (-outputs[..., LOG_ERRORS]).exp() + outputs[..., LOG_ERRORS]) * counted).mean()
    on_fronts = FRONT_WEIGHT * sample.cues[0, ..., 0]
    weight = (1 + on_fronts) / (1 + on_fronts.mean()).sqrt()
    depth = (footprint.abs() * weight).mean() + shape.mean() + slope
    return 1.5 * depth + (normal * flat * weight).mean() + up + 0.3 * focal + 0.6 * height.mean() + 0.1 * expected


def fit(views: list[Sample], steps: int, seed: int = 0) -> Geometry:
    """Each step shows a batch of views. The standardisation of features ends up in the first layer."""
    torch.manual_seed(seed)
    chosen = random.Random(seed).sample(views, len(views))
    cells = torch.cat([view.features.cells().reshape(-1, WIDTH)[::23] for view in chosen[:300]])
    mean, gain = cells.mean(dim=0), 1 / cells.std(dim=0)
    network = Geometry()
    matrices = [parameter for parameter in network.parameters() if parameter.ndim > 1]
    rest = [parameter for parameter in network.parameters() if parameter.ndim == 1]
    groups = [{"params": matrices, "weight_decay": WEIGHT_DECAY}, {"params": rest, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.08)
    order = [index for _ in range(steps * BATCH // len(views) + 1) for index in torch.randperm(len(views)).tolist()]
    for step in range(steps):
        for index in order[step * BATCH :][:BATCH]:
            features = views[index].features
            kept = gain * (torch.rand(WIDTH) > DROPPED_FEATURES) / (1 - DROPPED_FEATURES)
            cells = features.levels.bfloat16().mul_((features.step * kept).bfloat16()).sub_((mean * kept).bfloat16())
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(cells[None], views[index].cues)[0]
            loss(outputs, views[index]).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 4.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    network.first.weight.data *= gain
    network.first.bias.data -= network.first.weight.data @ mean
    network.eval()
    return network
