"""OMPL's RRT-Connect with Pinocchio's collision checks: the peer that the way to the handle is timed against.

    python tools/peers/ompl_way.py PROBLEMS

PROBLEMS is a JSON list. Each has a `scene` of boxes, a `base`, two `ends`, the joint-space `step` between checks of an
edge (null for OMPL's default), and the rows of Leeway's `way`. For each, it prints the median CPU seconds to find a
path and to simplify it too, whether the straight line is blocked, and whether Leeway's way is clear.

The peer gets what makes it fastest: the links' convex hulls, Pinocchio's broad phase, and a try at the straight line
first. It keeps no margin, so its problem is the easier one. Setting up the robot and the planner is not timed.
"""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin
from ompl import base, geometric, util
from pinocchio_rank import LIMITS, Panda, motion

Json = dict[str, Any]

JOINTS = 7
ROUNDS = 7
TIME_LIMIT_S = 10.0
BAR_RADIUS = 0.008
BAR_LENGTH = 0.1


class Kitchen:
    """The parked arm among a scene's boxes, its closed front and its handle."""

    def __init__(self, problem: Json) -> None:
        part = problem["scene"]["parts"][0]
        across, along = 2 * BAR_RADIUS, BAR_LENGTH
        size = [across, across, along] if part["handle_axis"] == "vertical" else [across, along, across]
        bar = {"center": part["handle"], "size": size, "yaw": part["yaw"]}
        self.panda = panda = Panda([*problem["scene"]["boxes"], bar], hulls=True)
        panda.park(problem["base"])
        closed = motion(part, np.zeros(5))[0]
        panda.part.geometry.halfSide, panda.part.placement = closed.half_size, closed.box_pose
        panda.part.geometry.computeLocalAABB()
        # With so few shapes, testing every pair's bounding boxes is faster than a tree of them.
        self.broad_phase = pin.BroadPhaseManager_NaiveCollisionManager(panda.model, panda.shapes, panda.results)
        self.joints = np.zeros(JOINTS)

    def is_free(self, state: Any) -> bool:
        self.joints[:] = state[0:JOINTS]
        return not pin.computeCollisions(self.panda.model, self.panda.data, self.broad_phase, self.joints, True)


def set_up(kitchen: Kitchen, problem: Json) -> tuple[Any, list[Any]]:
    """A planner with no tree yet, and the two ends as its states."""
    space, bounds = base.RealVectorStateSpace(JOINTS), base.RealVectorBounds(JOINTS)
    for joint, (low, high) in enumerate(LIMITS.T):
        bounds.setLow(joint, low - 1e-6)
        bounds.setHigh(joint, high + 1e-6)
    space.setBounds(bounds)
    if problem["step"]:
        space.setLongestValidSegmentFraction(problem["step"] / space.getMaximumExtent())
    setup = geometric.SimpleSetup(space)
    setup.setStateValidityChecker(kitchen.is_free)
    ends = [space.allocState() for _ in problem["ends"]]
    for state, joints in zip(ends, problem["ends"], strict=True):
        state[0:JOINTS] = joints
    setup.setStartAndGoalStates(*ends)
    setup.setPlanner(geometric.RRTConnect(setup.getSpaceInformation()))
    setup.setup()
    return setup, ends


def attempt(kitchen: Kitchen, problem: Json) -> tuple[bool, float, float]:
    """Whether the straight line is blocked, the seconds until there is a path, and those until it is simplified."""
    setup, ends = set_up(kitchen, problem)
    information = setup.getSpaceInformation()
    began = time.thread_time()
    is_blocked = not (information.isValid(ends[0]) and information.checkMotion(*ends))
    if is_blocked:
        setup.solve(TIME_LIMIT_S)
    found = time.thread_time()
    if is_blocked:
        assert setup.haveExactSolutionPath(), "OMPL found no path"
        setup.simplifySolution()
    return is_blocked, found - began, time.thread_time() - began


def solve(problem: Json) -> Json:
    kitchen = Kitchen(problem)
    blocked, found, simplified = zip(*(attempt(kitchen, problem) for _ in range(ROUNDS)), strict=True)
    return {
        "is_blocked": blocked[0],
        "found": statistics.median(found),
        "simplified": statistics.median(simplified),
        "way_is_clear": all(kitchen.is_free(row) for row in problem["way"]),
    }


def main() -> None:
    util.setLogLevel(util.LOG_ERROR)
    print(json.dumps([solve(problem) for problem in json.loads(Path(sys.argv[1]).read_text())]))


if __name__ == "__main__":
    main()
