"""The scorer is a conditional random field over the rectangles that a handle's front may be.

It is fitted by likelihood, on the rectangles that are likeliest so far or nearest the label.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import torch
from numpy.typing import NDArray

from tools.heads.fronts import labels

SIDE_SIGNALS = 42
SHAPE_SIGNALS = 22
HIDDEN = 32
# Signals arrive as bytes, in steps of one part in this many.
LEVELS = 80
# A side this far from its label, in metres, is a quarter as right.
TOLERANCE = 0.012
# A handle's foot may seem to lie this far past its front.
MAX_OVERHANG = 0.035
# It may be on any front that holds it nearly as well as the best does.
FOOT_ERROR = 0.025
# Each round keeps so many rectangles of each handle: the nearest to the label, the likeliest, and any.
NEAREST, LIKELIEST, RANDOM = 24, 88, 16
ROUNDS = 6
EPOCHS = 5
BATCH = 32
# Noise on the standardised signals, and AdamW's decay, stand in for more labels.
NOISE = 0.6
DECAY = 0.2


@dataclass
class Handle:
    """One handle's choices. `rightness` is the logarithm of how well each agrees with the label."""

    sides: list[torch.Tensor]
    shapes: torch.Tensor
    rightness: torch.Tensor


def side_indices(edge: int, choice: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    return choice[1 - edge % 2], choice[3 - edge % 2], choice[edge]


def over_choices(per_side: list[torch.Tensor]) -> torch.Tensor:
    """Sums the sides' `[start, end, place]` into `[left, top, right, bottom]`."""
    left, top, right, bottom = per_side
    return (
        left.permute(2, 0, 1)[:, :, None, :]
        + top.permute(0, 2, 1)[:, :, :, None]
        + right.permute(0, 2, 1)[None]
        + bottom[:, None]
    )


def rightness(header: dict[str, Any], fronts: list[labels.Front]) -> torch.Tensor | None:
    """None if the handle is on no labelled front. An unseen side may lie anywhere past its label."""
    place_from_pixel = np.linalg.inv(np.reshape(header["pixel_from_place"], (3, 3)).T)
    outward = np.array([-1, -1, 1, 1])
    rectangles = [front.sides(place_from_pixel) for front in fronts]
    insets = [(outward * (sides - np.tile(header["foot"], 2))).min() for sides in rectangles]
    options = []
    for front, sides, inset in zip(fronts, rectangles, insets, strict=True):
        if inset < max(-MAX_OVERHANG, min(max(insets), FOOT_ERROR) - FOOT_ERROR):
            continue
        total: NDArray[np.float64] = np.zeros(())
        for edge, places in enumerate(header["places"]):
            past = outward[edge] * (np.array(places) - sides[edge])
            miss = np.minimum(past, 0) / 2 if front.unseen[edge] else past
            total = np.add.outer(total, -2 * np.log1p((miss / TOLERANCE) ** 2))
        options.append(total)
    return torch.from_numpy(np.max(options, axis=0)).half() if options else None


def read(stream: IO[bytes], fronts: list[labels.Front]) -> Iterator[Handle]:
    """The handles on labelled fronts, in one answer of the example `front_choices`."""

    def take(*shape: int) -> torch.Tensor:
        return torch.frombuffer(bytearray(stream.read(int(np.prod(shape)))), dtype=torch.int8).reshape(shape)

    for _ in range(int(stream.readline())):
        header = json.loads(stream.readline())
        counts = [len(places) for places in header["places"]]
        sides = [take(counts[1 - edge % 2], counts[3 - edge % 2], counts[edge], SIDE_SIGNALS) for edge in range(4)]
        shapes = take(*counts, SHAPE_SIGNALS)
        right = rightness(header, fronts)
        if right is not None:
            yield Handle(sides, shapes, right)


class Network(torch.nn.Module):  # type: ignore[misc]
    """One layer of rectified units over standardised signals."""

    def __init__(self, examples: torch.Tensor) -> None:
        super().__init__()
        self.mean = examples.float().mean(0)
        self.deviation = examples.float().std(0) + 0.05 * LEVELS
        self.hidden = torch.nn.Linear(len(self.mean), HIDDEN)
        self.output = torch.nn.Linear(HIDDEN, 1, bias=False)

    def folded(self) -> tuple[torch.Tensor, torch.Tensor]:
        weights = self.hidden.weight / self.deviation
        return weights, self.hidden.bias - weights @ self.mean

    def forward(self, levels: torch.Tensor) -> torch.Tensor:
        signals = levels.float()
        if self.training:
            # One draw serves all of a handle's rectangles, since they share their picture.
            signals = signals + NOISE * self.deviation * torch.randn_like(signals[:, :1])
        return self.output(torch.nn.functional.linear(signals, *self.folded()).relu())[..., 0]

    def exported(self) -> dict[str, Any]:
        weights, bias = self.folded()
        arrays = {"weights": weights.T * LEVELS, "bias": bias, "output": self.output.weight[0]}
        return {name: array.detach().double().round(decimals=3).tolist() for name, array in arrays.items()}


def scores(handle: Handle, side: Network, shape: Network) -> torch.Tensor:
    with torch.no_grad():
        return (over_choices([side.eval()(it) for it in handle.sides]) + shape.eval()(handle.shapes)).flatten()


def mined(handle: Handle, score: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The signals and the rightness of the rectangles to learn from."""
    right = handle.rightness.flatten().float()
    nearest = (right + 0.3 * score).topk(min(NEAREST, len(score))).indices
    ranks = score + torch.rand_like(score)
    ranks[torch.randint(len(score), (RANDOM,))] = 1e3
    ranks[nearest] = 1e4
    count = NEAREST + LIKELIEST + RANDOM
    kept = ranks.topk(min(count, len(score))).indices.repeat(count)[:count]
    choice = tuple(torch.from_numpy(it) for it in np.unravel_index(kept.numpy(), handle.rightness.shape))
    sides = torch.stack([handle.sides[edge][side_indices(edge, choice)] for edge in range(4)], dim=1)
    return sides, handle.shapes[choice], right[kept] - right.max()


def fit(handles: list[Handle]) -> tuple[Network, Network]:
    torch.manual_seed(0)
    side = Network(torch.cat([it.flatten(0, 2)[::37] for handle in handles for it in handle.sides]))
    shape = Network(torch.cat([handle.shapes.flatten(0, 3)[::211] for handle in handles]))
    optimiser = torch.optim.AdamW([*side.parameters(), *shape.parameters()], weight_decay=DECAY)
    steps = ROUNDS * EPOCHS * -(-len(handles) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.012, total_steps=steps, pct_start=0.1)
    for _ in range(ROUNDS):
        rows = [mined(handle, scores(handle, side, shape)) for handle in handles]
        sides, shapes, right = (torch.stack(column) for column in zip(*rows, strict=True))
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(handles)).split(BATCH):
                chances = (side.train()(sides[batch]).sum(-1) + shape.train()(shapes[batch])).log_softmax(-1)
                optimiser.zero_grad()
                (-(chances + right[batch]).logsumexp(-1).mean()).backward()
                optimiser.step()
                schedule.step()
    return side, shape
