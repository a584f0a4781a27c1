"""A scene's part as solids. Its frame is on the handle: x out of the face, y to the viewer's right, and z up."""

import coal
import numpy as np
import pinocchio as pin

from ..physics.part import DOORS, THICKNESS, Array, Json, standoff, stroke

BAR_RADIUS = 0.006
BAR_LENGTH = 0.1


def shifted(by: Array | list[float]) -> pin.SE3:
    return pin.SE3(np.eye(3), np.array(by, float))


def upright(position: list[float], yaw: float) -> pin.SE3:
    return pin.SE3(pin.rpy.rpyToMatrix(0, 0, yaw), np.array(position, float))


class Front:
    def __init__(self, part: Json) -> None:
        self.part = part
        self.along_bar = np.eye(3)[2 if part["handle_axis"] == "vertical" else 1]

    def frame(self, opened: float) -> pin.SE3:
        closed = upright(self.part["handle"], self.part["yaw"])
        by = opened * stroke(self.part)
        if self.part["kind"] not in DOORS:
            return closed * shifted([by, 0, 0])
        edge, towards, axis = DOORS[self.part["kind"]]
        hinge = self.part["panel"][edge] * np.array(towards) - np.array([standoff(self.part), 0, 0])
        return closed * pin.SE3(pin.exp3(by * np.array(axis, float)), hinge) * shifted(-hinge)

    def panel(self, opened: float) -> tuple[coal.Box, pin.SE3]:
        """A door's leaf, or as much of a drawer as stands out."""
        sides = self.part["panel"]
        depth = THICKNESS + (0 if self.part["kind"] in DOORS else opened * stroke(self.part))
        size = np.array([depth, sides["left"] + sides["right"], sides["below"] + sides["above"]])
        far_corner = np.array([-standoff(self.part), sides["right"], sides["above"]])
        return coal.Box(*size), self.frame(opened) * shifted(far_corner - size / 2)

    def bar(self, opened: float) -> tuple[coal.Cylinder, pin.SE3]:
        turn = pin.Quaternion.FromTwoVectors(np.eye(3)[2], self.along_bar).matrix()
        return coal.Cylinder(BAR_RADIUS, BAR_LENGTH), self.frame(opened) * pin.SE3(turn, np.zeros(3))
