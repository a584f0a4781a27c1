"""Measures heights from a worktop, on frames of NYU Depth v2 whose floor is found and then masked away.

python -m tools.cameras.worktops NYU --splits test
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from tools.cameras.lines import cloud
from tools.heads import nyu
from tools.heads.frames import LEEWAY, NYU, Frame

# All depth under this height is taken away.
MASKED_M = 0.35
T4_AT_90 = 2.132


def masked(leeway: Path, frame: Path) -> tuple[Any, float] | None:
    """The floor without its depth, and the median error of the handles' heights over it."""
    whole = Frame.of(frame).scene(leeway)
    if not whole["parts"] or whole["floor"]["source"] != "seen":
        return None
    *up, height = whole["camera"]["world_from_camera"][2]
    points = cloud(frame)
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, np.where(points @ up + height > MASKED_M, points[..., 2], 0))
        blind = Frame(frame, Path(file.name), NYU).scene(leeway)
    if not blind["parts"]:
        return None
    handles = np.array([[*part["handle"], 1] for part in blind["parts"]])
    heights = handles @ np.linalg.inv(blind["camera"]["world_from_camera"]).T @ [*up, height]
    return blind["floor"], float(np.median(handles[:, 2] - heights))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nyu", type=Path)
    parser.add_argument("--splits", nargs="+", default=["validation"])
    parser.add_argument("--leeway", type=Path, default=LEEWAY)
    options = parser.parse_args()
    cabinets = nyu.cabinets(options.nyu)
    errors: dict[tuple[str, float], list[float]] = {}
    for frame in nyu.frames(options.nyu, *options.splits):
        if frame.stem in cabinets and (found := masked(options.leeway, frame)):
            floor, error = found
            errors.setdefault((floor["source"], floor.get("sigma", 0.0)), []).append(error)
    for (source, sigma), misses in sorted(errors.items()):
        covered = np.sum(np.abs(misses) < T4_AT_90 * sigma)
        print(f"{source}, sigma {sigma}: {len(misses)} frames, median miss {np.median(np.abs(misses)):.3f} m,", end=" ")
        print(f"{covered} in the 90% interval; each in cm: {np.sort(misses).round(2) * 100}")


if __name__ == "__main__":
    main()
