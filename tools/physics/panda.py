"""The Franka Panda: its model, from the URDF and meshes in the pybullet package, and Franka's published limits."""

import math
from pathlib import Path

import mujoco
import numpy as np
import pybullet_data

ARM_JOINTS = [f"panda_joint{number}" for number in range(1, 8)]
FINGER_JOINTS = ["panda_finger_joint1", "panda_finger_joint2"]
GRIPPER_BODIES = ["panda_hand", "panda_leftfinger", "panda_rightfinger"]

LOWEST = np.array([-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973])
HIGHEST = np.array([2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973])
MAX_SPEED = np.array([2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61])
MAX_ACCELERATION = np.array([15, 7.5, 10, 12.5, 15, 20, 20])
MAX_TORQUE = np.array([87.0, 87, 87, 87, 12, 12, 12])
MAX_FINGER_OPENING = 0.04
FINGER_SPEED = 0.05
# Each finger presses with this, in N.
GRIP_FORCE = 50.0
# The posture in which Franka's examples begin.
READY = [0, -math.pi / 4, 0, -3 * math.pi / 4, 0, math.pi / 2, math.pi / 4]

TOOL_IN_HAND = 0.1034
COLUMN_RADIUS = 0.15
# The motors' inertia, as the joints feel it through their gears.
ARM_ARMATURE = 0.1
FINGER_ARMATURE = 0.5
# Links that lie this few joints apart overlap by design.
MAX_NEIGHBOUR_JOINTS = 2


def on_column(position: list[float], yaw: float) -> mujoco.MjSpec:
    """The robot with its base here. It has a motor for each joint, the arm's first, and a site named `tool`."""
    folder = Path(pybullet_data.getDataPath()) / "franka_panda"
    spec = mujoco.MjSpec.from_file(str(folder / "panda.urdf"))
    for mesh in spec.meshes:
        mesh.file = mesh.file.removeprefix("package://")
    spec.compiler.fusestatic = False
    # The file's inertias are placeholders, so each link's mass is spread over its mesh.
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE
    for geom in spec.geoms:
        geom.name = geom.parent.name
        geom.mass = geom.parent.mass
        geom.parent.gravcomp = 1

    base = spec.body("panda_link0")
    base.pos = position
    base.quat = about_z(yaw)
    half = position[2] / 2
    base.add_geom(name="column", type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=[COLUMN_RADIUS, half, 0], pos=[0, 0, -half])
    spec.body("panda_hand").add_site(name="tool", pos=[0, 0, TOOL_IN_HAND])
    for near in range(7):
        for far in range(near + 1, min(near + MAX_NEIGHBOUR_JOINTS, 7) + 1):
            spec.add_exclude(bodyname1=f"panda_link{near}", bodyname2=f"panda_link{far}")
    spec.add_exclude(bodyname1="panda_leftfinger", bodyname2="panda_rightfinger")

    for name, torque in zip(ARM_JOINTS, MAX_TORQUE, strict=True):
        joint = spec.joint(name)
        joint.armature = ARM_ARMATURE
        # The motors carry the arm's weight too, within their limit.
        joint.actgravcomp = True
        joint.actfrcrange = [-torque, torque]
    for name in FINGER_JOINTS:
        joint = spec.joint(name)
        joint.armature = FINGER_ARMATURE
        joint.damping[0] = GRIP_FORCE / FINGER_SPEED
        joint.actfrcrange = [-GRIP_FORCE, GRIP_FORCE]
    for name in ARM_JOINTS + FINGER_JOINTS:
        spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT, biastype=mujoco.mjtBias.mjBIAS_AFFINE)
    # One motor drives both fingers.
    belt = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=FINGER_JOINTS[0], name2=FINGER_JOINTS[1])
    belt.data[:5] = [0, 1, 0, 0, 0]
    return spec


def about_z(yaw: float) -> list[float]:
    """The quaternion of a heading."""
    return [math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)]
