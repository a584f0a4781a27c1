"""What an answer tells the robot to do, at each tick of its controller."""

import math

import numpy as np
from scipy.interpolate import BPoly

from . import panda
from .part import Array, Json

TICK = 0.004
# The last point is held for this long, so that a soft arm catches up.
SETTLING_TIME = 0.5
# The stiffness that Franka's Cartesian impedance takes: in N/m, and in Nm/rad.
TRANSLATION_RANGE = (150, 3000)
ROTATION_RANGE = (5, 300)
ROUNDING = 1e-4


class Commands:
    """The points are joined as ros2_control joins them: by quintics if they have accelerations, and else by cubics."""

    def __init__(self, answer: Json) -> None:
        points = answer["trajectory"]["points"]
        knots = [point["time_from_start"]["sec"] + point["time_from_start"]["nanosec"] / 1e9 for point in points]
        derivatives = [
            [point[key] for key in ("positions", "velocities", "accelerations") if point[key]] for point in points
        ]
        spline = BPoly.from_derivatives(knots, np.array(derivatives))
        self.times: Array = np.arange(knots[0], knots[-1] + SETTLING_TIME, TICK)
        within = np.minimum(self.times, knots[-1])
        self.positions: Array = spline(within)
        self.velocities: Array = spline(within, 1)
        self.accelerations: Array = spline(within, 2)

        execution = answer["execution"]
        self.finger_opening: float = min(execution["finger_opening"], panda.MAX_FINGER_OPENING)
        self.close_s: float = execution["close_s"]
        self.release_s: float = execution.get("release_s", math.inf)
        translation = np.clip(np.broadcast_to(execution["stiffness"]["translation"], 3), *TRANSLATION_RANGE)
        rotation = np.clip(np.broadcast_to(execution["stiffness"]["rotation"], 3), *ROTATION_RANGE)
        self.stiffness: Array = np.concatenate([translation, rotation])

    def broken_limit(self) -> str | None:
        """Why the robot would refuse them, if it would."""
        if (self.positions < panda.LOWEST - ROUNDING).any() or (self.positions > panda.HIGHEST + ROUNDING).any():
            return "a joint leaves its range"
        if (np.abs(self.velocities) > panda.MAX_SPEED).any():
            return "a joint is too fast"
        if (np.abs(self.accelerations) > panda.MAX_ACCELERATION).any():
            return "a joint accelerates too hard"
        return None
