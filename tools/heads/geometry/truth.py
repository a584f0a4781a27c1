"""What a frame's real depth says: normals, the direction of up, and the camera's height over the floor."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tools.heads import nyu

Array = NDArray[np.float32]

# The truth is kept at half the picture's size.
SIZE = (nyu.SIZE[0] // 2, nyu.SIZE[1] // 2)
# A normal is from the widest of these windows that is flat. Narrower ones are lost in the depth's steps of 20 mm.
WINDOWS = (7, 13, 21)
MIN_FLOOR_SHARE = 0.01
CAMERA_HEIGHTS = (0.95, 1.9)


@dataclass
class Truth:
    """In the camera's frame. `flat` says where a normal can be trusted, and `height` is NaN if no floor shows."""

    depth: Array
    normals: Array
    flat: Array
    up: Array
    height: float


def rays() -> Array:
    fx, fy, cx, cy = nyu.INTRINSICS
    x, y = np.meshgrid((2 * np.arange(SIZE[0]) + 0.5 - cx) / fx, (2 * np.arange(SIZE[1]) + 0.5 - cy) / fy)
    return np.stack([x, y, np.ones_like(x)], axis=-1).astype(np.float32)


def planes(depth: Array, window: int) -> tuple[Array, Array]:
    """Each pixel's normal, by least squares of inverse depth, which is affine in a plane; and whether it fits."""

    def mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(cv2.blur(values, (window, window), borderType=cv2.BORDER_REPLICATE))

    x, y, _ = np.moveaxis(rays().astype(np.float64), -1, 0)
    inverse = 1 / depth.astype(np.float64)
    middle = mean(inverse)
    spreads = [mean(axis * axis) - mean(axis) ** 2 for axis in (x, y)]
    a, b = ((mean(axis * inverse) - mean(axis) * middle) / s for axis, s in zip((x, y), spreads, strict=True))
    unexplained = mean(inverse * inverse) - middle**2 - a * a * spreads[0] - b * b * spreads[1]
    roughness = np.sqrt(np.maximum(unexplained, 0)) * depth**2
    normals = -np.stack([a, b, middle - a * mean(x) - b * mean(y)], axis=-1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    return normals.astype(np.float32), (roughness < 0.009 + 0.0012 * depth**2).astype(np.float32)


def gravity(normals: Array) -> Array:
    """The direction that most normals lie along or across (Gupta, Arbelaez and Malik, 2013)."""
    up = np.array([0, -1, 0], np.float32)
    for degrees in (40, 40, 30, 20, 15, 10, 10, 10):
        cosines = np.abs(normals @ up)
        level = normals[cosines > np.cos(np.radians(degrees))]
        upright = normals[cosines < np.sin(np.radians(degrees))]
        found = np.linalg.eigh(upright.T @ upright - level.T @ level - 20 * np.outer(up, up))[1][:, 0]
        up = (found * np.sign(found @ up)).astype(np.float32)
    return up


def camera_height(points: Array, normals: Array, up: Array) -> float:
    """From the lowest level surface, if it is large enough and nothing lies under it."""
    drops = -(points @ up)
    level = drops[normals @ up > 0.95]
    least = int(MIN_FLOOR_SHARE * drops.size)
    if level.size < least:
        return float("nan")
    lowest = np.sort(level)[-least // 2]
    floor = level[np.abs(level - lowest) < 0.08]
    height = float(np.median(floor))
    is_floor = floor.size >= least and np.mean(drops > height + 0.15) < 0.02
    return height if is_floor and CAMERA_HEIGHTS[0] < height < CAMERA_HEIGHTS[1] else float("nan")


def of(frame: Path) -> Truth:
    millimetres = np.asarray(Image.open(frame.with_suffix(".png")), np.float32)
    depth = np.maximum(cv2.resize(millimetres, SIZE, interpolation=cv2.INTER_AREA) / 1000, 0.3)
    normals, flat = planes(depth, WINDOWS[0])
    for window in WINDOWS[1:]:
        wider, is_flat = planes(depth, window)
        normals = np.where(is_flat[..., None] > 0, wider, normals)
        flat = np.maximum(flat, is_flat)
    up = gravity(normals[(flat > 0) & (depth < 5)])
    return Truth(depth, normals, flat, up, camera_height(rays() * depth[..., None], normals * flat[..., None], up))
