"""Measures how often a handle is found in a wrist camera's view: `python -m tools.cameras.wrists NYU`.

A view is a crop about a labelled handle of NYU Depth v2, as wide as the camera would see, with a flat depth. Only the
nearest handles are taken, and even those are far more blurred than a real wrist camera's.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from tools.cameras.lines import cloud
from tools.heads import nyu
from tools.heads.frames import LEEWAY, Frame
from tools.heads.handles import labelled
from tools.heads.handles.marks import CENTRE, SHAPE, UNSURE, Floats

SIZE = np.array([640, 480])
FOCAL = 385
DEPTH_M = 0.15
MAX_DISTANCE_M = 1.6
# The handle is up to this share of the view from its middle.
MAX_OFFSET = 0.2
MAX_MISS_M = 0.02
VIEWS = Path("target/wrists")


def views(folder: Path, split: nyu.Split) -> Iterator[tuple[Path, Floats, Floats]]:
    """Each view's file, and the pixels of its own handle and of all that are labelled."""
    random = np.random.default_rng(0)
    for frame in labelled.frames(split):
        path = folder / f"{frame.name}.jpg"
        depth = cloud(path)[..., 2]
        for index, centre in enumerate(frame.handles[:, CENTRE]):
            distance = depth[int(centre[1]), int(centre[0])]
            zoom = FOCAL / DEPTH_M * distance / nyu.INTRINSICS[0]
            corner = centre - SIZE / zoom * (0.5 + random.uniform(-MAX_OFFSET, MAX_OFFSET, 2))
            end = corner + SIZE / zoom
            is_whole = (corner >= 0).all() and (end <= nyu.SIZE).all()
            if is_whole and distance < MAX_DISTANCE_M and frame.handles[index, SHAPE] != UNSURE:
                view = VIEWS / f"{frame.name}-{index}.png"
                Image.open(path).resize(tuple(SIZE), box=(*corner, *end)).save(view)
                yield view, (centre - corner) * zoom, (frame.handles[:, CENTRE] - corner) * zoom


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nyu", type=Path)
    parser.add_argument("--split", choices=("train", "validation", "test"), default="test")
    parser.add_argument("--leeway", type=Path, default=LEEWAY)
    options = parser.parse_args()
    VIEWS.mkdir(parents=True, exist_ok=True)
    np.save(VIEWS / "depth.npy", np.full(SIZE[::-1], DEPTH_M))
    rig = {"intrinsics": (FOCAL, FOCAL, *((SIZE - 1) / 2))}
    reach_px = MAX_MISS_M * FOCAL / DEPTH_M
    found = []
    others = 0
    for view, own, every in views(options.nyu, options.split):
        parts = Frame(view, VIEWS / "depth.npy", rig).scene(options.leeway)["parts"]
        pixels = [part["picture"]["handle_px"] for part in parts]
        found.append(any(np.linalg.norm(own - pixel) < reach_px for pixel in pixels))
        others += sum(np.linalg.norm(every - pixel, axis=1).min() >= reach_px for pixel in pixels)
    print(
        f"{sum(found)} of {len(found)} handles give a part within {MAX_MISS_M} m, and {others} parts are by no handle"
    )


if __name__ == "__main__":
    main()
