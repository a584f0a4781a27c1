"""The robot's controller: joint impedance until the fingers close, and Cartesian impedance from then on."""

import mujoco
import numpy as np

from . import panda
from .commands import Commands
from .part import Array

ARM = slice(0, 7)
FINGERS = slice(7, 9)
# Franka's default, in Nm/rad.
JOINT_STIFFNESS = np.array([3000.0, 3000, 3000, 2500, 2500, 2000, 2000])
# Holds the elbow to the plan, in Nm/rad.
NULLSPACE_STIFFNESS = 20.0
# Of the pseudo-inverse, near a singular posture.
INVERSE_DAMPING = 1e-4
# Holds the open fingers, in N/m.
FINGER_STIFFNESS = 1e4


class Controller:
    """Gravity is compensated in the model. A spring of stiffness k has a damper of 2 sqrt(k), as in Franka's examples.

    A motor gives `ctrl - kp q - kv dq`. The joint springs are its `kp` and `kv`, which MuJoCo integrates stably.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, commands: Commands) -> None:
        self.model = model
        self.data = data
        self.commands = commands
        self.planned = mujoco.MjData(model)
        self.tool = model.site("tool").id
        self.damping = 2 * np.sqrt(commands.stiffness)
        self.jacobian = np.zeros((6, model.nv))
        data.qpos[ARM] = commands.positions[0]
        data.qpos[FINGERS] = commands.finger_opening
        mujoco.mj_forward(model, data)

    def command(self, tick: int) -> None:
        now = self.commands.times[tick]
        position = self.commands.positions[tick]
        velocity = self.commands.velocities[tick]
        if now < self.commands.close_s:
            damping = 2 * np.sqrt(JOINT_STIFFNESS)
            self.drive(ARM, JOINT_STIFFNESS * position + damping * velocity, JOINT_STIFFNESS, damping)
        else:
            self.drive(ARM, self.cartesian_torque(position, velocity))
        if self.commands.close_s <= now < self.commands.release_s:
            self.drive(FINGERS, -panda.GRIP_FORCE)
        else:
            self.drive(FINGERS, FINGER_STIFFNESS * self.commands.finger_opening, FINGER_STIFFNESS)

    def drive(self, motors: slice, effort: Array | float, kp: Array | float = 0.0, kv: Array | float = 0.0) -> None:
        self.data.ctrl[motors] = effort
        self.model.actuator_biasprm[motors, 1] = -kp
        self.model.actuator_biasprm[motors, 2] = -kv

    def cartesian_torque(self, position: Array, velocity: Array) -> Array:
        """`J^T (K e + D J de)` in the tool's frame, plus a joint spring in the null space of J."""
        data = self.data
        self.planned.qpos[ARM] = position
        mujoco.mj_kinematics(self.model, self.planned)
        mujoco.mj_jacSite(self.model, data, self.jacobian[:3], self.jacobian[3:], self.tool)
        tool_from_world = data.site_xmat[self.tool].reshape(3, 3).T
        jacobian = (tool_from_world @ self.jacobian[:, ARM].reshape(2, 3, 7)).reshape(6, 7)

        error = np.empty(6)
        error[:3] = tool_from_world @ (self.planned.site_xpos[self.tool] - data.site_xpos[self.tool])
        hand = self.model.site_bodyid[self.tool]
        mujoco.mju_subQuat(error[3:], self.planned.xquat[hand], data.xquat[hand])
        lag = velocity - data.qvel[ARM]
        wrench = self.commands.stiffness * error + self.damping * (jacobian @ lag)

        posture = NULLSPACE_STIFFNESS * (position - data.qpos[ARM]) + 2 * np.sqrt(NULLSPACE_STIFFNESS) * lag
        felt_at_tool = np.linalg.solve(jacobian @ jacobian.T + INVERSE_DAMPING * np.eye(6), jacobian @ posture)
        torque: Array = jacobian.T @ (wrench - felt_at_tool) + posture
        return torque
