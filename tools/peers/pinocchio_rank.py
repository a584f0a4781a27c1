"""UAP's ranking with Pinocchio and the Panda's collision meshes: the peer that the planner is timed against.

    python tools/peers/pinocchio_rank.py SCENE PLAN [--hulls]

SCENE has boxes, and PLAN is what `leeway plan --method uap --lambda 1 --strategies` printed for its first part. Prints
the seconds that the ranking took, each strategy's share of 20 Gaussian samples, and whether it opens the estimate.
Loading the robot is not timed. Unlike Leeway, it doesn't check the tool's path between waypoints.
"""

import argparse
import json
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import coal
import numpy as np
import pinocchio as pin
import pybullet_data
from numpy.typing import ArrayLike, NDArray

Json = dict[str, Any]
Vector = NDArray[np.float64]

SAMPLES = 20
WAYPOINTS = 10
ITERATIONS = 30
TOLERANCE = 1e-3
DAMPING = 1e-4 * np.eye(6)
LONGEST_STEP = 0.5
TOOL_OFFSET = 0.1034
FINGER_OPENING = 0.02
COLUMN_RADIUS = 0.15
THICKNESS = 0.02
LEAST_RADIUS = 0.1
# Franka's limits, which are tighter than the URDF's.
LIMITS = np.array(
    [[-2.8973, 2.8973], [-1.7628, 1.7628], [-2.8973, 2.8973], [-3.0718, -0.0698]]
    + [[-2.8973, 2.8973], [-0.0175, 3.7525], [-2.8973, 2.8973]]
).T


def upright(origin: ArrayLike, yaw: float = 0.0) -> pin.SE3:
    return pin.SE3(pin.rpy.rpyToMatrix(0.0, 0.0, yaw), np.asarray(origin, float))


@dataclass
class Waypoint:
    """In the scene's frame: the hand for each of its two rolls, and the box that moves."""

    hands: list[pin.SE3]
    half_size: Vector
    box_pose: pin.SE3


def motion(part: Json, errors: Vector) -> list[Waypoint]:
    """The way of a part that is off by these metres and radians: out, right, up, yaw and radius."""
    panel, standoff = dict(part["panel"]), part["standoff"]
    edge, sign = {"drawer": ("", 0), "left_hinged": ("left", -1), "right_hinged": ("right", 1)}[part["kind"]]
    if edge:
        panel[edge] = max(panel[edge] + errors[4], min(panel[edge], LEAST_RADIUS))
    hinge = np.array([-standoff, sign * panel.get(edge, 0.0), 0.0])
    closed = upright(part["handle"], part["yaw"]) * upright(errors[:3], errors[3])
    roll = 0.0 if part["handle_axis"] == "vertical" else np.pi / 2
    into_face = pin.rpy.rpyToMatrix(0.0, -np.pi / 2, 0.0)
    hand = pin.SE3(into_face, np.array([TOOL_OFFSET, 0.0, 0.0]))
    hands = [hand * upright([0, 0, 0], roll + flip) for flip in (0.0, np.pi)]
    width, height = panel["left"] + panel["right"], panel["below"] + panel["above"]
    waypoints = []
    for share in np.linspace(0.0, 1.0, WAYPOINTS):
        pull = 0.0 if edge else share * part["travel"]
        handle = closed * upright(hinge, sign * share * part["swing"]) * upright([pull, 0, 0] - hinge)
        middle = [-standoff - (THICKNESS + pull) / 2, panel["right"] - width / 2, panel["above"] - height / 2]
        half_size = np.array([THICKNESS + pull, width, height]) / 2
        waypoints.append(Waypoint([handle * it for it in hands], half_size, handle * upright(middle)))
    return waypoints


class Panda:
    """The arm on its column, among a scene's boxes. Parking moves its first joint's placement, in the scene's frame."""

    def __init__(self, boxes: list[Json], hulls: bool) -> None:
        folder = Path(pybullet_data.getDataPath(), "franka_panda")
        model, shapes = pin.buildModelsFromUrdf(
            str(folder / "panda.urdf"), str(folder), geometry_types=[pin.GeometryType.COLLISION]
        )
        fingers = [model.getJointId(f"panda_finger_joint{number}") for number in (1, 2)]
        self.model, self.shapes = pin.buildReducedModel(model, shapes, fingers, np.full(model.nq, FINGER_OPENING))
        self.hand = self.model.getFrameId("panda_hand")
        self.base_from_shoulder = self.model.jointPlacements[1].copy()
        links = [shape.parentJoint for shape in self.shapes.geometryObjects]
        if hulls:
            for shape in self.shapes.geometryObjects:
                shape.geometry.buildConvexHull(False, "Qt")
                shape.geometry = shape.geometry.convex
                shape.geometry.computeLocalAABB()

        floor = {"center": [0, 0, -0.505], "size": [100, 100, 1], "yaw": 0}
        fixed = [self.add(coal.Box(*it["size"]), upright(it["center"], it["yaw"])) for it in [floor, *boxes]]
        part, column = (self.add(it, pin.SE3.Identity()) for it in (coal.Box(1, 1, 1), coal.Cylinder(1, 1)))
        # The part comes first, since it is what a strategy most often hits. The column is known to have room.
        pairs = [(shape, other) for other in [part, *fixed] for shape in range(len(links))] + [(column, part)]
        pairs += [(shape, column) for shape, link in enumerate(links) if link >= 2]
        apart = {(near, far) for near in range(8) for far in range(near + 3, 8)} | {(5, 7)}
        pairs += [(a, b) for a, near in enumerate(links) for b, far in enumerate(links) if (near, far) in apart]
        for pair in pairs:
            self.shapes.addCollisionPair(pin.CollisionPair(*pair))
        self.base, self.part, self.column = (self.shapes.geometryObjects[it] for it in (0, part, column))
        self.data, self.results = self.model.createData(), self.shapes.createData()

    def add(self, solid: coal.ShapeBase, placement: pin.SE3) -> int:
        solid.computeLocalAABB()
        return int(self.shapes.addGeometryObject(pin.GeometryObject(str(self.shapes.ngeoms), 0, placement, solid)))

    def park(self, base: Json) -> None:
        placement, height = upright(base["position"], base["yaw"]), base["position"][2]
        self.model.jointPlacements[1] = placement * self.base_from_shoulder
        self.base.placement, self.column.placement = placement, placement * upright([0, 0, -height / 2])
        self.column.geometry.radius, self.column.geometry.halfLength = COLUMN_RADIUS, height / 2
        self.column.geometry.computeLocalAABB()

    def error(self, joints: Vector, goal: pin.SE3) -> Vector:
        pin.forwardKinematics(self.model, self.data, joints)
        return np.asarray(pin.log6(pin.updateFramePlacement(self.model, self.data, self.hand).actInv(goal)).vector)

    def reach(self, joints: Vector, goal: pin.SE3) -> Vector | None:
        """By damped least squares."""
        for _ in range(ITERATIONS):
            error = self.error(joints, goal)
            if error @ error < TOLERANCE**2:
                return joints
            rates = pin.computeFrameJacobian(self.model, self.data, joints, self.hand)
            change = np.linalg.solve(rates @ rates.T + DAMPING, error) @ rates
            change *= LONGEST_STEP / max(LONGEST_STEP, abs(change).max())
            joints = np.minimum(np.maximum(joints + change, LIMITS[0]), LIMITS[1])
        return None

    def opens(self, seed: Vector, waypoints: list[Waypoint]) -> bool:
        """SeqIK from where it is parked, up to the first failure."""
        turns = [np.linalg.norm(self.error(seed, hand)[3:]) for hand in waypoints[0].hands]
        roll, joints = int(turns[1] < turns[0]), seed
        for waypoint in waypoints:
            reached = self.reach(joints, waypoint.hands[roll])
            if reached is None:
                return False
            joints = reached
            self.part.geometry.halfSide, self.part.placement = waypoint.half_size, waypoint.box_pose
            self.part.geometry.computeLocalAABB()
            if pin.computeCollisions(self.model, self.data, self.shapes, self.results, joints, True):
                return False
        return True

    def shares(self, strategies: list[Json], motions: list[list[Waypoint]]) -> list[float]:
        shares = []
        for strategy in strategies:
            self.park(strategy["base"])
            seed = np.array(strategy["seed"])
            shares.append(sum(self.opens(seed, waypoints) for waypoints in motions) / len(motions))
        return shares


def main() -> None:
    parser = argparse.ArgumentParser(description="UAP's ranking with Pinocchio")
    parser.add_argument("scene", type=Path)
    parser.add_argument("plan", type=Path)
    parser.add_argument("--hulls", action="store_true", help="test the meshes' convex hulls, and not their triangles")
    arguments = parser.parse_args()
    scene, strategies = json.loads(arguments.scene.read_text()), json.loads(arguments.plan.read_text())["strategies"]
    part, panda = scene["parts"][0], Panda(scene["boxes"], arguments.hulls)
    sigma = np.array([part["sigma"][name] for name in ("out", "right", "up", "yaw", "radius")])
    # A Student t's scale counts as a Gaussian's deviation, as in Leeway's `uap`.
    errors = sigma * np.random.default_rng(0).standard_normal((SAMPLES, len(sigma)))

    opens_estimate = [share == 1 for share in panda.shares(strategies, [motion(part, 0 * sigma)])]
    began = time.perf_counter()
    shares = panda.shares(strategies, [motion(part, it) for it in errors])
    print(json.dumps({"seconds": time.perf_counter() - began, "shares": shares, "opens_estimate": opens_estimate}))


if __name__ == "__main__":
    main()
