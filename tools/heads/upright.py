"""Trains the probe that tells which side of a picture is up, and measures it on pictures that it didn't see.

    python -m tools.heads.upright DATA

DATA holds `nyu`, `doordetect` and `redkitchen`. The labels are free: each picture is turned by each quarter turn.
Each cell is taught on its own, which overfits far less than teaching their mean.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from PIL import Image

from tools.heads import backbone, nyu

# These three are those of engine/src/model/upright.rs.
GLANCE_CELLS = 16
MIN_UPRIGHT_CHANCE = 0.25
MIN_MARGIN = 4.0
HANDLE_CLASS = "1"
HIDDEN = 64
EPOCHS = 4
BATCH = 512
CELLS_PER_PICTURE = 128


@dataclass
class View:
    path: Path
    # Left, top, right and bottom, as shares of the picture.
    crop: tuple[float, ...] = (0, 0, 1, 1)

    def cells(self, turns: int, cells: int) -> Any:
        """The features, one row each, of this view after so many quarter turns clockwise."""

        def picture() -> Any:
            whole = Image.open(self.path)
            crop = whole.crop(tuple(share * side for share, side in zip(self.crop, whole.size * 2, strict=True)))
            return crop.rotate(-90 * turns, expand=True)

        is_plain = turns == 0 and self.crop == (0, 0, 1, 1)
        key = f"{self.path.parent.name}/{self.path.name}" + ("" if is_plain else f" {self.crop} {turns}")
        return backbone.remembered(key, picture, cells).cells().flatten(0, 1)


def cropped(path: Path, random: np.random.Generator) -> View:
    """Of any shape, so that the shape says nothing."""
    size = random.uniform(0.55, 1, 2)
    corner = random.uniform(0, 1 - size)
    return View(path, tuple(round(float(share), 3) for share in [*corner, *(corner + size)]))


def close_ups(photos: list[Path]) -> Iterator[View]:
    """Each photo's largest handle, as a wrist camera would see it."""
    for path in photos:
        labels = path.parent.parent / "labels" / f"{path.stem}.txt"
        rows = [line.split() for line in labels.read_text().splitlines()] if labels.exists() else []
        boxes = [np.array(row[1:], float) for row in rows if row and row[0] == HANDLE_CLASS]
        size = np.array(Image.open(path).size)
        box = max(boxes, key=lambda box: (box[2:] * size).max(), default=np.zeros(4))
        half = (box[2:] * size).max() * np.array([1.2, 0.9]) / size
        if (half * size).min() > 35:
            edges = np.clip([*(box[:2] - half), *(box[:2] + half)], 0, 1)
            yield View(path, tuple(round(float(share), 3) for share in edges))


def fit(data: Path, photos: list[Path]) -> Any:
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    rooms = nyu.frames(data / "nyu", "train")[::6]
    views = [cropped(path, random) for path in rooms + photos[::5]] + list(close_ups(photos))[:50]
    jobs = [(view, turns, GLANCE_CELLS) for view in views for turns in range(4)]
    for index, path in enumerate(rooms[::3] + photos[2::14]):
        jobs += [(View(path), turns, backbone.LONG_SIDE_CELLS) for turns in (0, 1 + index % 3)]
    pictures = (view.cells(turns, cells) for view, turns, cells in jobs)
    features = torch.cat([cells[torch.randint(len(cells), [CELLS_PER_PICTURE])].bfloat16() for cells in pictures])
    labels = torch.tensor([turns for _, turns, _ in jobs]).repeat_interleave(CELLS_PER_PICTURE)
    probe = torch.nn.Sequential(torch.nn.Linear(backbone.WIDTH, HIDDEN), torch.nn.ReLU(), torch.nn.Linear(HIDDEN, 4))
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(labels)).split(BATCH)]
    optimiser = torch.optim.AdamW(probe.parameters(), weight_decay=1.0)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=len(batches))
    for batch in batches:
        with torch.autocast("cpu", torch.bfloat16):
            loss = torch.nn.functional.cross_entropy(probe(features[batch]), labels[batch], label_smoothing=0.05)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return probe.requires_grad_(False)


def export(probe: Any, path: Path) -> None:
    """From `[1, rows, columns, WIDTH]` to the cells' mean logits of top, right, bottom and left."""
    helper, kind = onnx.helper, onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", ["cells", "0.weight"], ["product"]),
            helper.make_node("Add", ["product", "0.bias"], ["sum"]),
            helper.make_node("Relu", ["sum"], ["hidden"]),
            helper.make_node("ReduceMean", ["hidden"], ["pooled"], axes=[1, 2], keepdims=0),
            helper.make_node("Gemm", ["pooled", "2.weight", "2.bias"], ["logits"]),
        ],
        "upright",
        [helper.make_tensor_value_info("cells", kind, [1, "rows", "columns", backbone.WIDTH])],
        [helper.make_tensor_value_info("logits", kind, [1, 4])],
        [onnx.numpy_helper.from_array(values.numpy().T, name) for name, values in probe.state_dict().items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)


def measure(name: str, views: list[View], probe: Any) -> None:
    """The vote on every view, and the first check on every fifth, since that takes a whole pass."""
    leads = []
    for view in views:
        votes = torch.stack([probe(view.cells(turns, GLANCE_CELLS)).mean(0).roll(-turns) for turns in range(4)]).sum(0)
        leads.append(np.array(votes[0] - votes[1:]))
    lead = np.array(leads)
    doubted = []
    for index, view in enumerate(views[::5]):
        logits = [probe(view.cells(turns, backbone.LONG_SIDE_CELLS)).mean(0) for turns in (0, 1 + index % 3)]
        doubted.append([float(each.softmax(0)[0]) < MIN_UPRIGHT_CHANCE for each in logits])
    righted = (lead > MIN_MARGIN) & (lead.min(1, keepdims=True) > 0)
    print(f"{name}: of {len(views)} upright pictures, the vote turns {(lead.min(1) < -MIN_MARGIN).sum()}")
    print(f"  It rights {righted.mean(0).round(2)} of those with the right side, the bottom and the left side up")
    print(f"  The true side's least leads are {np.sort(lead.min(1))[:6].round(1)}")
    print(f"  Of {len(doubted)}, the first check doubts {np.sum(doubted, 0)} (upright, turned)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("static/models/upright.onnx"))
    options = parser.parse_args()
    photos = sorted((options.data / "doordetect/images").glob("*.jpg"))
    held_out = photos[1::4]
    probe = fit(options.data, [path for path in photos if path not in held_out])
    export(probe, options.out)
    for name, views in [
        ("NYU", [View(path) for path in nyu.frames(options.data / "nyu", "test")[::5]]),
        ("RedKitchen", [View(path) for path in sorted((options.data / "redkitchen").glob("*.jpg"))[25::2]]),
        ("DoorDetect", [View(path) for path in held_out[::4]]),
        ("Close-ups", list(close_ups(held_out))[:40]),
    ]:
        measure(name, views, probe)


if __name__ == "__main__":
    main()
