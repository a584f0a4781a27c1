"""Runs one answer on a true scene."""

from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

from . import panda, world
from .commands import TICK, Commands
from .controller import Controller
from .part import Hardware, Json, stroke

# The part counts as open from this share of its travel or swing, and as never held under the other.
MIN_OPENED = 0.8
MIN_HELD = 0.05
# The robot stops itself when the hand feels more than this, in N, through a low-pass filter with this time constant.
MAX_FORCE = 80.0
FORCE_FILTER_TIME = 0.05


@dataclass(frozen=True)
class Outcome:
    # None if the part opened.
    fault: str | None
    opened: float = 0.0
    peak_force: float = 0.0


def simulate(truth: Json, answer: Json, hardware: Hardware) -> Outcome:
    commands = Commands(answer)
    if fault := commands.broken_limit():
        return Outcome(fault)
    index = answer["part"]["index"]
    model = world.build(truth, index, answer["plans"][0]["base"], hardware)
    if world.boxes_near(model, "column", 0):
        return Outcome("the column stands in an obstacle")

    data = mujoco.MjData(model)
    controller = Controller(model, data, commands)
    forbidden = forbidden_contacts(model)
    gripper = [model.body(name).id for name in panda.GRIPPER_BODIES]
    force = np.zeros(3)
    peak = 0.0
    for tick, now in enumerate(commands.times):
        controller.command(tick)
        mujoco.mj_step(model, data, round(TICK / world.TIME_STEP))
        mujoco.mj_rnePostConstraint(model, data)
        force += (data.cfrc_ext[gripper, 3:].sum(axis=0) - force) * TICK / FORCE_FILTER_TIME
        peak = max(peak, float(force @ force) ** 0.5)
        touches = [pair for pair in data.contact.geom.tolist() if forbidden[pair[0], pair[1]]]
        if touches or peak > MAX_FORCE:
            fault = collision(model, touches[0]) if touches else "the force stops the robot"
            fault += ", reaching" if now < commands.close_s else ", pulling"
            break

    opened = float(data.joint("part").qpos[0]) / stroke(truth["parts"][index])
    if fault is None and opened < MIN_OPENED:
        fault = "the grasp misses" if opened < MIN_HELD else "the part stops short"
    return Outcome(fault, opened, peak)


def forbidden_contacts(model: mujoco.MjModel) -> NDArray[np.bool_]:
    """For each pair of shapes. The robot may touch only the part, and only with its hand and fingers."""
    of_robot = model.body_rootid[model.geom_bodyid] == model.body("panda_link0").id
    of_gripper = np.isin(model.geom_bodyid, [model.body(name).id for name in panda.GRIPPER_BODIES])
    of_part = model.geom_bodyid == model.body("part").id
    grasps = np.outer(of_gripper, of_part)
    forbidden: NDArray[np.bool_] = np.logical_or.outer(of_robot, of_robot) & ~grasps & ~grasps.T
    return forbidden


def collision(model: mujoco.MjModel, pair: list[int]) -> str:
    bodies = {model.body(model.geom_bodyid[geom]).name for geom in pair}
    who = "the hand" if bodies.intersection(panda.GRIPPER_BODIES) else "the robot"
    if "world" in bodies:
        return f"{who} hits an obstacle"
    return f"{who} hits the part" if "part" in bodies else "the robot hits itself"
