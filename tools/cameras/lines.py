"""Measures gravity, focal lengths and headings from lines, against the depth of NYU Depth v2.

    cargo build --release --example vanishing_points
    leeway detect NYU/*.jpg --model parts --format json > boxes.jsonl
    python -m tools.cameras.lines NYU boxes.jsonl --splits test

Each prior is the truth with a seeded error of the prior's own sigma.
"""

import argparse
import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tools.heads import nyu
from tools.heads.geometry import truth as geometry

Array = NDArray[np.float64]
NORMAL_AT_90 = 1.645
UP_SIGMA = np.radians(3)
WIDE_UP_SIGMA = np.radians(15)
YAW_SIGMA = np.radians(7)
UNKNOWN_FOCAL_SIGMA = 0.25
# Depth gives no true heading for a narrower front, or for one with less of its box in one plane.
MIN_WIDTH_M = 0.3
MIN_PLANAR_SHARE = 0.7


class Finder:
    """The example `vanishing_points`, as a function."""

    def __init__(self, program: Path) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __call__(
        self, picture: Any, up: Array, up_sigma: float, lens: Sequence[float], sigma: float, fronts: Sequence[Any] = ()
    ) -> Any:
        assert self.process.stdin and self.process.stdout
        job = json.dumps([picture.size, up.tolist(), up_sigma, list(lens), sigma, fronts])
        self.process.stdin.write(job.encode() + b"\n" + picture.convert("RGB").tobytes())
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())


@dataclass
class Truth:
    up: Array
    # Each front's box and outward normal.
    fronts: list[tuple[list[float], Array]]


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))


def cloud(frame: Path) -> Array:
    depth = np.array(Image.open(frame.with_suffix(".png")).resize(nyu.SIZE, Image.Resampling.NEAREST)) / 1000
    fx, fy, cx, cy = nyu.INTRINSICS
    rows, columns = np.indices(depth.shape)
    return np.stack([(columns - cx) / fx * depth, (rows - cy) / fy * depth, depth], axis=-1)


def normal(points: Array, box: Sequence[float], up: Array, random: np.random.Generator) -> Array | None:
    """Of the upright plane through a box's depth, by RANSAC."""
    left, top, right, bottom = (max(0, round(edge)) for edge in box)
    within = points[top:bottom:2, left:right:2].reshape(-1, 3)
    if len(within) < 200:
        return None
    flat = within - np.outer(within @ up, up)
    first, second = flat[random.integers(len(flat), size=(2, 40))]
    guesses = unit(np.cross(first - second, up))
    inliers = (np.abs(flat @ guesses.T - (first * guesses).sum(1)) < 0.025) & guesses.any(axis=1)
    flat = flat[inliers[:, inliers.sum(0).argmax()]]
    spreads, axes = np.linalg.eigh(np.cov(flat.T))
    if len(flat) < MIN_PLANAR_SHARE * len(within) or np.sqrt(12 * spreads[2]) < MIN_WIDTH_M:
        return None
    outward = np.cross(axes[:, 2], up)
    return unit(-outward * np.sign(outward @ flat.mean(0)))


def truth(frame: Path, boxes: Sequence[list[float]]) -> Truth:
    points = cloud(frame)
    up = geometry.of(frame).up.astype(np.float64)
    normals = [normal(points, box, up, np.random.default_rng(0)) for box in boxes]
    return Truth(up, [(box, found) for box, found in zip(boxes, normals, strict=True) if found is not None])


def turn(first: Array, second: Array, about: Array) -> float:
    return float(np.arctan2(np.cross(first, second) @ about, first @ second - (first @ about) * (second @ about)))


def measure(find: Finder, frame: Path, true: Truth, errors: dict[str, list[tuple[float, float]]]) -> None:
    """Adds each error with its sigma, in degrees or per cent."""
    random = np.random.default_rng(int(frame.stem))
    picture = Image.open(frame)
    fx, fy, cx, cy = nyu.INTRINSICS
    sideways = unit(np.cross([0, 0, 1], true.up))
    tilts = np.stack([np.cross(true.up, sideways), sideways])
    for name, up_sigma, focal_sigma, zoom in [
        ("calibrated", UP_SIGMA, 0.01, 1.0),
        ("no intrinsics", UP_SIGMA, UNKNOWN_FOCAL_SIGMA, 1.0),
        ("no intrinsics, cropped", UP_SIGMA, UNKNOWN_FOCAL_SIGMA, random.uniform(1, 2)),
        ("no intrinsics, wide up", WIDE_UP_SIGMA, UNKNOWN_FOCAL_SIGMA, 1.0),
    ]:
        left, top = (round(side * (1 - 1 / zoom) / 2) for side in picture.size)
        crop = picture.crop((left, top, picture.width - left, picture.height - top))
        error = np.exp(random.normal(0, focal_sigma))
        centre = [cx, cy] if name == "calibrated" else [(side - 1) / 2 for side in crop.size]
        fronts = true.fronts if zoom == 1 else []
        yaws = random.normal(0, YAW_SIGMA, len(fronts))
        priors = [
            (box, (outward * np.cos(yaw) + np.cross(true.up, outward) * np.sin(yaw)).tolist(), YAW_SIGMA)
            for (box, outward), yaw in zip(fronts, yaws, strict=True)
        ]
        up = true.up + random.normal(0, up_sigma, 2) @ tilts
        found = find(crop, up, up_sigma, [fx * error, fy * error, *centre], focal_sigma, priors)
        for axis, tilt, sigma in zip(["pitch", "roll"], tilts @ found["up"], found["sigmas"], strict=False):
            errors.setdefault(f"{name}: {axis}", []).append((np.degrees(tilt), np.degrees(sigma)))
        focal = (100 * np.log(found["lens"][0] / fx), 100 * found["sigmas"][2])
        errors.setdefault(f"{name}: focal length", []).append(focal)
        for (_, outward), (estimate, sigma) in zip(fronts, found["headings"], strict=True):
            miss = turn(outward, np.array(estimate), true.up)
            errors.setdefault(f"{name}: heading", []).append((np.degrees(miss), np.degrees(sigma)))


def report(errors: dict[str, list[tuple[float, float]]]) -> None:
    print(f"{'':38} count   bias median    90%  sigma covered")
    for name, rows in sorted(errors.items()):
        miss, sigma = np.array(rows).T
        figures = [np.median(miss), *np.quantile(np.abs(miss), [0.5, 0.9]), np.median(sigma)]
        covered = np.mean(np.abs(miss) < NORMAL_AT_90 * sigma)
        print(f"{name:38} {len(rows):5}", *(f"{figure:6.2f}" for figure in [*figures, covered]))


def front_boxes(detections: Path) -> dict[str, list[list[float]]]:
    answers = map(json.loads, detections.read_text().splitlines())
    return {
        Path(answer["image"]).stem: [box["box"] for box in answer["detections"] if box["label"] != "handle"]
        for answer in answers
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nyu", type=Path)
    parser.add_argument("detections", type=Path)
    parser.add_argument("--splits", nargs="+", default=["validation"])
    parser.add_argument("--program", type=Path, default=Path("target/release/examples/vanishing_points"))
    options = parser.parse_args()
    boxes = front_boxes(options.detections)
    cabinets = nyu.cabinets(options.nyu)
    find = Finder(options.program)
    errors: dict[str, list[tuple[float, float]]] = {}
    for frame in nyu.frames(options.nyu, *options.splits):
        if frame.stem in cabinets:
            measure(find, frame, truth(frame, boxes.get(frame.stem, [])), errors)
    report(errors)


if __name__ == "__main__":
    main()
