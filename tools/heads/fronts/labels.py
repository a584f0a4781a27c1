"""Model-labelled outlines of fronts, which were drawn on enlarged square-on views or, for DoorDetect, on the photos."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

LABELS = Path(__file__).with_suffix(".jsonl")


@dataclass
class Front:
    """Corners are in pixels, clockwise from the top left. A side that is `unseen` lies at its label or past it."""

    corners: NDArray[np.float64]
    unseen: list[bool]

    def sides(self, place_from_pixel: NDArray[np.floating]) -> NDArray[np.float64]:
        """The left, top, right and bottom in a square-on view."""
        points = np.c_[self.corners, np.ones(4)] @ place_from_pixel.T
        places = points[:, :2] / points[:, 2:]
        return np.array([(places[edge - 1, edge % 2] + places[edge, edge % 2]) / 2 for edge in range(4)])


def read(split: Literal["train", "test"]) -> dict[str, list[Front]]:
    """By the name of the picture's file."""
    fronts: dict[str, list[Front]] = {}
    for row in map(json.loads, LABELS.read_text().splitlines()):
        if row["split"] == split:
            unseen = [side in row["unseen"] for side in "ltrb"]
            fronts.setdefault(row["frame"], []).append(Front(np.reshape(row["corners"], (4, 2)), unseen))
    return fronts
