"""Counts the handles that `leeway scene` finds: `python -m tools.heads.handles.measure NYU`."""

import argparse
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..frames import LEEWAY, Frame
from . import labelled
from .marks import BAR, CENTRE, HALF, SHAPE, UNSURE, Floats

# A handle is found by a point this near to it. Near a bar means near the middle half of its length.
REACH_PX = 5.0
# A point this near to something unclear is neither right nor false.
UNSURE_REACH_PX = 12.0
# Of a Student t with 4 degrees of freedom.
INTERVALS = {50: 0.741, 90: 2.132}


def distances(points: Floats, handles: Floats, share: float) -> Floats:
    """From each point to this middle share of each handle."""
    offsets = points[:, None] - handles[:, CENTRE]
    halves = handles[:, HALF]
    along = np.clip((offsets * halves).sum(-1) / np.maximum((halves**2).sum(-1), 1e-6), -share, share)
    return np.asarray(np.linalg.norm(offsets - along[..., None] * halves, axis=-1), np.float32)


def matches(points: Floats, frame: labelled.Frame) -> dict[int, int]:
    """Each found handle's point, one to one, nearest first. A point in a double door's gap finds neither handle."""
    reach = np.where(frame.handles[:, SHAPE] == UNSURE, -1, REACH_PX)
    for first in frame.doubles:
        pair = frame.handles[first : first + 2]
        reach[first : first + 2] = min(REACH_PX, 0.4 * np.linalg.norm(pair[0, CENTRE] - pair[1, CENTRE]))
    apart = distances(points, frame.handles, 0.5)
    found: dict[int, int] = {}
    for point, handle in sorted(np.argwhere(apart <= reach).tolist(), key=lambda pair: apart[tuple(pair)]):
        if handle not in found and point not in found.values():
            found[handle] = point
    return found


@dataclass
class Tally:
    doubles: list[bool] = field(default_factory=list)
    handles: list[bool] = field(default_factory=list)
    # Points on or beside a handle that they don't find, and points far from any.
    astray: int = 0
    false: int = 0
    shapes: list[bool] = field(default_factory=list)
    axes: list[bool] = field(default_factory=list)
    misses: list[Floats] = field(default_factory=list)
    scales: list[list[float]] = field(default_factory=list)

    def add(self, frame: labelled.Frame, parts: list[dict[str, Any]]) -> None:
        points = np.array([part["picture"]["handle_px"] for part in parts], np.float32).reshape(-1, 2)
        found = matches(points, frame)
        is_sure = frame.handles[:, SHAPE] != UNSURE
        self.doubles += [first in found and first + 1 in found for first in frame.doubles]
        self.handles += [handle in found for handle in np.flatnonzero(is_sure)]
        is_near = distances(np.delete(points, list(found.values()), axis=0), frame.handles, 1) <= UNSURE_REACH_PX
        self.astray += int((is_near.any(axis=1) & ~is_near[:, ~is_sure].any(axis=1)).sum())
        self.false += int((~is_near.any(axis=1)).sum())
        for handle, point in found.items():
            truth, part = frame.handles[handle], parts[point]
            self.misses.append(np.abs(points[point] - truth[CENTRE]))
            self.scales.append(part["picture"]["sigma_px"])
            if "handle_shape" in part:
                self.shapes.append(("length" in json.dumps(part["handle_shape"])) == (truth[SHAPE] == BAR))
            if truth[SHAPE] == BAR:
                across, down = np.abs(truth[HALF])
                self.axes.append((part["handle_axis"] == "vertical") == (down > 2 * across))

    def __str__(self) -> str:
        counts = {"double doors": self.doubles, "handles": self.handles, "shapes": self.shapes, "axes": self.axes}
        lines = [f"{name} {sum(flags)} of {len(flags)}" for name, flags in counts.items()]
        lines += [f"astray {self.astray}", f"false {self.false}"]
        lines.append(f"median miss {np.median(np.linalg.norm(self.misses, axis=1)):.1f} px")
        ratios = np.array(self.misses) / self.scales
        lines += [f"{level}% interval holds {np.mean(ratios <= reach):.0%}" for level, reach in INTERVALS.items()]
        return "; ".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nyu", type=Path)
    parser.add_argument("--leeway", type=Path, default=LEEWAY)
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    arguments = parser.parse_args()
    for has_depth in (True, False):
        tally = Tally()
        for frame in labelled.frames(arguments.split):
            scene = Frame.of(arguments.nyu / f"{frame.name}.jpg").scene(arguments.leeway, has_depth)
            tally.add(frame, scene["parts"])
        print("With depth:" if has_depth else "Plain photo:", tally)


if __name__ == "__main__":
    main()
