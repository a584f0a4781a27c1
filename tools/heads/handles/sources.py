"""The examples to train on: DoorDetect's boxes, model-labelled handles of NYU Depth v2, and drawn ones."""

import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from .. import nyu
from . import labelled, synthetic
from .marks import ANY, BAR, CENTRE, HALF, KNOB, SHAPE, UNSURE, Example, Floats, Picture, rows

# The photos of DoorDetect whose squarer boxes are model-labelled as knobs, and as bars.
SHAPES = Path(__file__).parent / "labels" / "doordetect.json"
HANDLE_CLASS, CABINET_CLASS = 1, 2
# DoorDetect's boxes are loose: a handle fills about this share of one.
FILL = 0.86
# A box this much longer than wide holds a bar.
BAR_ASPECT = 1.9
# The detector's box is about this much larger than a handle of NYU.
SLACK_PX = 12
DRAWN = 14000


def read(path: Path) -> Picture:
    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))


def boxed(box: Floats, shape_if_square: int) -> list[float]:
    x, y, width, height = box.tolist()
    long, short = max(width, height), min(width, height)
    is_long = long > BAR_ASPECT * short
    shape = BAR if is_long else shape_if_square
    half = FILL * long / 2 if is_long else FILL * (long - short) / 2
    return [x, y, half * (width >= height), half * (width < height), FILL * short / 2, shape, 0.15 * is_long]


def bare_pieces(picture: Picture, fronts: Floats, handles: Floats, random: np.random.Generator) -> list[Picture]:
    pieces = []
    for front in fronts if len(handles) else []:
        size = front[2:] * random.uniform(0.3, 0.8, 2)
        middle = front[:2] + (front[2:] - size) * random.uniform(-0.5, 0.5, 2)
        is_clear = (np.abs(handles[:, :2] - middle) > (handles[:, 2:] + size) / 2).any(axis=1).all()
        (left, top), (right, bottom) = (middle - size / 2).astype(int), (middle + size / 2).astype(int)
        if is_clear and size.min() > 20 and min(left, top) >= 0:
            pieces.append(picture[top:bottom, left:right])
    return pieces


def door_detect(folder: Path, random: np.random.Generator) -> tuple[list[Example], list[Example]]:
    """Its handles, and handles drawn on its fronts."""
    shapes = json.loads(SHAPES.read_text())
    examples = []
    pieces = []
    for path in sorted((folder / "images").iterdir()):
        table = np.array((folder / "labels" / f"{path.stem}.txt").read_text().split(), np.float32).reshape(-1, 5)
        if HANDLE_CLASS not in table[:, 0]:
            continue
        picture = read(path)
        table[:, 1:] *= picture.shape[1::-1] * 2
        boxes = table[table[:, 0] == HANDLE_CLASS, 1:]
        shape = KNOB if path.name in shapes["knobs"] else BAR if path.name in shapes["bars"] else ANY
        handles = rows([boxed(box, shape) for box in boxes])
        # One photo of a hundred like drawers shouldn't count a hundred times.
        examples += [Example(picture, handles, box, max(picture.shape)) for box in random.permutation(boxes)[:20]]
        pieces += bare_pieces(picture, table[table[:, 0] == CABINET_CLASS, 1:], boxes, random)
    return examples, [synthetic.draw(pieces[index % len(pieces)], random) for index in range(DRAWN)]


def rooms(folder: Path) -> tuple[list[Example], list[Example]]:
    """The handles in NYU's `train` frames, and their look-alikes."""
    real: list[Example] = []
    false: list[Example] = []
    for frame in labelled.frames("train"):
        picture = read(folder / f"{frame.name}.jpg")
        sure = frame.handles[frame.handles[:, SHAPE] != UNSURE]
        for examples, marks, slack in ((real, sure, SLACK_PX), (false, frame.look_alikes, 0)):
            for mark in marks:
                size = np.maximum(2 * np.abs(mark[HALF]) + slack, SLACK_PX)
                examples.append(Example(picture, frame.handles, np.append(mark[CENTRE], size), max(nyu.SIZE)))
    return real, false
