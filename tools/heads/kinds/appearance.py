"""Trains the head that says what each cell of a picture looks like, and where an appliance's door ends.

Its classes don't tell left from right, so a mirrored picture has the same labels.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image, ImageOps

from tools.heads import backbone, nyu
from tools.heads.kinds import labels
from tools.heads.kinds.labels import Label

CLASSES = ("drawer", "side_hinged", "bottom_hinged", "not_a_front")
APPLIANCE = CLASSES.index("bottom_hinged")
# These teach doubt. Flaps are too few for a class of their own.
DOUBTFUL = {"unclear": (0.35, 0.5, 0.15, 0.0), "top_hinged": (0.5, 0.5, 0.0, 0.0)}
CELLS_OF_FRONT = 10
CELLS_OF_APPLIANCE = 50
CELLS_OF_BACKGROUND = 140
FOLDS = 4
HIDDEN = 96
EPOCHS = 10
BATCH = 256
HELD_OUT = Path("target/kinds/held_out.pt")


@dataclass
class Cells:
    """`reaches` are the log distances, in cells, to the left, top, right and bottom of the front that a cell is on."""

    features: torch.Tensor
    classes: torch.Tensor
    reaches: torch.Tensor


class Head(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(backbone.WIDTH, HIDDEN), torch.nn.ReLU(), torch.nn.Linear(HIDDEN, len(CLASSES) + 4)
        )

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = self.layers(features)
        return outputs[..., : len(CLASSES)].softmax(-1), outputs[..., len(CLASSES) :].exp()


def fold(picture: Path) -> int:
    """Frames of one room stay together."""
    return int(picture.stem) // nyu.RUN % FOLDS if picture.parent.name == "nyu" else sum(picture.stem.encode()) % FOLDS


def target(kind: str) -> torch.Tensor:
    if kind in DOUBTFUL:
        return torch.tensor(DOUBTFUL[kind])
    return torch.eye(len(CLASSES))[CLASSES.index(kind if kind in CLASSES else "side_hinged")]


def sample(picture: Path, fronts: list[Label], mirrored: bool) -> Cells:
    """A few cells of each front, so that small ones count as much as large ones, and some that are on none."""
    if mirrored:
        key = f"{picture.parent.name}/{picture.name} mirrored"
        cells = backbone.remembered(key, lambda: ImageOps.mirror(Image.open(picture))).cells().flip(1)
    else:
        cells = backbone.of_file(picture).cells()
    rows, columns, _ = cells.shape
    width, height = Image.open(picture).size
    y, x = (axis.flatten() + 0.5 for axis in torch.meshgrid(torch.arange(rows), torch.arange(columns), indexing="ij"))
    chosen, classes, reaches = [], [], []
    is_free = torch.ones(rows * columns)
    for front in fronts:
        left, top, right, bottom = torch.tensor(front.box) * torch.tensor([columns / width, rows / height] * 2)
        reach = torch.stack([x - left, y - top, right - x, bottom - y], dim=1)
        inset = reach.amin(1)
        is_free[inset > -0.7] = 0
        count = CELLS_OF_APPLIANCE if front.kind == "bottom_hinged" else CELLS_OF_FRONT
        drawn = torch.multinomial((inset >= inset.max().clamp(max=0.1)).float(), count, replacement=True)
        chosen.append(drawn)
        classes.append(target(front.kind).expand(count, -1))
        reaches.append(reach[drawn][:, [2, 1, 0, 3] if mirrored else [0, 1, 2, 3]].clamp(min=0.2).log())
    if is_free.any():
        chosen.append(torch.multinomial(is_free, CELLS_OF_BACKGROUND, replacement=True))
        classes.append(target("not_a_front").expand(CELLS_OF_BACKGROUND, -1))
        reaches.append(torch.zeros(CELLS_OF_BACKGROUND, 4))
    return Cells(cells.flatten(0, 1)[torch.cat(chosen)].bfloat16(), torch.cat(classes), torch.cat(reaches))


def train(samples: list[Cells]) -> Head:
    features = torch.cat([cells.features for cells in samples])
    classes = torch.cat([cells.classes for cells in samples])
    reaches = torch.cat([cells.reaches for cells in samples])
    head = Head()
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=EPOCHS * -(-len(features) // BATCH))
    dropouts = (torch.rand(8, BATCH, backbone.WIDTH) > 0.25).bfloat16() / 0.75
    for _ in range(EPOCHS):
        for step, batch in enumerate(torch.randperm(len(features)).split(BATCH)):
            with torch.autocast("cpu", torch.bfloat16):
                outputs = head.layers(features[batch] * dropouts[step % len(dropouts), : len(batch)]).float()
            logits, edges = outputs.split([len(CLASSES), 4], dim=1)
            of_class = torch.nn.functional.cross_entropy(logits, classes[batch], label_smoothing=0.01)
            is_appliance = classes[batch, APPLIANCE] == 1
            of_edges = ((edges.exp() + 2).log() - (reaches[batch].exp() + 2).log()).abs().sum(1) * is_appliance
            optimiser.zero_grad()
            (of_class + 2 * of_edges.mean()).backward()
            optimiser.step()
            schedule.step()
    head.eval()
    return head


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds nyu and doordetect")
    parser.add_argument("--out", type=Path, default=Path("static/models/kinds.onnx"))
    arguments = parser.parse_args()
    torch.manual_seed(0)
    frames = {frame: it for frame, it in labels.read(arguments.data, "nyu").items() if nyu.split(frame) != "test"}
    pictures = frames | labels.read(arguments.data, "doordetect")
    samples = [
        (fold(it), sample(it, fronts, mirrored)) for it, fronts in pictures.items() for mirrored in (False, True)
    ]

    # The model that weighs the look is fitted on what a head says of rooms that it hasn't seen.
    held_out: dict[str, tuple[torch.Tensor, torch.Tensor]] = {}
    for number in range(FOLDS):
        head = train([cells for its_fold, cells in samples if its_fold != number])
        with torch.no_grad():
            held_out |= {it.name: head(backbone.of_file(it).cells()) for it in pictures if fold(it) == number}
    HELD_OUT.parent.mkdir(parents=True, exist_ok=True)
    torch.save(held_out, HELD_OUT)

    torch.onnx.export(
        train([cells for _, cells in samples]),
        (torch.zeros(1, 3, 4, backbone.WIDTH),),
        arguments.out,
        input_names=["features"],
        output_names=["classes", "reaches"],
        dynamic_axes={name: {1: "rows", 2: "columns"} for name in ("features", "classes", "reaches")},
        dynamo=False,
    )


if __name__ == "__main__":
    main()
