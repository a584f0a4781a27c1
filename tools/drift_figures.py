"""Prints how the running check for drift behaves on real results, as docs/methods.md gives it.

    python tools/drift_figures.py LABELS RESULTS          # photos
    python tools/drift_figures.py LABELS RESULTS --clips  # videos, whose file names are CLIP/FRAME

Each list has, for each random split, the frame at which the gate first warns, or None.
"""

import json
import random
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import leeway

Frame = tuple[Any, Any, Any]


def first_warning(gate: leeway.Gate, frames: Iterable[Frame]) -> int | None:
    return next((count for count, frame in enumerate(frames, 1) if gate(*frame, box_format="xywh").drifted), None)


class Data:
    def __init__(self, labels: str, results: str) -> None:
        self.labels, self.rows = (json.loads(Path(path).read_text()) for path in (labels, results))
        by_image = defaultdict(list)
        for row in self.rows:
            by_image[row["image_id"]].append((row["bbox"], row["score"], row["category_id"]))
        self.frames: dict[int, Frame] = {}
        for image, rows in by_image.items():
            boxes, scores, ids = map(np.array, zip(*rows, strict=True))
            self.frames[image] = boxes, scores, ids

    def gate(self, images: set[int]) -> leeway.Gate:
        """Calibrated on these images."""
        labels = {
            "categories": self.labels["categories"],
            "images": [image for image in self.labels["images"] if image["id"] in images],
            "annotations": [it for it in self.labels["annotations"] if it["image_id"] in images],
        }
        rows = [row for row in self.rows if row["image_id"] in images]
        return leeway.calibrate(labels, rows, gate="score").profile.gate()


def photos(data: Data) -> dict[str, list[int | None]]:
    ids = [image["id"] for image in data.labels["images"]]
    floor = min(row["score"] for row in data.rows)
    found = defaultdict(list)
    for seed in range(20):
        random.Random(seed).shuffle(ids)
        gate = data.gate(set(ids[:500]))
        rest = [data.frames[image] for image in ids[500:] if image in data.frames]
        noise = np.random.default_rng(seed).normal
        lower = [(boxes, floor + 0.75 * (scores - floor), classes) for boxes, scores, classes in rest[:400]]
        still = (
            (abs(boxes + noise(0, 1, boxes.shape)), np.clip(scores + noise(0, 0.01, len(scores)), 0, 1), classes)
            for boxes, scores, classes in rest[:30]
            for _ in range(60)
        )
        cut = [tuple(array[frame[1] > floor + 0.1] for array in frame) for frame in rest[:400]]
        found["the other photos"].append(first_warning(gate, rest))
        found["lower scores after those"].append(first_warning(gate, lower))
        for name, frames in [("lower scores", lower), ("still scenes", still), ("a higher cut", cut)]:
            gate.reset()
            found[name].append(first_warning(gate, frames))
    return found


def clips(data: Data) -> dict[str, list[int | None]]:
    clip_of = {image["id"]: image["file_name"].split("/")[0] for image in data.labels["images"]}
    names = sorted(set(clip_of.values()))
    found = []
    for seed in range(10):
        random.Random(seed).shuffle(names)
        fitted = {image for image, clip in clip_of.items() if clip in names[: (len(names) + 1) // 2]}
        rest = [data.frames[image] for image in sorted(data.frames) if image not in fitted]
        found.append(first_warning(data.gate(fitted), rest))
    return {"the other clips": found}


if __name__ == "__main__":
    warnings.simplefilter("ignore", leeway.LeewayWarning)
    measure = clips if "--clips" in sys.argv else photos
    for case, firsts in measure(Data(*sys.argv[1:3])).items():
        print(f"{case}: {firsts}")
