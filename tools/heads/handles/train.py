"""Trains the network and exports it: `python -m tools.heads.handles.train DOORDETECT NYU`."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from . import crops, sources
from .marks import Example
from .network import Network, export

# The first round sees no frame of NYU. Each starts again at the full learning rate.
ROUNDS = (1400, 4400, 4000, 7000)
MUON_RATE = 0.012
ADAM_RATE = 0.006
WARM_UP_STEPS = 40


@dataclass
class Source:
    examples: list[Example]
    per_batch: int
    spoil_chance: float


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Muon's Newton-Schulz iteration (Jordan et al., 2024). It learns more from a crop than Adam does."""
    matrix = (matrix / (matrix.norm() + 1e-7)).bfloat16()
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix.float()


def fit(network: Network, mix: list[Source], steps: int, random: np.random.Generator) -> None:
    network.to(memory_format=torch.channels_last).train()
    kernels = [weight for weight in network.parameters() if weight.ndim == 4 and weight is not network.head.weight]
    others = [weight for weight in network.parameters() if weight.ndim < 4 or weight is network.head.weight]
    momenta = [torch.zeros_like(kernel) for kernel in kernels]
    adam = torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)
    losses = []
    for step in range(steps):
        batch = [
            crops.cut(source.examples[index], source.spoil_chance, random)
            for source in mix
            for index in random.integers(len(source.examples), size=source.per_batch)
        ]
        pictures, handles = (torch.from_numpy(np.stack(column)) for column in zip(*batch, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(crops.recoloured(pictures.permute(0, 3, 1, 2) / 255))
        loss = crops.loss(outputs.float(), handles)
        network.zero_grad()
        loss.backward()
        pace = min((step + 1) / WARM_UP_STEPS, 1, 1.5 * (1 - step / steps))
        adam.param_groups[0]["lr"] = ADAM_RATE * pace
        adam.step()
        with torch.no_grad():
            for kernel, momentum in zip(kernels, momenta, strict=True):
                momentum.lerp_(kernel.grad, 0.08)
                update = orthogonalised(kernel.grad.lerp(momentum, 0.92).flatten(1)).view(kernel.shape)
                kernel -= MUON_RATE * pace * (update + 0.04 * kernel)
        losses.append(loss.item())
        if (step + 1) % 200 == 0:
            print(f"step {step + 1}: loss {np.mean(losses[-200:]):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("doordetect", type=Path)
    parser.add_argument("nyu", type=Path)
    parser.add_argument("--out", type=Path, default=Path("static/models/handles.onnx"))
    arguments = parser.parse_args()
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    boxed, drawn = sources.door_detect(arguments.doordetect, random)
    network = Network()
    fit(network, [Source(boxed, 20, 0.6), Source(drawn, 12, 0.8)], ROUNDS[0], random)
    real, false = sources.rooms(arguments.nyu)
    mix = [Source(boxed, 11, 0.6), Source(drawn, 12, 0.8), Source(real, 6, 0.3), Source(false, 3, 0.3)]
    for steps in ROUNDS[1:]:
        fit(network, mix, steps, random)
    export(network, arguments.out)


if __name__ == "__main__":
    main()
