"""Photos with their real depth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tools.heads import nyu
from tools.heads.geometry import truth

Array = NDArray[np.float64]

# 7-Scenes' colour and depth cameras, and how far the first is to the right of the second.
KINECT_COLOR = (525.0, 525.0, 320.0, 240.0)
KINECT_DEPTH = (585.0, 585.0, 320.0, 240.0)
KINECT_BASELINE = 0.025
ZOOMS = (1.2, 1.5, 1.8)


@dataclass
class Shot:
    """`points` and `up` are in the colour camera's frame. `height` is the camera's, or NaN if no floor shows."""

    name: str
    picture: Path
    intrinsics: tuple[float, float, float, float]
    points: Array
    up: Array | None = None
    height: float = float("nan")

    def pixels(self) -> Array:
        return np.asarray(self.points[:, :2] / self.points[:, 2:] * self.intrinsics[:2] + self.intrinsics[2:] + 0.5)

    def ray(self, pixel: Array) -> Array:
        return np.append((pixel - 0.5 - self.intrinsics[2:]) / self.intrinsics[:2], 1)


def metres(depth: Path) -> Array:
    return np.asarray(Image.open(depth), np.float64) / 1000


def cloud(depth: Array, intrinsics: tuple[float, float, float, float]) -> Array:
    fx, fy, cx, cy = intrinsics
    rows, columns = np.nonzero((depth > 0.2) & (depth < 9))
    z = depth[rows, columns]
    return np.stack([(columns - cx) / fx * z, (rows - cy) / fy * z, z], axis=-1)


def of_nyu(folder: Path, split: nyu.Split, only_cabinets: bool) -> Iterator[Shot]:
    cabinets = nyu.cabinets(folder)
    for frame in nyu.frames(folder, split):
        if frame.stem in cabinets or not only_cabinets:
            depth = metres(frame.with_suffix(".png"))
            known = truth.of(frame)
            points = cloud(np.asarray(cv2.resize(depth, nyu.SIZE), np.float64), nyu.INTRINSICS)
            yield Shot(frame.stem, frame, nyu.INTRINSICS, points, known.up.astype(np.float64), known.height)


def of_redkitchen(folder: Path, frames: range) -> Iterator[Shot]:
    for number in frames:
        depth = metres(folder / f"frame-{number:06}.depth.png")
        points = cloud(depth, KINECT_DEPTH) - (KINECT_BASELINE, 0, 0)
        yield Shot(f"{number:06}", folder / f"frame-{number:06}.color.jpg", KINECT_COLOR, points)


def zoomed(shots: Iterator[Shot], folder: Path) -> Iterator[Shot]:
    """The middle of each picture, as a longer lens would take it. The zooms take turns."""
    for index, shot in enumerate(shots):
        picture = np.asarray(Image.open(shot.picture))
        top, left = (round(side * (1 - 1 / ZOOMS[index % len(ZOOMS)]) / 2) for side in picture.shape[:2])
        path = folder / f"{shot.name}.png"
        Image.fromarray(picture[top:-top, left:-left]).save(path)
        fx, fy, cx, cy = shot.intrinsics
        yield replace(shot, picture=path, intrinsics=(fx, fy, cx - left, cy - top))
