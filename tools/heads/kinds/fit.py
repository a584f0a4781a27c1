"""Fits the model that gives each kind's probability, on generated fronts and on the parts that `leeway scene` finds.

It reads the appearance that `tools.heads.kinds.appearance` left for held-out rooms, and prints cross-validated figures.
"""

import argparse
import json
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from tools.heads import nyu
from tools.heads.frames import LEEWAY
from tools.heads.kinds import appearance, figures, generated, scenes
from tools.heads.kinds.labels import KINDS
from tools.heads.kinds.scenes import Found
from tools.heads.kinds.signals import Front, of_part, signals

GENERATED = 30_000
HIDDEN = 28
STEPS = 1200
BATCH = 384
# The real parts' share of the loss.
REAL_SHARE = 0.3
# These two are as in `shared/scene/src/lift/kind`.
MIN_APPEARANCE = 0.03
MIN_SETTLED = 0.9
WEIGHTS = ("geometry_exponent", "appearance_exponent", "appliance_bias", "doubt")
# What is taught where the label names no one kind, and how much that counts.
DOUBTFUL = {
    "side_hinged": ((0.0, 0.5, 0.5, 0.0, 0.0), 1.0),
    "unclear": ((0.35, 0.25, 0.25, 0.15, 0.0), 1.0),
    "not_a_front": ((0.3, 0.3, 0.3, 0.07, 0.03), 0.2),
}


@dataclass
class Rows:
    """`signals` is `[fronts, 2 sides, signals]`."""

    signals: torch.Tensor
    targets: torch.Tensor
    weights: torch.Tensor

    def __getitem__(self, chosen: torch.Tensor) -> "Rows":
        return Rows(self.signals[chosen], self.targets[chosen], self.weights[chosen])

    def loss(self, logits: torch.Tensor) -> torch.Tensor:
        losses = torch.nn.functional.cross_entropy(logits, self.targets, reduction="none")
        return (losses * self.weights).sum() / self.weights.sum()


def rows(fronts: list[tuple[Front, str]]) -> Rows:
    taught = [DOUBTFUL.get(kind) or (tuple(float(kind == it) for it in KINDS), 1.0) for _, kind in fronts]
    both = torch.tensor([[signals(front, side) for side in (0, 2)] for front, _ in fronts])
    return Rows(both, torch.tensor([target for target, _ in taught]), torch.tensor([weight for _, weight in taught]))


class Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.hidden = torch.nn.Linear(inputs, HIDDEN, bias=False)
        self.output = torch.nn.Linear(HIDDEN, 4)

    def forward(self, both: torch.Tensor) -> torch.Tensor:
        """The logits of the five kinds, from the signals of each side."""
        left, right = self.output(self.hidden(both).relu()).unbind(1)
        mean = (left + right) / 2
        return torch.stack([mean[:, 0], left[:, 1], right[:, 1], mean[:, 2], mean[:, 3]], dim=1)

    def units(self) -> torch.Tensor:
        """The first signal is 1, so a unit that reads only that gives the biases."""
        constant = torch.cat([torch.eye(self.hidden.in_features)[0], self.output.bias])
        return torch.cat([constant[None], torch.cat([self.hidden.weight, self.output.weight.T], dim=1)])


def train(made: Rows, real: Rows) -> Network:
    torch.manual_seed(0)
    network = Network(made.signals.shape[-1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-2, total_steps=STEPS)
    for _ in range(STEPS):
        optimiser.zero_grad()
        for source, weight in ((made, 1 - REAL_SHARE), (real, REAL_SHARE)):
            batch = source[torch.randint(len(source.weights), (BATCH,))]
            (weight * batch.loss(network(batch.signals))).backward()
        optimiser.step()
        schedule.step()
    network.requires_grad_(False)
    return network


def pooled(cells: torch.Tensor, found: Found, fellows: list[Found]) -> torch.Tensor:
    """As the lift's `Appearance::of`. `fellows` are the frame's parts."""
    rows, columns, _ = cells.shape
    scale = torch.tensor([columns / nyu.SIZE[0], rows / nyu.SIZE[1]])

    def mean(low: torch.Tensor, high: torch.Tensor) -> torch.Tensor:
        across, down = (
            ((torch.arange(count) + 1).clamp(max=high[axis]) - torch.arange(count).clamp(min=low[axis])).clamp(min=0)
            for axis, count in enumerate((columns, rows))
        )
        return torch.einsum("r,c,rck->k", down, across, cells[..., :3]) / (across.sum() * down.sum()).clamp(min=1e-6)

    box = found.part["picture"]["panel_px"]
    pixels = [it.part["picture"]["handle_px"] for it in fellows if it.part["picture"]["panel_px"] == box]
    by_handles = torch.stack([mean(it - 0.5, it + 0.5) for it in torch.tensor(pixels) * scale]).mean(0)
    return (mean(*torch.tensor(box).reshape(2, 2) * scale) + by_handles) / 2


def with_appearance(by_geometry: torch.Tensor, looks: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """The log probabilities, as the lift's `Model::pooled` has them. `weights` are in the order of `WEIGHTS`."""
    geometry_exponent, appearance_exponent, appliance_bias, doubt = weights
    drawer, left, right, appliance, flap = by_geometry.log_softmax(1).T
    door = left.logaddexp(right)
    logits = geometry_exponent * torch.stack([drawer, door, appliance], dim=1)
    logits = logits + appearance_exponent * (looks + MIN_APPEARANCE).log() + appliance_bias * torch.eye(3)[2]
    logits = logits * (1 - doubt * (1 - looks.sum(1, keepdim=True)))
    pool = logits.log_softmax(1).T + drawer.logaddexp(door).logaddexp(appliance)
    return torch.stack([pool[0], pool[1] + left - door, pool[1] + right - door, pool[2], flap], dim=1)


def weigh(by_geometry: torch.Tensor, looks: torch.Tensor, real: Rows) -> torch.Tensor:
    weights = torch.full((len(WEIGHTS),), 0.5, requires_grad=True)
    optimiser = torch.optim.Adam([weights], 0.03)
    for _ in range(200):
        optimiser.zero_grad()
        real.loss(with_appearance(by_geometry, looks, weights)).backward()
        optimiser.step()
        weights.data[WEIGHTS.index("doubt")].clamp_(0, 1)
    return weights.detach()


def answered(found: Found, logits: torch.Tensor) -> Found:
    probabilities = dict(zip(KINDS, logits.softmax(0).tolist(), strict=True))
    kind = KINDS[int(logits.argmax())]
    source = "inferred" if probabilities[kind] >= MIN_SETTLED else "ambiguous"
    return replace(found, part=found.part | {"kind": kind, "kind_source": source, "kind_probabilities": probabilities})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds nyu and redkitchen")
    parser.add_argument("--leeway", type=Path, default=LEEWAY)
    parser.add_argument("--out", type=Path, default=Path("shared/scene/src/lift/kind/model.json"))
    arguments = parser.parse_args()
    frames = scenes.labelled(arguments.data, "train", "validation")
    held_out = torch.load(appearance.HELD_OUT)
    groups = {source: scenes.found(arguments.leeway, frames, source) for source in scenes.SOURCES}
    looks = [
        pooled(held_out[it.frame.name][0], it, [other for other in parts if other.frame == it.frame])
        for parts in groups.values()
        for it in parts
    ]
    for source in scenes.SOURCES:
        unclear = scenes.red_kitchen(arguments.leeway, arguments.data, range(0, 500, 40), source)
        groups[f"RedKitchen's first half, {source}"] = unclear
        looks += [torch.tensor(it.part["picture"]["kind_cues"]["appearance"]) for it in unclear]
    found = [it for parts in groups.values() for it in parts]
    real = rows([(of_part(it.part), it.label.kind if it.label else "not_a_front") for it in found])
    made = rows(generated.fronts(GENERATED, seed=0))

    folds = torch.tensor([appearance.fold(it.frame) if it.frame in frames else 0 for it in found])
    by_geometry = torch.zeros(len(found), len(KINDS))
    for fold in range(appearance.FOLDS):
        by_geometry[folds == fold] = train(made, real[folds != fold])(real.signals[folds == fold])
    weights = weigh(by_geometry, torch.stack(looks), real)
    for name, logits in (
        ("geometry", by_geometry),
        ("both", with_appearance(by_geometry, torch.stack(looks), weights)),
    ):
        answers = iter(map(answered, found, logits))
        for group, parts in groups.items():
            print(f"{group}, by {name}")
            figures.report([next(answers) for _ in parts])

    model = dict(zip(WEIGHTS, (round(weight, 2) for weight in weights.tolist()), strict=True))
    units = [round(weight, 2) for weight in train(made, real).units().flatten().tolist()]
    arguments.out.write_text(json.dumps(model | {"units": units}, separators=(",", ":")))


if __name__ == "__main__":
    main()
