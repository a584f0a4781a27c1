"""Other cameras' views of a frame, with their targets. A turned, zoomed view is an exact homography of the picture."""

import io
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageEnhance
from scipy.spatial.transform import Rotation

from tools.heads import backbone, nyu
from tools.heads.geometry import truth
from tools.heads.geometry.fronts import Fronts
from tools.heads.geometry.truth import Array, Truth

ASPECTS = (4 / 3, 4 / 3, 3 / 2, 16 / 9, 1, 3 / 4, 3 / 4)
# The focal length over the longer side. The Kinect's is 0.93.
FOCALS = (0.94, 2.6)
CELLS = (28, 38)


@dataclass
class View:
    """`rays` takes a cell's column and row, and 1, to its ray in this view; `turn` takes that to the Kinect's frame."""

    grid: tuple[int, int]
    rays: Array
    turn: Array

    def source(self, scale: int) -> Array:
        """From the pixels of this view, at `scale` to a cell, to those of the frame."""
        fx, fy, cx, cy = nyu.INTRINSICS
        to_cells = np.array([[1 / scale, 0, 0.5 / scale - 0.5], [0, 1 / scale, 0.5 / scale - 0.5], [0, 0, 1]])
        return np.asarray(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]) @ self.turn @ self.rays @ to_cells)

    def is_within_frame(self) -> bool:
        corners = np.array([[x * self.grid[0] - 0.5, y * self.grid[1] - 0.5, 1] for x in (0, 1) for y in (0, 1)])
        seen = corners @ self.source(1).T
        pixels = seen[:, :2] / seen[:, 2:]
        return bool(((pixels > -8) & (pixels < np.array(nyu.SIZE) + 8)).all())


@dataclass
class Sample:
    """A view's features, and each cell's targets. Directions are in the frame of the cell's own ray."""

    features: backbone.Features
    cues: torch.Tensor
    log_footprint: torch.Tensor
    normal: torch.Tensor
    flat: torch.Tensor
    up: torch.Tensor
    height: torch.Tensor
    log_focal: float
    # From each ray's frame to the view's.
    frames: torch.Tensor


@cache
def fronts() -> Fronts:
    return Fronts()


def whole() -> View:
    fx, fy, cx, cy = nyu.INTRINSICS
    grid = backbone.grid(nyu.SIZE)
    across, down = nyu.SIZE[0] / grid[0], nyu.SIZE[1] / grid[1]
    rays = [[across / fx, 0, (across / 2 - 0.5 - cx) / fx], [0, down / fy, (down / 2 - 0.5 - cy) / fy], [0, 0, 1]]
    return View(grid, np.array(rays, np.float32), np.eye(3, dtype=np.float32))


def drawn(random: np.random.Generator, is_mirrored: bool) -> View:
    aspect = random.choice(ASPECTS)
    cells = int(random.integers(*CELLS))
    grid = backbone.grid((round(1000 * aspect), 1000), cells)
    focal = cells * FOCALS[0] * (FOCALS[1] / FOCALS[0]) ** (random.random() ** 1.7)
    while True:
        rays = np.array([[1, 0, 0.5 - grid[0] / 2], [0, 1, 0.5 - grid[1] / 2], [0, 0, focal]]) / focal
        for reach in np.linspace(1, 0.05, 30):
            angles = random.uniform(-1, 1, 3) * (0.25, 0.35, 0.12) * reach
            turn = Rotation.from_euler("xyz", angles).as_matrix() @ np.diag([-1 if is_mirrored else 1, 1, 1])
            view = View(grid, rays.astype(np.float32), turn.astype(np.float32))
            if view.is_within_frame():
                return view
        focal *= 1.03


def picture(frame: Path, view: View, random: np.random.Generator) -> Image.Image:
    """Blurred by chance, so that sharpness doesn't give away the zoom, and recoloured."""
    size = (view.grid[0] * backbone.PATCH, view.grid[1] * backbone.PATCH)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    pixels = np.asarray(Image.open(frame))
    warped = cv2.warpPerspective(pixels, view.source(backbone.PATCH), size, flags=flags, borderMode=cv2.BORDER_REFLECT)
    shrink = random.uniform(0.4, 1) if random.random() < 0.5 else 1
    tinted = np.clip(warped * random.uniform(0.88, 1.12, 3), 0, 255).astype(np.uint8)
    image = Image.fromarray(tinted).resize((int(size[0] * shrink), int(size[1] * shrink))).resize(size)
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhancer(image).enhance(random.uniform(0.7, 1.3))
    image = ImageEnhance.Sharpness(image).enhance(random.uniform(1, 3))
    stored = io.BytesIO()
    image.save(stored, "JPEG", quality=int(random.integers(70, 98)))
    return Image.open(stored)


def ray_frames(rays: Array) -> Array:
    """The least rotations that take the optical axis to each ray."""
    x, y, z = np.moveaxis(rays / np.linalg.norm(rays, axis=-1, keepdims=True), -1, 0)
    rows = [[1 - x * x / (1 + z), -x * y / (1 + z), x], [-x * y / (1 + z), 1 - y * y / (1 + z), y], [-x, -y, z]]
    return np.moveaxis(np.array(rows, np.float32), (0, 1), (-2, -1))


def sample(features: backbone.Features, view: View, known: Truth) -> Sample:
    columns, rows = np.meshgrid(np.arange(view.grid[0]), np.arange(view.grid[1]))
    cells = np.stack([columns, rows, np.ones_like(rows)], axis=-1)
    rays = (cells @ view.rays.T).astype(np.float32)
    seen = cells @ view.source(1).T
    x, y = (np.clip(seen[..., axis] / seen[..., 2] // 2, 0, truth.SIZE[axis] - 1).astype(int) for axis in (0, 1))
    depth = known.depth[y, x] / (rays @ view.turn.T)[..., 2]
    focal = 1 / np.sqrt(view.rays[0, 0] * view.rays[1, 1])
    frames = ray_frames(rays)
    up = known.up @ view.turn
    with torch.autocast("cpu", torch.bfloat16):
        cues = fronts()(features.cells(torch.bfloat16)[None])
    return Sample(
        features,
        cues=cues,
        log_footprint=torch.tensor(np.log(depth / focal)),
        normal=torch.tensor(np.einsum("yxi,yxij->yxj", known.normals[y, x] @ view.turn, frames)),
        flat=torch.tensor(known.flat[y, x]),
        up=torch.tensor(np.einsum("i,yxij->yxj", up, frames)),
        height=torch.tensor(known.height + depth * (rays @ up)),
        log_focal=float(np.log(focal / max(view.grid))),
        frames=torch.tensor(frames),
    )


def samples(frame: Path, others: int) -> list[Sample]:
    """The whole frame, and so many other views. Two in three of those are mirrored."""
    known = truth.of(frame)
    found = [sample(backbone.of_file(frame), whole(), known)]
    for index in range(others):
        random = np.random.default_rng([int(frame.stem), index])
        view = drawn(random, is_mirrored=index % 3 != 1)
        key = f"nyu/{frame.name} view {index}"
        features = backbone.remembered(key, partial(picture, frame, view, random), max(view.grid))
        found.append(sample(features, view, known))
    return found
