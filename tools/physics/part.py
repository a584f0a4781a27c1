"""A scene's part, and the things about it that no scene records."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Array = NDArray[np.float64]

THICKNESS = 0.02
# For each kind of door: its key in `panel`, the way from the handle to the hinge, and the axis that it opens about.
DOORS = {
    "left_hinged": ("left", (0, -1, 0), (0, 0, -1)),
    "right_hinged": ("right", (0, 1, 0), (0, 0, 1)),
    "bottom_hinged": ("below", (0, 0, -1), (0, 1, 0)),
    "top_hinged": ("above", (0, 0, 1), (0, -1, 0)),
}


@dataclass(frozen=True)
class Hardware:
    """The frictions, and the bar of a part that has no `handle_shape`."""

    bar_radius: float = 0.006
    bar_length: float = 0.128
    # The coefficient between the fingers and what they touch.
    friction: float = 0.8
    # Dry friction: of a drawer's runners in N, and of a hinge in Nm.
    runner_resistance: float = 12.0
    hinge_resistance: float = 1.0

    def scaled(self, friction: float, resistance: float) -> "Hardware":
        return replace(
            self,
            friction=self.friction * friction,
            runner_resistance=self.runner_resistance * resistance,
            hinge_resistance=self.hinge_resistance * resistance,
        )


def standoff(part: Json) -> float:
    return float(part.get("standoff", 0.04))


def stroke(part: Json) -> float:
    """A drawer's whole travel, or a door's whole swing."""
    return float(part.get("swing", math.pi / 2) if part["kind"] in DOORS else part.get("travel", 0.3))


def turned(yaw: float, vector: Array) -> Array:
    cos, sin = math.cos(yaw), math.sin(yaw)
    x, y, z = vector
    return np.array([cos * x - sin * y, sin * x + cos * y, z])
